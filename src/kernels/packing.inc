/* Kernels that visit a list of cells. kernels.h includes this once for each size of element, with
 * an integer of that size as REAL, so that any bits arrive as they were. */

KERNEL(TYPED(pack), PACK_TAKES) {
  Index n = HERE;
  if (n < packing.cells)
    messages[n * packing.fields] = field[cells[n]];
  if (n < packing.cells && packing.fields > 1)
    messages[2 * n + 1] = other[cells[n]];
  return no_sums();
}

KERNEL(TYPED(unpack), UNPACK_TAKES) {
  Index n = HERE;
  if (n < packing.cells)
    field[cells[n]] = messages[n * packing.fields];
  if (n < packing.cells && packing.fields > 1)
    other[cells[n]] = messages[2 * n + 1];
  return no_sums();
}

KERNEL(TYPED(wrap), WRAP_TAKES) {
  Index n = HERE;
  if (n < packing.cells)
    field[to[n]] = field[from[n]];
  if (n < packing.cells && packing.fields > 1)
    other[to[n]] = other[from[n]];
  return no_sums();
}
