#include "solvers/step.h"

#include "comms/world.h"
#include "src/profile.h"

/* Iterations queued on an asynchronous device before the host looks at the result. */
enum { FIRST_BATCH = 4, LONGEST_BATCH = 64 };

const char *stop_formula(const SolverSettings *settings) {
  static const char *const FORMULAS[][2] = {
      [SOLVER_JACOBI] = {"sqrt(sum(abs(change in u))) < eps * norm(r0)",
                         "sum(abs(change in u)) < eps"},
      [SOLVER_CG] = {"sqrt(r.z) < eps * norm(r0)", "sqrt(r.z) < eps"},
      [SOLVER_CHEBYSHEV] = {"norm(r) < eps * norm(r0)", "r.r < eps"},
      [SOLVER_PPCG] = {"sqrt(r.z) < eps * norm(r0)", "r.r < eps"},
      [SOLVER_MULTIGRID] = {"norm(r) < eps * norm(r0)", "norm(r) < eps"}};
  return FORMULAS[settings->solver][settings->stop == STOP_ABSOLUTE];
}

static void set_stopping_rule(Step *step) {
  const System *system = step->system;
  Solver solver = system->settings.solver;
  /* Jacobi's measure is linear in u, and the others' are quadratic. */
  step->factor = solver == SOLVER_JACOBI ? sqrt(system->unit) : system->unit;
  step->power = 1;
  if (system->settings.stop == STOP_RELATIVE)
    step->factor = step->factor / system->unit / sqrt(step->initial_rr);
  else if (solver != SOLVER_CG && solver != SOLVER_MULTIGRID)
    step->power = 2;
}

static double error_of(const Step *step, double measure) {
  return pow(step->factor * sqrt(measure), step->power);
}

Scalars step_fresh_scalars(const Step *step, int iterations) {
  const SolverSettings *settings = &step->system->settings;
  double norm = pow(settings->eps, 1.0 / step->power) / step->factor;
  return (Scalars){.measure = step->initial_rr,
                   .target = settings->fixed_iterations ? -1 : norm * norm,
                   .scale = 1,
                   .iterations = iterations,
                   .limit = settings->max_iterations,
                   .progress = RUNNING};
}

void step_report(const Step *step, Scalars scalars) {
  if (step->observer.update && scalars.progress != BROKEN_DOWN)
    step->observer.update(step->observer.self, scalars.iterations, error_of(step, scalars.measure));
}

/* Stops short of where the rate so far would converge: a look costs less than idle launches. */
static int batch_after(Scalars first, Scalars now) {
  if (world_size() > 1 || !device_info()->is_asynchronous)
    return 1;
  int done = now.iterations - first.iterations;
  double wanted = done == 0 ? FIRST_BATCH : 2.0 * done;
  if (now.target > 0 && now.measure < first.measure)
    wanted = fmin(wanted,
                  0.75 * done * log(now.target / now.measure) / log(now.measure / first.measure));
  return (int)fmax(1, fmin(fmin(wanted, LONGEST_BATCH), now.limit - now.iterations));
}

int step_iterate(Step *step, void (*iteration)(void *self, int index), void *self) {
  Scalars first = device_scalars(), now = first;
  while (now.progress == RUNNING) {
    int done = now.iterations - first.iterations, batch = batch_after(first, now);
    WorkCounts work_after[LONGEST_BATCH + 1] = {work_done};
    for (int n = 0; n < batch; n++) {
      iteration(self, done + n);
      work_after[n + 1] = work_done;
    }
    now = device_scalars();
    work_done = work_after[now.iterations - first.iterations - done];
    step_report(step, now);
  }
  return now.iterations - first.iterations;
}

static void set_progress(Progress progress) {
  Scalars scalars = device_scalars();
  if (scalars.progress != (int)progress) {
    scalars.progress = (int)progress;
    device_set_scalars(scalars);
  }
}

void launch_after_stop(Launch launch) {
  Progress progress = device_scalars().progress;
  set_progress(RUNNING);
  device_launch(launch);
  set_progress(progress);
}

StepResult step_solve(System *system, const Method *method, void *self, StepObserver observer) {
  Step step = {.system = system, .observer = observer, .initial_rr = system_start_step(system)};
  step.result.initial_residual = system->unit * sqrt(step.initial_rr);
  if (!isfinite(step.initial_rr))
    fail(STATUS_RUN_FAILED, "the residual overflows double precision: the time step, or a "
                            "conductivity, is too large for these cells");
  if (above_noise(step.initial_rr) == 0) {
    step.result.converged = true;
    return step.result;
  }
  set_stopping_rule(&step);
  method->solve(self, &step);

  Scalars last = device_scalars();
  if (last.progress == BROKEN_DOWN)
    fail(STATUS_RUN_FAILED, "the solver broke down after %d iterations: its residual is %s",
         last.iterations, isfinite(last.measure) ? "no longer positive" : "not finite");
  set_progress(RUNNING);
  device_model()->wait();
  step.result.iterations = last.iterations;
  step.result.converged = last.progress == CONVERGED;
  step.result.measure =
      last.measure * system->unit * (system->settings.solver == SOLVER_JACOBI ? 1 : system->unit);
  step.result.error = error_of(&step, last.measure);
  return step.result;
}
