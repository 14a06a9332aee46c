/* Conjugate gradients. The direction is called d here, since p names the parameters. No kernel
 * stores A d, and each forms the new direction z + beta d wherever it needs it. */
#ifndef TEALEAF_SRC_KERNELS_CG_H
#define TEALEAF_SRC_KERNELS_CG_H

#include "src/kernels/operator.h"

CELL_FUNCTION Star new_direction(const Parameters *p, const Scalars *s, int variant,
                                 READS(double) z, READS(double) d, Index at) {
  return star_combined(1, STAR(z, at), s->beta, STAR(d, at));
}

CELL_FUNCTION double new_residual(const Parameters *p, const Scalars *s, int variant, Faces f,
                                  READS(double) z, READS(double) d, Index at) {
  double image = applied(f, new_direction(p, s, variant, z, d, at));
  return FMA(-s->alpha, variant & SCALED ? image / diagonal(f) : image, z[at]);
}

/* clang-format off */
/* Only the cells in `counted` are summed by a kernel that LOOKS_AHEAD, so that it can keep a deep
 * halo up to date too. The test would slow a CPU's portable loop, which is never given more. */
#define CG_UPDATE_TAKES(A, REAL) OPERATOR_TAKES(A) \
  A(in, double, z) A(in, double, d) A(out, double, next_z) A(out, double, next_d) A(out, double, x) \
  A(value, Box, counted)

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
/* clang-format on */

/* Sums: r.z, and z.Az if it LOOKS_AHEAD. */
KERNEL(cg_update, CG_UPDATE_TAKES) {
  Index at = HERE, east = at + 1, north = at + p->frame.pitch, above = at + p->frame.plane;
  Faces f = FACES(at);
  double old_direction = d[at], direction = new_direction(p, s, variant, z, d, at).centre;
  double here = new_residual(p, s, variant, f, z, d, at), z_energy = 0;
  if (variant & LOOKS_AHEAD)
    z_energy = energy(f, here, new_residual(p, s, variant, FACES(east), z, d, east),
                      new_residual(p, s, variant, FACES(north), z, d, north),
                      variant & DEEP ? new_residual(p, s, variant, FACES(above), z, d, above) : 0);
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

/* Sum 1: d.Ad for the new direction if share_of_d is 1, and z.Az if it is 0. */
KERNEL(cg_curvature, CURVATURE_TAKES) {
  Index at = HERE;
  Star v = star_combined(1, STAR(z, at), share_of_d * s->beta, STAR(d, at));
  return sums_of(0, energy(FACES(at), v.centre, v.east, v.north, v.above), 0);
}

#endif
