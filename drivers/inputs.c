#include "drivers/inputs.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "comms/world.h"
#include "io/replacement.h"

static const char DEFAULT_DECK[] = "tea.in";

static void refuse_overwriting(const Options *options, const char *role, const char *path) {
  if (paths_collide(options->out, path))
    fail(STATUS_BAD_INPUT, "the output %s would overwrite %s %s; choose another with --out",
         options->out, role, path);
  if (options->report && paths_collide(options->report, path))
    fail(STATUS_BAD_INPUT, "the report %s would overwrite %s %s", options->report, role, path);
}

static Text load_everywhere(const Options *options, const char *role, const char *path,
                            size_t most_mebibytes) {
  Text text = {path, NULL, 0};
  if (world_rank() == 0) {
    text = text_load(path, role, most_mebibytes);
    refuse_overwriting(options, role, path);
  }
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
  if (world_rank() == 0 && options->report && paths_collide(options->report, options->out))
    fail(STATUS_BAD_INPUT, "the report and the output are both %s", options->report);
  return inputs;
}

void inputs_destroy(Inputs *inputs) {
  problem_destroy(&inputs->problem);
  free(inputs->answers.rows);
  free(inputs->reference.steps);
}
