#include "drivers/output_checks.h"

#include <sys/stat.h>

#include "comms/ranks.h"
#include "io/fields/field_reader.h"
#include "io/fields/field_writer.h"
#include "io/fields/matrix_market.h"
#include "io/fields/vtk_series.h"
#include "io/log/history_csv.h"
#include "src/base/text.h"

static Objection objection_to(Context *context, const char *path, double bytes) {
  return context->ranks.rank == 0 ? replacement_objection(context, path, bytes) : (Objection){0};
}

/* A text file of each kind has one of its marks near its start. A log may be either family's. */
static const struct {
  const char *name, *marks[2];
} KINDS[] = {
    [A_DUMP] = {"a TeaLeaf dump", {NULL}},
    [A_LOG] = {"a tea.out", {"Tea Version", "TeaLeaf:\n - Ver."}},
    [A_REPORT] = {"a report", {"\nprogram:\n  version: ", "\"program\": {\n    \"version\": "}},
    [A_TRACE] = {"a trace", {"\"traceEvents\""}},
    [A_HISTORY] = {"a history", {HISTORY_CSV_HEADING}},
    [A_MATRIX] = {"a Matrix Market file", {"%%MatrixMarket"}},
    [AN_XDMF_INDEX] = {"TeaLeaf's index of a series", {"<Grid Name=\"tealeaf\""}},
    [A_VISIT_INDEX] = {"a VisIt index", {"!NBLOCKS"}}};

static bool is_of_kind(const char *path, FileKind kind) {
  if (kind == A_DUMP)
    return field_file_peek(path, &(FieldHeader){0});
  char start[1024] = "";
  FILE *file = fopen(path, "r");
  if (file) {
    start[fread(start, 1, sizeof start - 1, file)] = '\0';
    fclose(file);
  }
  const char *const *marks = KINDS[kind].marks;
  return strstr(start, marks[0]) || (marks[1] && strstr(start, marks[1]));
}

/* An empty file, a device and a pipe hold nothing to lose. */
static void refuse_other_kind(Context *context, const char *path, FileKind kind) {
  struct stat status;
  const bool is_other = context->ranks.rank == 0 && stat(path, &status) == 0 &&
                        S_ISREG(status.st_mode) && status.st_size > 0 && !is_a_stream(path) &&
                        !is_of_kind(path, kind);
  fail_if_rank_0_objects(
      context, TEALEAF_BAD_INPUT,
      is_other ? text_format(context,
                             "%s exists and is not %s, so it is not overwritten; choose another "
                             "name, or remove it",
                             path, KINDS[kind].name)
               : NULL);
}

static void require_writable(Context *context, const char *path, double bytes) {
  Objection objection = objection_to(context, path, bytes);
  fail_if_rank_0_objects(context, objection.status, objection.message);
}

void require_replaceable(Context *context, const char *path, FileKind kind, double bytes) {
  require_writable(context, path, bytes);
  refuse_other_kind(context, path, kind);
}

typedef enum { READ, RESTARTED_FROM, WRITTEN, CHECKPOINT } Use;

typedef struct {
  const char *role, *path; /* NULL if the run has no such file */
  Use use;
} RunFile;

/* Only a checkpoint may replace the file that the run restarts from. */
static void refuse_overwriting(Context *context, RunFile output, RunFile other) {
  if (output.use >= WRITTEN && !(output.use == CHECKPOINT && other.use == RESTARTED_FROM) &&
      paths_collide(context, output.path, other.path))
    fail(context, TEALEAF_BAD_INPUT, "%s %s would overwrite %s, which this run also uses",
         output.role, output.path, other.path);
}

static void refuse_collisions(Context *context, const RunFile *files, int count) {
  for (int n = 0; n < count; n++)
    for (int later = n + 1; files[n].path && later < count; later++)
      if (files[later].path)
        refuse_overwriting(context, files[n], files[later]);
}

/* The frames up to a restart are not written again. */
static void protect_from_series(const Snapshots *snapshots, RunFile file) {
  Context *context = &snapshots->job->context;
  const Problem *problem = snapshots->beginning->problem;
  const int kept_step = file.use == RESTARTED_FROM ? snapshots->beginning->header.state.step : -1;
  if (problem->dump_frequency) {
    refuse_overwriting(context, (RunFile){"the index", snapshots->dump_series.index, WRITTEN},
                       file);
    if (xdmf_series_step_of(&snapshots->dump_series, file.path) > kept_step)
      fail(context, TEALEAF_BAD_INPUT,
           "dump_frequency would overwrite %s, which this run also uses", file.path);
  }
  if (problem->visit_frequency && vtk_series_collides(context, file.path))
    fail(context, TEALEAF_BAD_INPUT, "visit_frequency would overwrite %s, which this run also uses",
         file.path);
}

static void check_for_collisions(const Inputs *inputs, const Snapshots *snapshots,
                                 const char *right_hand_side) {
  const Options *options = inputs->options;
  const RunFile files[] = {{"the dump", options->dump, WRITTEN},
                           {"the checkpoint", snapshots->checkpoint.path, CHECKPOINT},
                           {"the matrix", options->matrix, WRITTEN},
                           {"the right-hand side", right_hand_side, WRITTEN},
                           {"the output", options->out, WRITTEN},
                           {"the report", options->report, WRITTEN},
                           {"the trace", options->trace, WRITTEN},
                           {"the history", options->history_csv, WRITTEN},
                           {NULL, inputs->deck, READ},
                           {NULL, inputs->answers_file, READ},
                           {NULL, options->reference, READ},
                           {NULL, inputs->problem.initial_file, READ},
                           {NULL, inputs->problem.restart_file, RESTARTED_FROM}};
  enum { COUNT = sizeof files / sizeof *files };
  refuse_collisions(&snapshots->job->context, files, COUNT);
  for (int n = 0; n < COUNT; n++)
    if (files[n].path)
      protect_from_series(snapshots, files[n]);
  for (int table = 0; table < inputs->problem.table_count; table++)
    for (int n = 0; inputs->problem.tables[table].path && n < COUNT; n++)
      if (files[n].path)
        refuse_overwriting(&snapshots->job->context, files[n],
                           (RunFile){NULL, inputs->problem.tables[table].path, READ});
}

static void check_default_checkpoint(Context *context, const char *path, double bytes) {
  Objection objection = objection_to(context, path, bytes);
  if (objection.message)
    warn(context,
         "a signal could not leave a checkpoint, and the run would be lost: %s. --checkpoint names "
         "another place",
         objection.message);
}

static void refuse_other_than_log(Context *context, const char *path) {
  if (strcmp(basename(path), "tea.out") != 0) /* every port has its own layout */
    refuse_other_kind(context, path, A_LOG);
}

void check_benchmark_outputs(Context *context, const Options *options) {
  const RunFile files[] = {{"the output", options->out, WRITTEN},
                           {"the report", options->report, WRITTEN},
                           {"the trace", options->trace, WRITTEN}};
  refuse_collisions(context, files, sizeof files / sizeof *files);
  refuse_other_than_log(context, options->out);
}

void check_outputs(const Inputs *inputs, const Snapshots *snapshots) {
  Context *context = &snapshots->job->context;
  const Options *options = inputs->options;
  const Problem *problem = &inputs->problem;
  const char *right_hand_side =
      options->matrix ? matrix_market_companion(context, options->matrix) : NULL;
  check_for_collisions(inputs, snapshots, right_hand_side);

  const double bytes = field_file_bytes(&snapshots->beginning->header);
  if (options->dump)
    require_replaceable(context, options->dump, A_DUMP, bytes);
  if (options->checkpoint)
    require_replaceable(context, snapshots->checkpoint.path, A_DUMP, bytes);
  else if (problem->checkpoint_frequency || !isnan(options->max_seconds))
    require_writable(context, snapshots->checkpoint.path, bytes);
  else
    check_default_checkpoint(context, snapshots->checkpoint.path, bytes);
  if (problem->dump_frequency)
    require_replaceable(context, snapshots->dump_series.index, AN_XDMF_INDEX, bytes);
  if (problem->visit_frequency)
    require_replaceable(context, VTK_INDEX, A_VISIT_INDEX, 0);
  if (options->history_csv)
    require_replaceable(context, options->history_csv, A_HISTORY, 0);
  if (options->matrix) {
    require_replaceable(context, options->matrix, A_MATRIX, 0);
    require_replaceable(context, right_hand_side, A_MATRIX, 0);
  }
  refuse_other_than_log(context, options->out);
  ranks_agree(context); /* every rank has accepted its cells */
}
