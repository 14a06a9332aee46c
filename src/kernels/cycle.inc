/* The V-cycle in precision REAL. kernels.h includes this once for each precision.
 *
 * A level solves (mass + faces) z = rhs. kx, ky and kz are a cell's upper faces, and are 0 on and
 * beyond the boundary. Unless it is STORED, a cell's mass is the number of finest cells in it. */

/* Adds or drops the phantom cells among a field's periodic images. */
KERNEL(TYPED(rewrap), REWRAP_TAKES) {
  const Index at = index_in(p->frame, rewrapped(periods, X, i), rewrapped(periods, Y, j),
                            rewrapped(periods, Z, k));
  to[HERE] = is_phantom(periods, X, i) || is_phantom(periods, Y, j) || is_phantom(periods, Z, k)
                 ? 0
                 : from[at];
  return no_sums();
}

CELL_FUNCTION REAL TYPED(cells_in)(Spans spans, int variant, int i, int j, int k) {
  const REAL area = (REAL)span_at(spans.along[X], i) * (REAL)span_at(spans.along[Y], j);
  return variant & DEEP ? area * (REAL)span_at(spans.along[Z], k) : area;
}

#define MASS(i, j, k)                                                                              \
  (variant & STORED ? mass[index_in(p->frame, i, j, k)] : TYPED(cells_in)(spans, variant, i, j, k))

/* Half a sweep, in place. FROM_ZERO takes the other colour as 0 without reading it. */
KERNEL(TYPED(smooth), SMOOTH_TAKES) {
  Index at = HERE, up = p->frame.pitch, deep = p->frame.plane;
  if (colour_of(i, j + k) == colour) {
    REAL total = rhs[at], weight = MASS(i, j, k) + kx[at - 1] + kx[at] + ky[at - up] + ky[at];
    if (variant & DEEP)
      weight += kz[at - deep] + kz[at];
    if (!(variant & FROM_ZERO)) {
      if (variant & DEEP)
        total = REAL_FMA(kz[at - deep], z[at - deep], REAL_FMA(kz[at], z[at + deep], total));
      total = REAL_FMA(ky[at - up], z[at - up], REAL_FMA(ky[at], z[at + up], total));
      total = REAL_FMA(kx[at - 1], z[at - 1], REAL_FMA(kx[at], z[at + 1], total));
    }
    z[at] = total / weight;
  }
  return no_sums();
}

/* Visits coarse cells. Black was smoothed last, so only red cells have a residual. */
KERNEL(TYPED(restrict_residual), RESTRICT_TAKES) {
  const int width = 1 + coarse.shift.along[X], height = 1 + coarse.shift.along[Y];
  const int depth = variant & DEEP ? 1 + coarse.shift.along[Z] : 1;
  REAL total = 0;
  for (int layer = k * depth; layer < (k + 1) * depth; layer++)
    for (int row = j * height; row < (j + 1) * height; row++)
      for (int column = i * width; column < (i + 1) * width; column++) {
        Index at = index_in(p->frame, column, row, layer), up = p->frame.pitch;
        Index deep = p->frame.plane;
        if (colour_of(column, row + layer) != RED)
          continue;
        total += rhs[at] - MASS(column, row, layer) * z[at] - kx[at - 1] * (z[at] - z[at - 1]) -
                 kx[at] * (z[at] - z[at + 1]) - ky[at - up] * (z[at] - z[at - up]) -
                 ky[at] * (z[at] - z[at + up]);
        if (variant & DEEP)
          total -= kz[at - deep] * (z[at] - z[at - deep]) + kz[at] * (z[at] - z[at + deep]);
      }
  coarse_rhs[index_in(coarse.frame, i, j, k)] = total;
  return no_sums();
}

#undef MASS

KERNEL(TYPED(prolong), PROLONG_TAKES) {
  Index parent = index_in(coarse.frame, i >> coarse.shift.along[X], j >> coarse.shift.along[Y],
                          k >> coarse.shift.along[Z]);
  z[HERE] = smoothed[HERE] + coarse_z[parent];
  return no_sums();
}

/* On the finest level. Sums: rhs.z and z.Az. Each face is counted by its red cell, because the
 * sweeps leave black, and only black, correct one cell beyond the box. */
KERNEL(TYPED(cycle_sums), CYCLE_SUMS_TAKES) {
  Index at = HERE, up = p->frame.pitch, deep = p->frame.plane;
  REAL here = z[at], west = here - z[at - 1], east = here - z[at + 1];
  REAL south = here - z[at - up], north = here - z[at + up];
  REAL faces = kx[at - 1] * west * west + kx[at] * east * east + ky[at - up] * south * south +
               ky[at] * north * north;
  if (variant & DEEP) {
    REAL below = here - z[at - deep], above = here - z[at + deep];
    faces += kz[at - deep] * below * below + kz[at] * above * above;
  }
  REAL own = (variant & STORED ? mass[at] : 1) * here * here;
  return sums_of(rhs[at] * here,
                 (variant & STORED ? unit : 1) * (own + (colour_of(i, j + k) == RED ? faces : 0)),
                 0);
}

/* The same from A itself, for a finest level that has a phantom and so is not A. */
KERNEL(TYPED(finest_sums), FINEST_SUMS_TAKES) {
  Index at = HERE;
  return sums_of(
      (double)rhs[at] * z[at],
      energy(FACES(at), z[at], z[at + 1], z[at + p->frame.pitch], z[at + depth_stride(p, variant)]),
      0);
}
