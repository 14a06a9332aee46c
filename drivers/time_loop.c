#include "drivers/time_loop.h"

#include <inttypes.h>

#include "drivers/progress.h"
#include "io/log/tea_out.h"
#include "physics/schedule.h"
#include "src/base/list.h"
#include "src/base/text.h"

static void summarise(const TimeLoop *loop) {
  RunRecord *record = loop->record;
  const TealeafState *state = tealeaf_state(loop->job->run);
  const TealeafSummary *sums = NULL;
  job_check(loop->job, tealeaf_summarise(loop->job->run, &sums));
  record->last_summary =
      (SummaryRecord){state->step, state->time, *sums, *tealeaf_range(loop->job->run)};
  if (loop->keeps_history)
    LIST_APPEND(record->context, record->summaries, record->summary_count, record->last_summary);
}

static void enter_step(const TimeLoop *loop) {
  RunRecord *record = loop->record;
  const TealeafState *state = tealeaf_state(loop->job->run);
  StepRecord step = {state->step, state->time, *tealeaf_result(loop->job->run)};
  TealeafResult *result = &step.result;
  if (++record->steps_taken == 2)
    record->first_step_overhead = record->last_step.result.seconds - result->seconds;
  record->last_step = step;
  record->solve_seconds += result->seconds;
  record->iterations += result->iterations;
  record->extra_iterations += result->extra_iterations;
  record->extra_multigrid_iterations += result->extra_multigrid_iterations;
  record->inner_iterations += result->inner_iterations;
  record->cg_iterations += result->cg_iterations;
  record->unconverged_steps += !result->converged;
  if (!loop->keeps_history)
    return;
  const size_t bytes = result->history_length * sizeof *result->history;
  if (bytes > 0) /* the library's lasts only until the next step */
    result->history = memcpy(allocate(record->context, 1, bytes), result->history, bytes);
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

/* Returns false if the step was interrupted, and so undone. */
static bool take_step(const TimeLoop *loop, ProgressLine *progress) {
  RunRecord *record = loop->record;
  const Problem *problem = record->problem;
  Tealeaf *run = loop->job->run;
  const int number = tealeaf_state(run)->step + 1;
  const double time = tealeaf_state(run)->time;
  tea_out_step_starts(record, number, time,
                      schedule_timestep(problem, moment_of(tealeaf_state(run))));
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
  enter_step(loop);
  progress_step_ends(progress);
  tea_out_step_solved(record);
  if (record->failure)
    return true;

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
  for (int side = 0; side < SIDES; side++)
    is_any |= isnan(record->last_step.result.heat_flow[side]);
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
