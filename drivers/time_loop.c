#include "drivers/time_loop.h"

#include <math.h>

#include "drivers/cautions.h"
#include "drivers/progress.h"
#include "io/log.h"
#include "io/tea_out.h"
#include "src/list.h"

static void summarise(const TimeLoop *loop, int step, double time) {
  RunRecord *record = loop->record;
  record->last_summary = (SummaryRecord){step, time, simulation_summary(loop->simulation)};
  if (loop->keeps_history)
    LIST_APPEND(record->summaries, record->summary_count, record->last_summary);
}

/* The clock and the counts of work run for the solve alone, and not for summaries or files. */
static StepRecord solve(const TimeLoop *loop, StepObserver observer) {
  work_done = loop->record->work;
  double began = seconds_now();
  StepRecord step = {.result = simulation_step(loop->simulation, observer)};
  step.seconds = seconds_now() - began;
  loop->record->work = work_done;
  return step;
}

static void enter_step(const TimeLoop *loop, StepRecord step) {
  RunRecord *record = loop->record;
  if (++record->steps_taken == 2)
    record->first_step_overhead = record->last_step.seconds - step.seconds;
  record->last_step = step;
  record->solve_seconds += step.seconds;
  record->iterations += step.result.iterations;
  record->inner_iterations += step.result.inner_iterations;
  record->cg_iterations += step.result.cg_iterations;
  record->largest_initial_residual =
      fmax(record->largest_initial_residual, step.result.initial_residual);
  record->unconverged_steps += !step.result.converged;
  if (loop->keeps_history)
    LIST_APPEND(record->steps, record->step_count, step);
}

static void take_step(const TimeLoop *loop, Progress *progress, int number, double time) {
  RunRecord *record = loop->record;
  const Problem *problem = record->problem;
  tea_out_step_starts(record, number, time);
  StepRecord step = solve(loop, progress_step_starts(progress, number, time));
  step.step = number;
  step.time = time + problem->mesh.timestep;
  record->accuracy = simulation_check_step(loop->simulation, harmless_step_error(problem));
  step.true_residual = record->accuracy.true_residual;
  enter_step(loop, step);
  progress_step_ends(progress);
  tea_out_step_solved(record);
  if (!step.result.converged && !problem->solver.fixed_iterations && record->unconverged_steps == 1)
    warn("step %d stopped at the limit of %d iterations with an error of %.1e, and eps is %g",
         number, problem->solver.max_iterations, step.result.error, problem->solver.eps);

  bool is_due = problem->summary_frequency && number % problem->summary_frequency == 0;
  if (is_due || judge_wants_summary(loop->judge, number))
    summarise(loop, number, step.time);
  if (is_due)
    tea_out_summary(record);
  tea_out_step_times(record);
  judge_watch(loop->judge, record);
}

static void conclude(const TimeLoop *loop) {
  RunRecord *record = loop->record;
  const StepRecord *last = &record->last_step;
  give_cautions(record);
  if (record->last_summary.step != last->step)
    summarise(loop, last->step, last->time);
  tea_out_summary(record);

  double before = record->first_summary.sums.energy, after = record->last_summary.sums.energy;
  record->energy_drift = (after - before) / (before != 0 ? fabs(before) : 1);
}

void time_loop_run(const TimeLoop *loop) {
  RunRecord *record = loop->record;
  Start start = snapshots_start(loop->snapshots);
  int step = start.step;
  double time = start.time;

  /* The summary's global sum also lines the ranks up before the clock starts. */
  snapshots_before_steps(loop->snapshots, loop->simulation);
  double inherited = simulation_carried(loop->simulation).errors.in_doubt;
  summarise(loop, step, time);
  record->first_summary = record->last_summary;
  judge_watch(loop->judge, record);
  tea_out_summary(record);
  tea_out_calculation_starts();
  if (record->problem->profiler_on)
    profile_enable();

  Progress progress = progress_open(record, loop->shows_progress);
  for (bool is_last = false; !is_last && !record->was_stopped;) {
    log_flush();
    take_step(loop, &progress, ++step, time);
    time = record->last_step.time;
    is_last = problem_is_over(record->problem, step, time);
    record->was_stopped = snapshots_after_step(loop->snapshots, step, time, is_last);
  }
  progress_close(&progress);
  record->inherits_error = inherited > simulation_carried(loop->simulation).errors.in_doubt / 2;
  conclude(loop);
  snapshots_after_steps(loop->snapshots);
}
