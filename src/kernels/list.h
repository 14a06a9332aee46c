/* The one list of kernels. Identifiers, each model's wrappers and the profile's rows come from it.
 *
 * K(F, name, sums, bytes, variants): the kernel returns so many sums for each cell, moves so many
 * bytes, and is compiled for a set from variants.h. T is the same for a TYPED_KERNEL. F is only
 * passed on. src/device/kernel_facts.c defines the words in which bytes are counted. */
#ifndef TEALEAF_SRC_KERNELS_LIST_H
#define TEALEAF_SRC_KERNELS_LIST_H

#include "src/kernels/kernels.h"
#include "src/kernels/variants.h"

/* clang-format off */
#define VECTOR_KERNELS(K, T, F) \
  T(F, clear,           0, REAL_SIZE,          GENERAL) \
  T(F, copy,            0, 8 + REAL_SIZE,      GENERAL) \
  T(F, add_step,        0, 16 + REAL_SIZE,     GENERAL) \
  K(F, rescale,         0, 16,                 GENERAL) \
  K(F, reframe,         0, 16,                 GENERAL) \
  K(F, dot_product,     1, 16,                 GENERAL) \
  K(F, norms,           2, 8,                  GENERAL) \
  K(F, column_range,    0, 512,                GENERAL) \
  K(F, list_cells,      0, 8,                  GENERAL) \
  T(F, pack,            0, 8 + 2 * REAL_SIZE,  GENERAL) \
  T(F, unpack,          0, 8 + 2 * REAL_SIZE,  GENERAL) \
  T(F, wrap,            0, 16 + 2 * REAL_SIZE, GENERAL)

#define PHYSICS_KERNELS(K, T, F) \
  K(F, store_operator,      0, 4 + A_SIZE,        GENERAL) \
  T(F, add_quantity,        0, 4 + 2 * REAL_SIZE, GENERAL) \
  T(F, add_leak,            0, 4 + 2 * REAL_SIZE, GENERAL) \
  K(F, start_stage,         0, 20,                GENERAL) \
  K(F, heat_flow,           3, 12,                GENERAL) \
  K(F, add_inflow,          0, 28,                GENERAL) \
  K(F, unbalanced_heat,     0, 28 + A_SIZE,       GENERAL) \
  K(F, largest_residual,    0, 64 * (8 + A_SIZE), STANDARD) \
  K(F, take_up_heat,        3, 52,                GENERAL) \
  K(F, summary,             3, 16,                GENERAL) \
  K(F, spread,              2, 8,                 GENERAL) \
  K(F, sum_quantity,        3, 12,                GENERAL) \
  K(F, largest_temperature, 0, 64 * 12,           GENERAL) \
  K(F, read_probe,          2, 0,                 GENERAL) \
  K(F, find_sensitivity,    0, 28,                GENERAL)

/* They look the body over before the first step. */
#define SURVEY_KERNELS(K, T, F) \
  K(F, measure_bias,        3, 4,           GENERAL) \
  K(F, survey_conductivity, 2, 20,          GENERAL) \
  K(F, survey_capacity,     0, 20,          GENERAL) \
  K(F, start_parts,         0, 24,          GENERAL) \
  K(F, name_leaking_cells,  1, 12,          GENERAL) \
  K(F, join_roots,          1, 8 + A_SIZE,  GENERAL) \
  K(F, climb_to_roots,      1, 24,          GENERAL) \
  K(F, offer_names,         1, 16 + A_SIZE, GENERAL) \
  K(F, maroon_cells,        3, 8 + A_SIZE,  GENERAL) \
  K(F, unmark_cells,        0, 8,           GENERAL)

/* They give the cells their first values. */
#define LOADING_KERNELS(K, T, F) \
  K(F, fill,               0, 8,  GENERAL) \
  K(F, convert_array,      0, 12, GENERAL) \
  K(F, multiply,           0, 24, GENERAL) \
  K(F, invert,             0, 16, GENERAL) \
  K(F, paint_states,       0, 16, GENERAL) \
  K(F, draw_heights,       0, 8,  GENERAL) \
  K(F, blur_across,        0, 8,  GENERAL) \
  K(F, blur_along,         0, 8,  GENERAL) \
  K(F, scatter_balls,      0, 0,  GENERAL) \
  K(F, medium_density,     0, 16, GENERAL) \
  K(F, medium_temperature, 0, 8,  GENERAL)

#define BENCHMARK_KERNELS(K, T, F) \
  K(F, mirror_pattern,   0, 8,  GENERAL) \
  K(F, subtract_pattern, 0, 16, GENERAL)

#define SOLVER_KERNELS(K, T, F) \
  K(F, close_boundary,       0, 16,                                  GENERAL) \
  K(F, apply_operator,       0, 16 + A_SIZE,                         OPERATORS) \
  K(F, true_residual,        1, 24 + A_SIZE,                         OPERATORS) \
  K(F, imbalance,            3, 16 + IF(STORED, 8),                  GENERAL) \
  K(F, jacobi,               1, 24 + A_SIZE,                         OPERATORS) \
  K(F, jac_diag,             1, 16 + A_SIZE,                         STANDARD) \
  K(F, jac_block,            1, 4 * (16 + A_SIZE),                   OPERATORS) \
  K(F, cg_calc_w,            1, 32 + IF(THREE_D, 8) + IF(STORED, 8), OPERATORS) \
  K(F, cg_calc_ur,           1, 48,                                  GENERAL) \
  K(F, cg_calc_p,            0, 24,                                  GENERAL) \
  K(F, cheby_step,           0, 48 + A_SIZE,                         PRECONDITIONERS) \
  K(F, cheby_block_step,     0, 4 * (48 + A_SIZE),                   OPERATORS) \
  K(F, ppcg_end,             1, 40,                                  GENERAL) \
  K(F, residual_norms,       2, 8 + IF(SCALED, A_SIZE),              GENERAL) \
  K(F, block_residual_norms, 2, 4 * (8 + A_SIZE),                    GENERAL)

#define FUSED_CG_KERNELS(K, T, F) \
  K(F, cg_dAd,      2, 16 + A_SIZE,          OPERATORS) \
  K(F, cg_update,   1, 32 + A_SIZE + X_SIZE, USUAL_CG_VARIANTS) \
  K(F, cg_pass,     2, 32 + A_SIZE + X_SIZE, CG_VARIANTS) \
  K(F, cg_products, 9, 16 + A_SIZE,          STANDARD) \
  K(F, pcg_advance, 1, 40 + A_SIZE + X_SIZE, X_UPDATES)

/* A node's bytes are for four edges. */
#define MULTIGRID_KERNELS(K, T, F) \
  T(F, mg_advance,           1, A_SIZE + 5 * REAL_SIZE + 2 * X_SIZE,         X_UPDATES) \
  T(F, copy_faces,           0, A_SIZE + LEVEL_SIZE,                         STANDARD) \
  T(F, coarsen_faces,        0, 4 * REAL_SIZE,                               GENERAL) \
  T(F, coarsen_leaks,        0, 8 * REAL_SIZE,                               GENERAL) \
  T(F, gather_mass,          0, 8 * REAL_SIZE,                               GENERAL) \
  T(F, scale_periodic_faces, 0, 0,                                           GENERAL) \
  T(F, rewrap,               0, 2 * REAL_SIZE,                               GENERAL) \
  T(F, smooth,               0, LEVEL_SIZE + (3 - IF(FROM_ZERO, 1)) * REAL_SIZE, SWEEPS) \
  T(F, level_residual,       0, LEVEL_SIZE + 3 * REAL_SIZE,                  OPERATORS) \
  T(F, restrict_residual,    0, (PARTS + 1) * REAL_SIZE,                     GENERAL) \
  T(F, prolong,              0, 2.25 * REAL_SIZE,                            GENERAL) \
  T(F, cycle_sums,           2, LEVEL_SIZE + 2 * REAL_SIZE,                  OPERATORS) \
  T(F, finest_sums,          2, A_SIZE + 2 * REAL_SIZE,                      STANDARD) \
  T(F, node_sweep,           0, 40 + 3 * REAL_SIZE,                          STANDARD) \
  T(F, node_restrict,        0, 24 + 6 * REAL_SIZE,                          GENERAL) \
  T(F, node_prolong,         0, 4 + (2 - IF(FROM_ZERO, 1)) * REAL_SIZE,      STANDARD)

/* They run once. Their bytes are those of the finest level in 2D. */
#define AGGREGATION_KERNELS(K, T, F) \
  K(F, measure_texture,   3, 8,   GENERAL) \
  K(F, total_chunk,       0, 512, GENERAL) \
  K(F, start_rows,        0, 8,   GENERAL) \
  K(F, list_items,        0, 28,  GENERAL) \
  K(F, find_strongest,    0, 12,  GENERAL) \
  K(F, choose_neighbour,  0, 16,  GENERAL) \
  K(F, number_parts,      0, 88,  GENERAL) \
  K(F, join_parts,        0, 4,   GENERAL) \
  K(F, relax_test_vectors, 0, 24, GENERAL) \
  K(F, tally_aggregates,  0, 128, GENERAL) \
  K(F, draft_aggregates,  0, 184, GENERAL) \
  K(F, copy_rows,         0, 88,  GENERAL) \
  K(F, weigh_nodes,       0, 40,  GENERAL) \
  K(F, find_parents,      0, 8,   GENERAL) \
  K(F, resolve_links,     0, 44,  GENERAL)

/* They add up the sums of other kernels, and so have no exact form. */
#define TOTALLING_KERNELS(K, T, F) \
  K(F, take_sums,   9, 72,  GENERAL) \
  K(F, fold_exact,  0, 512, GENERAL) \
  K(F, round_exact, 9, 512, GENERAL)

/* Each does the work of several kernels in one pass, and exists only where a model has tuned it. */
#define TUNED_ONLY_KERNELS(K, T, F) \
  K(F, cg_lean,       2, 24 + A_SIZE + X_SIZE,          CG_VARIANTS) \
  K(F, cg_two_steps,  9, 32 + A_SIZE + X_SIZE,          CG_VARIANTS_IN_2D) \
  K(F, cg_block_pass, 2, 32 + A_SIZE + X_SIZE,          X_UPDATES_IN_2D) \
  K(F, cg_resident,   2, 56,                            STANDARD_PRECONDITIONERS) \
  K(F, cheby_steps,   0, 48 + A_SIZE,                   PRECONDITIONERS) \
  T(F, cycle_down,    0, LEVEL_SIZE + 2.25 * REAL_SIZE, OPERATORS) \
  T(F, cycle_up,      0, LEVEL_SIZE + 3.25 * REAL_SIZE, OPERATORS) \
  T(F, cycle_top,     2, LEVEL_SIZE + 3.25 * REAL_SIZE, OPERATORS) \
  T(F, node_sweeps,   0, 48 + 7 * REAL_SIZE,            GENERAL)

#define CELL_KERNELS(K, T, F) VECTOR_KERNELS(K, T, F) PHYSICS_KERNELS(K, T, F) SURVEY_KERNELS(K, T, F) \
  LOADING_KERNELS(K, T, F) BENCHMARK_KERNELS(K, T, F) SOLVER_KERNELS(K, T, F) \
  FUSED_CG_KERNELS(K, T, F) MULTIGRID_KERNELS(K, T, F) AGGREGATION_KERNELS(K, T, F)
#define ALL_KERNELS(K) CELL_KERNELS(K, K, ) TOTALLING_KERNELS(K, K, ) TUNED_ONLY_KERNELS(K, K, )
/* clang-format on */

#ifndef __OPENCL_VERSION__
#define KERNEL_ID(F, name, ...) KERNEL_##name,
typedef enum { ALL_KERNELS(KERNEL_ID) KERNEL_COUNT } KernelId;
#endif

#endif
