/* Conjugate gradients. The direction is called d here, since p names the parameters. No kernel
 * stores A d, and each forms the new direction z + beta d wherever it needs it. */
#ifndef TEALEAF_SRC_KERNELS_CG_H
#define TEALEAF_SRC_KERNELS_CG_H

#include "src/kernels/operator.h"

/* CG_SCALED is jac_diag: the field holds z = r / diagonal, and r itself is never stored.
 * CG_SOLUTION adds this iteration's step to u, and the one before it too.
 * CG_LOOK_AHEAD also sums z.Az for the new z, which makes the iteration a single pass. */
enum { CG_SCALED = 1, CG_SOLUTION = 2, CG_LOOK_AHEAD = 4 };

CELL_FUNCTION Star new_direction(const Parameters *p, const Scalars *s, READS(double) z,
                                 READS(double) d, Index k) {
  return star_combined(1, star_at(p, z, k), s->beta, star_at(p, d, k));
}

CELL_FUNCTION double new_residual(const Parameters *p, const Scalars *s, int form, READS(double) c,
                                  READS(double) z, READS(double) d, Index k) {
  Faces f = faces_at(p, c, k);
  double image = applied(f, new_direction(p, s, z, d, k));
  return z[k] - s->alpha * (form & CG_SCALED ? image / diagonal(f) : image);
}

/* Sums: r.z, and with CG_LOOK_AHEAD z.Az. */
CELL_FUNCTION Sums cg_update(CELL_ARGUMENTS, int form, READS(double) c, READS(double) z,
                             READS(double) d, WRITES(double) next_z, WRITES(double) next_d,
                             WRITES(double) u) {
  Index k = cell_index(CELL);
  Faces f = faces_at(p, c, k);
  double old_direction = d[k], direction = new_direction(p, s, z, d, k).centre;
  double here = new_residual(p, s, form, c, z, d, k), z_energy = 0;
  if (form & CG_LOOK_AHEAD)
    z_energy = energy(f, here, new_residual(p, s, form, c, z, d, k + 1),
                      new_residual(p, s, form, c, z, d, k + p->frame.pitch));
  if (form & CG_SOLUTION)
    u[k] += s->previous_alpha * old_direction + s->alpha * direction;
  next_d[k] = direction;
  next_z[k] = here;
  return sums_of(form & CG_SCALED ? diagonal(f) * here * here : here * here, z_energy, 0);
}

/* Sum 1: d.Ad for the new direction if a[0] is 1, and z.Az if it is 0. */
CELL_FUNCTION Sums cg_curvature(CELL_ARGUMENTS, READS(double) c, READS(double) z, READS(double) d) {
  Index k = cell_index(CELL);
  Star v = star_combined(1, star_at(p, z, k), p->a[0] * s->beta, star_at(p, d, k));
  return sums_of(0, energy(faces_at(p, c, k), v.centre, v.east, v.north), 0);
}

#endif
