/* Kernels that add a part of the operator to a field of type REAL, which may lie in another frame.
 * kernels.h includes this once for each precision. */

#define ADDITION_TAKES(A, REAL)                                                                    \
  BODY_TAKES(A)                                                                                    \
  A(value, int, axis) A(value, double, factor) A(out, REAL, v) A(value, Frame, v_frame)

#define add_quantity_TAKES(A, REAL) ADDITION_TAKES(A, REAL) A(value, int, quantity)
TYPED_KERNEL(add_quantity, Cell cell) {
  const BodyView body = BODY_VIEW;
  v[index_in(v_frame, cell.i, cell.j, cell.k)] +=
      (REAL)(factor * quantity_of(&body, cell, quantity, axis, 0));
  return no_sums();
}

/* Through a surface's faces across one axis, or all if that is AXES. */
#define add_leak_TAKES(A, REAL) ADDITION_TAKES(A, REAL) A(value, Law, law)
TYPED_KERNEL(add_leak, Cell cell) {
  const BodyView body = BODY_VIEW;
  v[index_in(v_frame, cell.i, cell.j, cell.k)] +=
      (REAL)(factor * surface_terms(&body, law, cell, axis, 0).of[1]);
  return no_sums();
}
