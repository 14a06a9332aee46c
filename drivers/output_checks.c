#include "drivers/output_checks.h"

#include "comms/ranks.h"
#include "io/fields/field_writer.h"
#include "io/fields/matrix_market.h"
#include "io/fields/vtk_series.h"

static Objection objection_to(Context *context, const char *path, double bytes) {
  return context->ranks.rank == 0 ? replacement_objection(context, path, bytes) : (Objection){0};
}

void require_replaceable(Context *context, const char *path, double bytes) {
  Objection objection = objection_to(context, path, bytes);
  fail_if_rank_0_objects(context, objection.status, objection.message);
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

/* The frames up to a restart are not written again. */
static void protect_from_series(const Snapshots *snapshots, RunFile file) {
  Context *context = snapshots->client->context;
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
                           {NULL, inputs->deck, READ},
                           {NULL, inputs->answers_file, READ},
                           {NULL, options->reference, READ},
                           {NULL, inputs->problem.initial_file, READ},
                           {NULL, inputs->problem.restart_file, RESTARTED_FROM}};
  enum { COUNT = sizeof files / sizeof *files };
  for (int n = 0; n < COUNT; n++) {
    for (int later = n + 1; files[n].path && later < COUNT; later++)
      if (files[later].path)
        refuse_overwriting(snapshots->client->context, files[n], files[later]);
    if (files[n].path)
      protect_from_series(snapshots, files[n]);
  }
}

static void check_default_checkpoint(Context *context, const char *path, double bytes) {
  Objection objection = objection_to(context, path, bytes);
  if (objection.message)
    warn(context,
         "a signal could not leave a checkpoint, and the run would be lost: %s. --checkpoint names "
         "another place",
         objection.message);
}

void check_outputs(const Inputs *inputs, const Snapshots *snapshots) {
  Context *context = snapshots->client->context;
  const Options *options = inputs->options;
  const Problem *problem = &inputs->problem;
  const char *right_hand_side =
      options->matrix ? matrix_market_companion(context, options->matrix) : NULL;
  check_for_collisions(inputs, snapshots, right_hand_side);

  const double bytes = field_file_bytes(&snapshots->beginning->header);
  if (options->dump)
    require_replaceable(context, options->dump, bytes);
  if (options->checkpoint || problem->checkpoint_frequency)
    require_replaceable(context, snapshots->checkpoint.path, bytes);
  else
    check_default_checkpoint(context, snapshots->checkpoint.path, bytes);
  if (problem->dump_frequency)
    require_replaceable(context, snapshots->dump_series.index, bytes);
  if (problem->visit_frequency)
    require_replaceable(context, VTK_INDEX, 0);
  if (options->matrix) {
    require_replaceable(context, options->matrix, 0);
    require_replaceable(context, right_hand_side, 0);
  }
  ranks_agree(context); /* every rank has accepted its cells */
}
