/* The V-cycle in precision REAL. kernels.h includes this once for each precision.
 *
 * A level solves (identity + faces) z = rhs. kx is a cell's east face and ky its north face; both
 * are 0 on and beyond the boundary. */

CELL_FUNCTION Sums TYPED(finest_faces)(CELL_ARGUMENTS, READS(double) c, WRITES(REAL) kx,
                                       WRITES(REAL) ky) {
  Index k = cell_index(CELL);
  Faces f = faces_at(p, c, k);
  kx[k] = (REAL)f.east;
  ky[k] = (REAL)f.north;
  return no_sums();
}

/* Visits coarse cells. A face crossed in a direction that merges is twice as far from its
 * neighbour, and so is halved. */
CELL_FUNCTION Sums TYPED(coarsen_faces)(CELL_ARGUMENTS, READS(REAL) kx, READS(REAL) ky,
                                        WRITES(REAL) coarse_kx, WRITES(REAL) coarse_ky) {
  Index first = cell_index(p, s, i << p->x_shift, j << p->y_shift);
  Index east = first + p->x_shift, north = first + p->y_shift * p->frame.pitch;
  Index coarse = index_in(p->coarse_frame, i, j);
  coarse_kx[coarse] =
      (kx[east] + (p->y_shift ? kx[east + p->frame.pitch] : 0)) / (REAL)(1 << p->x_shift);
  coarse_ky[coarse] = (ky[north] + (p->x_shift ? ky[north + 1] : 0)) / (REAL)(1 << p->y_shift);
  return no_sums();
}

CELL_FUNCTION REAL TYPED(identity_at)(const Parameters *p, int i, int j) {
  return (REAL)span_at(p->x_span, i) * (REAL)span_at(p->y_span, j);
}

/* Half a sweep, in place. `from_zero` takes the other colour as 0 without reading it. */
CELL_FUNCTION Sums TYPED(smooth)(CELL_ARGUMENTS, bool from_zero, READS(REAL) kx, READS(REAL) ky,
                                 READS(REAL) rhs, WRITES(REAL) z) {
  Index k = cell_index(CELL), up = p->frame.pitch;
  if (colour_of(i, j) == p->colour) {
    REAL inflow = from_zero ? 0
                            : kx[k - 1] * z[k - 1] + kx[k] * z[k + 1] + ky[k - up] * z[k - up] +
                                  ky[k] * z[k + up];
    z[k] =
        (rhs[k] + inflow) / (TYPED(identity_at)(p, i, j) + kx[k - 1] + kx[k] + ky[k - up] + ky[k]);
  }
  return no_sums();
}

/* Black was smoothed last, so only red cells have a residual. */
CELL_FUNCTION REAL TYPED(red_residual)(CELL_ARGUMENTS, READS(REAL) kx, READS(REAL) ky,
                                       READS(REAL) rhs, READS(REAL) z) {
  Index k = cell_index(CELL), up = p->frame.pitch;
  if (colour_of(i, j) != RED)
    return 0;
  return rhs[k] - TYPED(identity_at)(p, i, j) * z[k] - kx[k - 1] * (z[k] - z[k - 1]) -
         kx[k] * (z[k] - z[k + 1]) - ky[k - up] * (z[k] - z[k - up]) - ky[k] * (z[k] - z[k + up]);
}

/* Visits coarse cells. */
CELL_FUNCTION Sums TYPED(restrict_residual)(CELL_ARGUMENTS, READS(REAL) kx, READS(REAL) ky,
                                            READS(REAL) rhs, READS(REAL) z,
                                            WRITES(REAL) coarse_rhs) {
  REAL total = 0;
  for (int dj = 0; dj <= p->y_shift; dj++)
    for (int di = 0; di <= p->x_shift; di++)
      total +=
          TYPED(red_residual)(p, s, (i << p->x_shift) + di, (j << p->y_shift) + dj, kx, ky, rhs, z);
  coarse_rhs[index_in(p->coarse_frame, i, j)] = total;
  return no_sums();
}

CELL_FUNCTION Sums TYPED(prolong)(CELL_ARGUMENTS, READS(REAL) smoothed, READS(REAL) coarse_z,
                                  WRITES(REAL) z) {
  Index k = cell_index(CELL);
  z[k] = smoothed[k] + coarse_z[index_in(p->coarse_frame, i >> p->x_shift, j >> p->y_shift)];
  return no_sums();
}

/* On the finest level. Sums: rhs.z and z.Az. Each face is counted by its red cell, because the
 * sweeps leave black, and only black, correct one cell beyond the box. */
CELL_FUNCTION Sums TYPED(cycle_sums)(CELL_ARGUMENTS, READS(REAL) kx, READS(REAL) ky,
                                     READS(REAL) rhs, READS(REAL) z) {
  Index k = cell_index(CELL), up = p->frame.pitch;
  REAL here = z[k], west = here - z[k - 1], east = here - z[k + 1];
  REAL south = here - z[k - up], north = here - z[k + up];
  REAL faces = kx[k - 1] * west * west + kx[k] * east * east + ky[k - up] * south * south +
               ky[k] * north * north;
  return sums_of(rhs[k] * here, here * here + (colour_of(i, j) == RED ? faces : 0), 0);
}
