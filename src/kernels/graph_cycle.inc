/* The V-cycle on a level of aggregates, in precision REAL. kernels.h includes this once for each
 * precision. The kernels visit the first `nodes` of a list, and `links` now hold node numbers.
 * Weights multiply differences of z, so that their rounding errors cannot swamp a small mass. */

/* A weighted Jacobi step or, as the RESIDUAL variant, only the residual. */
#define node_sweep_TAKES(A, REAL)                                                                  \
  A(in, int, rows)                                                                                 \
  A(in, int, links)                                                                                \
  A(in, float, weights)                                                                            \
  A(in, float, mass)                                                                               \
  A(in, REAL, rhs) A(in, REAL, z) A(out, REAL, result) A(value, float, step) A(value, int, nodes)
TYPED_KERNEL(node_sweep, Cell cell) {
  const Index n = cell.at;
  if (n >= nodes)
    return no_sums();
  const REAL here = z[n];
  REAL residual = rhs[n] - mass[n] * here, diagonal = mass[n];
  for (int edge = rows[n], end = rows[n + 1]; edge < end; edge++) {
    residual = REAL_FMA((REAL)weights[edge], z[links[edge]] - here, residual);
    diagonal += weights[edge];
  }
  result[n] = cell.variant & RESIDUAL ? residual : here + step * residual / diagonal;
  return no_sums();
}

/* Restricts the residual, and takes the first Jacobi step from z = 0. */
#define node_restrict_TAKES(A, REAL)                                                               \
  A(in, int, member_rows)                                                                          \
  A(in, int, members)                                                                              \
  A(in, REAL, residual)                                                                            \
  A(in, float, diagonal)                                                                           \
  A(out, REAL, rhs) A(out, REAL, z) A(value, float, step) A(value, int, nodes)
TYPED_KERNEL(node_restrict, Cell cell) {
  const Index n = cell.at;
  if (n >= nodes)
    return no_sums();
  REAL total = 0;
  for (int member = member_rows[n], end = member_rows[n + 1]; member < end; member++)
    total += residual[members[member]];
  rhs[n] = total;
  z[n] = step * total / diagonal[n];
  return no_sums();
}

#define node_prolong_TAKES(A, REAL)                                                                \
  A(in, int, parents) A(in, REAL, coarse_z) A(out, REAL, z) A(value, int, nodes)
TYPED_KERNEL(node_prolong, Cell cell) {
  const Index n = cell.at;
  if (n < nodes)
    z[n] = (cell.variant & FROM_ZERO ? 0 : z[n]) + coarse_z[parents[n]];
  return no_sums();
}
