/* Finds the coefficients of multigrid's levels, in precision REAL. kernels.h includes this once for
 * each precision. */

KERNEL(TYPED(finest_faces), FINEST_FACES_TAKES) {
  Faces f = FACES(HERE);
  level_kx[HERE] = (REAL)(factor * f.east);
  level_ky[HERE] = (REAL)(factor * f.north);
  if (variant & DEEP)
    level_kz[HERE] = (REAL)(factor * f.above);
  return no_sums();
}

/* Visits the cells along a side. */
KERNEL(TYPED(add_leak), ADD_LEAK_TAKES) {
  v[HERE] += (REAL)(factor * conductance(leak, c[HERE]));
  return no_sums();
}

/* The first parts of a coarse cell along `axis`, or all its parts if that is AXES. */
#define FOR_EACH_PART(axis)                                                                        \
  for (int layer = 0; layer <= ((axis) == Z ? 0 : coarse.shift.along[Z]); layer++)                 \
    for (int row = 0; row <= ((axis) == Y ? 0 : coarse.shift.along[Y]); row++)                     \
      for (int column = 0; column <= ((axis) == X ? 0 : coarse.shift.along[X]); column++)
#define PART                                                                                       \
  index_in(p->frame, i *(1 + coarse.shift.along[X]) + column,                                      \
           j * (1 + coarse.shift.along[Y]) + row, k * (1 + coarse.shift.along[Z]) + layer)

/* These two visit coarse cells. `second` is how far the second parts along `axis` lie from the
 * first, and 0 if cells do not merge that way. Where they do, a face is twice as far from its
 * neighbour, and so is halved. With AXES it adds up masses. */
KERNEL(TYPED(coarsen_faces), COARSEN_TAKES) {
  REAL total = 0;
  FOR_EACH_PART(axis) total += fine[PART + second];
  merged[index_in(coarse.frame, i, j, k)] = second ? total / 2 : total;
  return no_sums();
}

/* The new centre lies on the face between the parts, so half of that face joins the leak in series.
 * A film is then not halved, as a held side is. */
KERNEL(TYPED(coarsen_leaks), COARSEN_TAKES) {
  REAL total = 0;
  FOR_EACH_PART(axis) for (int n = 0; n <= (second != 0); n++) {
    const REAL leak = fine[PART + n * second], face = second ? 2 * faces[PART] : 0;
    total += face == 0 ? leak : face > leak ? leak / (1 + leak / face) : leak / 2;
  }
  merged[index_in(coarse.frame, i, j, k)] = total;
  return no_sums();
}

#undef FOR_EACH_PART
#undef PART

/* Leaves the leaks' fields clear. A phantom, or a cell outside, may have no face either, and must
 * not divide 0 by 0. */
KERNEL(TYPED(gather_mass), GATHER_MASS_TAKES) {
  const REAL total = mass[HERE] + x_leak[HERE] + y_leak[HERE] + z_leak[HERE];
  mass[HERE] = total > 0 ? total : (REAL)1e-30;
  x_leak[HERE] = y_leak[HERE] = z_leak[HERE] = 0;
  return no_sums();
}

/* A phantom lies in the middle of the face after the last cell. Each half is twice as strong. */
KERNEL(TYPED(mend_seam), SEAM_TAKES) {
  if (ends_period((seam.axis == X ? i : seam.axis == Y ? j : k) + seam.phantoms, seam.period)) {
    const REAL after = (REAL)(seam.after * (1 + seam.phantoms)) * faces[HERE];
    faces[HERE - seam.stride] *= (REAL)seam.before;
    faces[HERE] = faces[HERE + seam.phantoms * seam.stride] = after;
  }
  return no_sums();
}
