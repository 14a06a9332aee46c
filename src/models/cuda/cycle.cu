/* The V-cycle's way down, and its way up, on a 2D level, each as one kernel. A block holds a square
 * of cells in registers, a patch to each thread. Every half sweep invalidates one more cell from
 * the square's edge, so a margin of patches is computed but not stored. src/kernels/cycle.inc has
 * the arithmetic. */
#include "src/base/box.h"
#include "src/models/cuda/precision.cuh"
#include "src/models/cuda/reduce.cuh"
#include "src/models/cuda/tuned.cuh"

namespace {

constexpr int PATCHES_ACROSS = 16, SQUARE_THREADS = PATCHES_ACROSS * PATCHES_ACROSS;

/* Cells along a patch's side. Large patches waste least on the margin. On a level that cannot fill
 * the GPU, small ones end sooner. */
constexpr int LARGE_PATCH = 4, SMALL_PATCH = 2;

/* Along a side, without the margin. */
template <int PATCH> constexpr int SQUARE_CELLS = PATCHES_ACROSS *PATCH - 2 * HALF_SWEEPS;

/* Blocks for each multiprocessor. In double precision, one takes all its registers. */
template <typename Real>
constexpr int LEAST_RESIDENT_SQUARES = sizeof(Real) == sizeof(float) ? 2 : 1;

#define EACH_OF_PATCH(n) _Pragma("unroll") for (int n = 0; n < PATCH; n++)

/* Squares start on multiples of PATCH, so a cell's colour follows from its place in its patch. */
template <int PATCH> __host__ __device__ inline int squares_along(Box box, int axis) {
  return (box.hi[axis] - (box.lo[axis] & -PATCH) + SQUARE_CELLS<PATCH> - 1) / SQUARE_CELLS<PATCH>;
}

/* Numbers that are loaded or stored at once. */
template <typename Real, int COUNT>
struct alignas(COUNT * sizeof(Real) < 16 ? COUNT * sizeof(Real) : 16) Packed {
  Real of[COUNT];
};

template <int VARIANT, typename Real, int PATCH> struct Patch {
  using Row = Packed<Real, PATCH>;
  static constexpr int MARGIN = HALF_SWEEPS / PATCH; /* in patches */

  const Parameters &p;
  const Spans &spans;
  const Coarsening &coarse;
  int across, up; /* its place in the square */
  int i, j;       /* its first cell */
  /* All are indexed [row][column]. Faces start with the west or south one, and z has a border. */
  Real kx[PATCH][PATCH + 1], ky[PATCH + 1][PATCH], rhs[PATCH][PATCH], z[PATCH + 2][PATCH + 2];
  Real mass[PATCH][PATCH]; /* if it is STORED; 0 where the fields end */

  template <typename Arguments>
  __device__ __forceinline__ Patch(const Common &common, const Arguments &arguments)
      : p(common.parameters), spans(arguments.spans), coarse(arguments.coarse),
        across((int)threadIdx.x % PATCHES_ACROSS), up((int)threadIdx.x / PATCHES_ACROSS), z() {
    const unsigned squares = squares_along<PATCH>(p.box, X);
    i = (p.box.lo[X] & -PATCH) + (int)(blockIdx.x % squares) * SQUARE_CELLS<PATCH> +
        (across - MARGIN) * PATCH;
    j = (p.box.lo[Y] & -PATCH) + (int)(blockIdx.x / squares) * SQUARE_CELLS<PATCH> +
        (up - MARGIN) * PATCH;
    await_earlier_kernels();
    load_row(ky[0], arguments.ky, -1);
    EACH_OF_PATCH(row) {
      load_row(kx[row] + 1, arguments.kx, row);
      load_row(ky[row + 1], arguments.ky, row);
      load_row(rhs[row], arguments.rhs, row);
      if (VARIANT & STORED)
        load_row(mass[row], arguments.mass, row);
      kx[row][0] = is_held(row) && i > p.extent.lo[X] ? at(arguments.kx, row)[-1] : 0;
    }
  }

  template <typename Float> __device__ __forceinline__ Float *at(Float *field, int row) const {
    return field + index_in(p.frame, i, j, 0) + row * p.frame.pitch;
  }

  __device__ __forceinline__ bool is_held(int row) const {
    return i >= p.extent.lo[X] && i < p.extent.hi[X] && j + row >= p.extent.lo[Y] &&
           j + row < p.extent.hi[Y];
  }

  __device__ __forceinline__ void load_row(Real *to, const Real *field, int row) const {
    const Row loaded = is_held(row) ? *(const Row *)at(field, row) : Row{};
    EACH_OF_PATCH(column) to[column] = loaded.of[column];
  }

  __device__ __forceinline__ bool is_inner() const {
    return across >= MARGIN && across < PATCHES_ACROSS - MARGIN && up >= MARGIN &&
           up < PATCHES_ACROSS - MARGIN;
  }

  __device__ __forceinline__ Real &z_at(int row, int column) { return z[row + 1][column + 1]; }

  __device__ __forceinline__ void store_z(Real *field) {
    if (!is_inner())
      return;
    EACH_OF_PATCH(row) {
      Row values;
      EACH_OF_PATCH(column) values.of[column] = z_at(row, column);
      if (plane_holds(p.box, i, j + row) && i + PATCH <= p.box.hi[X]) {
        *(Row *)at(field, row) = values;
        continue;
      }
      EACH_OF_PATCH(column) {
        if (plane_holds(p.box, i + column, j + row))
          at(field, row)[column] = values.of[column];
      }
    }
  }

  /* The way up needs only the red cells. Those of two rows are kept in the first, which halves the
   * traffic. */
  __device__ __forceinline__ void store_red(Real *field) {
    _Pragma("unroll") for (int row = 0; row < PATCH; row += 2) {
      Row reds;
      EACH_OF_PATCH(column) reds.of[column] = z_at(row + colour_of(column, row), column);
      if (is_held(row) && i < p.box.hi[X] && j + row < p.box.hi[Y])
        *(Row *)at(field, row) = reds;
    }
  }

  /* Fetches the border cells that lie beside this patch's cells of one colour. */
  template <int COLOUR> __device__ __forceinline__ void fetch_border() {
    using Half = Packed<Real, PATCH / 2>;
    /* Colours alternate, so one barrier a call keeps writers and readers apart. */
    __shared__ Half tops[SQUARE_THREADS], bottoms[SQUARE_THREADS];
    constexpr int OTHER = 1 - COLOUR;
    Half top, bottom;
    _Pragma("unroll") for (int n = 0; n < PATCH / 2; n++) {
      bottom.of[n] = z_at(0, OTHER + 2 * n);
      top.of[n] = z_at(PATCH - 1, COLOUR + 2 * n);
    }
    bottoms[threadIdx.x] = bottom;
    tops[threadIdx.x] = top;
    EACH_OF_PATCH(row) {
      if (colour_of(0, row) == COLOUR)
        z_at(row, -1) = from_previous_lane<PATCHES_ACROSS>(z_at(row, PATCH - 1));
      else
        z_at(row, PATCH) = from_next_lane<PATCHES_ACROSS>(z_at(row, 0));
    }
    __syncthreads();
    const Half south = tops[(threadIdx.x - PATCHES_ACROSS) % SQUARE_THREADS];
    const Half north = bottoms[(threadIdx.x + PATCHES_ACROSS) % SQUARE_THREADS];
    _Pragma("unroll") for (int n = 0; n < PATCH / 2; n++) {
      z_at(-1, COLOUR + 2 * n) = south.of[n];
      z_at(PATCH, OTHER + 2 * n) = north.of[n];
    }
  }

  __device__ __forceinline__ Real mass_at(int row, int column) const {
    return VARIANT & STORED ? fmax(mass[row][column], Real(1e-30))
                            : Precision<Real>::cells_in(spans, 0, i + column, j + row, 0);
  }

  /* The sum over a cell's faces of k * term(neighbour's z). */
  template <typename Term>
  __device__ __forceinline__ Real over_faces(int row, int column, Term term) {
    return kx[row][column] * term(z_at(row, column - 1)) +
           kx[row][column + 1] * term(z_at(row, column + 1)) +
           ky[row][column] * term(z_at(row - 1, column)) +
           ky[row + 1][column] * term(z_at(row + 1, column));
  }

  template <int COLOUR, bool FROM_ZERO = false>
  __device__ __forceinline__ void smooth(Real relaxation = 1) {
    if (!FROM_ZERO)
      fetch_border<COLOUR>();
    EACH_OF_PATCH(row) EACH_OF_PATCH(column) {
      if (colour_of(column, row) != COLOUR)
        continue;
      Real inflow = FROM_ZERO ? 0 : over_faces(row, column, [](Real z) { return z; });
      Real faces = over_faces(row, column, [](Real) { return Real(1); });
      const Real solved =
          Precision<Real>::quotient(rhs[row][column] + inflow, mass_at(row, column) + faces);
      z_at(row, column) =
          relaxation == 1 ? solved : relaxation * solved + (1 - relaxation) * z_at(row, column);
    }
  }

  __device__ __forceinline__ Real red_residual(int row, int column) {
    if (colour_of(column, row) != RED)
      return 0;
    Real here = z_at(row, column);
    return rhs[row][column] - mass_at(row, column) * here -
           over_faces(row, column, [here](Real z) { return here - z; });
  }

  template <int X_SHIFT, int Y_SHIFT> __device__ __forceinline__ void restrict_to(Real *field) {
    EACH_OF_PATCH(row) EACH_OF_PATCH(column) {
      if ((row & Y_SHIFT) || (column & X_SHIFT))
        continue;
      Real total = red_residual(row, column) + (X_SHIFT ? red_residual(row, column | 1) : 0) +
                   (Y_SHIFT ? red_residual(row | 1, column) : 0) +
                   (X_SHIFT && Y_SHIFT ? red_residual(row | 1, column | 1) : 0);
      int coarse_i = (i + column) >> X_SHIFT, coarse_j = (j + row) >> Y_SHIFT;
      if (plane_holds(coarse.box, coarse_i, coarse_j))
        field[index_in(coarse.frame, coarse_i, coarse_j, 0)] = total;
    }
  }

  /* Only red cells need the correction, since the first half sweep overwrites the black ones. */
  __device__ __forceinline__ void prolong(const Real *smoothed, const Real *coarse_z) {
    Box reached = {{p.box.lo[X] - HALF_SWEEPS - PATCH + 1, p.box.lo[Y] - HALF_SWEEPS},
                   {p.box.hi[X] + HALF_SWEEPS, p.box.hi[Y] + HALF_SWEEPS}};
    Real reds[PATCH];
    EACH_OF_PATCH(row) {
      if (row % 2 == 0)
        load_row(reds, smoothed, row);
      const Real *parents =
          coarse_z + index_in(coarse.frame, 0, (j + row) >> coarse.shift.along[Y], 0);
      EACH_OF_PATCH(column) {
        if (colour_of(column, row) == RED)
          z_at(row, column) =
              reds[column] + coarse.weight * (plane_holds(reached, i, j + row)
                                                  ? parents[(i + column) >> coarse.shift.along[X]]
                                                  : 0);
      }
    }
  }

  /* r.z and z.Az. The border still holds the last black values, so red cells sum the faces. */
  __device__ __forceinline__ Sums sums(double unit) {
    Real rz = 0, z_energy = 0;
    EACH_OF_PATCH(row) EACH_OF_PATCH(column) {
      Real here = z_at(row, column),
           energy = (VARIANT & STORED ? mass[row][column] : 1) * here * here;
      if (colour_of(column, row) == RED)
        energy += over_faces(row, column, [here](Real z) { return (here - z) * (here - z); });
      if (plane_holds(p.box, i + column, j + row)) {
        rz += rhs[row][column] * here;
        z_energy += energy;
      }
    }
    return is_inner() ? sums_of(rz, unit * z_energy, 0) : no_sums();
  }
};

template <int VARIANT, typename Real, int PATCH>
__global__ void __launch_bounds__(SQUARE_THREADS, LEAST_RESIDENT_SQUARES<Real>)
    cycle_down(Common common, typename Precision<Real>::Down arguments) {
  Patch<VARIANT, Real, PATCH> patch(common, arguments);
  bool is_running = common.state->scalars.progress == RUNNING;
  patch.template smooth<RED, true>();
  patch.template smooth<BLACK>(arguments.relaxation);
  patch.template smooth<RED>();
  patch.template smooth<BLACK>();
  patch.template fetch_border<RED>();
  if (!is_running || !patch.is_inner())
    return;
  patch.store_red(arguments.smoothed);
  if (patch.coarse.shift.along[X] && patch.coarse.shift.along[Y])
    patch.template restrict_to<1, 1>(arguments.coarse_rhs);
  else if (patch.coarse.shift.along[X])
    patch.template restrict_to<1, 0>(arguments.coarse_rhs);
  else if (patch.coarse.shift.along[Y])
    patch.template restrict_to<0, 1>(arguments.coarse_rhs);
  else
    patch.template restrict_to<0, 0>(arguments.coarse_rhs);
}

template <int SUMS, int VARIANT, typename Real, int PATCH>
__global__ void __launch_bounds__(SQUARE_THREADS, LEAST_RESIDENT_SQUARES<Real>)
    cycle_up(Common common, typename Precision<Real>::Up arguments) {
  Patch<VARIANT, Real, PATCH> patch(common, arguments);
  bool is_running = common.state->scalars.progress == RUNNING;
  patch.prolong(arguments.smoothed, arguments.coarse_z);
  patch.template smooth<BLACK>();
  patch.template smooth<RED>();
  patch.template smooth<BLACK>(arguments.relaxation);
  patch.template smooth<RED>();
  if (!is_running)
    return;
  patch.store_z(arguments.z);
  finish_grid<SUMS, SQUARE_THREADS>(common, SUMS ? patch.sums(arguments.unit) : no_sums());
}

template <int PATCH> int64_t squares_in(Box box) {
  return (int64_t)squares_along<PATCH>(box, X) * squares_along<PATCH>(box, Y);
}

template <int PATCH, auto FUNCTION> void launch_squares(Backend *backend, const Launch *launch) {
  enqueue(backend, (const void *)FUNCTION, *launch,
          {squares_in<PATCH>(launch->parameters.box), SQUARE_THREADS, 0});
}

/* Small patches are compiled only for floats, to keep the build short. */
template <typename Real>
constexpr int LEAST_PATCH = sizeof(Real) == sizeof(float) ? SMALL_PATCH : LARGE_PATCH;

bool is_small(Backend *backend, const Launch *launch) {
  constexpr int SQUARES_AT_ONCE = 4; /* of small patches, on a multiprocessor */
  return squares_in<SMALL_PATCH>(launch->parameters.box) <=
         SQUARES_AT_ONCE * (int64_t)multiprocessors(backend);
}

template <int VARIANT, typename Real, int PATCH = LARGE_PATCH>
void launch_down(Backend *backend, const Launch *launch) {
  if (PATCH != LEAST_PATCH<Real> && is_small(backend, launch))
    launch_down<VARIANT, Real, LEAST_PATCH<Real>>(backend, launch);
  else
    launch_squares<PATCH, cycle_down<VARIANT, Real, PATCH>>(backend, launch);
}

template <int VARIANT, typename Real, int PATCH = LARGE_PATCH>
void launch_up(Backend *backend, const Launch *launch) {
  if (PATCH != LEAST_PATCH<Real> && is_small(backend, launch))
    launch_up<VARIANT, Real, LEAST_PATCH<Real>>(backend, launch);
  else
    launch_squares<PATCH, cycle_up<0, VARIANT, Real, PATCH>>(backend, launch);
}

template <int VARIANT, typename Real> void launch_top(Backend *backend, const Launch *launch) {
  launch_squares<LARGE_PATCH, cycle_up<2, VARIANT, Real, LARGE_PATCH>>(backend, launch);
}

} // namespace

Launcher cycle_launcher(CopyId copy) {
  switch (copy) {
    OPERATORS_IN_2D(TYPED_CASE, cycle_down_float, 0, launch_down, float)
    OPERATORS_IN_2D(TYPED_CASE, cycle_up_float, 0, launch_up, float)
    OPERATORS_IN_2D(TYPED_CASE, cycle_top_float, 0, launch_top, float)
    OPERATORS_IN_2D(TYPED_CASE, cycle_down_double, 0, launch_down, double)
    OPERATORS_IN_2D(TYPED_CASE, cycle_up_double, 0, launch_up, double)
    OPERATORS_IN_2D(TYPED_CASE, cycle_top_double, 0, launch_top, double)
  default:
    return nullptr;
  }
}
