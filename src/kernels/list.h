/* The one list of kernels. Identifiers, each model's wrappers and the profile's rows come from it.
 *
 * K(name, sums, bytes, call): the kernel returns `sums` numbers for each cell, and moves `bytes`
 * for each. `call` is an expression of type Sums. To expand it, a model has p, s, i and j in scope
 * (see CELL_ARGUMENTS), and defines FIELD(n) as the address of the launch's field n. */
#ifndef TEALEAF_SRC_KERNELS_LIST_H
#define TEALEAF_SRC_KERNELS_LIST_H

#define FIELD_OF(type, n) ((GLOBAL type *)FIELD(n))
#define FIELDS_1(type) FIELD_OF(type, 0)
#define FIELDS_2(type) FIELDS_1(type), FIELD_OF(type, 1)
#define FIELDS_3(type) FIELDS_2(type), FIELD_OF(type, 2)
#define FIELDS_4(type) FIELDS_3(type), FIELD_OF(type, 3)
#define FIELDS_5(type) FIELDS_4(type), FIELD_OF(type, 4)
#define FIELDS_6(type) FIELDS_5(type), FIELD_OF(type, 5)
#define FIELDS_AFTER(first, type) FIELD_OF(first, 0), FIELD_OF(type, 1), FIELD_OF(type, 2)
#define ADVANCE_FIELDS(type)                                                                       \
  FIELDS_AFTER(double, type), FIELD_OF(double, 3), FIELD_OF(type, 4), FIELD_OF(double, 5),         \
      FIELD_OF(type, 6)

/* clang-format off */

/* In the order of their CG_ flags, so that KERNEL_cg_update + form names one. */
#define CG_UPDATE_KERNELS(K) \
  K(cg_update,        1, 40, cg_update(CELL, 0, FIELDS_6(double))) \
  K(cg_update_diag,   1, 40, cg_update(CELL, 1, FIELDS_6(double))) \
  K(cg_update_u,      1, 56, cg_update(CELL, 2, FIELDS_6(double))) \
  K(cg_update_diag_u, 1, 56, cg_update(CELL, 3, FIELDS_6(double))) \
  K(cg_pass,          2, 40, cg_update(CELL, 4, FIELDS_6(double))) \
  K(cg_pass_diag,     2, 40, cg_update(CELL, 5, FIELDS_6(double))) \
  K(cg_pass_u,        2, 56, cg_update(CELL, 6, FIELDS_6(double))) \
  K(cg_pass_diag_u,   2, 56, cg_update(CELL, 7, FIELDS_6(double)))

/* T is float or double, and B its size. */
#define TYPED_KERNELS(K, T, B) \
  K(clear_##T,         0, B,          clear_##T(CELL, FIELDS_1(T))) \
  K(copy_##T,          0, 8 + B,      copy_##T(CELL, FIELD_OF(double, 0), FIELD_OF(T, 1))) \
  K(add_step_##T,      0, 16 + B,     add_step_##T(CELL, FIELD_OF(T, 0), FIELD_OF(double, 1))) \
  K(pack_##T,          0, 8 + 2 * B,  pack_##T(CELL, FIELDS_AFTER(Index, T))) \
  K(unpack_##T,        0, 8 + 2 * B,  unpack_##T(CELL, FIELDS_AFTER(Index, T))) \
  K(mg_advance_##T,    1, 24 + 4 * B, advance_##T(CELL, 0, true, ADVANCE_FIELDS(T))) \
  K(mg_advance_u_##T,  1, 40 + 4 * B, advance_##T(CELL, CG_SOLUTION, true, ADVANCE_FIELDS(T))) \
  K(finest_faces_##T,  0, 8 + 2 * B,  finest_faces_##T(CELL, FIELDS_AFTER(double, T))) \
  K(coarsen_faces_##T, 0, 8 * B,      coarsen_faces_##T(CELL, FIELDS_4(T))) \
  K(first_smooth_##T,  0, 4 * B,      smooth_##T(CELL, true, FIELDS_4(T))) \
  K(smooth_##T,        0, 5 * B,      smooth_##T(CELL, false, FIELDS_4(T))) \
  K(restrict_##T,      0, 17 * B,     restrict_residual_##T(CELL, FIELDS_5(T))) \
  K(prolong_##T,       0, 2.25 * B,   prolong_##T(CELL, FIELDS_3(T))) \
  K(cycle_sums_##T,    2, 4 * B,      cycle_sums_##T(CELL, FIELDS_4(T)))

#define KERNELS(K) \
  K(close_boundary,       0, 16,  close_boundary(CELL, FIELDS_1(double))) \
  K(rescale,              0, 16,  rescale(CELL, FIELDS_1(double))) \
  K(start_step,           1, 32,  start_step(CELL, FIELDS_4(double))) \
  K(true_residual,        1, 32,  true_residual(CELL, FIELDS_4(double))) \
  K(summary,              3, 16,  summary(CELL, true, FIELDS_2(double))) \
  K(summary_inverse,      3, 16,  summary(CELL, false, FIELDS_2(double))) \
  K(largest,              0, 512, column_maximum(CELL, false, FIELDS_3(double))) \
  K(largest_residual,     0, 1024, column_maximum(CELL, true, FIELDS_3(double))) \
  K(smooth_residual,      0, 32,  smooth_residual(CELL, FIELDS_3(double))) \
  K(jacobi,               1, 32,  jacobi(CELL, FIELDS_4(double))) \
  K(jac_diag,             1, 24,  divide_by_diagonal(CELL, FIELDS_2(double))) \
  K(jac_block,            1, 96,  solve_blocks(CELL, FIELDS_3(double))) \
  K(cg_curvature,         2, 24,  cg_curvature(CELL, FIELDS_3(double))) \
  CG_UPDATE_KERNELS(K) \
  K(pcg_advance,          1, 48,  advance_double(CELL, 0, false, ADVANCE_FIELDS(double))) \
  K(pcg_advance_u,        1, 64,  advance_double(CELL, CG_SOLUTION, false, ADVANCE_FIELDS(double))) \
  K(cheby_step,           0, 56,  polynomial_step(CELL, false, FIELDS_6(double))) \
  K(cheby_step_diag,      0, 56,  polynomial_step(CELL, true, FIELDS_6(double))) \
  K(cheby_step_block,     0, 224, polynomial_block_step(CELL, FIELDS_6(double))) \
  K(ppcg_end,             1, 40,  polynomial_end(CELL, FIELDS_4(double))) \
  K(residual_norms,       2, 8,   residual_norms(CELL, false, FIELDS_2(double))) \
  K(residual_norms_diag,  2, 16,  residual_norms(CELL, true, FIELDS_2(double))) \
  K(residual_norms_block, 2, 64,  block_residual_norms(CELL, FIELDS_2(double))) \
  TYPED_KERNELS(K, float, 4) \
  TYPED_KERNELS(K, double, 8)

/* Each does the work of several portable kernels in one pass, and exists only as a tuned kernel.
 *   cg_lean:     cg_pass without a field for z, which it recovers from the last two directions:
 *                z = d - previous_beta older_d - previous_alpha A d. Fields: c, older d, d, next d, u.
 *                With CG_SOLUTION it adds the last three steps to u. In the order of the CG_ flags.
 *   cheby_steps: `steps` of cheby_step, with the same fields.
 *   cycle_down:  four half sweeps from zero, then restrict. Fields: kx, ky, rhs, z, coarse rhs.
 *                Only z's red cells need be stored.
 *   cycle_up:    prolong, then four half sweeps. Fields: kx, ky, rhs, cycle_down's z, coarse z, z.
 *   cycle_top:   cycle_up, then cycle_sums.
 * The cycle is in single precision. */
#define FUSED_KERNELS(K) \
  K(cg_lean,          2, 32, 0) \
  K(cg_lean_diag,     2, 32, 0) \
  K(cg_lean_u,        2, 48, 0) \
  K(cg_lean_diag_u,   2, 48, 0) \
  K(cheby_steps,      0, 56, 0) \
  K(cheby_steps_diag, 0, 56, 0) \
  K(cycle_down,       0, 17, 0) \
  K(cycle_up,         0, 21, 0) \
  K(cycle_top,        2, 21, 0)

/* clang-format on */

#define KERNEL_ID(name, sums, bytes, call) KERNEL_##name,
typedef enum { KERNELS(KERNEL_ID) FUSED_KERNELS(KERNEL_ID) KERNEL_COUNT } KernelId;

#endif
