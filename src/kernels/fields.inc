/* Kernels that move fields of type REAL. kernels.h includes this once for each precision. */

#define clear_TAKES(A, REAL) A(out, REAL, v) A(value, float, value)
TYPED_KERNEL(clear, Cell cell) {
  v[cell.at] = value;
  return no_sums();
}

#define copy_TAKES(A, REAL) A(in, double, from) A(out, REAL, to) A(value, double, factor)
TYPED_KERNEL(copy, Cell cell) {
  to[cell.at] = (REAL)(factor * from[cell.at]);
  return no_sums();
}

#define add_step_TAKES(A, REAL) A(in, REAL, d) A(out, double, x) A(value, double, alpha)
TYPED_KERNEL(add_step, Cell cell) {
  x[cell.at] += alpha * d[cell.at];
  return no_sums();
}

/* These visit a list of cells: to fill messages, to empty them, and to copy across a periodic side.
 */
#define pack_TAKES(A, REAL)                                                                        \
  A(in, Index, cells)                                                                              \
  A(in, BITS_OF(REAL), field)                                                                      \
  A(in, BITS_OF(REAL), other) A(out, BITS_OF(REAL), messages) A(value, Packing, packing)
TYPED_KERNEL(pack, Cell cell) {
  Index n = cell.at;
  if (n < packing.cells)
    messages[n * packing.fields] = field[cells[n]];
  if (n < packing.cells && packing.fields > 1)
    messages[2 * n + 1] = other[cells[n]];
  return no_sums();
}

#define unpack_TAKES(A, REAL)                                                                      \
  A(in, Index, cells)                                                                              \
  A(out, BITS_OF(REAL), field)                                                                     \
  A(out, BITS_OF(REAL), other) A(in, BITS_OF(REAL), messages) A(value, Packing, packing)
TYPED_KERNEL(unpack, Cell cell) {
  Index n = cell.at;
  if (n < packing.cells)
    field[cells[n]] = messages[n * packing.fields];
  if (n < packing.cells && packing.fields > 1)
    other[cells[n]] = messages[2 * n + 1];
  return no_sums();
}

#define wrap_TAKES(A, REAL)                                                                        \
  A(in, Index, from)                                                                               \
  A(in, Index, to)                                                                                 \
  A(out, BITS_OF(REAL), field) A(out, BITS_OF(REAL), other) A(value, Packing, packing)
TYPED_KERNEL(wrap, Cell cell) {
  Index n = cell.at;
  if (n < packing.cells)
    field[to[n]] = field[from[n]];
  if (n < packing.cells && packing.fields > 1)
    other[to[n]] = other[from[n]];
  return no_sums();
}
