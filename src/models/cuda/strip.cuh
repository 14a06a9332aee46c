/* Marching (2.5D blocking): each turn of a kernel's loop handles one layer. In 2D a layer is a row:
 * a group of lanes holds a strip of columns, two to a lane, and walks up it. In 3D it is a plane: a
 * block holds a rectangle of such rows, and walks along z. Recent layers stay in registers. Values
 * pass along x by shuffles, and in 3D along y through shared memory. Strips overlap by a margin,
 * whose lanes compute but do not store. */
#ifndef TEALEAF_SRC_MODELS_CUDA_STRIP_CUH
#define TEALEAF_SRC_MODELS_CUDA_STRIP_CUH

#include "src/base/box.h"
#include "src/models/cuda/reduce.cuh"

/* One lane's two cells of a layer. */
struct __align__(16) Pair {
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

/* A mask over a lane's two cells. */
struct Cells {
  bool left, right;

  __device__ __forceinline__ Cells operator&&(bool also) const {
    return {left && also, right && also};
  }
};

struct Beside {
  Pair south, north;
};

/* In 3D, more threads would waste less on the margin, but have too few registers each. */
template <int VARIANT> constexpr int STRIP_THREADS = (VARIANT & THREE_D) != 0 ? 384 : 128;

/* A kernel's results depend on cells up to REACH away. */
template <int REACH, int VARIANT> struct Strip {
  static constexpr bool IS_3D = VARIANT & THREE_D;
  static constexpr int AXIS = IS_3D ? Z : Y, THREADS = STRIP_THREADS<VARIANT>;
  static constexpr int WIDTH = IS_3D ? 16 : LANES, GROUPS = THREADS / WIDTH;
  static constexpr int MARGIN = (REACH + 1) / 2 * 2, COLUMNS = 2 * (WIDTH - MARGIN);
  static constexpr int BLOCK_COLUMNS = IS_3D ? COLUMNS : COLUMNS * GROUPS;
  static constexpr int BLOCK_ROWS = GROUPS - 2 * REACH; /* in 3D */

  /* Aligned so that stores fill whole sectors of 32 bytes. */
  static __host__ __device__ int first_column(Box box) { return box.lo[X] & -4; }
  static __host__ __device__ int blocks_across(Box box) {
    return (box.hi[X] - first_column(box) + BLOCK_COLUMNS - 1) / BLOCK_COLUMNS;
  }
  static __host__ __device__ int blocks_up(Box box) {
    return IS_3D ? (box.hi[Y] - box.lo[Y] + BLOCK_ROWS - 1) / BLOCK_ROWS : 1;
  }

  int first, end;      /* the layers that it stores, which are the same throughout a block */
  int lowest, highest; /* the range of layers in the fields */
  int x, y;            /* of its left cell; the second only in 3D */
  Index column, stride;
  bool stores_left, stores_right;
  int exchanges = 0;

  __device__ __forceinline__ explicit Strip(const Common &common) {
    const Parameters &p = common.parameters;
    const unsigned across = blocks_across(p.box), up = blocks_up(p.box), block = blockIdx.x;
    const int offset = 2 * (int)(threadIdx.x % WIDTH) - MARGIN, group = (int)(threadIdx.x / WIDTH);
    x = first_column(p.box) + (int)(block % across) * BLOCK_COLUMNS + offset +
        (IS_3D ? 0 : group * COLUMNS);
    y = p.box.lo[Y] + (int)(block / across % up) * BLOCK_ROWS + group - REACH;
    const bool is_inner =
        offset >= 0 && offset < COLUMNS &&
        // NOLINTNEXTLINE(misc-redundant-expression): it is only in 2D, which ignores it
        (!IS_3D || (group >= REACH && group < GROUPS - REACH && y < p.box.hi[Y]));
    stores_left = is_inner && x >= p.box.lo[X] && x < p.box.hi[X];
    stores_right = is_inner && x + 1 >= p.box.lo[X] && x + 1 < p.box.hi[X];
    column = index_in(p.frame, min(max(x, p.extent.lo[X]), p.extent.hi[X] - 2),
                      IS_3D ? min(max(y, p.extent.lo[Y]), p.extent.hi[Y] - 1) : 0, 0);
    stride = stride_along(p.frame, AXIS);
    lowest = p.extent.lo[AXIS];
    highest = p.extent.hi[AXIS] - 1;
    first = p.box.lo[AXIS] + (int)(block / across / up) * common.block_rows;
    end = min(first + common.block_rows, p.box.hi[AXIS]);
  }

  /* The values one cell to the east, and one to the west. */
  static __device__ __forceinline__ Pair east_of(Pair v) {
    return {v.right, from_next_lane<WIDTH>(v.left)};
  }
  static __device__ __forceinline__ Pair west_of(Pair v) {
    return {from_previous_lane<WIDTH>(v.right), v.left};
  }

  /* The neighbours' v along y, in 3D. The whole block must call it. Double buffering saves a second
   * barrier. */
  __device__ __forceinline__ Beside beside(Pair v) {
    if constexpr (IS_3D) {
      __shared__ Pair buffers[2][THREADS];
      Pair *values = buffers[exchanges++ & 1];
      values[threadIdx.x] = v;
      __syncthreads();
      return {values[(threadIdx.x + THREADS - WIDTH) % THREADS],
              values[(threadIdx.x + WIDTH) % THREADS]};
    }
    return {};
  }

  __device__ __forceinline__ bool owns(int layer) const { return layer >= first && layer < end; }
  __device__ __forceinline__ bool stores(int layer) const {
    return owns(layer) && (stores_left || stores_right);
  }

  template <typename Two> __device__ __forceinline__ Two &at(const void *field, int layer) const {
    return *(Two *)((decltype(Two::x) *)field + (column + layer * stride));
  }

  template <typename Two>
  __device__ __forceinline__ Two load_as(const void *field, int layer) const {
    return at<Two>(field, IS_3D ? min(max(layer, lowest), highest) : layer);
  }

  __device__ __forceinline__ Pair load(const double *field, int layer) const {
    double2 two = load_as<double2>(field, layer);
    return {two.x, two.y};
  }

  /* Prefetches a little beyond `layer`. With stored faces, memory is busy enough without that. */
  template <typename Real>
  __device__ __forceinline__ void prefetch(const Real *field, int layer) const {
    constexpr int AHEAD = IS_3D ? 2 : 1;
    if (!(VARIANT & STORED) && owns(layer + AHEAD))
      prefetch_to_cache(field + (column + (layer + AHEAD) * stride));
  }

  /* For a field that is updated in place, and so is read only where it is stored. */
  __device__ __forceinline__ Pair load_own(const double *field, int layer) const {
    return stores(layer) ? load(field, layer) : Pair{0, 0};
  }

  template <typename Two>
  __device__ __forceinline__ void store(void *field, int layer, Two two) const {
    if (!owns(layer))
      return;
    if (stores_left && stores_right)
      at<Two>(field, layer) = two;
    else if (stores_left)
      at<Two>(field, layer).x = two.x;
    else if (stores_right)
      at<Two>(field, layer).y = two.y;
  }

  __device__ __forceinline__ void store(double *field, int layer, Pair pair) const {
    store(field, layer, make_double2(pair.left, pair.right));
  }

  __device__ __forceinline__ Cells own_cells(Box counted) const {
    return Cells{stores_left && x >= counted.lo[X] && x < counted.hi[X],
                 stores_right && x + 1 >= counted.lo[X] && x + 1 < counted.hi[X]} &&
           (!IS_3D || (y >= counted.lo[Y] && y < counted.hi[Y]));
  }

  __device__ __forceinline__ double own_total(Pair sums, Box counted) const {
    const Cells own = own_cells(counted);
    return (own.left ? sums.left : 0) + (own.right ? sums.right : 0);
  }
};

/* How many planes each block should take. A multiprocessor runs only one or two, so this minimises
 * the waves of blocks times the turns in each: its planes, plus `extra_turns`. */
inline int layers_for_planes(int64_t squares, int planes, int wave, int extra_turns, int multiple) {
  int best = multiple;
  int64_t least_turns = INT64_MAX;
  for (int parts = 1; parts <= min_int(planes, wave); parts++) {
    const int layers = round_up(divide_up(planes, parts), multiple);
    const int64_t waves = (squares * divide_up(planes, layers) + wave - 1) / wave;
    if (waves * (layers + extra_turns) < least_turns) {
      least_turns = waves * (layers + extra_turns);
      best = layers;
    }
  }
  return best;
}

/* Launches a march, in whole waves of blocks. In 2D a block takes up to about `most_rows` rows, in
 * a multiple of `row_group`. */
template <int REACH, int VARIANT, auto FUNCTION>
void march(Backend *backend, const Launch *launch, int most_rows, int row_group = 1) {
  using Shape = Strip<REACH, VARIANT>;
  static const int resident = resident_blocks((const void *)FUNCTION, Shape::THREADS);
  const int wave = resident * multiprocessors(backend);
  const Box box = launch->parameters.box;
  const int64_t across = (int64_t)Shape::blocks_across(box) * Shape::blocks_up(box);
  const int height = box_side(box, Shape::AXIS);
  int layers;
  if (Shape::IS_3D) {
    layers = layers_for_planes(across, height, wave, 2 * REACH + 2, 1);
  } else {
    const int64_t waves = (across * divide_up(height, most_rows) + wave - 1) / wave;
    const int64_t bands = waves * wave / across;
    layers = round_up(max_int(2, (int)((height + bands - 1) / bands)), row_group);
  }
  enqueue(backend, (const void *)FUNCTION, *launch,
          {across * divide_up(height, layers), Shape::THREADS, layers});
}

#endif
