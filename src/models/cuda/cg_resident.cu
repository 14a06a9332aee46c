/* Many iterations of one-pass CG in one persistent kernel, for a 2D mesh that fits on the chip.
 * Each multiprocessor keeps a rectangular region in registers and shared memory. Only the regions'
 * edges and sums pass through global memory, with one grid barrier in each iteration.
 * src/kernels/fused_cg.h has the arithmetic. */
#include <cooperative_groups.h>

#include "src/base/box.h"
#include "src/models/cuda/precision.cuh"
#include "src/models/cuda/reduce.cuh"
#include "src/models/cuda/tuned.cuh"

namespace {

/* A thread holds a band of rows in one column. A region's margins overlap its neighbours. */
constexpr int REGION_WIDTH = 96, REGION_BANDS = 5, REGION_THREADS = REGION_WIDTH * REGION_BANDS;
constexpr int MOST_BAND_ROWS = 18, BAND_ROWS_STEP = 6, MARGIN_BEFORE = 1, MARGIN_AFTER = 2;
constexpr int REGION_COLUMNS = REGION_WIDTH - MARGIN_BEFORE - MARGIN_AFTER;

__host__ __device__ inline int region_rows(int band_rows) {
  return REGION_BANDS * band_rows - MARGIN_BEFORE - MARGIN_AFTER;
}

/* The grid of the shortest regions that cover the box and all run at once; 0 blocks if none do. */
inline GridShape regions_for(Backend *backend, Box box) {
  constexpr int FIELDS = 3, STATIC_BYTES = 1024;
  for (int rows = BAND_ROWS_STEP; rows <= MOST_BAND_ROWS; rows += BAND_ROWS_STEP) {
    const int64_t regions = (int64_t)divide_up(box_width(box), REGION_COLUMNS) *
                            divide_up(box_height(box), region_rows(rows));
    const size_t bytes = (FIELDS * rows * REGION_THREADS + 2 * REGION_WIDTH) * sizeof(double);
    if (regions <= min_int(multiprocessors(backend), REGION_THREADS) &&
        bytes + STATIC_BYTES <= resident_bytes(backend))
      return {regions, REGION_THREADS, rows, bytes};
  }
  return {0, 0, 0};
}

/* A cell that regions exchange: its index in the region's arrays, and in the global fields. */
struct EdgeCell {
  int in_region = -1, in_fields = 0;
  bool exists = false;
};

/* Cell n of the three rows and three columns that a region receives (`is_margin`) or sends. */
__device__ __forceinline__ EdgeCell edge_cell(const Parameters &p, int left, int bottom, int height,
                                              int n, bool is_margin) {
  constexpr int LINES = MARGIN_BEFORE + MARGIN_AFTER;
  const int line = n % LINES, along = n / LINES;
  const auto across = [&](int side) {
    return is_margin ? (line < MARGIN_BEFORE ? line - MARGIN_BEFORE : side + line - MARGIN_BEFORE)
                     : (line < MARGIN_AFTER ? line : side + line - LINES);
  };
  const int column = along < REGION_WIDTH ? along - MARGIN_BEFORE : across(REGION_COLUMNS);
  const int row = along < REGION_WIDTH ? across(height) : along - REGION_WIDTH;
  const bool exists = plane_holds(p.box, left + column, bottom + row);
  if (along >= REGION_WIDTH + height ||
      !(is_margin || (exists && column >= 0 && column < REGION_COLUMNS)))
    return {};
  return {(row + MARGIN_BEFORE) * REGION_WIDTH + column + MARGIN_BEFORE,
          (int)index_in(p.frame, left + column, bottom + row, 0), exists};
}

#define EACH_EDGE_CELL(n) _Pragma("unroll") for (int n = 0; n < 2; n++)
#define EACH_OF_BAND(n) _Pragma("unroll") for (int n = 0; n < ROWS; n++)

template <int VARIANT, int ROWS>
__global__ void __launch_bounds__(REGION_THREADS, 1)
    cg_resident(Common common, cg_resident_arguments arguments) {
  extern __shared__ double regions[];
  __shared__ Scalars s;
  const Parameters &p = common.parameters;
  const int height = region_rows(ROWS);
  const int across = (p.box.hi[X] - p.box.lo[X] + REGION_COLUMNS - 1) / REGION_COLUMNS;
  const int column = (int)threadIdx.x % REGION_WIDTH - MARGIN_BEFORE;
  const int row = (int)threadIdx.x / REGION_WIDTH * ROWS - MARGIN_BEFORE;
  const int left = p.box.lo[X] + (int)blockIdx.x % across * REGION_COLUMNS, i = left + column;
  const int bottom = p.box.lo[Y] + (int)blockIdx.x / across * height, j = bottom + row;
  const Index first = index_in(p.frame, i, j, 0);
  const int pitch = (int)p.frame.pitch;
  double *c = regions + (row + MARGIN_BEFORE + 1) * REGION_WIDTH + column + MARGIN_BEFORE;
  double *d = c + ROWS * REGION_THREADS, *z = d + ROWS * REGION_THREADS;
  if (common.state->scalars.progress != RUNNING)
    return;
  if (threadIdx.x == 0)
    s = common.state->scalars;

  EdgeCell sent[2], received[2];
  EACH_EDGE_CELL(n) {
    sent[n] = edge_cell(p, left, bottom, height, (int)threadIdx.x + n * REGION_THREADS, false);
    received[n] = edge_cell(p, left, bottom, height, (int)threadIdx.x + n * REGION_THREADS, true);
  }
  double *all_z = regions + REGION_WIDTH + 2 * ROWS * REGION_THREADS;
  unsigned owns = 0; /* a bit for each row */
  double x[ROWS];
  EACH_OF_BAND(n) {
    const bool exists = plane_holds(p.box, i, j + n);
    const Index at = first + n * pitch;
    owns |= (unsigned)(exists && column >= 0 && column < REGION_COLUMNS && row + n >= 0 &&
                       row + n < height)
            << n;
    c[n * REGION_WIDTH] = plane_holds(p.extent, i, j + n) ? arguments.c[at] : 0;
    d[n * REGION_WIDTH] = exists ? arguments.d[at] : 0;
    z[n * REGION_WIDTH] = exists ? arguments.z[at] : 0;
    x[n] = owns >> n & 1 ? arguments.x[at] : 0;
  }
  __syncthreads();

  const double x_weight = arguments.weights.along[X], y_weight = arguments.weights.along[Y];
  for (int turn = 0; turn < arguments.iterations && s.progress == RUNNING; turn++) {
    /* Double-buffered, so that a region may run ahead of its neighbours. */
    double *edges = turn & 1 ? arguments.z : arguments.spare_z;
    double2 *partial = (double2 *)common.block_sums + (turn & 1) * gridDim.x;
    asm volatile("" : "+r"(owns)); /* stops the compiler from holding each bit in a register */
    const double alpha = s.alpha, beta = s.beta;
    EACH_OF_BAND(n) d[n * REGION_WIDTH] = z[n * REGION_WIDTH] + beta * d[n * REGION_WIDTH];
    __syncthreads();

    double rz = 0, energy = 0, c_here = c[0], d_here = d[0];
    double south = c_here + c[-REGION_WIDTH], rise = d_here - d[-REGION_WIDTH];
    EACH_OF_BAND(n) {
      const int at = n * REGION_WIDTH;
      const double c_next = c[at + REGION_WIDTH], d_next = d[at + REGION_WIDTH];
      const double west = c_here + c[at - 1], east = c_here + c[at + 1], north = c_here + c_next;
      const double Ad = d_here +
                        x_weight * (west * (d_here - d[at - 1]) + east * (d_here - d[at + 1])) +
                        y_weight * (south * rise - north * (d_next - d_here));
      const double diagonal =
          VARIANT & SCALED ? 1 + fabs(x_weight * (west + east) + y_weight * (south + north)) : 1;
      const double new_z =
          z[at] - alpha * (VARIANT & SCALED ? Precision<double>::quotient(Ad, diagonal) : Ad);
      z[at] = new_z;
      x[n] += alpha * d_here;
      rz += owns >> n & 1 ? diagonal * new_z * new_z : 0;
      south = north, rise = d_next - d_here, c_here = c_next, d_here = d_next;
    }
    __syncthreads();

    EACH_EDGE_CELL(n) if (sent[n].exists) edges[sent[n].in_fields] = all_z[sent[n].in_region];
    double z_here = z[0];
    c_here = c[0];
    EACH_OF_BAND(n) {
      const int at = n * REGION_WIDTH;
      const double c_next = c[at + REGION_WIDTH], z_next = z[at + REGION_WIDTH];
      const double along = z_here - z[at + 1], up = z_here - z_next;
      const double share = z_here * z_here + x_weight * (c_here + c[at + 1]) * along * along +
                           y_weight * (c_here + c_next) * up * up;
      energy += owns >> n & 1 ? share : 0;
      c_here = c_next, z_here = z_next;
    }
    Sums sums = block_total<2, REGION_THREADS>(sums_of(rz, energy, 0));
    if (threadIdx.x == 0)
      partial[blockIdx.x] = make_double2(sums.of[0], sums.of[1]);
    cooperative_groups::this_grid().sync();

    /* Every block adds up the sums and finds the scalars itself, which saves a second barrier. */
    const double2 one = threadIdx.x < gridDim.x ? __ldcg(partial + threadIdx.x) : double2{0, 0};
    double margin[2];
    EACH_EDGE_CELL(n) margin[n] = received[n].exists ? __ldcg(edges + received[n].in_fields) : 0;
    EACH_EDGE_CELL(n) if (received[n].in_region >= 0) all_z[received[n].in_region] = margin[n];
    sums = block_total<2, REGION_THREADS>(sums_of(one.x, one.y, 0));
    if (threadIdx.x == 0) {
      finish(FINISH_TEST | FINISH_BETA | FINISH_RECURRENCE, &s, sums);
      if (blockIdx.x == 0)
        record_measure(common.state, &s);
    }
    __syncthreads();
  }

  EACH_OF_BAND(n) if (owns >> n & 1) {
    arguments.z[first + n * pitch] = z[n * REGION_WIDTH];
    arguments.d[first + n * pitch] = d[n * REGION_WIDTH];
    arguments.x[first + n * pitch] = x[n];
  }
  if (blockIdx.x == 0 && threadIdx.x == 0)
    common.state->scalars = s;
}

template <int VARIANT, int ROWS = MOST_BAND_ROWS>
void launch_cg_resident(Backend *backend, const Launch *launch) {
  const GridShape shape = regions_for(backend, launch->parameters.box);
  if (shape.block_rows == ROWS)
    enqueue(backend, (const void *)cg_resident<VARIANT, ROWS>, *launch, shape);
  else if constexpr (ROWS > BAND_ROWS_STEP)
    launch_cg_resident<VARIANT, ROWS - BAND_ROWS_STEP>(backend, launch);
}

} // namespace

Launcher cg_resident_launcher(CopyId copy) {
  switch (copy) {
    CASE(cg_resident, 0, launch_cg_resident)
    CASE(cg_resident_diag, SCALED, launch_cg_resident)
  default:
    return nullptr;
  }
}

bool regions_hold(Backend *backend, Box box) { return regions_for(backend, box).blocks > 0; }
