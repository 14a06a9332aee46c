#include "solvers/linear/operator.h"

#define WITH_AND_WITHOUT_X(name, OP)                                                               \
  { KERNEL_##name##OP, KERNEL_##name##_u##OP }
#define FOUR_WAYS(name, OP)                                                                        \
  { WITH_AND_WITHOUT_X(name, OP), WITH_AND_WITHOUT_X(name##_diag, OP) }
#define TYPED_FOR(name, OP)                                                                        \
  { [FLOATS] = KERNEL_##name##_float##OP, [DOUBLES] = KERNEL_##name##_double##OP }
#define FUSED_FOR(name, OP)                                                                        \
  { [FLOATS] = KERNEL_##name##OP, [DOUBLES] = KERNEL_##name##_double##OP }

#define TABLE_OF(unused, OP, V, ...)                                                               \
  [((V)&DEEP) != 0][((V)&STORED) != 0] = {                                                         \
      .variant = (V),                                                                              \
      .residual = KERNEL_true_residual##OP,                                                        \
      .jacobi = KERNEL_jacobi##OP,                                                                 \
      .curvature = KERNEL_cg_curvature##OP,                                                        \
      .largest_residual = KERNEL_largest_residual##OP,                                             \
      .precondition = {[PRECONDITIONER_DIAGONAL] = KERNEL_jac_diag##OP,                            \
                       [PRECONDITIONER_BLOCK] = KERNEL_jac_block##OP},                             \
      .cg_update = FOUR_WAYS(cg_update, OP),                                                       \
      .cg_pass = {WITH_AND_WITHOUT_X(cg_pass, OP), WITH_AND_WITHOUT_X(cg_pass_diag, OP),           \
                  WITH_AND_WITHOUT_X(cg_pass_block, OP)},                                          \
      .cg_products = {KERNEL_cg_products##OP, KERNEL_cg_products_diag##OP},                        \
      .cg_two_steps = FOUR_WAYS(cg_two_steps, OP),                                                 \
      .cg_lean = FOUR_WAYS(cg_lean, OP),                                                           \
      .pcg_advance = WITH_AND_WITHOUT_X(pcg_advance, OP),                                          \
      .mg_advance = {TYPED_FOR(mg_advance, OP), TYPED_FOR(mg_advance_u, OP)},                      \
      .cheby_step = {KERNEL_cheby_step##OP, KERNEL_cheby_step_diag##OP,                            \
                     KERNEL_cheby_step_block##OP},                                                 \
      .cheby_steps = {KERNEL_cheby_steps##OP, KERNEL_cheby_steps_diag##OP},                        \
      .residual_norms = {KERNEL_residual_norms, KERNEL_residual_norms_diag##OP,                    \
                         KERNEL_residual_norms_block##OP},                                         \
      .finest_faces = TYPED_FOR(finest_faces, OP),                                                 \
      .finest_sums = TYPED_FOR(finest_sums, OP),                                                   \
      .smooth = {TYPED_FOR(smooth, OP), TYPED_FOR(first_smooth, OP)},                              \
      .restriction = TYPED_FOR(restrict, OP),                                                      \
      .cycle_sums = TYPED_FOR(cycle_sums, OP),                                                     \
      .cycle_down = FUSED_FOR(cycle_down, OP),                                                     \
      .cycle_up = FUSED_FOR(cycle_up, OP),                                                         \
      .cycle_top = FUSED_FOR(cycle_top, OP)},

const OperatorKernels *operator_kernels(int axes, bool is_stored) {
  static const OperatorKernels TABLES[2][2] = {OPERATORS(TABLE_OF, )};
  return &TABLES[axes == AXES][is_stored];
}

Box operator_side(const Operator *a, int side, Box box) {
  const int axis = side / 2;
  Box layer = box;
  layer.lo[axis] = side % 2 ? a->grid.mesh.hi[axis] - 1 : 0;
  layer.hi[axis] = layer.lo[axis] + 1;
  return box_overlap(layer, box);
}

void operator_add_leak(const Operator *a, int side, Box box, double factor, Element element,
                       Buffer field) {
  if (a->leaks[side])
    launch_over(a->grid.context,
                LAUNCH(&a->grid, TYPED_KERNEL(add_leak, element), ADD_LEAK_TAKES, .c = a->c,
                       .v = field, .leak = operator_leak(a, side), .factor = factor),
                operator_side(a, side, box));
}

/* With all faces and leaks at their weakest, each line of cells drains through the side alone. */
double operator_floor(const Operator *a) {
  double drained = 0;
  for (int side = 0; side < SIDES; side++) {
    const int axis = side / 2;
    const double cells = a->grid.mesh.hi[axis],
                 weakest_face = 2 * a->weights.along[axis] * a->least_c;
    if (a->leaks[side])
      drained = fmax(drained, 1 / (cells * a->films[side] + cells * cells / (2 * weakest_face)));
  }
  return a->least_capacity + drained;
}

/* At least the sum of any cell's faces. A leak counts as half a face of twice the strength. */
static double most_faces(const Operator *a) {
  double weights = 0;
  for (int side = 0; side < SIDES; side += 2)
    if (a->grid.mesh.hi[side / 2] > 1 || a->leaks[side] || a->leaks[side + 1])
      weights += a->weights.along[side / 2];
  return 4 * a->most_c * weights;
}

/* By Gershgorin's theorem. */
static double ceiling_of(const Operator *a) { return a->most_capacity + 2 * most_faces(a); }

double operator_condition(const Operator *a) { return ceiling_of(a) / operator_floor(a); }

/* Both preconditioners keep A's diagonal and some of its faces. */
Spectrum operator_spectrum(const Operator *a, PreconditionerKind preconditioner) {
  if (preconditioner == PRECONDITIONER_NONE)
    return (Spectrum){operator_floor(a), ceiling_of(a)};
  const double most_diagonal = operator_is_stored(a) ? ceiling_of(a) : 1 + most_faces(a);
  return (Spectrum){operator_floor(a) / most_diagonal, 2};
}
