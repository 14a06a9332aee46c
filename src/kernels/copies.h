/* What a model compiles: a copy of each kernel for each of its variants.
 *
 * COPIES(C) calls C(name, sums, TAKES, REAL, ...) for every copy. A model runs one by calling
 * name_on_cell() for each cell, with the arguments that TAKES(..., REAL) lists. */
#ifndef TEALEAF_SRC_KERNELS_COPIES_H
#define TEALEAF_SRC_KERNELS_COPIES_H

#include "src/kernels/list.h"

/* clang-format off */
#ifdef FEW_COPIES /* for the linter, which learns nothing from more */
#define COPIES(C) COPIES_IN(VECTOR_KERNELS, C)
#else
#define COPIES(C) PIECE_1(C) PIECE_2(C) PIECE_3(C) PIECE_4(C) PIECE_5(C)
#endif

/* A model may compile these side by side. */
#define PIECE_1(C) COPIES_IN(VECTOR_KERNELS, C) COPIES_IN(PHYSICS_KERNELS, C) \
  COPIES_IN(LOADING_KERNELS, C) COPIES_IN(AGGREGATION_KERNELS, C) COPIES_IN(TOTALLING_KERNELS, C)
#define PIECE_2(C) COPIES_IN(SOLVER_KERNELS, C) COPIES_IN(BENCHMARK_KERNELS, C)
#define PIECE_3(C) COPIES_IN(FUSED_CG_KERNELS, C) COPIES_IN(SURVEY_KERNELS, C)
#define PIECE_4(C) COPIES_IN(MULTIGRID_KERNELS, C)
#define PIECE_5(C) CELL_KERNELS(EXACT_COPY_OF, TYPED_EXACT_COPIES_OF, C) FAST_EXACT_COPIES(C)

#define COPIES_IN(GROUP, C) GROUP(COPIES_OF, TYPED_COPIES_OF, C)
#define TUNED_ONLY_COPIES(C) COPIES_IN(TUNED_ONLY_KERNELS, C)

/* The rest of a line: the kernel that it is a copy of, the function that it calls, and its variant. */
#define COPY(name, variant, C, kernel, function, sums, REAL) \
  C(name, sums, kernel##_TAKES, REAL, kernel, function, variant)
#define COPIES_OF(C, kernel, sums, bytes, VARIANTS) \
  VARIANTS(COPY, kernel, 0, C, kernel, kernel, sums, double)
#define TYPED_COPIES_OF(C, kernel, sums, bytes, VARIANTS) \
  VARIANTS(COPY, kernel##_float, IN_FLOATS, C, kernel, kernel##_float, sums, float) \
  VARIANTS(COPY, kernel##_double, 0, C, kernel, kernel##_double, sums, double)

/* A kernel that has sums also has one EXACT copy, for all its variants. */
#define IF_SUMS_0(...)
#define IF_SUMS_1(...) __VA_ARGS__
#define IF_SUMS_2(...) __VA_ARGS__
#define IF_SUMS_3(...) __VA_ARGS__
#define IF_SUMS_9(...) __VA_ARGS__
#define EXACT_COPY(name, bits, C, kernel, function, REAL) \
  C(name##_exact, 0, EXACT_TAKES, (kernel##_TAKES, REAL), kernel, function##_exact, (bits) | EXACT)
#define EXACT_COPY_OF(C, kernel, sums, ...) \
  IF_SUMS_##sums(GENERAL(EXACT_COPY, kernel##_general, 0, C, kernel, kernel, double))
#define TYPED_EXACT_COPIES_OF(C, kernel, sums, ...) IF_SUMS_##sums( \
  GENERAL(EXACT_COPY, kernel##_float_general, IN_FLOATS, C, kernel, kernel##_float, float) \
  GENERAL(EXACT_COPY, kernel##_double_general, 0, C, kernel, kernel##_double, double))

/* A general copy takes a CPU up to three times as long, so the default solvers' iterations have their
 * own: CG's for every operator, and the others' for the standard one. */
#define FAST_EXACT_COPIES(C) \
  X_UPDATES(EXACT_COPY, cg_pass, 0, C, cg_pass, cg_pass, double) \
  EXACT_COPY(cg_dAd, 0, C, cg_dAd, cg_dAd, double) \
  EXACT_COPY(pcg_advance, 0, C, pcg_advance, pcg_advance, double) \
  EXACT_COPY(pcg_advance_u, UPDATES_X, C, pcg_advance, pcg_advance, double) \
  EXACT_COPY(mg_advance_float, IN_FLOATS, C, mg_advance, mg_advance_float, float) \
  EXACT_COPY(mg_advance_float_u, IN_FLOATS | UPDATES_X, C, mg_advance, mg_advance_float, float) \
  EXACT_COPY(cycle_sums_float, IN_FLOATS, C, cycle_sums, cycle_sums_float, float)

#define EXACT_FUNCTION_OF(F, kernel, sums, ...) \
  IF_SUMS_##sums(EXACT_FUNCTION(kernel, sums, kernel##_TAKES, double))
#define TYPED_EXACT_FUNCTIONS_OF(F, kernel, sums, ...) IF_SUMS_##sums( \
  EXACT_FUNCTION(kernel##_float, sums, kernel##_TAKES, float) \
  EXACT_FUNCTION(kernel##_double, sums, kernel##_TAKES, double))
CELL_KERNELS(EXACT_FUNCTION_OF, TYPED_EXACT_FUNCTIONS_OF, )
/* clang-format on */

#define ON_CELL(name, sums, TAKES, REAL, kernel, function, variant)                                \
  CELL_FUNCTION Sums name##_on_cell(const Parameters *parameters, const Scalars *scalars, int i,   \
                                    int j, int k TAKES(AS_PARAMETER, REAL)) {                      \
    return function(cell_of(parameters, scalars, variant, i, j, k) TAKES(BY_NAME, REAL));          \
  }

#ifndef __OPENCL_VERSION__ /* which builds each copy on its own */
COPIES(ON_CELL)

#define COPY_ID(name, ...) COPY_##name,
typedef enum { COPIES(COPY_ID) TUNED_ONLY_COPIES(COPY_ID) COPY_COUNT, NO_COPY = COPY_COUNT } CopyId;

/* jacobi_arguments is the structure that a launch of the copy named jacobi holds, and so on. */
#define ARGUMENTS_TYPE(name, sums, TAKES, REAL, ...)                                               \
  typedef ARGUMENTS_OF(TAKES, REAL) name##_arguments;
COPIES(ARGUMENTS_TYPE)
TUNED_ONLY_COPIES(ARGUMENTS_TYPE)

#define ARGUMENTS_MEMBER(name, ...) name##_arguments name;
typedef union {
  COPIES(ARGUMENTS_MEMBER) TUNED_ONLY_COPIES(ARGUMENTS_MEMBER)
} AnyArguments;
#endif

#endif
