/* The V-cycle's way down, and its way up, on a 2D level, each as one kernel. A block holds a square
 * of cells in registers, a 4 x 4 patch to each thread. Every half sweep invalidates one more cell
 * from the square's edge, so the outer ring of patches is computed but not stored.
 * src/kernels/cycle.inc has the arithmetic. */
#include "src/base/box.h"
#include "src/models/cuda/precision.cuh"
#include "src/models/cuda/reduce.cuh"
#include "src/models/cuda/tuned.cuh"

namespace {

constexpr int PATCH = HALF_SWEEPS, PATCHES_ACROSS = 16;
constexpr int SQUARE_THREADS = PATCHES_ACROSS * PATCHES_ACROSS;
constexpr int SQUARE_CELLS = (PATCHES_ACROSS - 2) * PATCH; /* along a side, without the margin */

/* Blocks for each multiprocessor. In double precision, one takes all its registers. */
template <typename Real>
constexpr int LEAST_RESIDENT_SQUARES = sizeof(Real) == sizeof(float) ? 2 : 1;

#define EACH_OF_PATCH(n) _Pragma("unroll") for (int n = 0; n < PATCH; n++)

/* Squares start on multiples of PATCH, so a cell's colour follows from its place in its patch. */
__host__ __device__ inline int squares_along(int first, int end) {
  return (end - (first & -PATCH) + SQUARE_CELLS - 1) / SQUARE_CELLS;
}

template <int VARIANT, typename Real> struct Patch {
  using Two = typename Precision<Real>::Two;
  using Four = typename Precision<Real>::Four;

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
    unsigned squares = squares_along(p.box.lo[X], p.box.hi[X]);

    i = (p.box.lo[X] & -PATCH) + (int)(blockIdx.x % squares) * SQUARE_CELLS + (across - 1) * PATCH;
    j = (p.box.lo[Y] & -PATCH) + (int)(blockIdx.x / squares) * SQUARE_CELLS + (up - 1) * PATCH;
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
    Four four = is_held(row) ? *(const Four *)at(field, row) : Four{0, 0, 0, 0};
    to[0] = four.x, to[1] = four.y, to[2] = four.z, to[3] = four.w;
  }

  __device__ __forceinline__ bool is_inner() const {
    return across > 0 && across < PATCHES_ACROSS - 1 && up > 0 && up < PATCHES_ACROSS - 1;
  }

  __device__ __forceinline__ Real &z_at(int row, int column) { return z[row + 1][column + 1]; }

  __device__ __forceinline__ void store_z(Real *field) {
    if (!is_inner())
      return;
    EACH_OF_PATCH(row) {
      if (plane_holds(p.box, i, j + row) && i + PATCH <= p.box.hi[X]) {
        *(Four *)at(field, row) = Four{z_at(row, 0), z_at(row, 1), z_at(row, 2), z_at(row, 3)};
        continue;
      }
      EACH_OF_PATCH(column) {
        if (plane_holds(p.box, i + column, j + row))
          at(field, row)[column] = z_at(row, column);
      }
    }
  }

  /* Fetches the border cells that lie beside this patch's cells of one colour. */
  template <int COLOUR> __device__ __forceinline__ void fetch_border() {
    /* Colours alternate, so one barrier a call keeps writers and readers apart. */
    __shared__ Two tops[SQUARE_THREADS], bottoms[SQUARE_THREADS];
    constexpr int OTHER = 1 - COLOUR;
    bottoms[threadIdx.x] = Two{z_at(0, OTHER), z_at(0, OTHER + 2)};
    tops[threadIdx.x] = Two{z_at(PATCH - 1, COLOUR), z_at(PATCH - 1, COLOUR + 2)};
    EACH_OF_PATCH(row) {
      if (colour_of(0, row) == COLOUR)
        z_at(row, -1) = from_previous_lane<PATCHES_ACROSS>(z_at(row, PATCH - 1));
      else
        z_at(row, PATCH) = from_next_lane<PATCHES_ACROSS>(z_at(row, 0));
    }
    __syncthreads();
    Two south = tops[(threadIdx.x - PATCHES_ACROSS) % SQUARE_THREADS];
    Two north = bottoms[(threadIdx.x + PATCHES_ACROSS) % SQUARE_THREADS];
    z_at(-1, COLOUR) = south.x, z_at(-1, COLOUR + 2) = south.y;
    z_at(PATCH, OTHER) = north.x, z_at(PATCH, OTHER + 2) = north.y;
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

  template <int COLOUR, bool FROM_ZERO = false> __device__ __forceinline__ void smooth() {
    if (!FROM_ZERO)
      fetch_border<COLOUR>();
    EACH_OF_PATCH(row) EACH_OF_PATCH(column) {
      if (colour_of(column, row) != COLOUR)
        continue;
      Real inflow = FROM_ZERO ? 0 : over_faces(row, column, [](Real z) { return z; });
      Real faces = over_faces(row, column, [](Real) { return Real(1); });
      z_at(row, column) =
          Precision<Real>::quotient(rhs[row][column] + inflow, mass_at(row, column) + faces);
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
    Box reached = {{p.box.lo[X] - 2 * PATCH + 1, p.box.lo[Y] - PATCH},
                   {p.box.hi[X] + PATCH, p.box.hi[Y] + PATCH}};
    EACH_OF_PATCH(row) {
      load_row(&z_at(row, 0), smoothed, row);
      const Real *parents =
          coarse_z + index_in(coarse.frame, 0, (j + row) >> coarse.shift.along[Y], 0);
      EACH_OF_PATCH(column) {
        if (colour_of(column, row) == RED)
          z_at(row, column) +=
              plane_holds(reached, i, j + row) ? parents[(i + column) >> coarse.shift.along[X]] : 0;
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

template <int VARIANT, typename Real>
__global__ void __launch_bounds__(SQUARE_THREADS, LEAST_RESIDENT_SQUARES<Real>)
    cycle_down(Common common, typename Precision<Real>::Down arguments) {
  Patch<VARIANT, Real> patch(common, arguments);
  bool is_running = common.state->scalars.progress == RUNNING;
  patch.template smooth<RED, true>();
  patch.template smooth<BLACK>();
  patch.template smooth<RED>();
  patch.template smooth<BLACK>();
  patch.template fetch_border<RED>();
  if (!is_running || !patch.is_inner())
    return;
  patch.store_z(arguments.smoothed);
  if (patch.coarse.shift.along[X] && patch.coarse.shift.along[Y])
    patch.template restrict_to<1, 1>(arguments.coarse_rhs);
  else if (patch.coarse.shift.along[X])
    patch.template restrict_to<1, 0>(arguments.coarse_rhs);
  else if (patch.coarse.shift.along[Y])
    patch.template restrict_to<0, 1>(arguments.coarse_rhs);
  else
    patch.template restrict_to<0, 0>(arguments.coarse_rhs);
}

template <int SUMS, int VARIANT, typename Real>
__global__ void __launch_bounds__(SQUARE_THREADS, LEAST_RESIDENT_SQUARES<Real>)
    cycle_up(Common common, typename Precision<Real>::Up arguments) {
  Patch<VARIANT, Real> patch(common, arguments);
  bool is_running = common.state->scalars.progress == RUNNING;
  patch.prolong(arguments.smoothed, arguments.coarse_z);
  patch.template smooth<BLACK>();
  patch.template smooth<RED>();
  patch.template smooth<BLACK>();
  patch.template smooth<RED>();
  if (!is_running)
    return;
  patch.store_z(arguments.z);
  finish_grid<SUMS, SQUARE_THREADS>(common, SUMS ? patch.sums(arguments.unit) : no_sums());
}

template <auto FUNCTION> void launch_squares(Backend *backend, const Launch *launch) {
  Box box = launch->parameters.box;
  int64_t squares =
      (int64_t)squares_along(box.lo[X], box.hi[X]) * squares_along(box.lo[Y], box.hi[Y]);
  enqueue(backend, (const void *)FUNCTION, *launch, {squares, SQUARE_THREADS, 0});
}

template <int VARIANT, typename Real> void launch_down(Backend *backend, const Launch *launch) {
  launch_squares<cycle_down<VARIANT, Real>>(backend, launch);
}

template <int VARIANT, typename Real> void launch_up(Backend *backend, const Launch *launch) {
  launch_squares<cycle_up<0, VARIANT, Real>>(backend, launch);
}

template <int VARIANT, typename Real> void launch_top(Backend *backend, const Launch *launch) {
  launch_squares<cycle_up<2, VARIANT, Real>>(backend, launch);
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
