/* CG's update for a preconditioner that is applied elsewhere, and leaves z in a field of type REAL.
 * kernels.h includes this once for each precision. */

/* r and u agree to double precision only if a cell and its neighbours round the direction alike.
 * An explicit fma leaves the compiler no choice. */
CELL_FUNCTION REAL TYPED(direction_at)(const Scalars *s, READS(REAL) z, READS(REAL) d, Index k) {
  return REAL_FMA((REAL)s->beta, d[k], z[k]);
}

/* `feeds_cycle` also stores the scaled residual in `rhs`. Sum: r.r. */
CELL_FUNCTION Sums TYPED(advance)(CELL_ARGUMENTS, int form, bool feeds_cycle, READS(double) c,
                                  READS(REAL) z, READS(REAL) d, WRITES(double) r,
                                  WRITES(REAL) next_d, WRITES(double) u, WRITES(REAL) rhs) {
  Index k = cell_index(CELL), up = p->frame.pitch;
  Star direction = {TYPED(direction_at)(s, z, d, k), TYPED(direction_at)(s, z, d, k - 1),
                    TYPED(direction_at)(s, z, d, k + 1), TYPED(direction_at)(s, z, d, k - up),
                    TYPED(direction_at)(s, z, d, k + up)};
  double residual = r[k] - s->alpha * applied(faces_at(p, c, k), direction);
  if (form & CG_SOLUTION)
    u[k] += s->previous_alpha * d[k] + s->alpha * direction.centre;
  next_d[k] = (REAL)direction.centre;
  r[k] = residual;
  if (feeds_cycle)
    rhs[k] = (REAL)(s->scale * residual);
  return sums_of(residual * residual, 0, 0);
}
