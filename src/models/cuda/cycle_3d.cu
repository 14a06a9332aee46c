/* The V-cycle's way down, and its way up, on a 3D level, each as one march along z. A block holds a
 * pencil: a rectangle of columns along z, two to a thread. Each half sweep runs one plane behind
 * the last. So at each plane, the cells that a thread updates all lie in one of its columns
 * (`active`), and those that its neighbours read in the other (`idle`). src/kernels/cycle.inc has
 * the arithmetic. */
#include "src/models/cuda/precision.cuh"
#include "src/models/cuda/strip.cuh"
#include "src/models/cuda/tuned.cuh"

namespace {

/* Doubles leave registers for fewer rows. Columns and rows are counted without the margin. */
constexpr int PENCIL_LANES = 16, PENCIL_COLUMNS = 2 * PENCIL_LANES - 2 * HALF_SWEEPS;
template <typename Real> constexpr int PENCIL_ROWS = sizeof(Real) == sizeof(float) ? 24 : 8;
template <typename Real>
constexpr int PENCIL_THREADS = PENCIL_LANES *(PENCIL_ROWS<Real> + 2 * HALF_SWEEPS);

/* Pencils start on even cells, so that no coarse cell is split between two. */
template <typename Real> __host__ __device__ inline int pencils_along(Box box, int axis) {
  const int cells = axis == X ? PENCIL_COLUMNS : PENCIL_ROWS<Real>;
  return (box.hi[axis] - (box.lo[axis] & -4) + cells - 1) / cells;
}

template <int VARIANT, typename Real, typename Arguments> struct Pencil {
  using Two = typename Precision<Real>::Two;
  using Four = typename Precision<Real>::Four;

  /* `inner` is the face between the thread's two cells. */
  struct Cell {
    Real inner, outer, south, north, above, mass, inverse_diagonal, rhs, z;
  };
  struct Loaded {
    Real west;
    Two kx, south, ky, kz, mass, rhs;
  };
  struct Neighbours {
    Real outer, south, north;
  };

  const Parameters &p;
  const Arguments &arguments;
  int i, j, first, end; /* its left column, and the planes that it stores */
  bool is_held, is_inner;
  Index column;
  bool is_right; /* whether the active column is the right-hand one */
  /* Element n is the cell n planes behind the newest. The columns swap roles at each plane. */
  Cell active[HALF_SWEEPS + 2] = {}, idle[HALF_SWEEPS + 2] = {};
  Neighbours near[HALF_SWEEPS + 1];

  __device__ __forceinline__ Pencil(const Common &common, const Arguments &given)
      : p(common.parameters), arguments(given) {
    const unsigned across = pencils_along<Real>(p.box, X), up = pencils_along<Real>(p.box, Y);
    const int x = 2 * (int)(threadIdx.x % PENCIL_LANES) - HALF_SWEEPS;
    const int y = (int)(threadIdx.x / PENCIL_LANES) - HALF_SWEEPS;
    i = (p.box.lo[X] & -4) + (int)(blockIdx.x % across) * PENCIL_COLUMNS + x;
    j = (p.box.lo[Y] & -4) + (int)(blockIdx.x / across % up) * PENCIL_ROWS<Real> + y;
    first = (p.box.lo[Z] & -2) + (int)(blockIdx.x / across / up) * common.block_rows;
    end = min(first + common.block_rows, (p.box.hi[Z] + 1) & -2);
    is_held = plane_holds(p.extent, i, j);
    is_inner = x >= 0 && x < PENCIL_COLUMNS && y >= 0 && y < PENCIL_ROWS<Real>;
    column = index_in(p.frame, i, j, 0);
  }

  __device__ __forceinline__ bool holds(int k) const { return is_held && layer_is_in(p.extent, k); }
  __device__ __forceinline__ Index at(int k) const { return column + k * p.frame.plane; }

  __device__ __forceinline__ Two two(const Real *field, int k) const {
    return holds(k) ? *(const Two *)(field + at(k)) : Two{0, 0};
  }

  __device__ __forceinline__ void prefetch(const Real *field, int k) const {
    if (holds(k) && k < end + HALF_SWEEPS)
      prefetch_to_cache(field + at(k));
  }

  static constexpr int PREFETCHED = 3;

  __device__ __forceinline__ Loaded load(int k) const {
    Loaded plane = {0,  two(arguments.kx, k), {}, two(arguments.ky, k), two(arguments.kz, k),
                    {}, two(arguments.rhs, k)};
    if (holds(k) && i > p.extent.lo[X])
      plane.west = arguments.kx[at(k) - 1];
    if (j > p.extent.lo[Y])
      plane.south = two(arguments.ky - p.frame.pitch, k);
    if (VARIANT & STORED)
      plane.mass = holds(k) ? two(arguments.mass, k) : Two{1, 1};
    prefetch(arguments.kx, k + PREFETCHED);
    prefetch(arguments.ky, k + PREFETCHED);
    prefetch(arguments.kz, k + PREFETCHED);
    prefetch(arguments.rhs, k + PREFETCHED);
    if (VARIANT & STORED)
      prefetch(arguments.mass, k + PREFETCHED);
    return plane;
  }

  __device__ __forceinline__ Cell cell_of(const Loaded &plane, int k, bool right,
                                          Real below) const {
    auto own = [right](Two pair) { return right ? pair.y : pair.x; };
    const Real mass = VARIANT & STORED
                          ? own(plane.mass)
                          : Precision<Real>::cells_in(arguments.spans, THREE_D, i + right, j, k);
    Cell cell = {plane.kx.x,
                 right ? plane.kx.y : plane.west,
                 own(plane.south),
                 own(plane.ky),
                 own(plane.kz),
                 mass,
                 0,
                 own(plane.rhs),
                 0};
    cell.inverse_diagonal = Precision<Real>::quotient(
        1, cell.mass + cell.inner + cell.outer + cell.south + cell.north + cell.above + below);
    return cell;
  }

  /* Moves on to plane k, whose red cell becomes active[0], and fetches the neighbours' z. */
  __device__ __forceinline__ void advance(const Loaded &plane, int k) {
    _Pragma("unroll") for (int n = HALF_SWEEPS + 1; n > 0; n--) {
      active[n] = idle[n - 1];
      idle[n] = active[n - 1];
    }
    __shared__ Four buffers[2][PENCIL_THREADS<Real>];
    Four *shared = buffers[k & 1];
    shared[threadIdx.x] = Four{idle[1].z, idle[2].z, idle[3].z, idle[4].z};
    is_right = colour_of(0, j + k) != RED;
    active[0] = cell_of(plane, k, is_right, active[1].above);
    idle[0] = cell_of(plane, k, !is_right, idle[1].above);
    __syncthreads();
    const Four outer = shared[(threadIdx.x + (is_right ? 1 : -1)) % PENCIL_THREADS<Real>];
    const Four south = shared[(threadIdx.x - PENCIL_LANES) % PENCIL_THREADS<Real>];
    const Four north = shared[(threadIdx.x + PENCIL_LANES) % PENCIL_THREADS<Real>];
    near[1] = Neighbours{outer.x, south.x, north.x};
    near[2] = Neighbours{outer.y, south.y, north.y};
    near[3] = Neighbours{outer.z, south.z, north.z};
    near[4] = Neighbours{outer.w, south.w, north.w};
  }

  /* The sum over the faces of active[n] of k * term(neighbour's z). */
  template <typename Term> __device__ __forceinline__ Real over_faces(int n, Term term) const {
    return active[n].inner * term(idle[n].z) + active[n].outer * term(near[n].outer) +
           active[n].south * term(near[n].south) + active[n].north * term(near[n].north) +
           active[n + 1].above * term(active[n + 1].z) + active[n].above * term(active[n - 1].z);
  }

  __device__ __forceinline__ void smooth(int half_sweeps) {
    _Pragma("unroll") for (int n = 1; n <= half_sweeps; n++) active[n].z =
        (active[n].rhs + over_faces(n, [](Real z) { return z; })) * active[n].inverse_diagonal;
  }

  __device__ __forceinline__ bool stores(int k, bool right) const {
    return is_inner && k >= first && layer_is_in(p.box, k) && plane_holds(p.box, i + right, j);
  }

  /* Stores plane k, which has had all its half sweeps. */
  __device__ __forceinline__ void store_z(Real *field, int k) const {
    const Real red = active[HALF_SWEEPS].z, black = idle[HALF_SWEEPS].z;
    const Two z = is_right ? Two{black, red} : Two{red, black};
    if (stores(k, false) && stores(k, true))
      *(Two *)(field + at(k)) = z;
    else if (stores(k, false))
      field[at(k)] = z.x;
    else if (stores(k, true))
      field[at(k) + 1] = z.y;
  }

  /* `parts` has each column's residuals, summed over the planes that merge. Two rows share a
   * warp. */
  __device__ __forceinline__ void restrict_to(Real *field, int k, Two parts) const {
    const Coarsening &coarse = arguments.coarse;
    const Triple shift = coarse.shift;
    parts.x += shift.along[X] ? parts.y : 0;
    const Two next_row = {SHUFFLE(down, parts.x, PENCIL_LANES, 2 * PENCIL_LANES),
                          SHUFFLE(down, parts.y, PENCIL_LANES, 2 * PENCIL_LANES)};
    if (shift.along[Y])
      parts = Two{parts.x + next_row.x, parts.y + next_row.y};
    const int x = i >> shift.along[X], y = j >> shift.along[Y], z = k >> shift.along[Z];
    if (!is_inner || (j & shift.along[Y]) || k < first || !layer_is_in(coarse.box, z))
      return;
    if (plane_holds(coarse.box, x, y))
      field[index_in(coarse.frame, x, y, z)] = parts.x;
    if (!shift.along[X] && plane_holds(coarse.box, x + 1, y))
      field[index_in(coarse.frame, x + 1, y, z)] = parts.y;
  }

  /* The red cell's z and its correction. Black needs none, since it is smoothed first. */
  __device__ __forceinline__ Two load_red(int k) const {
    const Coarsening &coarse = arguments.coarse;
    const int right = colour_of(0, j + k) != RED, x = i + right;
    prefetch(arguments.smoothed, k + PREFETCHED);
    if (!holds(k) || x < p.box.lo[X] - HALF_SWEEPS || x >= p.box.hi[X] + HALF_SWEEPS ||
        j < p.box.lo[Y] - HALF_SWEEPS || j >= p.box.hi[Y] + HALF_SWEEPS ||
        k < p.box.lo[Z] - HALF_SWEEPS || k >= p.box.hi[Z] + HALF_SWEEPS)
      return Two{0, 0};
    return Two{
        arguments.smoothed[at(k) + right],
        arguments.coarse_z[index_in(coarse.frame, x >> coarse.shift.along[X],
                                    j >> coarse.shift.along[Y], k >> coarse.shift.along[Z])]};
  }
};

/* The first half sweep starts from zero and needs no neighbours, so the last stage is free to find
 * the residual. */
template <int VARIANT, typename Real>
__global__ void __launch_bounds__(PENCIL_THREADS<Real>)
    cycle_down_3d(Common common, typename Precision<Real>::Down arguments) {
  using Two = typename Precision<Real>::Two;
  Pencil<VARIANT, Real, typename Precision<Real>::Down> pencil(common, arguments);
  await_earlier_kernels();
  auto coming = pencil.load(pencil.first - HALF_SWEEPS - 1);
  if (common.state->scalars.progress != RUNNING)
    return;
  Two parts = {0, 0};
#pragma unroll 1
  for (int k = pencil.first - HALF_SWEEPS - 1; k < pencil.end + HALF_SWEEPS; k++) {
    const auto plane = coming;
    coming = pencil.load(k + 1);
    pencil.advance(plane, k);
    pencil.active[0].z = pencil.active[0].rhs * pencil.active[0].inverse_diagonal;
    pencil.smooth(HALF_SWEEPS - 1);

    const int done = k - HALF_SWEEPS;
    const auto &red = pencil.active[HALF_SWEEPS];
    const Real residual =
        red.rhs - red.mass * red.z -
        pencil.over_faces(HALF_SWEEPS, [here = red.z](Real z) { return here - z; });
    pencil.store_z(arguments.smoothed, done);
    parts = pencil.is_right ? Two{parts.x, parts.y + residual} : Two{parts.x + residual, parts.y};
    if ((~done & arguments.coarse.shift.along[Z]) == 0) {
      pencil.restrict_to(arguments.coarse_rhs, done, parts);
      parts = Two{0, 0};
    }
  }
}

template <int SUMS, int VARIANT, typename Real>
__global__ void __launch_bounds__(PENCIL_THREADS<Real>)
    cycle_up_3d(Common common, typename Precision<Real>::Up arguments) {
  Pencil<VARIANT, Real, typename Precision<Real>::Up> pencil(common, arguments);
  await_earlier_kernels();
  auto coming = pencil.load(pencil.first - HALF_SWEEPS);
  auto coming_red = pencil.load_red(pencil.first - HALF_SWEEPS);
  if (common.state->scalars.progress != RUNNING)
    return;
  Real rz = 0, z_energy = 0;
#pragma unroll 1
  for (int k = pencil.first - HALF_SWEEPS; k < pencil.end + HALF_SWEEPS; k++) {
    const auto plane = coming;
    const Real corrected = coming_red.x + coming_red.y;
    coming = pencil.load(k + 1);
    coming_red = pencil.load_red(k + 1);
    pencil.advance(plane, k);
    pencil.active[0].z = corrected;
    pencil.smooth(HALF_SWEEPS);

    const int done = k - HALF_SWEEPS;
    const auto &red = pencil.active[HALF_SWEEPS], &black = pencil.idle[HALF_SWEEPS];
    pencil.store_z(arguments.z, done);
    if (SUMS && pencil.stores(done, pencil.is_right)) {
      rz += red.rhs * red.z;
      z_energy += red.mass * red.z * red.z + pencil.over_faces(HALF_SWEEPS, [here = red.z](Real z) {
        return (here - z) * (here - z);
      });
    }
    if (SUMS && pencil.stores(done, !pencil.is_right)) {
      rz += black.rhs * black.z;
      z_energy += black.mass * black.z * black.z;
    }
  }
  finish_grid<SUMS, PENCIL_THREADS<Real>>(common, sums_of(rz, arguments.unit * z_energy, 0));
}

template <auto FUNCTION, typename Real>
void launch_pencils(Backend *backend, const Launch *launch) {
  static const int resident = resident_blocks((const void *)FUNCTION, PENCIL_THREADS<Real>);
  const Box box = launch->parameters.box;
  const int64_t pencils = (int64_t)pencils_along<Real>(box, X) * pencils_along<Real>(box, Y);
  const int planes = box.hi[Z] - round_down(box.lo[Z], 2);
  const int layers = layers_for_planes(pencils, planes, resident * multiprocessors(backend),
                                       2 * HALF_SWEEPS + 3, 2);
  enqueue(backend, (const void *)FUNCTION, *launch,
          {pencils * divide_up(planes, layers), PENCIL_THREADS<Real>, layers});
}

template <int VARIANT, typename Real> void launch_down(Backend *backend, const Launch *launch) {
  launch_pencils<cycle_down_3d<VARIANT, Real>, Real>(backend, launch);
}

template <int VARIANT, typename Real> void launch_up(Backend *backend, const Launch *launch) {
  launch_pencils<cycle_up_3d<0, VARIANT, Real>, Real>(backend, launch);
}

template <int VARIANT, typename Real> void launch_top(Backend *backend, const Launch *launch) {
  launch_pencils<cycle_up_3d<2, VARIANT, Real>, Real>(backend, launch);
}

} // namespace

Launcher cycle_3d_launcher(CopyId copy) {
  switch (copy) {
    OPERATORS_IN_2D(TYPED_CASE, cycle_down_float_3d, THREE_D, launch_down, float)
    OPERATORS_IN_2D(TYPED_CASE, cycle_up_float_3d, THREE_D, launch_up, float)
    OPERATORS_IN_2D(TYPED_CASE, cycle_top_float_3d, THREE_D, launch_top, float)
    OPERATORS_IN_2D(TYPED_CASE, cycle_down_double_3d, THREE_D, launch_down, double)
    OPERATORS_IN_2D(TYPED_CASE, cycle_up_double_3d, THREE_D, launch_up, double)
    OPERATORS_IN_2D(TYPED_CASE, cycle_top_double_3d, THREE_D, launch_top, double)
  default:
    return nullptr;
  }
}
