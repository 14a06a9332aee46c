#include "solvers/linear/polynomial.h"

#include "solvers/linear/vectors.h"
#include "src/device/profile.h"

Polynomial polynomial_create(System *system, double *const fields[POLYNOMIAL_FIELDS]) {
  return (Polynomial){
      .system = system, .z = fields[0], .next_z = fields[1], .d = fields[2], .next_d = fields[3]};
}

static void swap(double **a, double **b) {
  double *first = *a;
  *a = *b;
  *b = first;
}

void polynomial_start(Polynomial *polynomial) {
  const System *system = polynomial->system;
  const PreconditionerKind preconditioner = system->settings.preconditioner;
  const double *r = system->work[0];
  if (polynomial->z == r)
    swap(&polynomial->z, &polynomial->next_z);
  if (preconditioner != PRECONDITIONER_BLOCK)
    vector_copy(&system->a, r, polynomial->z);
  if (preconditioner != PRECONDITIONER_NONE)
    device_launch(system->context,
                  precondition_launch(&system->a, preconditioner, r, polynomial->z));
  polynomial_restart(polynomial);
}

void polynomial_restart(Polynomial *polynomial) {
  Spectrum spectrum = polynomial->system->spectrum;
  polynomial->centre = (spectrum.highest + spectrum.lowest) / 2;
  polynomial->radius = (spectrum.highest - spectrum.lowest) / 2;
  polynomial->rho = 0;
}

/* The next step's a and b, from the three-term recurrence of Chebyshev's polynomials. */
static Recurrence next_coefficients(Polynomial *polynomial) {
  double sigma = polynomial->centre / polynomial->radius, last = polynomial->rho;
  polynomial->rho = last == 0 ? 1 / sigma : 1 / (2 * sigma - last);
  return (Recurrence){polynomial->rho * last, last == 0 ? 1 / polynomial->centre
                                                        : 2 * polynomial->rho / polynomial->radius};
}

Launch polynomial_steps_launch(Polynomial *polynomial, int count, bool is_tuned, double *x) {
  const Operator *a = &polynomial->system->a;
  const PreconditionerKind kind = polynomial->system->settings.preconditioner;
  Steps steps = {.count = count};
  for (int n = 0; n < count; n++)
    steps.of[n] = next_coefficients(polynomial);
  a->grid.context->profile->work.operator_applications += count;
  swap(&polynomial->z, &polynomial->next_z);
  swap(&polynomial->d, &polynomial->next_d);
#define STEPS_BY(kernel)                                                                           \
  LAUNCH(&a->grid, kernel, scaled_variant(a, kind), OPERATOR_OF(a), .z = polynomial->next_z,       \
         .d = polynomial->next_d, .next_z = polynomial->z, .next_d = polynomial->d, .x = x,        \
         .steps = steps)
  if (is_tuned)
    return STEPS_BY(cheby_steps);
  return kind == PRECONDITIONER_BLOCK ? STEPS_BY(cheby_block_step) : STEPS_BY(cheby_step);
}

void polynomial_step(Polynomial *polynomial, double *x) {
  const Operator *a = &polynomial->system->a;
  const FieldPair z_and_d = {DOUBLES, polynomial->z, polynomial->d};
  launch_overlapped(&a->grid, a->halo, z_and_d, 1, polynomial_steps_launch(polynomial, 1, false, x),
                    NO_GLOBAL_SUM);
}

Launch polynomial_last_step(Polynomial *polynomial, double *x) {
  const System *system = polynomial->system;
  return LAUNCH(&system->a.grid, ppcg_end, 0, .r = system->work[0], .z = polynomial->z,
                .d = polynomial->d, .x = x, .step = next_coefficients(polynomial));
}

Sums polynomial_norms(const Polynomial *polynomial) {
  const Operator *a = &polynomial->system->a;
  const PreconditionerKind kind = polynomial->system->settings.preconditioner;
  if (kind == PRECONDITIONER_BLOCK)
    return global_sums(a->grid.context, LAUNCH(&a->grid, block_residual_norms, a->variant,
                                               OPERATOR_OF(a), .z = polynomial->z));
  return global_sums(a->grid.context, LAUNCH(&a->grid, residual_norms, scaled_variant(a, kind),
                                             OPERATOR_OF(a), .z = polynomial->z));
}
