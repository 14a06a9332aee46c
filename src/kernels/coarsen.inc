/* Finds the coefficients of multigrid's levels, in precision REAL. kernels.h includes this once for
 * each precision. */

/* Stores A's faces, times a factor. */
#define copy_faces_TAKES(A, REAL)                                                                  \
  OPERATOR_TAKES(A)                                                                                \
  A(out, REAL, to_kx) A(out, REAL, to_ky) A(out, REAL, to_kz) A(value, double, factor)
TYPED_KERNEL(copy_faces, Cell cell) {
  Faces f = faces_of(cell, OPERATOR);
  to_kx[cell.at] = (REAL)(factor * f.east);
  to_ky[cell.at] = (REAL)(factor * f.north);
  if (cell.variant & THREE_D)
    to_kz[cell.at] = (REAL)(factor * f.above);
  return no_sums();
}

/* The fine cells that make up a coarse one: the first along `axis`, or all if that is AXES. */
#define FOR_EACH_PART(cell, coarse, axis, part)                                                    \
  for (int layer = 0; layer <= ((axis) == Z ? 0 : (coarse).shift.along[Z]); layer++)               \
    for (int row = 0; row <= ((axis) == Y ? 0 : (coarse).shift.along[Y]); row++)                   \
      for (Index first = first_part(cell, coarse, row, layer), part = first;                       \
           part <= first + ((axis) == X ? 0 : (coarse).shift.along[X]); part++)

/* This and coarsen_leaks visit coarse cells. `stride` leads from a coarse cell's first fine cell
 * along `axis` to its second, and is 0 if that axis is not coarsened. If it is, the centres are
 * twice as far apart, so the summed face is halved. With axis = AXES it adds up masses. */
#define coarsen_faces_TAKES(A, REAL)                                                               \
  A(in, REAL, fine)                                                                                \
  A(in, REAL, faces)                                                                               \
  A(out, REAL, merged) A(value, Coarsening, coarse) A(value, int, axis) A(value, Index, stride)
TYPED_KERNEL(coarsen_faces, Cell cell) {
  REAL total = 0;
  FOR_EACH_PART(cell, coarse, axis, part) total += fine[part + stride];
  merged[index_in(coarse.frame, cell.i, cell.j, cell.k)] = stride ? total / 2 : total;
  return no_sums();
}

/* The coarse centre lies on the face between the two fine cells, so half of that face's resistance
 * is in series with the leak. That halves the leak to a side at fixed temperature, but hardly
 * changes one that a surface film limits. */
#define coarsen_leaks_TAKES coarsen_faces_TAKES
TYPED_KERNEL(coarsen_leaks, Cell cell) {
  REAL total = 0;
  FOR_EACH_PART(cell, coarse, axis, part) for (int n = 0; n <= (stride != 0); n++) {
    const REAL leak = fine[part + n * stride], face = stride ? 2 * faces[part] : 0;
    total += face == 0 ? leak : face > leak ? leak / (1 + leak / face) : leak / 2;
  }
  merged[index_in(coarse.frame, cell.i, cell.j, cell.k)] = total;
  return no_sums();
}

#undef FOR_EACH_PART

/* Adds the leaks to the mass, and clears their fields. The mass stays positive because a padding
 * cell, or one outside the mesh, may have no faces either, and would divide 0 by 0. */
#define gather_mass_TAKES(A, REAL)                                                                 \
  A(out, REAL, mass) A(out, REAL, x_leak) A(out, REAL, y_leak) A(out, REAL, z_leak)
TYPED_KERNEL(gather_mass, Cell cell) {
  const REAL total = mass[cell.at] + x_leak[cell.at] + y_leak[cell.at] + z_leak[cell.at];
  mass[cell.at] = total > 0 ? total : (REAL)1e-30;
  x_leak[cell.at] = y_leak[cell.at] = z_leak[cell.at] = 0;
  return no_sums();
}

/* Rescales the faces on either side of a period's last cell. A padding cell splits the face after
 * it into two in series, each with twice the conductance. */
#define scale_periodic_faces_TAKES(A, REAL) A(out, REAL, faces) A(value, PeriodicFaces, scaling)
TYPED_KERNEL(scale_periodic_faces, Cell cell) {
  if (ends_period((scaling.axis == X   ? cell.i
                   : scaling.axis == Y ? cell.j
                                       : cell.k) +
                      scaling.padding,
                  scaling.period)) {
    const REAL after = (REAL)(scaling.after * (1 + scaling.padding)) * faces[cell.at];
    faces[cell.at - scaling.stride] *= (REAL)scaling.before;
    faces[cell.at] = faces[cell.at + scaling.padding * scaling.stride] = after;
  }
  return no_sums();
}
