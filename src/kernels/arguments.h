/* What every kernel is given, what it returns, and how it names its own arguments. */
#ifndef TEALEAF_SRC_KERNELS_ARGUMENTS_H
#define TEALEAF_SRC_KERNELS_ARGUMENTS_H

#include "src/base/box_type.h"
#include "src/base/language.h"

enum { MOST_SUMS = 9 };

/* F(n) for each of so many sums. Written out, they stay in registers under every compiler. */
#define EACH_SUM(count, F) EACH_SUM_OF_##count(F)
#define EACH_SUM_OF_0(F)
#define EACH_SUM_OF_1(F) F(0)
#define EACH_SUM_OF_2(F) F(0) F(1)
#define EACH_SUM_OF_3(F) F(0) F(1) F(2)
#define EACH_SUM_OF_9(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8)

/* Columns that are multiples of this are aligned, unless portable kernels work on a narrow tile. */
enum { ALIGNED_COLUMNS = 16 };

/* Known on the host, and passed by value. */
typedef struct {
  Frame frame;
  Box box;     /* the cells to visit; never empty */
  Box extent;  /* the cells that the fields hold */
  int finish;  /* FINISH_ flags, for a kernel that has sums */
  int variant; /* the bits below */
  int end_row; /* for a kernel that visits blocks: it and those above are no part of one */
} Parameters;

typedef struct {
  double of[MOST_SUMS];
} Sums;

typedef enum { RUNNING, CONVERGED, AT_LIMIT, BROKEN_DOWN } Progress;

/* Known on the device. Unless `progress` is RUNNING, a launch must do nothing. */
typedef struct {
  Sums sums; /* of the last kernel that had any */
  double alpha, previous_alpha, older_alpha, oldest_alpha, beta, previous_beta, older_beta;
  double rz, dAd;                           /* CG's r.z, and d.Ad for its direction d */
  double measure, previous_measure, target; /* the solve has converged once measure < target */
  double scale, previous_scale;             /* of the residual that multigrid is given */
  double w_scale; /* of M^-1 A z in two-step CG's sums, which keeps them in range */
  int iterations, limit;
  int tests;     /* of the stopping rule */
  int takes_two; /* whether the second step of two-step CG's next pass counts */
  int progress;
} Scalars;

/* The host queues at most this many iterations before it looks, and so misses no measure. */
enum { RECENT_ITERATIONS = 128 };

typedef struct {
  Scalars scalars;
  double recent_measures[RECENT_ITERATIONS];
} SolverState;

/* A kernel is compiled for the variants that list.h names, so that it pays nothing for a bit that
 * is not set. A copy for ANY_VARIANT reads the bits at run time instead. */
enum {
  THREE_D = 1,
  STORED = 2,      /* the operator or level has fields for its masses and faces */
  SCALED = 4,      /* jac_diag: the field holds z = r / diagonal, and r itself is never stored */
  UPDATES_X = 8,   /* it adds this iteration's step to x, and those since x was last updated */
  IN_FLOATS = 16,  /* REAL is float, and not double */
  FROM_ZERO = 32,  /* it takes z to be 0 without reading it */
  RECIPROCAL = 64, /* the field holds 1 / density */
  RESIDUAL = 128,  /* it finds the residual, and takes no step */
  EXACT = 256,     /* the form of a kernel that exact.h describes */
  ANY_VARIANT = 512
};

/* The cell that a kernel visits, and what its launch has in common. It must have no padding, or
 * NVIDIA's OpenCL compiler writes every Cell to memory. */
typedef struct {
  int i, j, k;
  int variant;
  Index at; /* its index in every field of the launch's grid */
  Frame frame;
  const Scalars *scalars;
  Index end_row;
} Cell;

CELL_FUNCTION Cell cell_of(const Parameters *launch, const Scalars *scalars, int variant, int i,
                           int j, int k) {
  const int bits = variant & ANY_VARIANT ? launch->variant : variant;
  const Index at = index_in(launch->frame, i, j, k);
  const Cell cell = {i, j, k, bits, at, launch->frame, scalars, launch->end_row};
  return cell;
}

/* Another cell of the same launch. */
CELL_FUNCTION Cell cell_at(Cell cell, int i, int j, int k) {
  const Index at = index_in(cell.frame, i, j, k);
  const Cell other = {i, j, k, cell.variant, at, cell.frame, cell.scalars, cell.end_row};
  return other;
}

/* The cell that lies so many further along an axis. */
CELL_FUNCTION Cell moved(Cell cell, int axis, int cells) {
  cell.i += axis == X ? cells : 0;
  cell.j += axis == Y ? cells : 0;
  cell.k += axis == Z ? cells : 0;
  cell.at += cells * stride_along(cell.frame, axis);
  return cell;
}

/* Just above a kernel, NAME_TAKES lists its arguments: A(in, TYPE, name) for a field that it only
 * reads, A(out, TYPE, name) for one that it writes, and A(value, TYPE, name). Its parameters, the
 * structure that LAUNCH fills, and each model's call all come from that one list. */
#define PARAMETER_in(type) READS(type)
#define PARAMETER_out(type) WRITES(type)
#define PARAMETER_value(type) const type
#define MEMBER_in(type) const type *
#define MEMBER_out(type) type *
#define MEMBER_value(type) type
#define AS_PARAMETER(kind, type, name) , PARAMETER_##kind(type) name MAYBE_UNUSED
#define AS_MEMBER(kind, type, name) MEMBER_##kind(type) name;
#define BY_NAME(kind, type, name) , name
#define FROM_ARGUMENTS(kind, type, name) , arguments.name
#define ARGUMENTS_OF(TAKES, REAL)                                                                  \
  struct {                                                                                         \
    TAKES(AS_MEMBER, REAL)                                                                         \
  }

#define KERNEL(name, cell) CELL_FUNCTION Sums name(cell name##_TAKES(AS_PARAMETER, double))

/* One that is compiled twice, as name_float and name_double, with that type as REAL. */
#define TYPED_KERNEL(name, cell)                                                                   \
  CELL_FUNCTION Sums TYPED(name)(cell name##_TAKES(AS_PARAMETER, REAL))

CELL_FUNCTION Sums sums_of(double first, double second, double third) {
  Sums sums = {{first, second, third}};
  return sums;
}

CELL_FUNCTION Sums no_sums(void) { return sums_of(0, 0, 0); }

CELL_FUNCTION Sums sums_added(Sums a, Sums b) {
#define ADD(n) a.of[n] += b.of[n];
  EACH_SUM(9, ADD)
#undef ADD
  return a;
}

/* Adds to `sums` those of a call for each i of a row. In a build for the host alone, the compiler
 * may split them among vector lanes. */
#define SUM_ALONG_ROW(sum_count, start, end, call)                                                 \
  {                                                                                                \
    EACH_SUM(sum_count, ROW_SUM_STARTS)                                                            \
    IN_VECTORS(EACH_SUM(sum_count, ROW_SUM_IS_SPLIT))                                              \
    for (int i = start; i < end; i++) {                                                            \
      const Sums terms MAYBE_UNUSED = call;                                                        \
      EACH_SUM(sum_count, ROW_SUM_GROWS)                                                           \
    }                                                                                              \
    EACH_SUM(sum_count, ROW_SUM_ENDS)                                                              \
  }
#define ROW_SUM_STARTS(n) double row_sum_##n = 0;
#define ROW_SUM_IS_SPLIT(n) reduction(+ : row_sum_##n)
#define ROW_SUM_GROWS(n) row_sum_##n += terms.of[n];
#define ROW_SUM_ENDS(n) sums.of[n] += row_sum_##n;

#endif
