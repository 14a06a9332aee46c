#include "physics/remedy.h"

/* Up to this bound on A's condition, corrections have always reached the answer. */
static const double MOST_SAFE_CONDITION = 1e14;

enum { AMPLE_ITERATIONS = 10000 };

typedef struct {
  char text[256];
} Phrase;

#define PHRASE(phrase, ...) snprintf((phrase).text, sizeof(phrase).text, __VA_ARGS__)

static Phrase subject_of(int step) {
  Phrase subject = {"the solve"};
  if (step > 0)
    PHRASE(subject, "step %d", step);
  return subject;
}

void note_extra_iterations(const Solve *solve, int step) {
  const TealeafResult *result = &solve->result;
  Phrase multigrid = {""};
  if (result->extra_multigrid_iterations > 0)
    PHRASE(multigrid, ", %d of them by multigrid", result->extra_multigrid_iterations);
  note(solve->system->context,
       "%s %s, but might not have been right, so it went on for %d extra iterations%s.%s",
       subject_of(step).text, result->converged ? "met its rule" : "reached the default limit",
       result->extra_iterations, multigrid.text, step > 0 ? " Later steps may do the same" : "");
}

void tell_of_limit(const Solve *solve, int step) {
  const SolverSettings *settings = &solve->system->settings;
  (settings->limit_is_soft ? note : warn)(
      solve->system->context,
      "%s stopped at the limit of %d iterations with an error of %.1e, and eps is %g",
      subject_of(step).text, settings->max_iterations, solve->result.residual, solve->stop.eps);
}

static Phrase described(Doubt doubt) {
  Phrase phrase;
  if (doubt.error <= MOST_ERROR && doubt.flow_error > 0)
    PHRASE(phrase,
           "the heat flows may be wrong: after step %d their error may be %.1e of the largest, and "
           "%g is allowed",
           doubt.step, doubt.flow_error, MOST_FLOW_ERROR);
  else if (doubt.step > 0)
    PHRASE(phrase,
           "the temperatures may be wrong: after step %d the error may be %.1e of their range, and "
           "%g is allowed",
           doubt.step, doubt.error, MOST_ERROR);
  else
    PHRASE(phrase, "x may be wrong: the error may be %.1e of its range, and %g is allowed",
           doubt.error, MOST_ERROR);
  return phrase;
}

/* Multigrid meets the relative rule on any deck, and may then go on until it is right. */
static Phrase settings_that_work(const System *system) {
  Phrase phrase;
  if (system->settings.fixed_iterations)
    PHRASE(phrase, "for an answer, leave out %s",
           worded(system->context, "--fixed-iterations", "tl_fixed_iterations"));
  else
    PHRASE(phrase,
           system->context->names_flags
               ? "use --solver mg --set tl_stop=relative --set tl_eps=%g --set tl_max_iters=%d"
               : "use tl_solver=\"mg\", tl_stop=\"relative\", tl_eps=%g, tl_max_iters=%d",
           LOOSEST_SAFE_EPS, max_int(system->settings.max_iterations, AMPLE_ITERATIONS));
  return phrase;
}

void warn_of_doubt(const Solve *solve, Doubt doubt) {
  warn(solve->system->context, "%s. Remedy: %s", described(doubt).text,
       settings_that_work(solve->system).text);
}

void warn_of_inherited_error(Context *context, double error) {
  warn(
      context,
      "the temperatures may be wrong: the checkpoint's error may be %.1e of their range, and %g is "
      "allowed. Remedy: start again from step 0, as that run's warning advised",
      error, MOST_ERROR);
}

void fail_by_doubt(const Demand *demand, Outcome outcome, Doubt doubt) {
  const System *system = demand->solve->system;
  const double excess = operator_condition(&system->a) / MOST_SAFE_CONDITION;
  Phrase reason = {"The conductivities and sides differ too much for double precision; bring the "
                   "extremes closer"};
  if (outcome == LACKS_MEMORY)
    PHRASE(reason, "There is no memory for the two fields that going on needs; use more nodes");
  else if (demand->is_step && !demand->heat->mesh->is_steady && excess > 1)
    PHRASE(
        reason,
        "The time step is too long for double precision on these cells; use %sinitial_timestep=%g",
        worded(system->context, "--set ", ""),
        pow(10, floor(log10(demand->heat->stage.timestep / excess))));
  fail(system->context, outcome == LACKS_MEMORY ? TEALEAF_FAILED : TEALEAF_INACCURATE, "%s. %s",
       described(doubt).text, reason.text);
}

void fail_to_converge(const Demand *demand, int step, double change) {
  const Conduction *heat = demand->heat;
  const char *cause = heat->body.conductivity_varies ? "a conductivity's table may be too steep"
                      : heat->body.capacity_varies   ? "a capacity's table may be too steep"
                                                     : "radiation may have no balance above 0 K";
  fail(heat->system->context, TEALEAF_INACCURATE,
       "step %d does not converge: after %d solves, a temperature still changes by %.1e, and %s. "
       "The temperatures are as they were before it. Remedy: %s",
       step, demand->solve->result.solves, change * heat->unit, cause,
       heat->mesh->is_steady
           ? "smooth the tables, or leave out tl_steady and step towards the steady state"
           : "smooth the tables, or take shorter steps");
}
