#include "solvers/linear/solve.h"

#include <stdlib.h>

#include "comms/ranks.h"
#include "src/base/list.h"
#include "src/device/profile.h"
#include "src/device/timing.h"

/* Iterations queued on an asynchronous device before the host looks at the result. */
enum { FIRST_BATCH = 4, LONGEST_BATCH = RECENT_ITERATIONS / 2 };

enum { APPLICATIONS_PER_EMPTY_SUM = 32 };

double solve_residual(const Solve *solve) {
  const System *system = solve->system;
  const Operator *a = &system->a;
  Launch launch = LAUNCH(&a->grid, true_residual, a->variant, OPERATOR_OF(a), .x = solve->x,
                         .b = solve->b, .r = system->work[0]);
  launch_overlapped(&a->grid, system->a.halo, (FieldPair){DOUBLES, solve->x, NULL}, 1, launch, 0);
  system->context->profile->work.operator_applications += 1;
  return device_scalars(system->context).sums.of[0];
}

double solve_error(const Solve *solve, double measure) {
  return pow(solve->factor * sqrt(measure), solve->power);
}

static int limit_at(const Solve *solve, double measure) {
  const int most = solve->system->settings.max_iterations;
  const double digits = fmax(log10(solve->initial_rr / measure) / 2, 0);
  return solve->pace.first > 0 ? (int)fmin(solve->pace.first + solve->pace.per_digit * digits, most)
                               : most;
}

Scalars solve_fresh_scalars(const Solve *solve, int iterations) {
  double norm = pow(solve->stop.eps, 1.0 / solve->power) / solve->factor;
  const bool restarts = iterations == 0 && solve->restart.iterations > 0;
  return (Scalars){.measure = restarts ? solve->restart.measure : solve->initial_rr,
                   .target = solve->stop.is_fixed ? -1 : norm * norm,
                   .scale = 1,
                   .iterations = restarts ? solve->restart.iterations : iterations,
                   .limit = limit_at(solve, solve->initial_rr),
                   .progress = RUNNING};
}

static void keep_in_history(const Solve *solve, int iteration, double measure) {
  Observer *observer = solve->observer;
  const TealeafResidual entry = {iteration, solve_error(solve, measure)};
  LIST_APPEND(solve->system->context, observer->history, observer->history_length, entry);
}

/* An interruption travels with the host's sums. Where those stay on the device, an empty one is
 * made for it, after a count of work that is the same on every rank. */
static void heed_interruption(System *system) {
  Context *context = system->context;
  const int64_t applications = context->profile->work.operator_applications;
  const bool is_due = llabs(applications - system->last_heeded) >= APPLICATIONS_PER_EMPTY_SUM;
  if (has_other_ranks(context) && !(is_due && sums_stay_on_device(context)))
    return;
  system->last_heeded = applications;
  ranks_sum(context, NULL, 0);
}

/* Of the `count` iterations up to `now`. The device remembers the measures of all but the last. */
static void observe(const Solve *solve, Scalars now, int count) {
  const Observer *observer = solve->observer;
  heed_interruption(solve->system);
  if (!observer || now.progress == BROKEN_DOWN)
    return;
  for (int n = now.iterations - count + 1; observer->keeps_history && n <= now.iterations; n++)
    keep_in_history(solve, n,
                    n == now.iterations ? now.measure
                                        : device_recent_measure(solve->system->context, n));
  if (observer->watcher)
    observer->watcher(observer->user, now.iterations, solve_error(solve, now.measure));
}

bool solve_goes_on(Solve *solve, double measure) {
  Scalars *now = &solve->on_host;
  if (now->tests == 0)
    *now = solve_fresh_scalars(solve, -1); /* the first test ends no iteration */
  finish(FINISH_TEST, now, sums_of(measure, 0, 0));
  if (now->iterations > 0)
    observe(solve, *now, 1);
  if (now->progress != RUNNING)
    device_set_scalars(solve->system->context, *now);
  return now->progress == RUNNING;
}

void solve_report(const Solve *solve, int count) {
  observe(solve, device_scalars(solve->system->context), count);
}

void solve_revise_history(const Solve *solve) {
  Observer *observer = solve->observer;
  if (observer && observer->keeps_history)
    observer->history[observer->history_length - 1].residual =
        solve_error(solve, device_scalars(solve->system->context).measure);
}

/* Stops short of where the rate so far would converge: a look costs less than idle launches. Before
 * there is a rate, the last solve is the best guide. */
static int batch_after(const System *system, Scalars first, Scalars now) {
  const Context *context = system->context;
  if (!sums_stay_on_device(context) || !device_info(context)->is_asynchronous)
    return 1;
  int done = now.tests - first.tests;
  double wanted = done == 0 ? fmax(FIRST_BATCH, system->last_rounds) : 2.0 * done;
  if (now.target > 0 && now.measure < first.measure)
    wanted = fmin(wanted,
                  0.75 * done * log(now.target / now.measure) / log(now.measure / first.measure));
  return (int)fmax(1, fmin(fmin(wanted, LONGEST_BATCH), now.limit - now.iterations));
}

/* The device stops at the limit, so the pace is judged there alone, however it queues its work. */
static bool runs_on(const Solve *solve, Scalars *now) {
  if (now->progress == AT_LIMIT && limit_at(solve, now->measure) > now->iterations) {
    now->limit = limit_at(solve, now->measure);
    now->progress = RUNNING;
    device_set_scalars(solve->system->context, *now);
  }
  return now->progress == RUNNING;
}

int solve_iterate(Solve *solve, void (*iteration)(void *self, int index), void *self) {
  Context *context = solve->system->context;
  WorkCounts *work = &context->profile->work, work_after[LONGEST_BATCH + 1];
  Scalars first = device_scalars(context), now = first;
  while (runs_on(solve, &now)) {
    const Scalars before = now;
    const int done = now.tests - first.tests, batch = batch_after(solve->system, first, now);
    int64_t marks[LONGEST_BATCH + 1] = {timing_mark(context)};
    solve->batch = (Batch){done, batch};
    work_after[0] = *work;
    for (int n = 0; n < batch; n++) {
      iteration(self, done + n);
      work_after[n + 1] = *work;
      marks[n + 1] = timing_mark(context);
    }
    now = device_scalars(context);
    *work = work_after[now.tests - before.tests];
    timing_withdraw(context, marks[now.tests - before.tests]);
    solve_report(solve, now.iterations - before.iterations);
  }
  return solve->system->last_rounds = now.tests - first.tests;
}

void solve_restart(Solve *solve) {
  const Scalars last = device_scalars(solve->system->context);
  solve->restart.iterations = last.iterations;
  solve->restart.measure = last.measure;
  set_progress(solve->system->context, RUNNING);
}

bool solve_restarts_if_behind(Solve *solve) {
  const System *system = solve->system;
  const Scalars last = device_scalars(system->context);
  if (last.progress != AT_LIMIT || last.iterations >= system->settings.max_iterations)
    return false;
  solve->pace = NO_PACE;
  solve_restart(solve);
  return true;
}

Progress set_progress(Context *context, Progress progress) {
  Scalars scalars = device_scalars(context);
  Progress before = (Progress)scalars.progress;
  scalars.progress = (int)progress;
  if (progress != before)
    device_set_scalars(context, scalars);
  return before;
}
