/* The V-cycle in precision REAL. kernels.h includes this once for each precision.
 *
 * A level solves (mass + faces) z = rhs. kx, ky and kz are a cell's upper faces, and are 0 on and
 * beyond the boundary. Unless it is STORED, a cell's mass is the number of finest cells in it. */

/* Adds or drops the padding cells among a field's periodic images. */
#define rewrap_TAKES(A, REAL) A(in, REAL, from) A(out, REAL, to) A(value, Periods, periods)
TYPED_KERNEL(rewrap, Cell cell) {
  const Index at = index_in(cell.frame, rewrapped(periods, X, cell.i),
                            rewrapped(periods, Y, cell.j), rewrapped(periods, Z, cell.k));
  to[cell.at] = is_padding(periods, X, cell.i) || is_padding(periods, Y, cell.j) ||
                        is_padding(periods, Z, cell.k)
                    ? 0
                    : from[at];
  return no_sums();
}

CELL_FUNCTION REAL TYPED(cells_in)(Spans spans, int variant, int i, int j, int k) {
  const REAL area = (REAL)span_at(spans.along[X], i) * (REAL)span_at(spans.along[Y], j);
  return variant & THREE_D ? area * (REAL)span_at(spans.along[Z], k) : area;
}

CELL_FUNCTION REAL TYPED(mass_of)(Cell cell, READS(REAL) mass, Spans spans) {
  return cell.variant & STORED ? mass[cell.at]
                               : TYPED(cells_in)(spans, cell.variant, cell.i, cell.j, cell.k);
}

/* Half a sweep. It copies the other colour, since in place each vector of cells would wait for the
 * one before. FROM_ZERO takes z as 0 without reading it. */
#define smooth_TAKES(A, REAL)                                                                      \
  LEVEL_TAKES(A, REAL)                                                                             \
  A(in, REAL, z) A(out, REAL, next_z) A(value, int, colour) A(value, int, is_over_relaxed)
TYPED_KERNEL(smooth, Cell cell) {
  const Index at = cell.at, up = cell.frame.pitch, plane = cell.frame.plane;
  REAL total = rhs[at], old = 0,
       weight = TYPED(mass_of)(cell, mass, spans) + kx[at - 1] + kx[at] + ky[at - up] + ky[at];
  if (cell.variant & THREE_D)
    weight += kz[at - plane] + kz[at];
  if (!(cell.variant & FROM_ZERO)) {
    if (cell.variant & THREE_D)
      total = REAL_FMA(kz[at - plane], z[at - plane], REAL_FMA(kz[at], z[at + plane], total));
    total = REAL_FMA(ky[at - up], z[at - up], REAL_FMA(ky[at], z[at + up], total));
    total = REAL_FMA(kx[at - 1], z[at - 1], REAL_FMA(kx[at], z[at + 1], total));
    old = z[at];
  }
  /* 0 for the other colour. gcc would turn a choice into a branch, and then not vectorise. */
  const REAL share = (is_over_relaxed ? (REAL)relaxation : 1) *
                     (REAL)(1 ^ colour_of(cell.i, cell.j + cell.k) ^ colour);
  next_z[at] = (1 - share) * old + share * (total / weight);
  return no_sums();
}

/* Black was smoothed last, so only red cells have a residual. */
#define level_residual_TAKES(A, REAL) LEVEL_TAKES(A, REAL) A(in, REAL, z) A(out, REAL, residual)
TYPED_KERNEL(level_residual, Cell cell) {
  const Index at = cell.at, up = cell.frame.pitch, plane = cell.frame.plane;
  REAL rest = rhs[at] - TYPED(mass_of)(cell, mass, spans) * z[at] -
              kx[at - 1] * (z[at] - z[at - 1]) - kx[at] * (z[at] - z[at + 1]) -
              ky[at - up] * (z[at] - z[at - up]) - ky[at] * (z[at] - z[at + up]);
  if (cell.variant & THREE_D)
    rest -= kz[at - plane] * (z[at] - z[at - plane]) + kz[at] * (z[at] - z[at + plane]);
  residual[at] = (REAL)(colour_of(cell.i, cell.j + cell.k) ^ BLACK) * rest;
  return no_sums();
}

/* Of one row of a coarse cell, which starts at `at`. */
CELL_FUNCTION REAL TYPED(row_total)(READS(REAL) v, Index at, Coarsening coarse) {
  return coarse.shift.along[X] ? v[at] + v[at + 1] : v[at];
}

/* Visits coarse cells. */
#define restrict_residual_TAKES(A, REAL)                                                           \
  A(in, REAL, residual) A(out, REAL, coarse_rhs) A(value, Coarsening, coarse)
TYPED_KERNEL(restrict_residual, Cell cell) {
  REAL total = TYPED(row_total)(residual, first_part(cell, coarse, 0, 0), coarse);
  if (coarse.shift.along[Y])
    total += TYPED(row_total)(residual, first_part(cell, coarse, 1, 0), coarse);
  if (coarse.shift.along[Z])
    total += TYPED(row_total)(residual, first_part(cell, coarse, 0, 1), coarse);
  if (coarse.shift.along[Y] && coarse.shift.along[Z])
    total += TYPED(row_total)(residual, first_part(cell, coarse, 1, 1), coarse);
  coarse_rhs[index_in(coarse.frame, cell.i, cell.j, cell.k)] = total;
  return no_sums();
}

#define prolong_TAKES(A, REAL)                                                                     \
  A(in, REAL, smoothed) A(in, REAL, coarse_z) A(out, REAL, z) A(value, Coarsening, coarse)
TYPED_KERNEL(prolong, Cell cell) {
  Index parent = index_in(coarse.frame, cell.i >> coarse.shift.along[X],
                          cell.j >> coarse.shift.along[Y], cell.k >> coarse.shift.along[Z]);
  z[cell.at] = REAL_FMA((REAL)coarse.weight, coarse_z[parent], smoothed[cell.at]);
  return no_sums();
}

/* On the finest level. Sums: rhs.z and z.Az. Each face is counted by its red cell, because the
 * sweeps leave black, and only black, correct one cell beyond the box. */
#define cycle_sums_TAKES(A, REAL) LEVEL_TAKES(A, REAL) A(in, REAL, z)
TYPED_KERNEL(cycle_sums, Cell cell) {
  Index at = cell.at, up = cell.frame.pitch, plane = cell.frame.plane;
  REAL here = z[at], west = here - z[at - 1], east = here - z[at + 1];
  REAL south = here - z[at - up], north = here - z[at + up];
  REAL faces = kx[at - 1] * west * west + kx[at] * east * east + ky[at - up] * south * south +
               ky[at] * north * north;
  if (cell.variant & THREE_D) {
    REAL below = here - z[at - plane], above = here - z[at + plane];
    faces += kz[at - plane] * below * below + kz[at] * above * above;
  }
  REAL own = (cell.variant & STORED ? mass[at] : 1) * here * here;
  return sums_of(rhs[at] * here,
                 (cell.variant & STORED ? unit : 1) *
                     (own + (colour_of(cell.i, cell.j + cell.k) == RED ? faces : 0)),
                 0);
}

/* The same sums from A itself, for when a padding cell makes the finest level differ from A. */
#define finest_sums_TAKES(A, REAL) OPERATOR_TAKES(A) A(in, REAL, rhs) A(in, REAL, z)
TYPED_KERNEL(finest_sums, Cell cell) {
  Index at = cell.at;
  return sums_of((double)rhs[at] * z[at],
                 energy(faces_of(cell, OPERATOR), z[at], z[at + 1], z[at + cell.frame.pitch],
                        z[at + z_stride(cell)]),
                 0);
}
