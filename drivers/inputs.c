#include "drivers/inputs.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "comms/world.h"
#include "drivers/shared_failure.h"
#include "io/replacement.h"
#include "src/text.h"

static const char DEFAULT_DECK[] = "tea.in";

/* NULL if neither tea.out nor the report is the file at `path`. */
static char *overwriting(const Options *options, const char *role, const char *path) {
  if (paths_collide(options->out, path))
    return text_format("the output %s would overwrite %s %s; choose another with --out",
                       options->out, role, path);
  if (options->report && paths_collide(options->report, path))
    return text_format("the report %s would overwrite %s %s", options->report, role, path);
  return NULL;
}

static Text load_everywhere(const Options *options, const char *role, const char *path,
                            size_t most_mebibytes) {
  Text text = {path, NULL, 0};
  char *fault = NULL;
  if (world_rank() == 0 && !(fault = text_load(&text, role, most_mebibytes)))
    fault = overwriting(options, role, path);
  fail_if_rank_0_objects(STATUS_BAD_INPUT, fault);
  MPI_Bcast(&text.size, sizeof text.size, MPI_BYTE, 0, world_comm());
  if (!text.bytes)
    text.bytes = allocate_zeroed(text.size + 1, 1);
  MPI_Bcast(text.bytes, (int)text.size, MPI_CHAR, 0, world_comm());
  return text;
}

/* A broken link, or a tea.in that cannot be read, is an error and not a missing deck. */
static bool default_deck_is_missing(void) {
  struct stat status;
  double missing = world_rank() == 0 && lstat(DEFAULT_DECK, &status) != 0 && errno == ENOENT;
  world_max(&missing, 1);
  return missing > 0;
}

static void read_problem(Inputs *inputs, const Options *options) {
  if (!options->deck && !options->deck_options.cells_from_file && default_deck_is_missing()) {
    inputs->problem = deck_read(test_problem_1(), options->deck_options);
    note("no deck was named and there is no %s, so this run is test problem 1", DEFAULT_DECK);
    return;
  }
  inputs->deck = options->deck ? options->deck : DEFAULT_DECK;
  Text text = load_everywhere(options, "the deck", inputs->deck, MOST_DECK_MEBIBYTES);
  inputs->problem = deck_read(text, options->deck_options);
  free(text.bytes);
}

Inputs inputs_read(const Options *options) {
  Inputs inputs = {0};
  read_problem(&inputs, options);
  if (options->problems) {
    Text text =
        load_everywhere(options, "the known answers", options->problems, MOST_DECK_MEBIBYTES);
    inputs.answers = answers_read(text);
    free(text.bytes);
  }
  if (options->reference) {
    Text text =
        load_everywhere(options, "the reference", options->reference, MOST_REFERENCE_MEBIBYTES);
    inputs.reference = reference_read(text);
    free(text.bytes);
  }
  if (options->report && paths_collide(options->report, options->out))
    fail(STATUS_BAD_INPUT, "the report and the output are both %s", options->report);
  return inputs;
}

void inputs_destroy(Inputs *inputs) {
  problem_destroy(&inputs->problem);
  free(inputs->answers.rows);
  free(inputs->reference.steps);
}
