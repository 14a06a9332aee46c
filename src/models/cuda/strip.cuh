/* Marching over one plane. A group of lanes holds a strip of columns, two to a lane, and walks up
 * it. The rows that it needs stay in registers, and values pass sideways by shuffles. Strips
 * overlap by a margin, whose lanes compute but do not store. */
#ifndef TEALEAF_SRC_MODELS_CUDA_STRIP_CUH
#define TEALEAF_SRC_MODELS_CUDA_STRIP_CUH

#include "src/box.h"
#include "src/models/cuda/reduce.cuh"

constexpr int STRIP_THREADS = 128;

/* One lane's two cells of a row. */
struct Pair {
  double left, right;
};

__device__ __forceinline__ Pair operator+(Pair a, Pair b) {
  return {a.left + b.left, a.right + b.right};
}
__device__ __forceinline__ Pair operator-(Pair a, Pair b) {
  return {a.left - b.left, a.right - b.right};
}
__device__ __forceinline__ Pair operator*(Pair a, Pair b) {
  return {a.left * b.left, a.right * b.right};
}
__device__ __forceinline__ Pair operator*(double a, Pair b) { return {a * b.left, a * b.right}; }

/* The values one cell to the east, and one to the west. */
__device__ __forceinline__ Pair east_of(Pair v) { return {v.right, from_next_lane(v.left)}; }
__device__ __forceinline__ Pair west_of(Pair v) { return {from_previous_lane(v.right), v.left}; }

/* The net flow out of each cell through its east and west faces. */
__device__ __forceinline__ Pair sideways_outflow(Pair east_faces, Pair v) {
  Pair flow = east_faces * (v - east_of(v));
  return flow - west_of(flow);
}

/* A row's faces, and what scales the row below it. */
struct RowOperator {
  Pair east_faces, south_faces, inverse_diagonal_below;
};

__device__ __forceinline__ Pair diagonals(RowOperator row, RowOperator above) {
  Pair faces = row.east_faces + west_of(row.east_faces) + row.south_faces + above.south_faces;
  return {1 + fabs(faces.left), 1 + fabs(faces.right)};
}

/* Those of the last rows, the newest first. IS_SCALED is jac_diag. */
template <int ROWS, bool IS_SCALED> struct RowOperators {
  RowOperator of[ROWS];
  Pair c_below;

  __device__ __forceinline__ void add_row(const Weights &weights, Pair c) {
    RowOperator newest = {
        weights.along[X] * (c + east_of(c)), weights.along[Y] * (c + c_below), {}};
    if (IS_SCALED) {
      Pair diagonal = diagonals(of[0], newest);
      newest.inverse_diagonal_below = {1 / diagonal.left, 1 / diagonal.right};
    }
#pragma unroll
    for (int n = ROWS - 1; n > 0; n--)
      of[n] = of[n - 1];
    of[0] = newest;
    c_below = c;
  }

  /* M^-1 v, for a v on the row below number n. */
  __device__ __forceinline__ Pair scaled(int n, Pair v) const {
    return IS_SCALED ? of[n].inverse_diagonal_below * v : v;
  }
};

/* Applies A to rows as they come. */
struct RowStencil {
  Pair held, image; /* v on the last row, and A v there but for its north faces */

  /* Takes a row of v, and returns A v on the row below. */
  __device__ __forceinline__ Pair take(Pair v, RowOperator op) {
    Pair flow = op.south_faces * (held - v), done = image + flow;
    image = v + sideways_outflow(op.east_faces, v) - flow;
    held = v;
    return done;
  }
};

template <int MARGIN> struct Strip {
  static constexpr int COLUMNS = 2 * (LANES - MARGIN);
  static constexpr int BLOCK_COLUMNS = COLUMNS * (STRIP_THREADS / LANES);

  /* Stores then fill whole sectors of 32 bytes. */
  static __host__ __device__ int first_column(Box box) { return box.lo[X] & -4; }
  static __host__ __device__ int blocks_across(Box box) {
    return (box.hi[X] - first_column(box) + BLOCK_COLUMNS - 1) / BLOCK_COLUMNS;
  }

  int y0, y1; /* the rows that it stores, which are the same throughout a block */
  int x;      /* of its left cell */
  Index column, pitch;
  bool stores_left, stores_right;

  __device__ __forceinline__ explicit Strip(const Common &common) {
    const Parameters &p = common.parameters;
    unsigned across = blocks_across(p.box);
    unsigned block = blockIdx.x;
    int offset = 2 * (int)(threadIdx.x % LANES) - MARGIN;
    int i = first_column(p.box) + (int)(block % across) * BLOCK_COLUMNS +
            (int)(threadIdx.x / LANES) * COLUMNS + offset;
    x = i;
    bool is_inner = offset >= 0 && offset < COLUMNS;
    stores_left = is_inner && i >= p.box.lo[X] && i < p.box.hi[X];
    stores_right = is_inner && i + 1 >= p.box.lo[X] && i + 1 < p.box.hi[X];
    column = index_in(p.frame, min(max(i, p.extent.lo[X]), p.extent.hi[X] - 2), 0, 0);
    pitch = p.frame.pitch;
    y0 = p.box.lo[Y] + (int)(block / across) * common.block_rows;
    y1 = min(y0 + common.block_rows, p.box.hi[Y]);
  }

  __device__ __forceinline__ bool owns(int j) const { return j >= y0 && j < y1; }

  template <typename Two> __device__ __forceinline__ Two &at(const void *field, int j) const {
    return *(Two *)((decltype(Two::x) *)field + (column + j * pitch));
  }

  __device__ __forceinline__ Pair load(const double *field, int j) const {
    double2 two = at<double2>(field, j);
    return {two.x, two.y};
  }

  /* Asks the second-level cache for a row that will be loaded soon. It takes no registers. */
  __device__ __forceinline__ void prefetch(const double *field, int j) const {
#ifdef __HIP_PLATFORM_AMD__
    (void)field, (void)j;
#else
    if (owns(j))
      asm volatile(
          "prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(&at<double2>(field, j))));
#endif
  }

  /* For a field that is updated in place, and so is read only where it is stored. */
  __device__ __forceinline__ Pair load_own(const double *field, int j) const {
    return owns(j) && (stores_left || stores_right) ? load(field, j) : Pair{0, 0};
  }

  template <typename Two> __device__ __forceinline__ void store(void *field, int j, Two two) const {
    if (!owns(j))
      return;
    if (stores_left && stores_right)
      at<Two>(field, j) = two;
    else if (stores_left)
      at<Two>(field, j).x = two.x;
    else if (stores_right)
      at<Two>(field, j).y = two.y;
  }

  __device__ __forceinline__ void store(double *field, int j, Pair pair) const {
    store(field, j, make_double2(pair.left, pair.right));
  }

  __device__ __forceinline__ double own_total(Pair sums, Box counted) const {
    return (stores_left && x >= counted.lo[X] && x < counted.hi[X] ? sums.left : 0) +
           (stores_right && x + 1 >= counted.lo[X] && x + 1 < counted.hi[X] ? sums.right : 0);
  }
};

/* Cuts the box into whole waves of blocks, each of at most `most_rows`. */
template <int MARGIN, auto FUNCTION>
void march(Backend *backend, const Launch *launch, int most_rows) {
  static const int resident = resident_blocks((const void *)FUNCTION, STRIP_THREADS);
  const int wave = resident * multiprocessors(backend);
  Box box = launch->parameters.box;
  int64_t across = Strip<MARGIN>::blocks_across(box), height = box_height(box);
  int64_t waves = (across * divide_up((int)height, most_rows) + wave - 1) / wave;
  int64_t bands = waves * wave / across;
  int rows = max_int(2, (int)((height + bands - 1) / bands));
  enqueue(backend, (const void *)FUNCTION, *launch,
          {across * divide_up((int)height, rows), STRIP_THREADS, rows});
}

#endif
