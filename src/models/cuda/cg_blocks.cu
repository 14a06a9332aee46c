/* One-pass CG with jac_block, in 2D: cg_block_pass of src/kernels/fused_cg.h, as a march that takes
 * one of the preconditioner's blocks of rows in each turn. */
#include "src/models/cuda/precision.cuh"
#include "src/models/cuda/stencil.cuh"
#include "src/models/cuda/tuned.cuh"

namespace {

constexpr int BLOCK_PASS_REACH = 2; /* along x */

#define EACH_ROW(n) _Pragma("unroll") for (int n = 0; n < BLOCK_ROWS; n++)

template <int VARIANT> struct BlockRow {
  LayerOperator<VARIANT> op;
  Pair z, diagonal, Ad;
};

/* The Thomas algorithm: replaces each row's Ad by M^-1 A d. */
template <int VARIANT> __device__ __forceinline__ void solve_block(BlockRow<VARIANT> *rows) {
  Pair ratio[BLOCK_ROWS];
  EACH_ROW(n) {
    const Pair south = rows[n].op.back;
    const Pair pivot = n > 0 ? rows[n].diagonal - south * ratio[n - 1] : rows[n].diagonal;
    const Pair inverse = {Precision<double>::quotient(1, pivot.left),
                          Precision<double>::quotient(1, pivot.right)};
    ratio[n] = rows[n + 1].op.back * inverse;
    rows[n].Ad = (n > 0 ? rows[n].Ad + south * rows[n - 1].Ad : rows[n].Ad) * inverse;
  }
#pragma unroll
  for (int n = BLOCK_ROWS - 2; n >= 0; n--)
    rows[n].Ad = rows[n].Ad + ratio[n] * rows[n + 1].Ad;
}

template <int VARIANT>
__global__ void __launch_bounds__(STRIP_THREADS<VARIANT>)
    cg_block_pass(Common common, cg_block_pass_arguments arguments) {
  Strip<BLOCK_PASS_REACH, VARIANT> strip(common);
  struct Layer {
    Coefficients coefficients;
    Pair z, d, x;
  };
  auto load_layer = [&](int j) {
    return Layer{load_coefficients(strip, arguments, j), strip.load(arguments.z, j),
                 strip.load(arguments.d, j),
                 VARIANT & UPDATES_X ? strip.load_own(arguments.x, j) : Pair{}};
  };
  await_earlier_kernels();
  const Layer below = load_layer(strip.first - 1), lowest = load_layer(strip.first);
  const Scalars s = common.state->scalars;
  if (s.progress != RUNNING)
    return;

  LayerOperators<1, VARIANT> operators = {{}, below.coefficients.c};
  Stencil stencil = {below.z + s.beta * below.d, {}};
  BlockRow<VARIANT> rows[BLOCK_ROWS + 1]; /* the last starts the next block */
  /* Returns A d on the row before. */
  auto take = [&](const Layer &layer, int j, BlockRow<VARIANT> &row) {
    const Pair direction = layer.z + s.beta * layer.d;
    strip.store(arguments.next_d, j, direction);
    if (VARIANT & UPDATES_X)
      strip.store(arguments.x, j, layer.x + (s.previous_alpha * layer.d + s.alpha * direction));
    operators.add(strip, arguments.weights, layer.coefficients);
    row = {operators.of[0], layer.z, {}, {}};
    return stencil.take(strip, direction, row.op);
  };
  take(lowest, strip.first, rows[BLOCK_ROWS]);

  Pair z_before = {}, rz = {}, z_energy = {};
  for (int j = strip.first; j <= strip.end; j += BLOCK_ROWS) {
    Layer layers[BLOCK_ROWS];
    EACH_ROW(n) layers[n] = load_layer(j + n + 1);
    rows[0] = rows[BLOCK_ROWS];
    EACH_ROW(n) {
      rows[n].Ad = take(layers[n], j + n + 1, rows[n + 1]);
      rows[n].diagonal = rows[n].op.diagonal(strip, rows[n + 1].op);
    }
    solve_block(rows);
    EACH_ROW(n) {
      const Pair z = rows[n].z - s.alpha * rows[n].Ad, along = z - z_before;
      const Pair south = rows[n].op.back, with_row = rows[n].op.plus_energy(z_energy, strip, z);
      strip.store(arguments.next_z, j + n, z);
      if (strip.owns(j + n)) {
        rz = rz + z * (n > 0 ? rows[n].diagonal * z - 2 * south * z_before : rows[n].diagonal * z);
        z_energy = with_row;
      }
      if (strip.owns(j + n - 1))
        z_energy = z_energy + south * along * along;
      z_before = z;
    }
  }
  const Box &box = common.parameters.box;
  finish_grid<2, STRIP_THREADS<VARIANT>>(
      common, sums_of(strip.own_total(rz, box), strip.own_total(z_energy, box), 0));
}

/* The most rows that a block marches over in 2D. Taller strips reread fewer margin rows. */
constexpr int CG_ROWS = 256;

template <int VARIANT> void launch_cg_block_pass(Backend *backend, const Launch *launch) {
  march<BLOCK_PASS_REACH, VARIANT, cg_block_pass<VARIANT>>(backend, launch, CG_ROWS, BLOCK_ROWS);
}

} // namespace

Launcher cg_blocks_launcher(CopyId copy) {
  switch (copy) {
    X_UPDATES_IN_2D(CASE, cg_block_pass, 0, launch_cg_block_pass)
  default:
    return nullptr;
  }
}
