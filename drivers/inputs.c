#include "drivers/inputs.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "comms/ranks.h"
#include "io/deck/text_file.h"
#include "io/fields/replacement.h"
#include "io/fields/start_file.h"
#include "physics/schedule.h"
#include "src/base/text.h"

static const char DEFAULT_DECK[] = "tea.in", BRISTOL_ANSWERS[] = "tea.problems";

/* For --medium without a deck. The poorest conductor still has faces 100 times its mass. */
static const char MEDIUM_DECK[] =
    "*tea x_cells=256 y_cells=256 initial_timestep=100 end_step=10 "
    "end_time=none tl_use_multigrid tl_eps=1e-15 tl_max_iters=100000 *endtea";

/* NULL if neither tea.out nor the report is the file at `path`. */
static char *overwriting(Context *context, const Options *options, const char *role,
                         const char *path) {
  if (paths_collide(context, options->out, path))
    return text_format(context, "the output %s would overwrite %s %s; choose another with --out",
                       options->out, role, path);
  if (options->report && paths_collide(context, options->report, path))
    return text_format(context, "the report %s would overwrite %s %s", options->report, role, path);
  return NULL;
}

static Text load_everywhere(Context *context, const Options *options, const char *path,
                            TextKind kind) {
  Text text = text_file_load(context, path, kind);
  fail_if_rank_0_objects(context, TEALEAF_BAD_INPUT,
                         overwriting(context, options, kind.role, path));
  return text;
}

/* A broken link, or a file that cannot be read, is an error and not a missing file. */
static bool is_missing(Context *context, const char *path) {
  struct stat status;
  double missing = context->ranks.rank == 0 && lstat(path, &status) != 0 && errno == ENOENT;
  ranks_max(context, &missing, 1);
  return missing > 0;
}

static void read_problem(Context *context, Inputs *inputs, const Options *options) {
  if (!options->deck && options->names_medium) {
    const Text deck = {context, "the deck for media", text_format(context, "%s", MEDIUM_DECK),
                       strlen(MEDIUM_DECK)};
    inputs->problem = deck_read(deck, options->deck_options);
    return;
  }
  if (!options->deck && !options->deck_options.initial_file &&
      !options->deck_options.restart_file && is_missing(context, DEFAULT_DECK)) {
    inputs->problem = deck_read(test_problem_1(context), options->deck_options);
    note(context, "no deck was named and there is no %s, so this run is test problem 1",
         DEFAULT_DECK);
    return;
  }
  inputs->deck = options->deck ? options->deck : DEFAULT_DECK;
  Text text = load_everywhere(context, options, inputs->deck, DECK_FILE);
  DeckOptions deck_options = options->deck_options;
  deck_options.contents_of = start_file_contents;
  inputs->problem = deck_read(text, deck_options);
  release(text.bytes);
}

/* Whether TeaLeaf_ref would take exactly this many steps. It adds up the time steps, with their
 * rounding, and ends at time 10 unless it is told otherwise. */
static bool reference_code_ends_after(const Problem *problem, int steps) {
  const double end_time =
      isinf(problem->end_time) && problem->dialect == DIALECT_REFERENCE ? 10 : problem->end_time;
  double time = 0;
  int step = 0;
  do
    time += problem->mesh.timestep;
  while (++step <= steps && step < problem->end_step && !(time + 1e-16 > end_time));
  return step == steps;
}

static void follow_reference_steps(Context *context, Inputs *inputs) {
  Problem *problem = &inputs->problem;
  const int theirs = inputs->reference.steps[inputs->reference.count - 1].step;
  const int own = schedule_last_step(problem, (Moment){0, 0});
  if (theirs == own || problem->mesh.is_steady || schedule_adapts(problem) ||
      !reference_code_ends_after(problem, theirs))
    return;
  note(
      context,
      "the run takes the reference's %d steps, and not %d: TeaLeaf_ref adds up its time steps, and "
      "ends at time 10 unless it has an end_time",
      theirs, own);
  problem->end_step = theirs;
  problem->end_time = INFINITY;
}

Inputs inputs_read(Context *context, const Options *options) {
  Inputs inputs = {.options = options};
  read_problem(context, &inputs, options);
  inputs.answers_file = options->problems;
  if (!options->problems && inputs.problem.dialect == DIALECT_BRISTOL &&
      !is_missing(context, BRISTOL_ANSWERS))
    inputs.answers_file = BRISTOL_ANSWERS;
  if (inputs.answers_file) {
    Text text = load_everywhere(context, options, inputs.answers_file,
                                (TextKind){"the known answers", MOST_DECK_MEBIBYTES, false});
    inputs.answers = answers_read(text);
    if (options->problems && inputs.answers.count == 0)
      fail_at(place_in(text, 0), "the file holds no answers");
    release(text.bytes);
  }
  if (options->reference) {
    Text text = load_everywhere(context, options, options->reference,
                                (TextKind){"the reference", MOST_REFERENCE_MEBIBYTES, false});
    inputs.reference = reference_read(text);
    release(text.bytes);
    follow_reference_steps(context, &inputs);
  }
  if (options->report && paths_collide(context, options->report, options->out))
    fail(context, TEALEAF_BAD_INPUT, "the report and the output are both %s", options->report);
  return inputs;
}
