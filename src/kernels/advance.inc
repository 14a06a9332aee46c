/* CG's update for a preconditioner that is applied elsewhere, and leaves z in a field of type REAL:
 *   next_d = z + beta d;  x += alpha next_d;  r -= alpha A next_d
 * kernels.h includes this once for each precision. */

#define ADVANCE_TAKES(A, REAL)                                                                     \
  OPERATOR_TAKES(A)                                                                                \
  A(in, REAL, z) A(in, REAL, d) A(out, double, r) A(out, REAL, next_d) A(out, double, x)

/* r and x agree to double precision only if a cell and its neighbours round the direction alike. */
CELL_FUNCTION REAL TYPED(new_direction)(Cell cell, READS(REAL) z, READS(REAL) d, Index offset) {
  return REAL_FMA((REAL)cell.scalars->beta, d[cell.at + offset], z[cell.at + offset]);
}

#ifdef REAL_IS_DOUBLE
/* For jac_block and PPCG. Sum: r.r. */
#define pcg_advance_TAKES(A, REAL) ADVANCE_TAKES(A, double)
KERNEL(pcg_advance, Cell cell) {
  const Scalars *s = cell.scalars;
  const Index at = cell.at;
  const Star direction = STAR_OF(new_direction_double, cell, z, d);
  const double residual = r[at] - s->alpha * applied(faces_of(cell, OPERATOR), direction);
  if (cell.variant & UPDATES_X)
    x[at] += s->previous_alpha * d[at] + s->alpha * direction.centre;
  next_d[at] = direction.centre;
  r[at] = residual;
  return sums_of(residual * residual, 0, 0);
}
#endif

/* This iteration's step or, if the kernel UPDATES_X, the sum of the last `steps`: 1, 2 or 3. */
CELL_FUNCTION double TYPED(change_in_x)(Cell cell, READS(REAL) z, READS(REAL) d,
                                        READS(REAL) older_d, int steps, Index offset) {
  const Scalars *s = cell.scalars;
  const double step = s->alpha * TYPED(new_direction)(cell, z, d, offset);
  if (!(cell.variant & UPDATES_X))
    return step;
  return FMA(s->older_alpha * (steps > 2), (double)older_d[cell.at + offset],
             FMA(s->previous_alpha * (steps > 1), (double)d[cell.at + offset], step));
}

/* For multigrid: see solvers/fused/mixed_precision.c. scaled_r is the V-cycle's copy of r, scaled
 * into the range of a REAL. Unless the kernel UPDATES_X, it works on that copy alone. Sum: r.r. */
#define mg_advance_TAKES(A, REAL)                                                                  \
  ADVANCE_TAKES(A, REAL) A(in, REAL, older_d) A(out, REAL, scaled_r) A(value, int, steps)
TYPED_KERNEL(mg_advance, Cell cell) {
  const Scalars *s = cell.scalars;
  const Index at = cell.at;
  const Star change = STAR_OF(TYPED(change_in_x), cell, z, d, older_d, steps);
  const double before = cell.variant & UPDATES_X ? r[at] : scaled_r[at] * (1 / s->previous_scale);
  const double residual = before - applied(faces_of(cell, OPERATOR), change);
  if (cell.variant & UPDATES_X) {
    x[at] += change.centre;
    r[at] = residual;
  }
  next_d[at] = TYPED(new_direction)(cell, z, d, 0);
  scaled_r[at] = (REAL)(s->scale * residual);
  return sums_of(residual * residual, 0, 0);
}
