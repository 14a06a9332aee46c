/* The V-cycle on a level of nodes, in precision REAL. kernels.h includes this once for each
 * precision. Weights act on differences, so that no rounding of theirs can swamp a mass. */

/* A weighted Jacobi step or, as the RESIDUAL variant, only the residual. */
KERNEL(TYPED(node_sweep), NODE_SWEEP_TAKES) {
  const Index n = HERE;
  if (n >= nodes)
    return no_sums();
  const REAL here = z[n];
  REAL residual = rhs[n] - mass[n] * here, diagonal = mass[n];
  for (int edge = rows[n], end = rows[n + 1]; edge < end; edge++) {
    residual = REAL_FMA((REAL)weights[edge], z[links[edge]] - here, residual);
    diagonal += weights[edge];
  }
  result[n] = variant & RESIDUAL ? residual : here + step * residual / diagonal;
  return no_sums();
}

/* It also takes the first step, from zero. */
KERNEL(TYPED(node_restrict), NODE_RESTRICT_TAKES) {
  const Index n = HERE;
  if (n >= nodes)
    return no_sums();
  REAL total = 0;
  for (int member = member_rows[n], end = member_rows[n + 1]; member < end; member++)
    total += residual[members[member]];
  rhs[n] = total;
  z[n] = step * total / diagonal[n];
  return no_sums();
}

KERNEL(TYPED(node_prolong), NODE_PROLONG_TAKES) {
  const Index n = HERE;
  if (n < nodes)
    z[n] = (variant & FROM_ZERO ? 0 : z[n]) + coarse_z[parents[n]];
  return no_sums();
}
