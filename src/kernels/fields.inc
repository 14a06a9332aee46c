/* Kernels that move fields of type REAL. kernels.h includes this once for each precision. */

KERNEL(TYPED(clear), CLEAR_TAKES) {
  v[HERE] = 0;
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

/* These two visit a list of cells. */
KERNEL(TYPED(pack), PACK_TAKES) {
  Index n = HERE;
  if (n < packing.cells)
    messages[n * packing.fields + packing.place] = field[cells[n]];
  return no_sums();
}

KERNEL(TYPED(unpack), UNPACK_TAKES) {
  Index n = HERE;
  if (n < packing.cells)
    field[cells[n]] = messages[n * packing.fields + packing.place];
  return no_sums();
}
