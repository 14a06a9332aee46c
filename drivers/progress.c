#include "drivers/progress.h"

#include <math.h>
#include <unistd.h>

#include "io/deck/input_text.h"
#include "physics/schedule.h"
#include "src/base/clock.h"

static const double SECONDS_BETWEEN_DRAWINGS = 0.2;

/* Open MPI gives a rank a terminal for stdout even when the user redirects it. So the live line
 * goes to the real terminal, and never into a log. */
ProgressLine progress_open(const RunRecord *record, bool is_seen) {
  FILE *terminal = is_seen && isatty(STDOUT_FILENO) ? fopen("/dev/tty", "w") : NULL;
  return (ProgressLine){.record = record, .terminal = terminal};
}

void progress_close(ProgressLine *progress) {
  if (progress->terminal)
    fclose(progress->terminal);
}

/* A launcher may put its ranks in process groups of their own. */
static bool is_in_foreground(FILE *terminal) {
  pid_t foreground = tcgetpgrp(fileno(terminal));
  return foreground == getpgrp() || (!isatty(STDERR_FILENO) && foreground == getpgid(getppid()));
}

static Digits duration(double seconds) {
  Digits result;
  if (seconds < 100)
    snprintf(result.text, sizeof result.text, "%.0f s", ceil(seconds));
  else if (seconds < 6000)
    snprintf(result.text, sizeof result.text, "%.0f min", seconds / 60);
  else
    snprintf(result.text, sizeof result.text, "%.3g h", seconds / 3600);
  return result;
}

/* The error falls by about the same factor in each iteration. */
static double share_of_step_done(const ProgressLine *progress, int iterations, double error) {
  const SolverSettings *solver = &progress->record->solver;
  double share = (double)max_int(iterations, 1) / solver->max_iterations;
  if (!solver->fixed_iterations && error < progress->first_error)
    share =
        fmax(share, log(error / progress->first_error) / log(solver->eps / progress->first_error));
  return fmin(share, 1);
}

static double seconds_left(const ProgressLine *progress, double share, double now) {
  const RunRecord *record = progress->record;
  double spent = now - progress->step_began;
  double per_step =
      record->steps_taken ? record->solve_seconds / record->steps_taken : spent / share;
  return per_step * (progress->last_step - progress->step + 1 - share);
}

/* The cursor goes back to the start of the line, so that a message overwrites this one. */
static void draw(ProgressLine *progress, int iterations, double error) {
  if (progress->first_error == 0)
    progress->first_error = error;
  double now = seconds_now();
  if (now < progress->next_drawing)
    return;
  progress->next_drawing = now + SECONDS_BETWEEN_DRAWINGS;
  if (!is_in_foreground(progress->terminal))
    return;
  double left = seconds_left(progress, share_of_step_done(progress, iterations, error), now);
  fprintf(progress->terminal,
          "\r Step %d of %d: iteration %d, residual %.1e, about %s left\033[K\r", progress->step,
          progress->last_step, iterations, error, duration(left).text);
  fflush(progress->terminal);
  progress->is_drawn = true;
}

static void update(void *self, int iterations, double error) {
  ProgressLine *progress = self;
  if (progress->record->problem->verbose_on)
    log_line(progress->record->output, TO_FILE, "Residual after %d iterations %.7E", iterations,
             error);
  if (progress->terminal)
    draw(progress, iterations, error);
}

TealeafWatcher progress_step_starts(ProgressLine *progress, int step, double time) {
  const Problem *problem = progress->record->problem;
  progress->step = step;
  Problem paced = *problem; /* as if every step were as long as the last */
  if (schedule_adapts(problem) && progress->record->steps_taken > 0)
    paced.mesh.timestep = progress->record->last_step.result.timestep;
  progress->last_step = schedule_last_step(&paced, (Moment){step - 1, time});
  progress->first_error = 0;
  progress->step_began = seconds_now();
  progress->next_drawing = progress->step_began + SECONDS_BETWEEN_DRAWINGS;
  return progress->terminal || problem->verbose_on ? update : NULL;
}

void progress_erase(ProgressLine *progress) {
  if (progress->is_drawn) {
    fputs("\033[K", progress->terminal);
    fflush(progress->terminal);
    progress->is_drawn = false;
  }
}

void progress_step_ends(ProgressLine *progress) {
  progress_erase(progress);
  const StepRecord *step = &progress->record->last_step;
  char left[2 * sizeof(Digits)] = "";
  if (progress->terminal && step->step < progress->last_step)
    snprintf(left, sizeof left, ", about %s left",
             duration(seconds_left(progress, 1, seconds_now())).text);
  Digits extra = {""};
  if (step->result.extra_iterations > 0)
    snprintf(extra.text, sizeof extra.text, " and %d extra", step->result.extra_iterations);
  log_line(progress->record->output, TO_SCREEN,
           " Step %d of %d: %d iterations%s, residual %.1e, %.4f s%s", step->step,
           progress->last_step, step->result.iterations, extra.text, step->result.residual,
           step->result.seconds, left);
}
