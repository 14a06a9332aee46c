#include "drivers/time_loop.h"

#include <inttypes.h>

#include "drivers/progress.h"
#include "io/log/tea_out.h"
#include "physics/schedule.h"
#include "src/base/list.h"
#include "src/base/text.h"

static bool keeps_history(const TimeLoop *loop) {
  return loop->has_report && loop->record->context->ranks.rank == 0;
}

static void summarise(const TimeLoop *loop) {
  RunRecord *record = loop->record;
  const TealeafState *state = tealeaf_state(loop->job->run);
  const TealeafSummary *sums = NULL;
  job_check(loop->job, tealeaf_summarise(loop->job->run, &sums));
  record->last_summary =
      (SummaryRecord){state->step, state->time, *sums, *tealeaf_range(loop->job->run)};
  if (keeps_history(loop))
    LIST_APPEND(record->context, record->summaries, record->summary_count, record->last_summary);
}

static const TealeafReadings *take_readings(const TimeLoop *loop) {
  const TealeafReadings *readings = NULL;
  job_check(loop->job, tealeaf_readings(loop->job->run, &readings));
  return readings;
}

/* What the library returns lasts only until its next call. */
static void *copy_of(Context *context, const void *items, size_t bytes) {
  return bytes > 0 ? memcpy(allocate(context, 1, bytes), items, bytes) : NULL;
}

static void keep_readings(const TimeLoop *loop) {
  RunRecord *record = loop->record;
  const bool are_reported = loop->has_report && record_has_readings(record);
  if (!are_reported && !loop->history_csv)
    return;
  TealeafReadings readings = *take_readings(loop);
  history_csv_add(loop->history_csv, tealeaf_state(loop->job->run), &readings);
  if (!are_reported || record->step_count == 0)
    return;
  readings.surfaces =
      copy_of(record->context, readings.surfaces, readings.surface_count * sizeof(TealeafSurface));
  readings.probes =
      copy_of(record->context, readings.probes, readings.probe_count * sizeof(TealeafProbe));
  record->steps[record->step_count - 1].readings = readings;
  record->steps[record->step_count - 1].has_readings = true;
}

static void enter_step(const TimeLoop *loop) {
  RunRecord *record = loop->record;
  const TealeafState *state = tealeaf_state(loop->job->run);
  StepRecord step = {state->step, state->time, .result = *tealeaf_result(loop->job->run)};
  TealeafResult *result = &step.result;
  if (++record->steps_taken == 2)
    record->first_step_overhead = record->last_step.result.seconds - result->seconds;
  record->last_step = step;
  record->solve_seconds += result->seconds;
  record->solves += result->solves;
  record->iterations += result->iterations;
  record->extra_iterations += result->extra_iterations;
  record->extra_multigrid_iterations += result->extra_multigrid_iterations;
  record->inner_iterations += result->inner_iterations;
  record->cg_iterations += result->cg_iterations;
  record->unconverged_steps += !result->converged;
  if (!keeps_history(loop))
    return;
  result->history =
      copy_of(record->context, result->history, result->history_length * sizeof *result->history);
  LIST_APPEND(record->context, record->steps, record->step_count, step);
}

typedef struct {
  EnergyMeter *meter;
  TealeafWatcher tell; /* or NULL */
  ProgressLine *progress;
} Watchers;

static void watch_solve(void *self, int iterations, double error) {
  const Watchers *watchers = self;
  energy_keep_up(watchers->meter);
  if (watchers->tell)
    watchers->tell(watchers->progress, iterations, error);
}

/* Returns false if the step was interrupted or did not converge, and so was undone. */
static bool take_step(const TimeLoop *loop, ProgressLine *progress) {
  RunRecord *record = loop->record;
  const Problem *problem = record->problem;
  Tealeaf *run = loop->job->run;
  const int number = tealeaf_state(run)->step + 1;
  const double time = tealeaf_state(run)->time;
  if (!schedule_adapts(problem))
    tea_out_step_starts(record, number, time,
                        schedule_stride(problem, tealeaf_state(run), (Moment){0, 0}).length);
  Watchers watchers = {loop->meter, progress_step_starts(progress, number, time), progress};
  tealeaf_watch(run, watch_solve, &watchers);
  const TealeafStatus status = tealeaf_step(run);
  tealeaf_watch(run, NULL, NULL);
  if (status == TEALEAF_INTERRUPTED) {
    job_check(loop->job, TEALEAF_OK);
    progress_erase(progress);
    return false;
  }
  if (status == TEALEAF_INACCURATE)
    record->failure = text_format(record->context, "%s", tealeaf_error(run));
  job_check(loop->job, record->failure ? TEALEAF_OK : status);
  if (schedule_adapts(problem)) /* only now is its length known */
    tea_out_step_starts(record, number, time, tealeaf_result(run)->timestep);
  if (tealeaf_state(run)->step < number) {
    progress_erase(progress);
    snapshots_after_failure(loop->snapshots);
    return false;
  }
  enter_step(loop);
  progress_step_ends(progress);
  tea_out_step_solved(record);
  if (record->failure)
    return true;

  keep_readings(loop);
  bool is_due = problem->summary_frequency && number % problem->summary_frequency == 0;
  if (is_due || judge_wants_summary(loop->judge, number))
    summarise(loop);
  if (is_due)
    tea_out_summary(record);
  tea_out_step_times(record);
  judge_watch(loop->judge, record);
  return true;
}

/* A PPCG iteration costs many of CG's, so the note gives the share of both iterations and work. */
static void note_share_of_cg(const RunRecord *record) {
  if (record->cg_iterations == 0)
    return;
  double by_cg = (double)record->cg_iterations;
  double share_of_work = by_cg / (double)(record->iterations + record->inner_iterations);
  if (share_of_work > 0.5 || by_cg > 0.95 * (double)record->iterations)
    note(record->context,
         "the CG presteps took %" PRId64 " of the %" PRId64 " iterations and %.0f%% of the "
         "operator applications, so the times say little of %s itself. It takes over sooner with "
         "%s",
         record->cg_iterations, record->iterations, 100 * share_of_work,
         record->solver.solver->name,
         record->solver.handover == HANDOVER_BRISTOL
             ? "fewer presteps, or with errswitch and a larger epslim"
             : "a larger tl_ch_cg_epslim or fewer tl_ch_cg_presteps");
}

static void note_unresolved_flows(const RunRecord *record) {
  bool is_any = false;
  for (int n = 0;
       record->steps_taken > 0 && record->readings && n < record->readings->surface_count; n++)
    is_any |= isnan(record->readings->surfaces[n].heat_flow);
  if (is_any)
    note(record->context,
         "the heat flows are too small for double precision to resolve at these temperatures");
}

static void conclude(const TimeLoop *loop) {
  RunRecord *record = loop->record;
  if (record->unconverged_steps > 1 && !record->solver.fixed_iterations)
    (record->solver.limit_is_soft ? note : warn)(
        record->context, "%d of the %d steps stopped at the iteration limit",
        record->unconverged_steps, record->steps_taken);
  note_share_of_cg(record);
  if (record_has_readings(record))
    record->readings = take_readings(loop);
  note_unresolved_flows(record);
  if (record->last_summary.step != record->last_step.step)
    summarise(loop);
  tea_out_summary(record);
}

void time_loop_run(const TimeLoop *loop) {
  RunRecord *record = loop->record;
  snapshots_before_steps(loop->snapshots);
  summarise(loop);
  record->first_summary = record->last_summary;
  keep_readings(loop);
  judge_watch(loop->judge, record);
  tea_out_summary(record);
  tea_out_calculation_starts(record);

  ProgressLine progress = progress_open(record, loop->shows_progress);
  tealeaf_interrupt_by(loop->job->run, snapshots_should_stop, loop->snapshots);
  energy_resume(loop->meter);
  while (!tealeaf_is_over(loop->job->run) && !record->stopped_by) {
    log_flush(record->output);
    const bool is_whole = take_step(loop, &progress);
    if (record->failure)
      break;
    /* Only files pause the meter, since every reading of a GPU's counter adds to the error. */
    EnergyMeter *paused = snapshots_are_due(loop->snapshots) ? loop->meter : NULL;
    energy_pause(paused);
    record->stopped_by =
        (is_whole ? snapshots_after_step : snapshots_after_interruption)(loop->snapshots);
    energy_resume(paused);
  }
  energy_pause(loop->meter);
  progress_close(&progress);
  if (record->failure)
    return;
  conclude(loop);
  snapshots_after_steps(loop->snapshots);
}
