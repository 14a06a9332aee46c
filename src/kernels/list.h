/* The one list of kernels. Identifiers, each model's wrappers and the profile's rows come from it.
 *
 * K(name, sums, bytes, function, variant, TAKES, REAL): the kernel returns `sums` numbers for each
 * cell, and moves `bytes` for each. It is `function`, compiled for `variant`, with the arguments
 * that TAKES lists in precision REAL. S(K, ...) is one that also has an exact form. */
#ifndef TEALEAF_SRC_KERNELS_LIST_H
#define TEALEAF_SRC_KERNELS_LIST_H

#include "src/kernels/kernels.h"

/* clang-format off */

/* The operators: F(..., the suffix of their kernels' names, variant, bytes of coefficients in a
 * cell, and how many coefficients a cell of a multigrid level has). */
#ifndef OPERATORS /* the linter, which needs no copies of a kernel, may leave them out */
#define FLAT_OPERATORS(F, ...) \
  F(__VA_ARGS__, ,           0,             8,  2) \
  F(__VA_ARGS__, _stored,    STORED,        24, 3)
#define OPERATORS(F, ...) FLAT_OPERATORS(F, __VA_ARGS__) \
  F(__VA_ARGS__, _3d,        DEEP,          8,  3) \
  F(__VA_ARGS__, _stored_3d, STORED | DEEP, 32, 4)
#endif

/* Plain, with jac_diag, and each again as it updates x. B is the bytes of the first two. */
#define CG_VARIANTS(S, K, name, OP, sums, B, function, variant, TAKES) \
  S(K, name##OP,          sums, B,      function, variant,                      TAKES, double) \
  S(K, name##_diag##OP,   sums, B,      function, variant | SCALED,             TAKES, double) \
  S(K, name##_u##OP,      sums, B + 16, function, variant | UPDATES_X,          TAKES, double) \
  S(K, name##_diag_u##OP, sums, B + 16, function, variant | SCALED | UPDATES_X, TAKES, double)

/* T is float or double, B its size, and W an integer of that size. A node's bytes are for four edges. */
#define TYPED_KERNELS(K, T, B, W) \
  K(clear_##T,         0, B,          clear_##T,         0, CLEAR_TAKES,       T) \
  K(copy_##T,          0, 8 + B,      copy_##T,          0, COPY_TAKES,        T) \
  K(add_step_##T,      0, 16 + B,     add_step_##T,      0, ADD_STEP_TAKES,    T) \
  K(pack_##T,          0, 8 + 2 * B,  pack_##T,          0, PACK_TAKES,        W) \
  K(unpack_##T,        0, 8 + 2 * B,  unpack_##T,        0, UNPACK_TAKES,      W) \
  K(wrap_##T,          0, 16 + 2 * B, wrap_##T,          0, WRAP_TAKES,        W) \
  K(add_leak_##T,      0, 8 + 2 * B,  add_leak_##T,      0, ADD_LEAK_TAKES,    T) \
  K(coarsen_faces_##T, 0, 4 * B,      coarsen_faces_##T, 0, COARSEN_TAKES,     T) \
  K(coarsen_leaks_##T, 0, 8 * B,      coarsen_leaks_##T, 0, COARSEN_TAKES,     T) \
  K(gather_mass_##T,   0, 8 * B,      gather_mass_##T,   0, GATHER_MASS_TAKES, T) \
  K(mend_seam_##T,     0, 0,          mend_seam_##T,     0, SEAM_TAKES,        T) \
  K(rewrap_##T,        0, 2 * B,      rewrap_##T,        0, REWRAP_TAKES,      T) \
  K(prolong_##T,       0, 2.25 * B,   prolong_##T,       0, PROLONG_TAKES,     T) \
  K(node_sweep_##T,    0, 40 + 3 * B, node_sweep_##T,    0,         NODE_SWEEP_TAKES,    T) \
  K(node_residual_##T, 0, 40 + 3 * B, node_sweep_##T,    RESIDUAL,  NODE_SWEEP_TAKES,    T) \
  K(node_restrict_##T, 0, 24 + 6 * B, node_restrict_##T, 0,         NODE_RESTRICT_TAKES, T) \
  K(node_prolong_##T,  0, 4 + 2 * B,  node_prolong_##T,  0,         NODE_PROLONG_TAKES,  T) \
  K(cell_prolong_##T,  0, 4 + B,      node_prolong_##T,  FROM_ZERO, NODE_PROLONG_TAKES,  T)

/* They run once, and their bytes are those of the finest level in 2D. */
#define AGGREGATION_KERNELS(S, K) \
  S(K, measure_texture, 3, 8,   measure_texture,  0, TEXTURE_TAKES,    double) \
  K(total_chunk,        0, 512, total_chunk,      0, CHUNK_TAKES,      double) \
  K(start_rows,         0, 8,   start_rows,       0, START_ROWS_TAKES, double) \
  K(list_items,         0, 28,  list_items,       0, ITEMS_TAKES,      double) \
  K(find_strongest,     0, 12,  find_strongest,   0, STRONGEST_TAKES,  double) \
  K(choose_neighbour,   0, 16,  choose_neighbour, 0, CHOOSE_TAKES,     double) \
  K(number_parts,       0, 88,  number_parts,     0, NUMBER_TAKES,     double) \
  K(join_parts,         0, 4,   join_parts,       0, JOIN_TAKES,       double) \
  K(relax_probe,        0, 16,  relax_probe,      0, RELAX_TAKES,      double) \
  K(tally_aggregates,   0, 128, tally_aggregates, 0, TALLY_TAKES,      double) \
  K(draft_aggregates,   0, 184, draft_aggregates, 0, DRAFT_TAKES,      double) \
  K(copy_rows,          0, 88,  copy_rows,        0, COPY_ROWS_TAKES,  double) \
  K(weigh_nodes,        0, 40,  weigh_nodes,      0, WEIGH_TAKES,      double) \
  K(find_parents,       0, 8,   find_parents,     0, PARENTS_TAKES,    double) \
  K(resolve_links,      0, 44,  resolve_links,    0, RESOLVE_TAKES,    double)

#define MULTIGRID_KERNELS(S, K, T, B, OP, V, C, N) \
  S(K, mg_advance_##T##OP,   1, 16 + C + 4 * B, advance_##T,      V | FEEDS_CYCLE,             ADVANCE_TAKES,      T) \
  S(K, mg_advance_u_##T##OP, 1, 32 + C + 4 * B, advance_##T,      V | FEEDS_CYCLE | UPDATES_X, ADVANCE_TAKES,      T) \
  K(finest_faces_##T##OP,    0, C + N * B,      finest_faces_##T, V,                           FINEST_FACES_TAKES, T) \
  K(first_smooth_##T##OP,    0, (N + 2) * B,    smooth_##T,       V | FROM_ZERO,               SMOOTH_TAKES,       T) \
  K(smooth_##T##OP,          0, (N + 3) * B,    smooth_##T,       V,                           SMOOTH_TAKES,       T) \
  K(restrict_##T##OP,        0, (((V) & DEEP ? 8 : 4) * (N + 2) + 1) * B, restrict_residual_##T, V, RESTRICT_TAKES, T) \
  S(K, cycle_sums_##T##OP,   2, (N + 2) * B,    cycle_sums_##T,   V,                           CYCLE_SUMS_TAKES,   T) \
  S(K, finest_sums_##T##OP,  2, C + 2 * B,      finest_sums_##T,  V,                           FINEST_SUMS_TAKES,  T)

#define OPERATOR_KERNELS(S, K, OP, V, C, N) \
  S(K, true_residual##OP,        1, 24 + C,      true_residual,         V,             RESIDUAL_TAKES,       double) \
  K(largest_residual##OP,        0, 64 * (8 + C), column_maximum,       V,             MAXIMUM_TAKES,        double) \
  S(K, jacobi##OP,               1, 24 + C,      jacobi,                V,             JACOBI_TAKES,         double) \
  S(K, jac_diag##OP,             1, 16 + C,      divide_by_diagonal,    V,             JAC_DIAG_TAKES,       double) \
  S(K, jac_block##OP,            1, 64 + 4 * C,  solve_blocks,          V | IN_BLOCKS, JAC_BLOCK_TAKES,      double) \
  S(K, cg_curvature##OP,         2, 16 + C,      cg_curvature,          V,             CURVATURE_TAKES,      double) \
  CG_VARIANTS(S, K, cg_update, OP, 1, 32 + C,    cg_update,             V,               CG_UPDATE_TAKES) \
  CG_VARIANTS(S, K, cg_pass,   OP, 2, 32 + C,    cg_update,             V | LOOKS_AHEAD, CG_UPDATE_TAKES) \
  S(K, cg_products##OP,          9, 16 + C,      cg_products,           V,             CG_PRODUCTS_TAKES,    double) \
  S(K, cg_products_diag##OP,     9, 16 + C,      cg_products,           V | SCALED,    CG_PRODUCTS_TAKES,    double) \
  S(K, pcg_advance##OP,          1, 40 + C,      advance_double,        V,             ADVANCE_TAKES,        double) \
  S(K, pcg_advance_u##OP,        1, 56 + C,      advance_double,        V | UPDATES_X, ADVANCE_TAKES,        double) \
  K(cheby_step##OP,              0, 48 + C,      polynomial_step,       V,             POLYNOMIAL_TAKES,     double) \
  K(cheby_step_diag##OP,         0, 48 + C,      polynomial_step,       V | SCALED,    POLYNOMIAL_TAKES,     double) \
  K(cheby_step_block##OP,        0, 192 + 4 * C, polynomial_block_step, V | IN_BLOCKS, POLYNOMIAL_TAKES,     double) \
  S(K, residual_norms_diag##OP,  2, 8 + C,       residual_norms,        V | SCALED,    RESIDUAL_NORMS_TAKES, double) \
  S(K, residual_norms_block##OP, 2, 32 + 4 * C,  block_residual_norms,  V | IN_BLOCKS, RESIDUAL_NORMS_TAKES, double) \
  MULTIGRID_KERNELS(S, K, float, 4, OP, V, C, N) \
  MULTIGRID_KERNELS(S, K, double, 8, OP, V, C, N)

#define PORTABLE_KERNELS(S, K) \
  K(close_boundary,      0, 16,  close_boundary, 0,          CLOSE_BOUNDARY_TAKES, double) \
  K(store_faces,         0, 16,  store_faces,    0,          STORE_FACES_TAKES,    double) \
  K(rescale,             0, 16,  rescale,        0,          RESCALE_TAKES,        double) \
  K(list_cells,          0, 8,   list_cells,     0,          LIST_CELLS_TAKES,     double) \
  K(take_sums,           9, 72,  take_sums,      0,          TAKE_SUMS_TAKES,      double) \
  K(fold_exact,          0, 512, fold_exact,     0,          FOLD_TAKES,           double) \
  K(round_exact,         9, 512, round_exact,    0,          FOLD_TAKES,           double) \
  K(start_step,          0, 16,  start_step,     0,          START_STEP_TAKES,     double) \
  K(start_step_stored,   0, 32,  start_step,     STORED,     START_STEP_TAKES,     double) \
  S(K, imbalance,        2, 16,  imbalance,      0,          IMBALANCE_TAKES,      double) \
  S(K, imbalance_stored, 2, 24,  imbalance,      STORED,     IMBALANCE_TAKES,      double) \
  S(K, heat_flow,        1, 16,  heat_flow,      0,          HEAT_FLOW_TAKES,      double) \
  S(K, summary,          3, 16,  summary,        RECIPROCAL, SUMMARY_TAKES,        double) \
  S(K, summary_inverse,  3, 16,  summary,        0,          SUMMARY_TAKES,        double) \
  S(K, summary_stored,   3, 24,  summary,        STORED,     SUMMARY_TAKES,        double) \
  S(K, spread,           2, 8,   spread,         0,          SPREAD_TAKES,         double) \
  S(K, spread_stored,    2, 16,  spread,         STORED,     SPREAD_TAKES,         double) \
  S(K, norms,            2, 8,   norms,          0,          NORMS_TAKES,          double) \
  K(reframe,             0, 16,  reframe,        0,          REFRAME_TAKES,        double) \
  K(add_inflow,          0, 32,  add_inflow,     0,          ADD_INFLOW_TAKES,     double) \
  K(column_extremes,     0, 512, column_extremes, 0,             EXTREMES_TAKES,        double) \
  K(unbalanced_heat,     0, 56,  unbalanced_heat, STORED,        UNBALANCED_HEAT_TAKES, double) \
  K(unbalanced_heat_3d,  0, 64,  unbalanced_heat, STORED | DEEP, UNBALANCED_HEAT_TAKES, double) \
  S(K, ppcg_end,         1, 40,  polynomial_end, 0,          POLYNOMIAL_END_TAKES, double) \
  S(K, residual_norms,   2, 8,   residual_norms, 0,          RESIDUAL_NORMS_TAKES, double) \
  AGGREGATION_KERNELS(S, K) \
  TYPED_KERNELS(K, float, 4, int) \
  TYPED_KERNELS(K, double, 8, Index) \
  OPERATORS(OPERATOR_KERNELS, S, K)

#define LEFT_OUT(...)
#define AS_IT_IS(K, ...) K(__VA_ARGS__)
#define WITH_EXACT_FORM(K, name, sums, bytes, function, variant, TAKES, REAL) \
  K(name, sums, bytes, function, variant, TAKES, REAL) \
  K(name##_exact, 0, 0, exactly_##name, 0, EXACT_TAKES, (TAKES, REAL))

PORTABLE_KERNELS(EXACT_FUNCTION, LEFT_OUT)
#define KERNELS(K) PORTABLE_KERNELS(WITH_EXACT_FORM, K)

/* Each does the work of several portable kernels in one pass, and exists only as a tuned kernel.
 * The comment on its arguments says what it computes. */
#define FUSED_KERNELS_OF(K, OP, V, C, N) \
  CG_VARIANTS(AS_IT_IS, K, cg_lean, OP, 2, 24 + C, none, V | LOOKS_AHEAD, CG_LEAN_TAKES) \
  CG_VARIANTS(AS_IT_IS, K, cg_two_steps, OP, 9, 32 + C, none, V, CG_TWO_STEPS_TAKES) \
  K(cg_pass_block##OP,    2, 32 + C,     none, V,             CG_UPDATE_TAKES,  double) \
  K(cg_pass_block_u##OP,  2, 48 + C,     none, V | UPDATES_X, CG_UPDATE_TAKES,  double) \
  K(cheby_steps##OP,      0, 48 + C,     none, V,          POLYNOMIAL_TAKES, double) \
  K(cheby_steps_diag##OP, 0, 48 + C,     none, V | SCALED, POLYNOMIAL_TAKES, double) \
  FUSED_CYCLE(K, OP, V, N, float, 4) \
  FUSED_CYCLE(K, _double##OP, V, N, double, 8)
#define FUSED_CYCLE(K, SUFFIX, V, N, T, B) \
  K(cycle_down##SUFFIX, 0, (N + 2.25) * B, none, V, CYCLE_DOWN_TAKES, T) \
  K(cycle_up##SUFFIX,   0, (N + 3.25) * B, none, V, CYCLE_UP_TAKES,   T) \
  K(cycle_top##SUFFIX,  2, (N + 3.25) * B, none, V, CYCLE_UP_TAKES,   T)
#define FUSED_KERNELS(K) OPERATORS(FUSED_KERNELS_OF, K) \
  K(cg_resident,      2, 56, none, LOOKS_AHEAD,          CG_RESIDENT_TAKES, double) \
  K(cg_resident_diag, 2, 56, none, LOOKS_AHEAD | SCALED, CG_RESIDENT_TAKES, double)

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
