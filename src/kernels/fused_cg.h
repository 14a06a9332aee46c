/* The kernels of solvers/fused/. None stores A d, and each forms the new direction z + beta d
 * wherever it needs it. alpha and beta come from the device's scalars. */
#ifndef TEALEAF_SRC_KERNELS_FUSED_CG_H
#define TEALEAF_SRC_KERNELS_FUSED_CG_H

#include "src/kernels/operator.h"

CELL_FUNCTION double preconditioned(Faces f, double r) {
  return f.variant & SCALED ? r / diagonal(f) : r;
}

/* d.Ad for the new direction if share_of_d is 1, and z.Az if it is 0. That is sum 1. */
#define cg_dAd_TAKES(A, REAL)                                                                      \
  OPERATOR_TAKES(A) A(in, double, z) A(in, double, d) A(value, double, share_of_d)
KERNEL(cg_dAd, Cell cell) {
  const Star v =
      star_combined(1, star_of(cell, z), share_of_d * cell.scalars->beta, star_of(cell, d));
  return sums_of(0, energy(faces_of(cell, OPERATOR), v.centre, v.east, v.north, v.above), 0);
}

typedef struct {
  double alpha, beta;
} CgStep;

/* z - alpha M^-1 A (z + beta d) */
CELL_FUNCTION double z_after(CgStep step, Cell cell, Faces f, READS(double) z, READS(double) d) {
  const Star direction = star_combined(1, star_of(cell, z), step.beta, star_of(cell, d));
  return FMA(-step.alpha, preconditioned(f, applied(f, direction)), z[cell.at]);
}

/* next_d = z + beta d;  x += alpha next_d;  next_z = z - alpha M^-1 A next_d. Sum: r.z.
 * In two-step CG, the first of the two steps `lags`: it takes the previous alpha and beta. */
#define cg_update_TAKES(A, REAL)                                                                   \
  OPERATOR_TAKES(A)                                                                                \
  A(in, double, z)                                                                                 \
  A(in, double, d)                                                                                 \
  A(out, double, next_z)                                                                           \
  A(out, double, next_d) A(out, double, x) A(value, Box, counted) A(value, int, lags)

CELL_FUNCTION Sums cg_updated(bool looks_ahead, Cell cell cg_update_TAKES(AS_PARAMETER, double)) {
  const Scalars *s = cell.scalars;
  const CgStep step = {lags ? s->previous_alpha : s->alpha, lags ? s->previous_beta : s->beta};
  const Faces f = faces_of(cell, OPERATOR);
  const double old_direction = d[cell.at], direction = FMA(step.beta, old_direction, z[cell.at]);
  const double here = z_after(step, cell, f, z, d);
  double zAz = 0;
  if (looks_ahead) {
    const Cell east = moved(cell, X, 1), north = moved(cell, Y, 1), above = moved(cell, Z, 1);
    zAz =
        energy(f, here, z_after(step, east, faces_of(east, OPERATOR), z, d),
               z_after(step, north, faces_of(north, OPERATOR), z, d),
               cell.variant & THREE_D ? z_after(step, above, faces_of(above, OPERATOR), z, d) : 0);
  }
  if (cell.variant & UPDATES_X)
    x[cell.at] += s->previous_alpha * old_direction + s->alpha * direction;
  next_d[cell.at] = direction;
  next_z[cell.at] = here;
  return sums_of(cell.variant & SCALED ? diagonal(f) * here * here : here * here, zAz, 0);
}

KERNEL(cg_update, Cell cell) { return cg_updated(false, cell cg_update_TAKES(BY_NAME, double)); }

/* A whole iteration: cg_update, and z.Az for the new z as sum 1. Only `counted` cells are summed,
 * so that it can keep a deep halo up to date too. On a CPU it is never given other cells, and the
 * test would slow the loop. */
#define cg_pass_TAKES cg_update_TAKES
KERNEL(cg_pass, Cell cell) {
  const Sums sums = cg_updated(true, cell cg_update_TAKES(BY_NAME, double));
#ifndef TEALEAF_HOST_ONLY
  if (!(plane_holds(counted, cell.i, cell.j) && layer_is_in(counted, cell.k)))
    return no_sums();
#endif
  return sums;
}

/* The last change in z, and w = w_scale M^-1 A z, in one cell. */
typedef struct {
  double s, w;
} TwoStepVectors;

CELL_FUNCTION TwoStepVectors two_step_vectors(Cell cell, Faces f, READS(double) z,
                                              READS(double) older_z) {
  const TwoStepVectors vectors = {older_z[cell.at] - z[cell.at],
                                  cell.scalars->w_scale *
                                      preconditioned(f, applied(f, star_of(cell, z)))};
  return vectors;
}

/* Sums: the nine from which finish_two_steps() finds the next two iterations. */
#define cg_products_TAKES(A, REAL) OPERATOR_TAKES(A) A(in, double, z) A(in, double, older_z)
KERNEL(cg_products, Cell cell) {
  const Cell east = moved(cell, X, 1), north = moved(cell, Y, 1), above = moved(cell, Z, 1);
  const Faces f = faces_of(cell, OPERATOR);
  const TwoStepVectors own = two_step_vectors(cell, f, z, older_z),
                       to_east = two_step_vectors(east, faces_of(east, OPERATOR), z, older_z),
                       to_north = two_step_vectors(north, faces_of(north, OPERATOR), z, older_z),
                       to_above =
                           cell.variant & THREE_D
                               ? two_step_vectors(above, faces_of(above, OPERATOR), z, older_z)
                               : own;
  const Star s = {own.s, 0, to_east.s, 0, to_north.s, 0, to_above.s};
  const Star w = {own.w, 0, to_east.w, 0, to_north.w, 0, to_above.w};
  const double weight = cell.variant & SCALED ? diagonal(f) : 1;
  const double r = weight * z[cell.at], weighted_w = weight * own.w;
  const Sums sums = {{r * z[cell.at], r * own.s, weight * own.s * own.s, r * own.w,
                      weighted_w * own.s, weighted_w * own.w, joint_energy(f, s, s),
                      joint_energy(f, w, s), joint_energy(f, w, w)}};
  return sums;
}

/* ---- The arguments of kernels that exist only as tuned ones ---- */

/* cg_pass with jac_block. */
#define cg_block_pass_TAKES cg_update_TAKES

/* cg_pass without a field for z. It recovers that from the last two directions, as
 * d - previous_beta older_d - previous_alpha A d, and x takes three steps at once. */
#define cg_lean_TAKES(A, REAL)                                                                     \
  OPERATOR_TAKES(A)                                                                                \
  A(in, double, older_d)                                                                           \
  A(in, double, d) A(out, double, next_d) A(out, double, x) A(value, Box, counted)

/* Two cg_updates and cg_products, likewise without z. x takes four steps at once. */
#define cg_two_steps_TAKES(A, REAL) cg_lean_TAKES(A, REAL) A(out, double, next_older_d)

/* So many cg_passes in place, each with its finish(), on a mesh that has no halo. */
#define cg_resident_TAKES(A, REAL)                                                                 \
  OPERATOR_TAKES(A)                                                                                \
  A(out, double, z)                                                                                \
  A(out, double, spare_z) A(out, double, d) A(out, double, x) A(value, int, iterations)

#endif
