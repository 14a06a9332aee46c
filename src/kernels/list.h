/* The one list of kernels. Identifiers, each model's wrappers and the profile's rows come from it.
 *
 * K(name, sums, bytes, function, variant, TAKES, REAL): the kernel returns `sums` numbers for each
 * cell, and moves `bytes` for each. It is `function`, compiled for `variant`, with the arguments
 * that TAKES lists in precision REAL. S(K, ...) is one that also has an exact form. */
#ifndef TEALEAF_SRC_KERNELS_LIST_H
#define TEALEAF_SRC_KERNELS_LIST_H

#include "src/kernels/kernels.h"

/* clang-format off */

/* Plain, with jac_diag, and each again as it updates x. B is the bytes of the first two. */
#define CG_VARIANTS(S, K, name, sums, B, function, variant, TAKES) \
  S(K, name,          sums, B,      function, variant,                      TAKES, double) \
  S(K, name##_diag,   sums, B,      function, variant | SCALED,             TAKES, double) \
  S(K, name##_u,      sums, B + 16, function, variant | UPDATES_X,          TAKES, double) \
  S(K, name##_diag_u, sums, B + 16, function, variant | SCALED | UPDATES_X, TAKES, double)

/* T is float or double, and B its size. */
#define TYPED_KERNELS(S, K, T, B) \
  K(clear_##T,           0, B,          clear_##T,             0,                       CLEAR_TAKES,         T) \
  K(copy_##T,            0, 8 + B,      copy_##T,              0,                       COPY_TAKES,          T) \
  K(add_step_##T,        0, 16 + B,     add_step_##T,          0,                       ADD_STEP_TAKES,      T) \
  K(pack_##T,            0, 8 + 2 * B,  pack_##T,              0,                       PACK_TAKES,          T) \
  K(unpack_##T,          0, 8 + 2 * B,  unpack_##T,            0,                       UNPACK_TAKES,        T) \
  K(wrap_##T,            0, 16 + 2 * B, wrap_##T,              0,                       WRAP_TAKES,          T) \
  S(K, mg_advance_##T,   1, 24 + 4 * B, advance_##T,           FEEDS_CYCLE,             ADVANCE_TAKES,       T) \
  S(K, mg_advance_u_##T, 1, 40 + 4 * B, advance_##T,           FEEDS_CYCLE | UPDATES_X, ADVANCE_TAKES,       T) \
  K(finest_faces_##T,    0, 8 + 2 * B,  finest_faces_##T,      0,                       FINEST_FACES_TAKES,  T) \
  K(coarsen_faces_##T,   0, 8 * B,      coarsen_faces_##T,     0,                       COARSEN_FACES_TAKES, T) \
  K(mend_seam_##T,       0, 0,          mend_seam_##T,         0,                       SEAM_TAKES,          T) \
  K(rewrap_##T,          0, 2 * B,      rewrap_##T,            0,                       REWRAP_TAKES,        T) \
  K(first_smooth_##T,    0, 4 * B,      smooth_##T,            FROM_ZERO,               SMOOTH_TAKES,        T) \
  K(smooth_##T,          0, 5 * B,      smooth_##T,            0,                       SMOOTH_TAKES,        T) \
  K(restrict_##T,        0, 17 * B,     restrict_residual_##T, 0,                       RESTRICT_TAKES,      T) \
  K(prolong_##T,         0, 2.25 * B,   prolong_##T,           0,                       PROLONG_TAKES,       T) \
  S(K, cycle_sums_##T,   2, 4 * B,      cycle_sums_##T,        0,                       CYCLE_SUMS_TAKES,    T) \
  S(K, finest_sums_##T,  2, 8 + 2 * B,  finest_sums_##T,       0,                       FINEST_SUMS_TAKES,   T)

#define PORTABLE_KERNELS(S, K) \
  K(close_boundary,          0, 16,   close_boundary,        0,          CLOSE_BOUNDARY_TAKES, double) \
  K(rescale,                 0, 16,   rescale,               0,          RESCALE_TAKES,        double) \
  K(list_cells,              0, 8,    list_cells,            0,          LIST_CELLS_TAKES,     double) \
  K(take_sums,               3, 24,   take_sums,             0,          TAKE_SUMS_TAKES,      double) \
  K(fold_exact,              0, 512,  fold_exact,            0,          FOLD_TAKES,           double) \
  K(round_exact,             3, 512,  round_exact,           0,          FOLD_TAKES,           double) \
  S(K, total_difference,     1, 16,   total_difference,      0,          DIFFERENCE_TAKES,     double) \
  S(K, start_step,           1, 32,   residual_of_b,         0,          RESIDUAL_OF_B_TAKES,  double) \
  S(K, true_residual,        1, 32,   true_residual,         0,          RESIDUAL_TAKES,       double) \
  S(K, summary,              3, 16,   summary,               RECIPROCAL, SUMMARY_TAKES,        double) \
  S(K, summary_inverse,      3, 16,   summary,               0,          SUMMARY_TAKES,        double) \
  K(largest,                 0, 512,  column_maximum,        0,          MAXIMUM_TAKES,        double) \
  K(largest_residual,        0, 1024, column_maximum,        SCALED,     MAXIMUM_TAKES,        double) \
  S(K, jacobi,               1, 32,   jacobi,                0,          JACOBI_TAKES,         double) \
  S(K, jac_diag,             1, 24,   divide_by_diagonal,    0,          JAC_DIAG_TAKES,       double) \
  S(K, jac_block,            1, 96,   solve_blocks,          IN_BLOCKS,  JAC_BLOCK_TAKES,      double) \
  S(K, cg_curvature,         2, 24,   cg_curvature,          0,          CURVATURE_TAKES,      double) \
  CG_VARIANTS(S, K, cg_update, 1, 40, cg_update,             0,           CG_UPDATE_TAKES) \
  CG_VARIANTS(S, K, cg_pass,   2, 40, cg_update,             LOOKS_AHEAD, CG_UPDATE_TAKES) \
  S(K, pcg_advance,          1, 48,   advance_double,        0,          ADVANCE_TAKES,        double) \
  S(K, pcg_advance_u,        1, 64,   advance_double,        UPDATES_X,  ADVANCE_TAKES,        double) \
  K(cheby_step,              0, 56,   polynomial_step,       0,          POLYNOMIAL_TAKES,     double) \
  K(cheby_step_diag,         0, 56,   polynomial_step,       SCALED,     POLYNOMIAL_TAKES,     double) \
  K(cheby_step_block,        0, 224,  polynomial_block_step, IN_BLOCKS,  POLYNOMIAL_TAKES,     double) \
  S(K, ppcg_end,             1, 40,   polynomial_end,        0,          POLYNOMIAL_END_TAKES, double) \
  S(K, residual_norms,       2, 8,    residual_norms,        0,          RESIDUAL_NORMS_TAKES, double) \
  S(K, residual_norms_diag,  2, 16,   residual_norms,        SCALED,     RESIDUAL_NORMS_TAKES, double) \
  S(K, residual_norms_block, 2, 64,   block_residual_norms,  IN_BLOCKS,  RESIDUAL_NORMS_TAKES, double) \
  TYPED_KERNELS(S, K, float, 4) \
  TYPED_KERNELS(S, K, double, 8)

#define LEFT_OUT(...)
#define AS_IT_IS(K, ...) K(__VA_ARGS__)
#define WITH_EXACT_FORM(K, name, sums, bytes, function, variant, TAKES, REAL) \
  K(name, sums, bytes, function, variant, TAKES, REAL) \
  K(name##_exact, 0, 0, exactly_##name, 0, EXACT_TAKES, (TAKES, REAL))

PORTABLE_KERNELS(EXACT_FUNCTION, LEFT_OUT)
#define KERNELS(K) PORTABLE_KERNELS(WITH_EXACT_FORM, K)

/* Each does the work of several portable kernels in one pass, and exists only as a tuned kernel.
 * The comment on its arguments says what it computes. */
#define FUSED_KERNELS(K) \
  CG_VARIANTS(AS_IT_IS, K, cg_lean, 2, 32, none, LOOKS_AHEAD, CG_LEAN_TAKES) \
  K(cheby_steps,      0, 56, none, 0,      POLYNOMIAL_TAKES, double) \
  K(cheby_steps_diag, 0, 56, none, SCALED, POLYNOMIAL_TAKES, double) \
  K(cycle_down,       0, 17, none, 0,      CYCLE_DOWN_TAKES, float) \
  K(cycle_up,         0, 21, none, 0,      CYCLE_UP_TAKES,   float) \
  K(cycle_top,        2, 21, none, 0,      CYCLE_UP_TAKES,   float)

/* clang-format on */

#ifndef __OPENCL_VERSION__
#define KERNEL_ID(name, ...) KERNEL_##name,
typedef enum { KERNELS(KERNEL_ID) FUSED_KERNELS(KERNEL_ID) KERNEL_COUNT } KernelId;

/* jacobi_arguments is the structure that a launch of jacobi holds, and so on. */
#define ARGUMENTS_TYPE(name, sums, bytes, function, variant, TAKES, REAL)                          \
  typedef ARGUMENTS_OF(TAKES, REAL) name##_arguments;
KERNELS(ARGUMENTS_TYPE)
FUSED_KERNELS(ARGUMENTS_TYPE)

#define ARGUMENTS_MEMBER(name, ...) name##_arguments name;
typedef union {
  KERNELS(ARGUMENTS_MEMBER) FUSED_KERNELS(ARGUMENTS_MEMBER)
} AnyArguments;
#endif

#endif
