/* Conjugate gradients. The direction is called d here, since p names the parameters. No kernel
 * stores A d, and each forms the new direction z + beta d wherever it needs it. */
#ifndef TEALEAF_SRC_KERNELS_CG_H
#define TEALEAF_SRC_KERNELS_CG_H

#include "src/kernels/operator.h"

typedef struct {
  double alpha, beta;
} CgStep;

CELL_FUNCTION Star new_direction(const Parameters *p, CgStep step, int variant, READS(double) z,
                                 READS(double) d, Index at) {
  return star_combined(1, STAR(z, at), step.beta, STAR(d, at));
}

CELL_FUNCTION double preconditioned(Faces f, double r) {
  return f.variant & SCALED ? r / diagonal(f) : r;
}

CELL_FUNCTION double new_residual(const Parameters *p, CgStep step, int variant, Faces f,
                                  READS(double) z, READS(double) d, Index at) {
  return FMA(-step.alpha, preconditioned(f, applied(f, new_direction(p, step, variant, z, d, at))),
             z[at]);
}

/* clang-format off */
/* Only the cells in `counted` are summed by a kernel that LOOKS_AHEAD, so that it can keep a deep
 * halo up to date too. The test would slow a CPU's portable loop, which is never given more. One
 * that `lags` takes the first of two steps that were found together. */
#define CG_UPDATE_TAKES(A, REAL) OPERATOR_TAKES(A) \
  A(in, double, z) A(in, double, d) A(out, double, next_z) A(out, double, next_d) A(out, double, x) \
  A(value, Box, counted) A(value, int, lags)

#define CG_PRODUCTS_TAKES(A, REAL) OPERATOR_TAKES(A) A(in, double, z) A(in, double, older_z)

#define CURVATURE_TAKES(A, REAL) OPERATOR_TAKES(A) \
  A(in, double, z) A(in, double, d) A(value, double, share_of_d)

/* For a preconditioner that is applied apart, in advance.inc. */
#define ADVANCE_TAKES(A, REAL) OPERATOR_TAKES(A) \
  A(in, REAL, z) A(in, REAL, d) A(out, double, r) A(out, REAL, next_d) A(out, double, x) \
  A(out, REAL, scaled_r)

/* Fused: cg_update that LOOKS_AHEAD, without a field for z. It recovers that from the last two
 * directions, as d - previous_beta older_d - previous_alpha A d, and x takes three steps at once. */
#define CG_LEAN_TAKES(A, REAL) OPERATOR_TAKES(A) \
  A(in, double, older_d) A(in, double, d) A(out, double, next_d) A(out, double, x) \
  A(value, Box, counted)

/* Fused: two cg_updates and cg_products, as lean as the last. x takes four steps at once. */
#define CG_TWO_STEPS_TAKES(A, REAL) CG_LEAN_TAKES(A, REAL) A(out, double, next_older_d)

/* Fused: so many cg_passes in place, each with its finish(), on a mesh that has no halo. */
#define CG_RESIDENT_TAKES(A, REAL) OPERATOR_TAKES(A) \
  A(out, double, z) A(out, double, spare_z) A(out, double, d) A(out, double, x) A(value, int, iterations)
/* clang-format on */

/* Sums: r.z, and z.Az if it LOOKS_AHEAD. */
KERNEL(cg_update, CG_UPDATE_TAKES) {
  Index at = HERE, east = at + 1, north = at + p->frame.pitch, above = at + p->frame.plane;
  const CgStep step = {lags ? s->previous_alpha : s->alpha, lags ? s->previous_beta : s->beta};
  Faces f = FACES(at);
  double old_direction = d[at], direction = new_direction(p, step, variant, z, d, at).centre;
  double here = new_residual(p, step, variant, f, z, d, at), z_energy = 0;
  if (variant & LOOKS_AHEAD)
    z_energy =
        energy(f, here, new_residual(p, step, variant, FACES(east), z, d, east),
               new_residual(p, step, variant, FACES(north), z, d, north),
               variant & DEEP ? new_residual(p, step, variant, FACES(above), z, d, above) : 0);
  if (variant & UPDATES_X)
    x[at] += s->previous_alpha * old_direction + s->alpha * direction;
  next_d[at] = direction;
  next_z[at] = here;
#ifndef TEALEAF_HOST_ONLY
  if ((variant & LOOKS_AHEAD) && !(plane_holds(counted, i, j) && layer_is_in(counted, k)))
    return no_sums();
#endif
  return sums_of(variant & SCALED ? diagonal(f) * here * here : here * here, z_energy, 0);
}

/* A cell, and those ahead of it along each axis. */
#define AHEAD(term)                                                                                \
  {                                                                                                \
    term(at), 0, term(at + 1), 0, term(at + p->frame.pitch), 0,                                    \
        variant &DEEP ? term(at + p->frame.plane) : 0                                              \
  }

/* Sums: those of FINISH_TWO_STEPS. */
KERNEL(cg_products, CG_PRODUCTS_TAKES) {
  const Index at = HERE;
  const Faces f = FACES(at);
#define FALL(cell) (older_z[cell] - z[cell])
#define IMAGE(cell)                                                                                \
  (s->image_scale * preconditioned(FACES(cell), applied(FACES(cell), STAR(z, cell))))
  const Star fall = AHEAD(FALL), w = AHEAD(IMAGE);
#undef FALL
#undef IMAGE
  const double weight = variant & SCALED ? diagonal(f) : 1;
  const double r = weight * z[at], weighted_w = weight * w.centre;
  const Sums sums = {{r * z[at], r * fall.centre, weight * fall.centre * fall.centre, r * w.centre,
                      weighted_w * fall.centre, weighted_w * w.centre, joint_energy(f, fall, fall),
                      joint_energy(f, w, fall), joint_energy(f, w, w)}};
  return sums;
}

/* Sum 1: d.Ad for the new direction if share_of_d is 1, and z.Az if it is 0. */
KERNEL(cg_curvature, CURVATURE_TAKES) {
  Index at = HERE;
  Star v = star_combined(1, STAR(z, at), share_of_d * s->beta, STAR(d, at));
  return sums_of(0, energy(FACES(at), v.centre, v.east, v.north, v.above), 0);
}

#endif
