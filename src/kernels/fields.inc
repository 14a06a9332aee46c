/* Kernels that move fields of type REAL. kernels.h includes this once for each precision. */

KERNEL(TYPED(clear), CLEAR_TAKES) {
  v[HERE] = value;
  return no_sums();
}

KERNEL(TYPED(copy), COPY_TAKES) {
  to[HERE] = (REAL)(factor * from[HERE]);
  return no_sums();
}

KERNEL(TYPED(add_step), ADD_STEP_TAKES) {
  x[HERE] += alpha * d[HERE];
  return no_sums();
}
