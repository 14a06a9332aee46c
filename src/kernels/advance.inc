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

/* Returns the new r. */
CELL_FUNCTION double TYPED(advanced)(Cell cell ADVANCE_TAKES(AS_PARAMETER, REAL)) {
  const Scalars *s = cell.scalars;
  const Index at = cell.at, row = cell.frame.pitch, plane = z_stride(cell);
  const Star direction = {
      TYPED(new_direction)(cell, z, d, 0),    TYPED(new_direction)(cell, z, d, -1),
      TYPED(new_direction)(cell, z, d, 1),    TYPED(new_direction)(cell, z, d, -row),
      TYPED(new_direction)(cell, z, d, row),  TYPED(new_direction)(cell, z, d, -plane),
      TYPED(new_direction)(cell, z, d, plane)};
  const double residual = r[at] - s->alpha * applied(faces_of(cell, OPERATOR), direction);
  if (cell.variant & UPDATES_X)
    x[at] += s->previous_alpha * d[at] + s->alpha * direction.centre;
  next_d[at] = (REAL)direction.centre;
  r[at] = residual;
  return residual;
}

/* It also stores r for the V-cycle, scaled into the range of a REAL. Sum: r.r. */
#define mg_advance_TAKES(A, REAL) ADVANCE_TAKES(A, REAL) A(out, REAL, scaled_r)
TYPED_KERNEL(mg_advance, Cell cell) {
  const double residual = TYPED(advanced)(cell ADVANCE_TAKES(BY_NAME, REAL));
  scaled_r[cell.at] = (REAL)(cell.scalars->scale * residual);
  return sums_of(residual * residual, 0, 0);
}

#ifdef REAL_IS_DOUBLE
/* For jac_block and PPCG. Sum: r.r. */
#define pcg_advance_TAKES(A, REAL) ADVANCE_TAKES(A, double)
KERNEL(pcg_advance, Cell cell) {
  const double residual = advanced_double(cell ADVANCE_TAKES(BY_NAME, double));
  return sums_of(residual * residual, 0, 0);
}
#endif
