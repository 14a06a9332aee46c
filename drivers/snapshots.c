#include "drivers/snapshots.h"

#include "comms/ranks.h"
#include "drivers/signals.h"
#include "io/fields/field_writer.h"
#include "io/fields/vtk_series.h"
#include "physics/schedule.h"
#include "src/base/clock.h"
#include "src/base/text.h"

static const char DEFAULT_CHECKPOINT[] = "tea.checkpoint.h5", DEFAULT_SERIES[] = "tea";

Snapshots *snapshots_open(Job *job, const Options *options, const Beginning *beginning,
                          double began) {
  Context *context = &job->context;
  const Problem *problem = beginning->problem;
  Snapshots *snapshots = allocate(context, 1, sizeof *snapshots);
  *snapshots = (Snapshots){.job = job, .beginning = beginning, .dump = options->dump};
  snapshots->checkpoint = checkpoint_name_create(
      context, options->checkpoint ? options->checkpoint : DEFAULT_CHECKPOINT,
      problem->restart_file, &beginning->header);
  snapshots->limit =
      time_limit_create(context, began, options->max_seconds, field_file_bytes(&beginning->header));
  if (problem->dump_frequency)
    snapshots->dump_series = xdmf_series_create(
        context, options->dump ? options->dump : DEFAULT_SERIES, &beginning->header);
  return snapshots;
}

static void read_present_cells(void *self, Box rows, double *const *fields) {
  const Snapshots *snapshots = self;
  for (int field = 0; field < CELL_FIELDS; field++)
    if (fields[field])
      cell_sources_read(&snapshots->beginning->sources, snapshots->job, field, rows, fields[field]);
}

static Snapshot present(Snapshots *snapshots) {
  Job *job = snapshots->job;
  Snapshot snapshot = {&job->context, snapshots->beginning->header,
                       box_from(tealeaf_info(job->run)->tile),
                       (CellSource){read_present_cells, snapshots,
                                    cell_sources_materials(&snapshots->beginning->sources)}};
  snapshot.header.state = *tealeaf_state(job->run);
  snapshot.header.range = *tealeaf_range(job->run);
  return snapshot;
}

static void write_frames(Snapshots *snapshots, bool dump, bool visit) {
  if (dump)
    xdmf_series_add(&snapshots->dump_series, present(snapshots));
  if (visit)
    vtk_series_add(&snapshots->visit_frames, present(snapshots));
}

void snapshots_before_steps(Snapshots *snapshots) {
  Context *context = &snapshots->job->context;
  const Problem *problem = snapshots->beginning->problem;
  struct {
    bool dump, visit;
  } begins = {problem->dump_frequency > 0, problem->visit_frequency > 0};
  if (problem->restart_file && context->ranks.rank == 0) {
    const int step = snapshots->beginning->header.state.step;
    begins.dump = begins.dump && !xdmf_series_resume(&snapshots->dump_series, step);
    begins.visit = begins.visit && !vtk_series_resume(context, &snapshots->visit_frames, step);
  }
  ranks_broadcast(context, &begins, sizeof begins, 0);
  write_frames(snapshots, begins.dump, begins.visit);
}

static bool is_due(int frequency, int count, bool is_last) {
  return frequency > 0 && (is_last || (count >= 0 && count % frequency == 0));
}

static int tick_now(const Snapshots *snapshots) {
  return schedule_tick(snapshots->beginning->problem,
                       moment_of(tealeaf_state(snapshots->job->run)));
}

bool snapshots_are_due(const Snapshots *snapshots) {
  const Problem *problem = snapshots->beginning->problem;
  const int step = tealeaf_state(snapshots->job->run)->step;
  const bool is_last = tealeaf_is_over(snapshots->job->run);
  return is_due(problem->dump_frequency, tick_now(snapshots), is_last) ||
         is_due(problem->visit_frequency, tick_now(snapshots), is_last) ||
         is_due(problem->checkpoint_frequency, step, false);
}

/* The word as a shell would need it. */
static const char *quoted(Context *context, const char *word) {
  static const char PLAIN[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:@,";
  if (word[strspn(word, PLAIN)] == '\0')
    return word;
  char *text = allocate(context, 4 * strlen(word) + 3, 1), *end = stpcpy(text, "'");
  for (; *word; word++)
    end = stpcpy(end, *word == '\'' ? "'\\''" : (char[]){*word, '\0'});
  *end = '\'';
  return text;
}

bool snapshots_should_stop(void *self) {
  const Snapshots *snapshots = self;
  return signal_is_pending(&snapshots->job->context) || time_limit_is_near(&snapshots->limit);
}

static void write_checkpoint(Snapshots *snapshots) {
  const double began = seconds_now();
  checkpoint_write(&snapshots->checkpoint, present(snapshots));
  time_limit_learn(&snapshots->limit, seconds_now() - began);
}

static const char *stop(Snapshots *snapshots, bool has_undone_a_step) {
  Context *context = &snapshots->job->context;
  const char *signal = signal_caught(context), *cause = signal ? signal : "--max-seconds";
  const int step = tealeaf_state(snapshots->job->run)->step;
  snapshots->was_stopped = true;
  write_checkpoint(snapshots);
  note(context,
       "%s stopped the run after step %d%s; to continue, repeat the command with --restart %s",
       cause, step, has_undone_a_step ? ", and the next was given up" : "",
       quoted(context, snapshots->checkpoint.path));
  if (step == snapshots->beginning->header.state.step)
    warn(context, "this run finished no step, so another of the same length would get no further");
  return cause;
}

const char *snapshots_after_step(Snapshots *snapshots) {
  const Problem *problem = snapshots->beginning->problem;
  const int step = tealeaf_state(snapshots->job->run)->step;
  const bool is_last = tealeaf_is_over(snapshots->job->run);

  /* The frames go first, so that a run restarted from this checkpoint misses none. */
  write_frames(snapshots, is_due(problem->dump_frequency, tick_now(snapshots), is_last),
               is_due(problem->visit_frequency, tick_now(snapshots), is_last));
  if (ranks_any(&snapshots->job->context, snapshots_should_stop(snapshots)) && !is_last)
    return stop(snapshots, false);
  if (is_due(problem->checkpoint_frequency, step, false))
    write_checkpoint(snapshots);
  return NULL;
}

const char *snapshots_after_interruption(Snapshots *snapshots) { return stop(snapshots, true); }

void snapshots_after_failure(Snapshots *snapshots) {
  Context *context = &snapshots->job->context;
  const int step = tealeaf_state(snapshots->job->run)->step;
  if (step == snapshots->beginning->header.state.step)
    return;
  write_checkpoint(snapshots);
  note(context, "the steps up to %d are kept; to continue with other settings, add --restart %s",
       step, quoted(context, snapshots->checkpoint.path));
}

void snapshots_after_steps(Snapshots *snapshots) {
  if (snapshots->dump && !snapshots->was_stopped)
    field_file_write(snapshots->dump, present(snapshots));
}
