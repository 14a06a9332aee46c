/* Many iterations of one-pass CG in one kernel, for a 2D mesh that fits on the chip. Each
 * multiprocessor keeps a plot of it in registers and shared memory. Only the plots' edges and sums
 * pass through memory, with one barrier in each iteration. src/kernels/cg.h has the arithmetic. */
#include <cooperative_groups.h>

#include "src/base/box.h"
#include "src/models/cuda/precision.cuh"
#include "src/models/cuda/reduce.cuh"
#include "src/models/cuda/tuned.cuh"

namespace {

/* A thread holds some rows of one column. A plot overlaps its neighbours by its margins. */
constexpr int PLOT_WIDTH = 96, PLOT_BANDS = 5, PLOT_THREADS = PLOT_WIDTH * PLOT_BANDS;
constexpr int MOST_BAND_ROWS = 18, BAND_ROWS_STEP = 6, MARGIN_BEFORE = 1, MARGIN_AFTER = 2;
constexpr int PLOT_COLUMNS = PLOT_WIDTH - MARGIN_BEFORE - MARGIN_AFTER;

__host__ __device__ inline int plot_rows(int band_rows) {
  return PLOT_BANDS * band_rows - MARGIN_BEFORE - MARGIN_AFTER;
}

/* The lowest plots that cover the box at once. It has no blocks if there are none. */
inline GridShape plots_for(Backend *backend, Box box) {
  constexpr int FIELDS = 3, STATIC_BYTES = 1024;
  for (int rows = BAND_ROWS_STEP; rows <= MOST_BAND_ROWS; rows += BAND_ROWS_STEP) {
    const int64_t plots = (int64_t)divide_up(box_width(box), PLOT_COLUMNS) *
                          divide_up(box_height(box), plot_rows(rows));
    const size_t bytes = (FIELDS * rows * PLOT_THREADS + 2 * PLOT_WIDTH) * sizeof(double);
    if (plots <= min_int(multiprocessors(backend), PLOT_THREADS) &&
        bytes + STATIC_BYTES <= resident_bytes(backend))
      return {plots, PLOT_THREADS, rows, bytes};
  }
  return {0, 0, 0};
}

/* A cell that passes between plots: its place in the plot's arrays, and in the fields. */
struct Crossing {
  int in_plot = -1, in_fields = 0;
  bool exists = false;
};

/* Number n of the cells in three rows and three columns: the margins, or those in others' margins.
 */
__device__ __forceinline__ Crossing crossing(const Parameters &p, int left, int bottom, int height,
                                             int n, bool is_margin) {
  constexpr int LINES = MARGIN_BEFORE + MARGIN_AFTER;
  const int line = n % LINES, along = n / LINES;
  const auto across = [&](int side) {
    return is_margin ? (line < MARGIN_BEFORE ? line - MARGIN_BEFORE : side + line - MARGIN_BEFORE)
                     : (line < MARGIN_AFTER ? line : side + line - LINES);
  };
  const int column = along < PLOT_WIDTH ? along - MARGIN_BEFORE : across(PLOT_COLUMNS);
  const int row = along < PLOT_WIDTH ? across(height) : along - PLOT_WIDTH;
  const bool exists = plane_holds(p.box, left + column, bottom + row);
  if (along >= PLOT_WIDTH + height ||
      !(is_margin || (exists && column >= 0 && column < PLOT_COLUMNS)))
    return {};
  return {(row + MARGIN_BEFORE) * PLOT_WIDTH + column + MARGIN_BEFORE,
          (int)index_in(p.frame, left + column, bottom + row, 0), exists};
}

#define EACH_CROSSING(n) _Pragma("unroll") for (int n = 0; n < 2; n++)
#define EACH_OF_BAND(n) _Pragma("unroll") for (int n = 0; n < ROWS; n++)

template <int VARIANT, int ROWS>
__global__ void __launch_bounds__(PLOT_THREADS, 1)
    cg_resident(Common common, cg_resident_arguments arguments) {
  extern __shared__ double plots[];
  __shared__ Scalars s;
  const Parameters &p = common.parameters;
  const int height = plot_rows(ROWS);
  const int across = (p.box.hi[X] - p.box.lo[X] + PLOT_COLUMNS - 1) / PLOT_COLUMNS;
  const int column = (int)threadIdx.x % PLOT_WIDTH - MARGIN_BEFORE;
  const int row = (int)threadIdx.x / PLOT_WIDTH * ROWS - MARGIN_BEFORE;
  const int left = p.box.lo[X] + (int)blockIdx.x % across * PLOT_COLUMNS, i = left + column;
  const int bottom = p.box.lo[Y] + (int)blockIdx.x / across * height, j = bottom + row;
  const Index first = index_in(p.frame, i, j, 0);
  const int pitch = (int)p.frame.pitch;
  double *c = plots + (row + MARGIN_BEFORE + 1) * PLOT_WIDTH + column + MARGIN_BEFORE;
  double *d = c + ROWS * PLOT_THREADS, *z = d + ROWS * PLOT_THREADS;
  if (common.state->scalars.progress != RUNNING)
    return;
  if (threadIdx.x == 0)
    s = common.state->scalars;

  Crossing sent[2], taken[2];
  EACH_CROSSING(n) {
    sent[n] = crossing(p, left, bottom, height, (int)threadIdx.x + n * PLOT_THREADS, false);
    taken[n] = crossing(p, left, bottom, height, (int)threadIdx.x + n * PLOT_THREADS, true);
  }
  double *all_z = plots + PLOT_WIDTH + 2 * ROWS * PLOT_THREADS;
  unsigned owns = 0; /* a bit for each row */
  double x[ROWS];
  EACH_OF_BAND(n) {
    const bool exists = plane_holds(p.box, i, j + n);
    const Index at = first + n * pitch;
    owns |= (unsigned)(exists && column >= 0 && column < PLOT_COLUMNS && row + n >= 0 &&
                       row + n < height)
            << n;
    c[n * PLOT_WIDTH] = plane_holds(p.extent, i, j + n) ? arguments.c[at] : 0;
    d[n * PLOT_WIDTH] = exists ? arguments.d[at] : 0;
    z[n * PLOT_WIDTH] = exists ? arguments.z[at] : 0;
    x[n] = owns >> n & 1 ? arguments.x[at] : 0;
  }
  __syncthreads();

  const double x_weight = arguments.weights.along[X], y_weight = arguments.weights.along[Y];
  for (int turn = 0; turn < arguments.iterations && s.progress == RUNNING; turn++) {
    /* These take turns, so that a plot may run ahead of its neighbours. */
    double *edges = turn & 1 ? arguments.z : arguments.spare_z;
    double2 *partial = (double2 *)common.block_sums + (turn & 1) * gridDim.x;
    asm volatile("" : "+r"(owns)); /* or each row's test would be kept in a register */
    const double alpha = s.alpha, beta = s.beta;
    EACH_OF_BAND(n) d[n * PLOT_WIDTH] = z[n * PLOT_WIDTH] + beta * d[n * PLOT_WIDTH];
    __syncthreads();

    double rz = 0, energy = 0, c_here = c[0], d_here = d[0];
    double south = c_here + c[-PLOT_WIDTH], rise = d_here - d[-PLOT_WIDTH];
    EACH_OF_BAND(n) {
      const int at = n * PLOT_WIDTH;
      const double c_next = c[at + PLOT_WIDTH], d_next = d[at + PLOT_WIDTH];
      const double west = c_here + c[at - 1], east = c_here + c[at + 1], north = c_here + c_next;
      const double image = d_here +
                           x_weight * (west * (d_here - d[at - 1]) + east * (d_here - d[at + 1])) +
                           y_weight * (south * rise - north * (d_next - d_here));
      const double diagonal =
          VARIANT & SCALED ? 1 + fabs(x_weight * (west + east) + y_weight * (south + north)) : 1;
      const double new_z =
          z[at] - alpha * (VARIANT & SCALED ? Precision<double>::quotient(image, diagonal) : image);
      z[at] = new_z;
      x[n] += alpha * d_here;
      rz += owns >> n & 1 ? diagonal * new_z * new_z : 0;
      south = north, rise = d_next - d_here, c_here = c_next, d_here = d_next;
    }
    __syncthreads();

    EACH_CROSSING(n) if (sent[n].exists) edges[sent[n].in_fields] = all_z[sent[n].in_plot];
    double z_here = z[0];
    c_here = c[0];
    EACH_OF_BAND(n) {
      const int at = n * PLOT_WIDTH;
      const double c_next = c[at + PLOT_WIDTH], z_next = z[at + PLOT_WIDTH];
      const double along = z_here - z[at + 1], up = z_here - z_next;
      const double share = z_here * z_here + x_weight * (c_here + c[at + 1]) * along * along +
                           y_weight * (c_here + c_next) * up * up;
      energy += owns >> n & 1 ? share : 0;
      c_here = c_next, z_here = z_next;
    }
    Sums sums = block_total<2, PLOT_THREADS>(sums_of(rz, energy, 0));
    if (threadIdx.x == 0)
      partial[blockIdx.x] = make_double2(sums.of[0], sums.of[1]);
    cooperative_groups::this_grid().sync();

    /* Every plot adds up the sums, and finds the scalars, for itself. */
    const double2 one = threadIdx.x < gridDim.x ? __ldcg(partial + threadIdx.x) : double2{0, 0};
    double margin[2];
    EACH_CROSSING(n) margin[n] = taken[n].exists ? __ldcg(edges + taken[n].in_fields) : 0;
    EACH_CROSSING(n) if (taken[n].in_plot >= 0) all_z[taken[n].in_plot] = margin[n];
    sums = block_total<2, PLOT_THREADS>(sums_of(one.x, one.y, 0));
    if (threadIdx.x == 0) {
      finish(FINISH_TEST | FINISH_BETA | FINISH_RECURRENCE, &s, sums);
      if (blockIdx.x == 0)
        record_measure(common.state, &s);
    }
    __syncthreads();
  }

  EACH_OF_BAND(n) if (owns >> n & 1) {
    arguments.z[first + n * pitch] = z[n * PLOT_WIDTH];
    arguments.d[first + n * pitch] = d[n * PLOT_WIDTH];
    arguments.x[first + n * pitch] = x[n];
  }
  if (blockIdx.x == 0 && threadIdx.x == 0)
    common.state->scalars = s;
}

template <int VARIANT, int ROWS = MOST_BAND_ROWS>
void launch_cg_resident(Backend *backend, const Launch *launch) {
  const GridShape shape = plots_for(backend, launch->parameters.box);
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

bool holds_on_chip(Backend *backend, Box box) { return plots_for(backend, box).blocks > 0; }
