/* The V-cycle in precision REAL. kernels.h includes this once for each precision.
 *
 * A level solves (identity + faces) z = rhs. kx is a cell's east face and ky its north face; both
 * are 0 on and beyond the boundary. */

KERNEL(TYPED(finest_faces), FINEST_FACES_TAKES) {
  Faces f = FACES(HERE);
  kx[HERE] = (REAL)f.east;
  ky[HERE] = (REAL)f.north;
  return no_sums();
}

/* Visits coarse cells. A face crossed in a direction that merges is twice as far from its
 * neighbour, and so is halved. */
KERNEL(TYPED(coarsen_faces), COARSEN_FACES_TAKES) {
  int x_shift = coarse.shift.along[X], y_shift = coarse.shift.along[Y];
  Index first = index_in(p->frame, i << x_shift, j << y_shift, k), up = p->frame.pitch;
  Index east = first + x_shift, north = first + y_shift * up, at = index_in(coarse.frame, i, j, k);
  coarse_kx[at] = (kx[east] + (y_shift ? kx[east + up] : 0)) / (REAL)(1 << x_shift);
  coarse_ky[at] = (ky[north] + (x_shift ? ky[north + 1] : 0)) / (REAL)(1 << y_shift);
  return no_sums();
}

/* A phantom lies in the middle of the face after the last cell. Each half is twice as strong. */
KERNEL(TYPED(mend_seam), SEAM_TAKES) {
  if (ends_period((seam.axis == X ? i : j) + seam.phantoms, seam.period)) {
    const REAL after = (REAL)(seam.after * (1 + seam.phantoms)) * faces[HERE];
    faces[HERE - seam.stride] *= (REAL)seam.before;
    faces[HERE] = faces[HERE + seam.phantoms * seam.stride] = after;
  }
  return no_sums();
}

/* Adds or drops the phantom cells among a field's periodic images. */
KERNEL(TYPED(rewrap), REWRAP_TAKES) {
  const int x_gain = periods.from.along[X] - periods.to.along[X];
  const int y_gain = periods.from.along[Y] - periods.to.along[Y];
  const bool is_phantom =
      (x_gain < 0 && periods.from.along[X] && ends_period(i, periods.to.along[X])) ||
      (y_gain < 0 && periods.from.along[Y] && ends_period(j, periods.to.along[Y]));
  const Index at = index_in(p->frame, i + x_gain * laps_to(i, periods.to.along[X]),
                            j + y_gain * laps_to(j, periods.to.along[Y]), k);
  to[HERE] = is_phantom ? 0 : from[at];
  return no_sums();
}

CELL_FUNCTION REAL TYPED(identity_at)(Spans spans, int i, int j) {
  return (REAL)span_at(spans.along[X], i) * (REAL)span_at(spans.along[Y], j);
}

/* Half a sweep, in place. FROM_ZERO takes the other colour as 0 without reading it. */
KERNEL(TYPED(smooth), SMOOTH_TAKES) {
  Index at = HERE, up = p->frame.pitch;
  if (colour_of(i, j) == colour) {
    REAL total = rhs[at];
    if (!(variant & FROM_ZERO)) {
      total = REAL_FMA(ky[at - up], z[at - up], REAL_FMA(ky[at], z[at + up], total));
      total = REAL_FMA(kx[at - 1], z[at - 1], REAL_FMA(kx[at], z[at + 1], total));
    }
    const REAL width = (REAL)span_at(spans.along[X], i), height = (REAL)span_at(spans.along[Y], j);
    z[at] = total / (REAL_FMA(width, height, kx[at - 1]) + kx[at] + ky[at - up] + ky[at]);
  }
  return no_sums();
}

/* Visits coarse cells. Black was smoothed last, so only red cells have a residual. */
KERNEL(TYPED(restrict_residual), RESTRICT_TAKES) {
  int x_shift = coarse.shift.along[X], y_shift = coarse.shift.along[Y];
  REAL total = 0;
  for (int row = j * (1 + y_shift); row < (j + 1) * (1 + y_shift); row++)
    for (int column = i * (1 + x_shift); column < (i + 1) * (1 + x_shift); column++) {
      Index at = index_in(p->frame, column, row, k), up = p->frame.pitch;
      if (colour_of(column, row) == RED)
        total += rhs[at] - TYPED(identity_at)(spans, column, row) * z[at] -
                 kx[at - 1] * (z[at] - z[at - 1]) - kx[at] * (z[at] - z[at + 1]) -
                 ky[at - up] * (z[at] - z[at - up]) - ky[at] * (z[at] - z[at + up]);
    }
  coarse_rhs[index_in(coarse.frame, i, j, k)] = total;
  return no_sums();
}

KERNEL(TYPED(prolong), PROLONG_TAKES) {
  Index parent = index_in(coarse.frame, i >> coarse.shift.along[X], j >> coarse.shift.along[Y], k);
  z[HERE] = smoothed[HERE] + coarse_z[parent];
  return no_sums();
}

/* On the finest level. Sums: rhs.z and z.Az. Each face is counted by its red cell, because the
 * sweeps leave black, and only black, correct one cell beyond the box. */
KERNEL(TYPED(cycle_sums), CYCLE_SUMS_TAKES) {
  Index at = HERE, up = p->frame.pitch;
  REAL here = z[at], west = here - z[at - 1], east = here - z[at + 1];
  REAL south = here - z[at - up], north = here - z[at + up];
  REAL faces = kx[at - 1] * west * west + kx[at] * east * east + ky[at - up] * south * south +
               ky[at] * north * north;
  return sums_of(rhs[at] * here, here * here + (colour_of(i, j) == RED ? faces : 0), 0);
}

/* The same from A itself, for a finest level that has a phantom and so is not A. */
KERNEL(TYPED(finest_sums), FINEST_SUMS_TAKES) {
  Index at = HERE;
  return sums_of((double)rhs[at] * z[at],
                 energy(FACES(at), z[at], z[at + 1], z[at + p->frame.pitch]), 0);
}
