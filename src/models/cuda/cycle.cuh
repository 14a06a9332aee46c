/* A level's way down, and its way up, each as one kernel. A block holds a square of cells in its
 * threads' registers, a patch to each. Every half sweep spoils one more cell from the square's
 * edge, so the outer ring of patches is margin. src/kernels/cycle.inc has the arithmetic. */
#ifndef TEALEAF_SRC_MODELS_CUDA_CYCLE_CUH
#define TEALEAF_SRC_MODELS_CUDA_CYCLE_CUH

#include "src/box.h"
#include "src/models/cuda/reduce.cuh"

constexpr int PATCH = HALF_SWEEPS, PATCHES_ACROSS = 16;
constexpr int SQUARE_THREADS = PATCHES_ACROSS * PATCHES_ACROSS;
constexpr int SQUARE_CELLS = (PATCHES_ACROSS - 2) * PATCH; /* along a side, without the margin */

#define EACH_OF_PATCH(n) _Pragma("unroll") for (int n = 0; n < PATCH; n++)

/* Squares start on multiples of PATCH, so a cell's colour follows from its place in its patch. */
__host__ __device__ inline int squares_along(int first, int end) {
  return (end - (first & -PATCH) + SQUARE_CELLS - 1) / SQUARE_CELLS;
}

struct Patch {
  enum { KX, KY, RHS };
  const Parameters &p;
  int across, up; /* its place in the square */
  int i, j;       /* its first cell */
  /* All are indexed [row][column]. Faces start with the west or south one, and z has a border. */
  float kx[PATCH][PATCH + 1], ky[PATCH + 1][PATCH], rhs[PATCH][PATCH], z[PATCH + 2][PATCH + 2];

  __device__ __forceinline__ explicit Patch(const Arguments &arguments)
      : p(arguments.parameters), across((int)threadIdx.x % PATCHES_ACROSS),
        up((int)threadIdx.x / PATCHES_ACROSS), z() {
    unsigned squares = squares_along(p.box.x0, p.box.x1);

    i = (p.box.x0 & -PATCH) + (int)(blockIdx.x % squares) * SQUARE_CELLS + (across - 1) * PATCH;
    j = (p.box.y0 & -PATCH) + (int)(blockIdx.x / squares) * SQUARE_CELLS + (up - 1) * PATCH;
    await_earlier_kernels();
    load_row(ky[0], arguments.fields[KY], -1);
    EACH_OF_PATCH(row) {
      load_row(kx[row] + 1, arguments.fields[KX], row);
      load_row(ky[row + 1], arguments.fields[KY], row);
      load_row(rhs[row], arguments.fields[RHS], row);
      kx[row][0] = is_held(row) && i > p.extent.x0 ? at(arguments.fields[KX], row)[-1] : 0;
    }
  }

  __device__ __forceinline__ float *at(void *field, int row) const {
    return (float *)field + index_in(p.frame, i, j) + row * p.frame.pitch;
  }

  __device__ __forceinline__ bool is_held(int row) const {
    return i >= p.extent.x0 && i < p.extent.x1 && j + row >= p.extent.y0 && j + row < p.extent.y1;
  }

  __device__ __forceinline__ void load_row(float *to, void *field, int row) const {
    float4 four = is_held(row) ? *(const float4 *)at(field, row) : make_float4(0, 0, 0, 0);
    to[0] = four.x, to[1] = four.y, to[2] = four.z, to[3] = four.w;
  }

  __device__ __forceinline__ bool is_inner() const {
    return across > 0 && across < PATCHES_ACROSS - 1 && up > 0 && up < PATCHES_ACROSS - 1;
  }

  static __device__ __forceinline__ bool is_in(Box box, int i, int j) {
    return i >= box.x0 && i < box.x1 && j >= box.y0 && j < box.y1;
  }

  __device__ __forceinline__ float &z_at(int row, int column) { return z[row + 1][column + 1]; }

  __device__ __forceinline__ void store_z(void *field) {
    if (!is_inner())
      return;
    EACH_OF_PATCH(row) {
      if (is_in(p.box, i, j + row) && i + PATCH <= p.box.x1) {
        *(float4 *)at(field, row) =
            make_float4(z_at(row, 0), z_at(row, 1), z_at(row, 2), z_at(row, 3));
        continue;
      }
      EACH_OF_PATCH(column) {
        if (is_in(p.box, i + column, j + row))
          at(field, row)[column] = z_at(row, column);
      }
    }
  }

  /* Fetches the border cells that lie beside this patch's cells of one colour. */
  template <int COLOUR> __device__ __forceinline__ void fetch_border() {
    /* Colours alternate, so one barrier a call keeps writers and readers apart. */
    __shared__ float2 tops[SQUARE_THREADS], bottoms[SQUARE_THREADS];
    constexpr int OTHER = 1 - COLOUR;
    bottoms[threadIdx.x] = make_float2(z_at(0, OTHER), z_at(0, OTHER + 2));
    tops[threadIdx.x] = make_float2(z_at(PATCH - 1, COLOUR), z_at(PATCH - 1, COLOUR + 2));
    EACH_OF_PATCH(row) {
      if (colour_of(0, row) == COLOUR)
        z_at(row, -1) = from_previous_lane<PATCHES_ACROSS>(z_at(row, PATCH - 1));
      else
        z_at(row, PATCH) = from_next_lane<PATCHES_ACROSS>(z_at(row, 0));
    }
    __syncthreads();
    float2 south = tops[(threadIdx.x - PATCHES_ACROSS) % SQUARE_THREADS];
    float2 north = bottoms[(threadIdx.x + PATCHES_ACROSS) % SQUARE_THREADS];
    z_at(-1, COLOUR) = south.x, z_at(-1, COLOUR + 2) = south.y;
    z_at(PATCH, OTHER) = north.x, z_at(PATCH, OTHER + 2) = north.y;
  }

  __device__ __forceinline__ float identity(int row, int column) const {
    return identity_at_float(&p, i + column, j + row);
  }

  /* The sum over a cell's faces of k * term(neighbour's z). */
  template <typename Term>
  __device__ __forceinline__ float over_faces(int row, int column, Term term) {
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
      float inflow = FROM_ZERO ? 0 : over_faces(row, column, [](float z) { return z; });
      float faces = over_faces(row, column, [](float) { return 1.0F; });
      z_at(row, column) = __fdividef(rhs[row][column] + inflow, identity(row, column) + faces);
    }
  }

  __device__ __forceinline__ float red_residual(int row, int column) {
    if (colour_of(column, row) != RED)
      return 0;
    float here = z_at(row, column);
    return rhs[row][column] - identity(row, column) * here -
           over_faces(row, column, [here](float z) { return here - z; });
  }

  template <int X_SHIFT, int Y_SHIFT> __device__ __forceinline__ void restrict_to(void *field) {
    EACH_OF_PATCH(row) EACH_OF_PATCH(column) {
      if ((row & Y_SHIFT) || (column & X_SHIFT))
        continue;
      float total = red_residual(row, column) + (X_SHIFT ? red_residual(row, column | 1) : 0) +
                    (Y_SHIFT ? red_residual(row | 1, column) : 0) +
                    (X_SHIFT && Y_SHIFT ? red_residual(row | 1, column | 1) : 0);
      int coarse_i = (i + column) >> X_SHIFT, coarse_j = (j + row) >> Y_SHIFT;
      if (is_in(p.coarse_box, coarse_i, coarse_j))
        ((float *)field)[index_in(p.coarse_frame, coarse_i, coarse_j)] = total;
    }
  }

  /* Only red needs it, since black is smoothed first. */
  __device__ __forceinline__ void prolong(void *smoothed, void *coarse_z) {
    Box reached = {p.box.x0 - 2 * PATCH + 1, p.box.y0 - PATCH, p.box.x1 + PATCH, p.box.y1 + PATCH};
    EACH_OF_PATCH(row) {
      load_row(&z_at(row, 0), smoothed, row);
      const float *coarse = (float *)coarse_z + index_in(p.coarse_frame, 0, (j + row) >> p.y_shift);
      EACH_OF_PATCH(column) {
        if (colour_of(column, row) == RED)
          z_at(row, column) += is_in(reached, i, j + row) ? coarse[(i + column) >> p.x_shift] : 0;
      }
    }
  }

  /* The border still holds black's last values. */
  __device__ __forceinline__ Sums sums() {
    float rz = 0, z_energy = 0;
    EACH_OF_PATCH(row) EACH_OF_PATCH(column) {
      float here = z_at(row, column), energy = here * here;
      if (colour_of(column, row) == RED)
        energy += over_faces(row, column, [here](float z) { return (here - z) * (here - z); });
      if (is_in(p.box, i + column, j + row)) {
        rz += rhs[row][column] * here;
        z_energy += energy;
      }
    }
    return is_inner() ? sums_of(rz, z_energy, 0) : no_sums();
  }
};

static __global__ void __launch_bounds__(SQUARE_THREADS, 2) cycle_down(Arguments arguments) {
  enum { SMOOTHED = 3, COARSE_RHS };
  Patch patch(arguments);
  bool is_running = arguments.scalars->progress == RUNNING;
  patch.smooth<RED, true>();
  patch.smooth<BLACK>();
  patch.smooth<RED>();
  patch.smooth<BLACK>();
  patch.fetch_border<RED>();
  if (!is_running || !patch.is_inner())
    return;
  patch.store_z(arguments.fields[SMOOTHED]);
  if (patch.p.x_shift && patch.p.y_shift)
    patch.restrict_to<1, 1>(arguments.fields[COARSE_RHS]);
  else if (patch.p.x_shift)
    patch.restrict_to<1, 0>(arguments.fields[COARSE_RHS]);
  else if (patch.p.y_shift)
    patch.restrict_to<0, 1>(arguments.fields[COARSE_RHS]);
}

template <int SUMS>
__global__ void __launch_bounds__(SQUARE_THREADS, 2) cycle_up(Arguments arguments) {
  enum { SMOOTHED = 3, COARSE_Z, Z };
  Patch patch(arguments);
  bool is_running = arguments.scalars->progress == RUNNING;
  patch.prolong(arguments.fields[SMOOTHED], arguments.fields[COARSE_Z]);
  patch.smooth<BLACK>();
  patch.smooth<RED>();
  patch.smooth<BLACK>();
  patch.smooth<RED>();
  if (!is_running)
    return;
  patch.store_z(arguments.fields[Z]);
  finish_grid<SUMS, SQUARE_THREADS>(arguments, SUMS ? patch.sums() : no_sums());
}

#endif
