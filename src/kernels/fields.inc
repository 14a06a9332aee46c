/* Kernels that move fields of type REAL. kernels.h includes this once for each precision. */

CELL_FUNCTION Sums TYPED(clear)(CELL_ARGUMENTS, WRITES(REAL) v) {
  v[cell_index(CELL)] = 0;
  return no_sums();
}

/* to = a[0] * from */
CELL_FUNCTION Sums TYPED(copy)(CELL_ARGUMENTS, READS(double) from, WRITES(REAL) to) {
  Index k = cell_index(CELL);
  to[k] = (REAL)(p->a[0] * from[k]);
  return no_sums();
}

/* u += a[0] * d */
CELL_FUNCTION Sums TYPED(add_step)(CELL_ARGUMENTS, READS(REAL) d, WRITES(double) u) {
  Index k = cell_index(CELL);
  u[k] += p->a[0] * d[k];
  return no_sums();
}

/* These two visit a list of `count` cells. Messages hold `steps` fields side by side, of which this
 * is number `di`. */
CELL_FUNCTION Sums TYPED(pack)(CELL_ARGUMENTS, READS(Index) cells, READS(REAL) field,
                               WRITES(REAL) messages) {
  Index n = cell_index(CELL);
  if (n < p->count)
    messages[n * p->steps + p->di] = field[cells[n]];
  return no_sums();
}

CELL_FUNCTION Sums TYPED(unpack)(CELL_ARGUMENTS, READS(Index) cells, WRITES(REAL) field,
                                 READS(REAL) messages) {
  Index n = cell_index(CELL);
  if (n < p->count)
    field[cells[n]] = messages[n * p->steps + p->di];
  return no_sums();
}
