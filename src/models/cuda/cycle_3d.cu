/* The V-cycle's way down, and its way up, on a 3D level, each as one march along z. A block holds a
 * pencil: a square of columns along z, 2 x 2 to a thread. Each half sweep runs one plane behind the
 * last. So in one turn, the cells that a thread updates all lie in two of its columns, which are
 * called active, and its neighbours read only the other two. src/kernels/cycle.inc has the
 * arithmetic. */
#include "src/models/cuda/precision.cuh"
#include "src/models/cuda/strip.cuh"
#include "src/models/cuda/tuned.cuh"

namespace {

constexpr int THREADS_ACROSS = 16, PENCIL_THREADS = THREADS_ACROSS * THREADS_ACROSS;

/* Along a side, without the margin. */
constexpr int PENCIL_CELLS = 2 * THREADS_ACROSS - 2 * HALF_SWEEPS;

#define BOTH(n) _Pragma("unroll") for (int n = 0; n < 2; n++)

/* Pencils start on even cells, so that no coarse cell is split between two. */
__host__ __device__ inline int pencils_along(Box box, int axis) {
  return (box.hi[axis] - (box.lo[axis] & -4) + PENCIL_CELLS - 1) / PENCIL_CELLS;
}

/* The nearest cell of a box, along one axis. */
__device__ __forceinline__ int within(const Box &box, int axis, int cell) {
  return min(max(cell, box.lo[axis]), box.hi[axis] - 1);
}

/* Turns go in pairs, so that the compiler knows which columns are active. They are those that hold
 * the newest plane's red cells. */
template <int PARITY> struct Turn {
  static __device__ __forceinline__ int active_in(int row) { return (row + PARITY + RED) & 1; }
};

template <int VARIANT, typename Real, typename Arguments> struct Pencil {
  using Two = typename Precision<Real>::Two;
  using Four = typename Precision<Real>::Four;

  /* Indexed [row][column]. Faces start with the west or south one. */
  struct Plane {
    Real kx[2][3], ky[3][2], kz[2][2], mass[2][2], rhs[2][2], z[2][2];
  };

  const Parameters &p;
  const Arguments &arguments;
  int i, j, first, end; /* its first column, and the planes that it stores */
  bool is_inner, stores[2][2];
  unsigned rows[2], west_of[2], south, prefetched; /* offsets within a plane */
  Plane planes[HALF_SWEEPS + 2] = {};              /* number n is n behind the newest */
  /* Other threads' z beside each row's active cells, in planes 1 to 4. */
  Real along_x[2][HALF_SWEEPS], along_y[2][HALF_SWEEPS];

  /* Beyond the fields it reads their edge instead. No stored cell depends on that. */
  __device__ __forceinline__ Pencil(const Common &common, const Arguments &given)
      : p(common.parameters), arguments(given) {
    const unsigned across = pencils_along(p.box, X), up = pencils_along(p.box, Y);
    const int x = 2 * (int)(threadIdx.x % THREADS_ACROSS) - HALF_SWEEPS;
    const int y = 2 * (int)(threadIdx.x / THREADS_ACROSS) - HALF_SWEEPS;
    i = (p.box.lo[X] & -4) + (int)(blockIdx.x % across) * PENCIL_CELLS + x;
    j = (p.box.lo[Y] & -4) + (int)(blockIdx.x / across % up) * PENCIL_CELLS + y;
    first = (p.box.lo[Z] & -2) + (int)(blockIdx.x / across / up) * common.block_rows;
    end = min(first + common.block_rows, (p.box.hi[Z] + 1) & -2);
    is_inner = x >= 0 && x < PENCIL_CELLS && y >= 0 && y < PENCIL_CELLS;
    const int left = within(p.extent, X, i) & -2;
    BOTH(row) {
      rows[row] = offset_of(left, j + row);
      west_of[row] = offset_of(left - 1, j + row);
      BOTH(column) stores[row][column] = is_inner && plane_holds(p.box, i + column, j + row);
    }
    south = offset_of(left, j - 1);
    prefetched = threadIdx.x % 2 ? rows[1] : rows[0];
  }

  __device__ __forceinline__ unsigned offset_of(int x, int y) const {
    return (unsigned)(within(p.extent, X, x) - p.extent.lo[X] +
                      (within(p.extent, Y, y) - p.extent.lo[Y]) * p.frame.pitch);
  }

  template <typename Float> __device__ __forceinline__ Float *plane_of(Float *field, int k) const {
    return field + (within(p.extent, Z, k) - p.extent.lo[Z]) * p.frame.plane;
  }

  static __device__ __forceinline__ void load_two(Real *to, const Real *from) {
    const Two two = *(const Two *)from;
    to[0] = two.x, to[1] = two.y;
  }

  __device__ __forceinline__ void prefetch(const Real *field, int k, unsigned offset) const {
    constexpr int AHEAD = 3;
    prefetch_to_cache(plane_of(field, min(k + AHEAD, end + HALF_SWEEPS - 1)) + offset);
  }

  __device__ __forceinline__ Plane read(int k) const {
    Plane plane = {};
    load_two(plane.ky[0], plane_of(arguments.ky, k) + south);
    BOTH(row) {
      plane.kx[row][0] = plane_of(arguments.kx, k)[west_of[row]];
      load_two(plane.kx[row] + 1, plane_of(arguments.kx, k) + rows[row]);
      load_two(plane.ky[row + 1], plane_of(arguments.ky, k) + rows[row]);
      load_two(plane.kz[row], plane_of(arguments.kz, k) + rows[row]);
      load_two(plane.rhs[row], plane_of(arguments.rhs, k) + rows[row]);
      if (VARIANT & STORED)
        load_two(plane.mass[row], plane_of(arguments.mass, k) + rows[row]);
    }
    return plane;
  }

  __device__ __forceinline__ Plane load(int k) const {
    const Plane plane = read(k);
    prefetch(arguments.kx, k, prefetched);
    prefetch(arguments.ky, k, prefetched);
    prefetch(arguments.kz, k, prefetched);
    prefetch(arguments.rhs, k, prefetched);
    if (VARIANT & STORED)
      prefetch(arguments.mass, k, prefetched);
    return plane;
  }

  /* planes[n], when k is the newest. Doubles would not fit in registers, so most are read again
   * from the cache. The compiler keeps only what is used. */
  __device__ __forceinline__ Plane behind(int n, int k) const {
    if (sizeof(Real) == sizeof(float))
      return planes[n];
    Plane plane = read(k - n);
    BOTH(row) BOTH(column) {
      plane.kz[row][column] = planes[n].kz[row][column];
      plane.z[row][column] = planes[n].z[row][column];
    }
    return plane;
  }

  __device__ __forceinline__ Real mass_in(const Plane &plane, int k, int row, int column) const {
    return VARIANT & STORED
               ? plane.mass[row][column]
               : Precision<Real>::cells_in(arguments.spans, THREE_D, i + column, j + row, k);
  }

  /* Moves on by a plane, and fetches the neighbours' z. */
  template <typename Turn>
  __device__ __forceinline__ void advance(Turn turn, const Plane &newest,
                                          Four (*shared)[PENCIL_THREADS]) {
    _Pragma("unroll") for (int n = HALF_SWEEPS + 1; n > 0; n--) planes[n] = planes[n - 1];
    planes[0] = newest;
    BOTH(row) {
      const int idle = 1 - turn.active_in(row);
      shared[row][threadIdx.x] = Four{planes[1].z[row][idle], planes[2].z[row][idle],
                                      planes[3].z[row][idle], planes[4].z[row][idle]};
    }
    __syncthreads();
    auto fetch = [](Real *to, Four four) {
      to[0] = four.x, to[1] = four.y, to[2] = four.z, to[3] = four.w;
    };
    BOTH(row) {
      fetch(along_x[row],
            shared[row][(threadIdx.x + (turn.active_in(row) ? 1 : -1)) % PENCIL_THREADS]);
      fetch(along_y[row], shared[1 - row][(threadIdx.x + (row ? THREADS_ACROSS : -THREADS_ACROSS)) %
                                          PENCIL_THREADS]);
    }
  }

  /* Adds k * term(neighbour's z) to `total`, for each face of an active cell in `own`, which is
   * planes[n]. */
  template <typename Term>
  __device__ __forceinline__ Real over_faces(Real total, const Plane &own, int n, int row,
                                             int column, Term term) const {
    total += own.kx[row][1] * term(own.z[row][1 - column]);
    total += own.ky[1][column] * term(own.z[1 - row][column]);
    total += planes[n + 1].kz[row][column] * term(planes[n + 1].z[row][column]);
    total += own.kx[row][column ? 2 : 0] * term(along_x[row][n - 1]);
    total += own.ky[row ? 2 : 0][column] * term(along_y[row][n - 1]);
    return total + own.kz[row][column] * term(planes[n - 1].z[row][column]);
  }

  /* It is found afresh each time, since there are no registers to keep it in. */
  __device__ __forceinline__ Real inverse_diagonal(const Plane &own, int n, int k, int row,
                                                   int column) const {
    return Precision<Real>::quotient(1, mass_in(own, k - n, row, column) + own.kx[row][column] +
                                            own.kx[row][column + 1] + own.ky[row][column] +
                                            own.ky[row + 1][column] + own.kz[row][column] +
                                            planes[n + 1].kz[row][column]);
  }

  template <typename Turn>
  __device__ __forceinline__ void smooth(Turn turn, int k, int half_sweeps, int over_relaxed) {
    const Real relaxation = arguments.relaxation;
    _Pragma("unroll") for (int n = 1; n <= half_sweeps; n++) {
      const Plane own = behind(n, k);
      BOTH(row) {
        const int column = turn.active_in(row);
        const Real solved =
            inverse_diagonal(own, n, k, row, column) *
            over_faces(own.rhs[row][column], own, n, row, column, [](Real z) { return z; });
        planes[n].z[row][column] = n == over_relaxed
                                       ? relaxation * solved + (1 - relaxation) * own.z[row][column]
                                       : solved;
      }
    }
  }

  __device__ __forceinline__ bool owns(int k) const { return k >= first && layer_is_in(p.box, k); }

  /* Calls work(turn, k) for each plane, once it is the newest. */
  template <typename Load, typename Work>
  __device__ __forceinline__ void march(Load load_plane, Work work) {
    __shared__ Four shared[2][2][PENCIL_THREADS]; /* two buffers save a second barrier */
    planes[0] = read(first - HALF_SWEEPS - 1);
    Plane coming = load_plane(Turn<0>(), first - HALF_SWEEPS);
#pragma unroll 1
    for (int k = first - HALF_SWEEPS; k < end + HALF_SWEEPS; k += 2) {
      const Plane even = coming, odd = load_plane(Turn<1>(), k + 1);
      advance(Turn<0>(), even, shared[0]);
      work(Turn<0>(), k);
      coming = load_plane(Turn<0>(), k + 2);
      advance(Turn<1>(), odd, shared[1]);
      work(Turn<1>(), k + 1);
    }
  }

  /* `parts` has each column's residuals, summed over the planes that merge. */
  __device__ __forceinline__ void restrict_to(Real *field, int k, Real (&parts)[2][2]) const {
    const Coarsening &coarse = arguments.coarse;
    const int *shift = coarse.shift.along;
    const int x = i >> shift[X], y = j >> shift[Y], z = k >> shift[Z];
    if (!is_inner || k < first || !layer_is_in(coarse.box, z))
      return;
    BOTH(row) parts[row][0] += shift[X] ? parts[row][1] : 0;
    BOTH(column) parts[0][column] += shift[Y] ? parts[1][column] : 0;
    BOTH(row) BOTH(column) {
      if (!(row & shift[Y]) && !(column & shift[X]) && plane_holds(coarse.box, x + column, y + row))
        field[index_in(coarse.frame, x + column, y + row, z)] = parts[row][column];
    }
  }
};

/* The first half sweep starts from zero and needs no neighbours, so the last stage is free to find
 * the residual. The way up needs only the red cells, so those of two rows are kept in the first. */
template <int VARIANT, typename Real>
__global__ void __launch_bounds__(PENCIL_THREADS, 1)
    cycle_down_3d(Common common, typename Precision<Real>::Down arguments) {
  using Two = typename Precision<Real>::Two;
  Pencil<VARIANT, Real, typename Precision<Real>::Down> pencil(common, arguments);
  await_earlier_kernels();
  if (common.state->scalars.progress != RUNNING)
    return;
  Real parts[2][2] = {};
  auto load = [&](auto, int k) { return pencil.load(k); };
  pencil.march(load, [&](auto turn, int k) {
    auto &newest = pencil.planes[0];
    BOTH(row) {
      const int red = turn.active_in(row);
      newest.z[row][red] = newest.rhs[row][red] * pencil.inverse_diagonal(newest, 0, k, row, red);
    }
    pencil.smooth(turn, k, HALF_SWEEPS - 1, OVER_RELAXED_DOWN);

    const int done = k - HALF_SWEEPS;
    const auto last = pencil.behind(HALF_SWEEPS, k);
    Real reds[2];
    BOTH(row) {
      const int red = turn.active_in(row);
      const Real here = reds[red] = last.z[row][red];
      parts[row][red] +=
          pencil.over_faces(last.rhs[row][red] - pencil.mass_in(last, done, row, red) * here, last,
                            HALF_SWEEPS, row, red, [here](Real z) { return z - here; });
    }
    if (pencil.owns(done) &&
        (pencil.stores[0][0] | pencil.stores[0][1] | pencil.stores[1][0] | pencil.stores[1][1]))
      *(Two *)(pencil.plane_of(arguments.smoothed, done) + pencil.rows[0]) = Two{reds[0], reds[1]};
    if (turn.active_in(0) != RED || !arguments.coarse.shift.along[Z]) {
      pencil.restrict_to(arguments.coarse_rhs, done, parts);
      BOTH(row) BOTH(column) parts[row][column] = 0;
    }
  });
}

/* Finds a thread's coarse cells. Beyond those that the sweeps reach, it takes the nearest. */
template <typename Real> struct Parents {
  const Coarsening &coarse;
  Box reached;
  const Real *first;
  int to_next_row, to_next_column;

  __device__ __forceinline__ Parents(const Parameters &p, const Coarsening &given,
                                     const Real *coarse_z, int i, int j)
      : coarse(given) {
    _Pragma("unroll") for (int axis = 0; axis < AXES; axis++) {
      reached.lo[axis] = max(p.box.lo[axis] - HALF_SWEEPS, p.extent.lo[axis]);
      reached.hi[axis] = min(p.box.hi[axis] + HALF_SWEEPS, p.extent.hi[axis]);
    }
    first = coarse_z + index_in(coarse.frame, along(X, i), along(Y, j), 0);
    to_next_row = (along(Y, j + 1) - along(Y, j)) * (int)coarse.frame.pitch;
    to_next_column = along(X, i + 1) - along(X, i);
  }

  __device__ __forceinline__ int along(int axis, int cell) const {
    return within(reached, axis, cell) >> coarse.shift.along[axis];
  }

  __device__ __forceinline__ Real at(int k, int row, int column) const {
    return (first + along(Z, k) * coarse.frame.plane)[row * to_next_row + column * to_next_column];
  }
};

/* Only red cells need the correction, since the first half sweep overwrites the black ones. So
 * until a plane is the newest, each black cell's z holds the correction of the red one in its row.
 */
template <int SUMS, int VARIANT, typename Real>
__global__ void __launch_bounds__(PENCIL_THREADS, 1)
    cycle_up_3d(Common common, typename Precision<Real>::Up arguments) {
  using Two = typename Precision<Real>::Two;
  Pencil<VARIANT, Real, typename Precision<Real>::Up> pencil(common, arguments);
  const Parents<Real> parents(common.parameters, arguments.coarse, arguments.coarse_z, pencil.i,
                              pencil.j);
  await_earlier_kernels();
  if (common.state->scalars.progress != RUNNING)
    return;
  auto load = [&](auto turn, int k) {
    auto plane = pencil.load(k);
    Real reds[2];
    pencil.load_two(reds, pencil.plane_of(arguments.smoothed, k) + pencil.rows[0]);
    pencil.prefetch(arguments.smoothed, k, pencil.rows[0]);
    BOTH(row) {
      const int red = turn.active_in(row);
      plane.z[row][red] = reds[red];
      plane.z[row][1 - red] = parents.at(k, row, red);
    }
    return plane;
  };
  Real rz = 0, z_energy = 0;
  pencil.march(load, [&](auto turn, int k) {
    auto &newest = pencil.planes[0];
    BOTH(row)
    newest.z[row][turn.active_in(row)] +=
        arguments.coarse.weight * newest.z[row][1 - turn.active_in(row)];
    pencil.smooth(turn, k, HALF_SWEEPS, OVER_RELAXED_UP + 1);

    const int done = k - HALF_SWEEPS;
    const auto last = pencil.behind(HALF_SWEEPS, k);
    if (!pencil.owns(done))
      return;
    BOTH(row) {
      Real *pair = pencil.plane_of(arguments.z, done) + pencil.rows[row];
      const bool both = pencil.stores[row][0] && pencil.stores[row][1];
      if (both)
        *(Two *)pair = Two{last.z[row][0], last.z[row][1]};
      BOTH(column) {
        const Real here = last.z[row][column];
        Real energy = (VARIANT & STORED ? last.mass[row][column] : 1) * here * here;
        if (column == turn.active_in(row))
          energy = pencil.over_faces(energy, last, HALF_SWEEPS, row, column,
                                     [here](Real z) { return (here - z) * (here - z); });
        if (pencil.stores[row][column] && !both)
          pair[column] = here;
        rz += pencil.stores[row][column] ? last.rhs[row][column] * here : 0;
        z_energy += pencil.stores[row][column] ? energy : 0;
      }
    }
  });
  finish_grid<SUMS, PENCIL_THREADS>(common, sums_of(rz, arguments.unit * z_energy, 0));
}

template <auto FUNCTION> void launch_pencils(Backend *backend, const Launch *launch) {
  static const int resident = resident_blocks((const void *)FUNCTION, PENCIL_THREADS);
  const Box box = launch->parameters.box;
  const int64_t pencils = (int64_t)pencils_along(box, X) * pencils_along(box, Y);
  const int planes = box.hi[Z] - round_down(box.lo[Z], 2);
  const int layers = layers_for_planes(pencils, planes, resident * multiprocessors(backend),
                                       2 * HALF_SWEEPS + 3, 2);
  enqueue(backend, (const void *)FUNCTION, *launch,
          {pencils * divide_up(planes, layers), PENCIL_THREADS, layers});
}

template <int VARIANT, typename Real> void launch_down(Backend *backend, const Launch *launch) {
  launch_pencils<cycle_down_3d<VARIANT, Real>>(backend, launch);
}

template <int VARIANT, typename Real> void launch_up(Backend *backend, const Launch *launch) {
  launch_pencils<cycle_up_3d<0, VARIANT, Real>>(backend, launch);
}

template <int VARIANT, typename Real> void launch_top(Backend *backend, const Launch *launch) {
  launch_pencils<cycle_up_3d<2, VARIANT, Real>>(backend, launch);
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
