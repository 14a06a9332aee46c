#include "solvers/linear/vectors.h"

#include "comms/collective.h"
#include "src/device/profile.h"

double vector_dot(const Operator *a, const double *x, const double *y) {
  return global_sums(a->grid.context, LAUNCH(&a->grid, dot_product, 0, .x = x, .y = y)).of[0];
}

void vector_axpy(const Operator *a, double alpha, const double *x, double *y) {
  device_launch(a->grid.context,
                LAUNCH(&a->grid, add_step, DOUBLES, .alpha = alpha, .d = x, .x = y));
}

void vector_xpay(const Operator *a, const double *x, double beta, double *y) {
  device_launch(a->grid.context, LAUNCH(&a->grid, cg_calc_p, 0, .z = x, .beta = beta, .p = y));
}

void vector_copy(const Operator *a, const double *x, double *y) {
  field_copy(&a->grid, DOUBLES, y, 1, x);
}

void operator_apply(const Operator *a, double *x, double *y) {
  launch_overlapped(&a->grid, a->halo, (FieldPair){DOUBLES, x, NULL}, 1,
                    LAUNCH(&a->grid, apply_operator, a->variant, OPERATOR_OF(a), .x = x, .y = y),
                    NO_GLOBAL_SUM);
  a->grid.context->profile->work.operator_applications += 1;
}

Launch precondition_launch(const Operator *a, PreconditionerKind kind, const double *r, double *z) {
  if (kind == PRECONDITIONER_BLOCK)
    return LAUNCH(&a->grid, jac_block, a->variant, OPERATOR_OF(a), .r = r, .z = z);
  return LAUNCH(&a->grid, jac_diag, a->variant, OPERATOR_OF(a), .z = z);
}

double operator_precondition(const Operator *a, PreconditionerKind kind, const double *r,
                             double *z) {
  if (kind == PRECONDITIONER_DIAGONAL)
    vector_copy(a, r, z);
  return global_sums(a->grid.context, precondition_launch(a, kind, r, z)).of[0];
}

static Sums balance_of(const Operator *a, const double *x, const double *b) {
  return global_sums(a->grid.context,
                     LAUNCH(&a->grid, imbalance, a->variant, .mass = a->mass, .x = x, .b = b));
}

double mean_error(const Operator *a, const double *x, const double *b) {
  const Sums sums = balance_of(a, x, b);
  return sums.of[0] / sums.of[1];
}

double weighted_mean(const Operator *a, const double *x) {
  const Sums sums = balance_of(a, x, x);
  return sums.of[2] / sums.of[1];
}
