#include "solvers/bounds_check.h"

/* The lower bound is too high if the residual falls at less than this share of the promised rate.
 */
static const double LEAST_SHARE_OF_RATE = 0.75;

/* The residual falls by e to this power at each step, in the long run. */
static double rate_of(const Polynomial *polynomial) {
  return acosh(polynomial->centre / polynomial->radius);
}

/* The log of the factor by which the bounds promise that the norm has fallen: log(cosh(n rate)). */
static double promised_fall(const Polynomial *polynomial, int steps) {
  double exponent = steps * rate_of(polynomial);
  return exponent + log1p(exp(-2 * exponent)) - M_LN2;
}

double steps_to_converge(const Polynomial *polynomial, Scalars scalars) {
  return scalars.target > 0 ? log(scalars.measure / scalars.target) / 2 / rate_of(polynomial)
                            : scalars.limit - scalars.iterations;
}

bool has_grown(const Polynomial *polynomial, History history, double norm) {
  double promised = history.first_norm * exp(-promised_fall(polynomial, history.steps));
  return !(norm <= 2 * (promised + history.least_norm));
}

bool lower_bound_if_slow(const Polynomial *polynomial, History history, double norm) {
  double promised = promised_fall(polynomial, history.steps), seen = log(history.first_norm / norm);
  if (promised < 3 || !(seen < LEAST_SHARE_OF_RATE * promised))
    return false;
  double excess = promised - seen;
  double angle = (excess + log1p(sqrt(-expm1(-2 * excess)))) / history.steps;
  System *system = polynomial->system;
  double lowest = fmax(0.8 * (polynomial->centre - polynomial->radius * cosh(angle)),
                       fmax(system->spectrum.lowest / 100,
                            operator_spectrum(&system->a, system->settings.preconditioner).lowest));
  if (!(lowest < system->spectrum.lowest))
    return false;
  note(system->context,
       "convergence is slower than the eigenvalue bounds promise, so the lower one is estimated "
       "afresh as %g in place of %g",
       lowest, system->spectrum.lowest);
  system->spectrum.lowest = lowest;
  return true;
}
