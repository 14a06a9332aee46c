#include "drivers/inputs.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "comms/world.h"
#include "drivers/shared_failure.h"
#include "io/replacement.h"
#include "src/text.h"

static const char DEFAULT_DECK[] = "tea.in", BRISTOL_ANSWERS[] = "tea.problems";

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
                            size_t most_mebibytes, bool may_be_cut) {
  Text text = {path, NULL, 0};
  char *fault = NULL;
  if (world_rank() == 0 && !(fault = text_load(&text, role, most_mebibytes, may_be_cut)))
    fault = overwriting(options, role, path);
  fail_if_rank_0_objects(STATUS_BAD_INPUT, fault);
  MPI_Bcast(&text.size, sizeof text.size, MPI_BYTE, 0, world_comm());
  if (!text.bytes)
    text.bytes = allocate_zeroed(text.size + 1, 1);
  MPI_Bcast(text.bytes, (int)text.size, MPI_CHAR, 0, world_comm());
  return text;
}

/* A broken link, or a file that cannot be read, is an error and not a missing file. */
static bool is_missing(const char *path) {
  struct stat status;
  double missing = world_rank() == 0 && lstat(path, &status) != 0 && errno == ENOENT;
  world_max(&missing, 1);
  return missing > 0;
}

static void read_problem(Inputs *inputs, const Options *options) {
  if (!options->deck && !options->initial && !options->restart && is_missing(DEFAULT_DECK)) {
    inputs->problem = deck_read(test_problem_1(), options->deck_options);
    note("no deck was named and there is no %s, so this run is test problem 1", DEFAULT_DECK);
    return;
  }
  inputs->deck = options->deck ? options->deck : DEFAULT_DECK;
  Text text = load_everywhere(options, "the deck", inputs->deck, MOST_ECHOED_DECK_MEBIBYTES, true);
  inputs->problem = deck_read(text, options->deck_options);
  free(text.bytes);
}

Inputs inputs_read(const Options *options) {
  Inputs inputs = {0};
  read_problem(&inputs, options);
  inputs.answers_file = options->problems;
  if (!options->problems && inputs.problem.dialect == DIALECT_BRISTOL &&
      !is_missing(BRISTOL_ANSWERS))
    inputs.answers_file = BRISTOL_ANSWERS;
  if (inputs.answers_file) {
    Text text = load_everywhere(options, "the known answers", inputs.answers_file,
                                MOST_DECK_MEBIBYTES, false);
    inputs.answers = answers_read(text);
    if (options->problems && inputs.answers.count == 0)
      fail_at((Place){text.name, 0}, "the file holds no answers");
    free(text.bytes);
  }
  if (options->reference) {
    Text text = load_everywhere(options, "the reference", options->reference,
                                MOST_REFERENCE_MEBIBYTES, false);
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
