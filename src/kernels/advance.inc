/* CG's update for a preconditioner that is applied elsewhere, and leaves z in a field of type REAL.
 * kernels.h includes this once for each precision. */

/* r and x agree to double precision only if a cell and its neighbours round the direction alike. */
CELL_FUNCTION REAL TYPED(direction_at)(const Scalars *s, READS(REAL) z, READS(REAL) d, Index at) {
  return REAL_FMA((REAL)s->beta, d[at], z[at]);
}

/* If it FEEDS_CYCLE, it also stores scaled_r. Sum: r.r. */
KERNEL(TYPED(advance), ADVANCE_TAKES) {
  Index at = HERE, up = p->frame.pitch, deep = depth_stride(p, variant);
  Star direction = {TYPED(direction_at)(s, z, d, at),       TYPED(direction_at)(s, z, d, at - 1),
                    TYPED(direction_at)(s, z, d, at + 1),   TYPED(direction_at)(s, z, d, at - up),
                    TYPED(direction_at)(s, z, d, at + up),  TYPED(direction_at)(s, z, d, at - deep),
                    TYPED(direction_at)(s, z, d, at + deep)};
  double residual = r[at] - s->alpha * applied(FACES(at), direction);
  if (variant & UPDATES_X)
    x[at] += s->previous_alpha * d[at] + s->alpha * direction.centre;
  next_d[at] = (REAL)direction.centre;
  r[at] = residual;
  if (variant & FEEDS_CYCLE)
    scaled_r[at] = (REAL)(s->scale * residual);
  return sums_of(residual * residual, 0, 0);
}
