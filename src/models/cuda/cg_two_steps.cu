/* Two iterations of CG, and the sums for two more, in one march. src/kernels/fused_cg.h says what
 * it computes. */
#include "src/models/cuda/stencil.cuh"
#include "src/models/cuda/tuned.cuh"

namespace {

constexpr int TWO_STEPS_REACH = 5;

/* The sums of FINISH_TWO_STEPS. dz is finish.h's s: what the last step subtracted from z. */
template <int VARIANT> struct Products {
  Sums sums = no_sums();
  Pair w_before = {}, dz_before = {};

  __device__ __forceinline__ void add_energy(double weight, double w, double dz) {
    sums.of[SAS] += weight * dz * dz;
    sums.of[WAS] += weight * w * dz;
    sums.of[WAW] += weight * w * w;
  }

  template <typename Strip>
  __device__ __forceinline__ void add_layer(Strip &, const LayerOperator<VARIANT> &op,
                                            Pair diagonal, Cells counts, Cells counts_before,
                                            Pair z, Pair dz, Pair w) {
    const Pair w_across = w - Strip::east_of(w), dz_across = dz - Strip::east_of(dz);
    auto add_cell = [&](double Pair::*cell) {
      const double weight = VARIANT & SCALED ? diagonal.*cell : 1;
      sums.of[ZZ] += weight * z.*cell * z.*cell;
      sums.of[ZS] += weight * dz.*cell * z.*cell;
      sums.of[SS] += weight * dz.*cell * dz.*cell;
      sums.of[ZW] += weight * w.*cell * z.*cell;
      sums.of[WS] += weight * w.*cell * dz.*cell;
      sums.of[WW] += weight * w.*cell * w.*cell;
      if (VARIANT & (SCALED | STORED))
        add_energy(VARIANT & STORED ? op.mass.*cell : 1, w.*cell, dz.*cell);
      add_energy(op.east.*cell, w_across.*cell, dz_across.*cell);
    };
    if (counts.left)
      add_cell(&Pair::left);
    if (counts.right)
      add_cell(&Pair::right);
    if (counts_before.left)
      add_energy(op.back.left, w.left - w_before.left, dz.left - dz_before.left);
    if (counts_before.right)
      add_energy(op.back.right, w.right - w_before.right, dz.right - dz_before.right);
    w_before = w;
    dz_before = dz;
  }

  __device__ __forceinline__ Sums total() const {
    return VARIANT & (SCALED | STORED) ? sums : with_unit_masses(sums);
  }
};

/* Each turn loads layer j of the last direction. That completes the first new direction on layer j
 * - 1, the second on j - 2, z on j - 3, and w = w_scale M^-1 A z on j - 4. */
template <int VARIANT>
__global__ void __launch_bounds__(STRIP_THREADS<VARIANT>, 2)
    cg_two_steps(Common common, cg_two_steps_arguments arguments) {
  Strip<TWO_STEPS_REACH, VARIANT> strip(common);
  struct Layer {
    Coefficients coefficients;
    Pair d, older_d_before, x_before;
  };
  auto load_layer = [&](int j) {
    return Layer{load_coefficients(strip, arguments, j), strip.load(arguments.d, j),
                 strip.load(arguments.older_d, j - 1),
                 VARIANT & UPDATES_X ? strip.load_own(arguments.x, j - 1) : Pair{}};
  };
  const Box &counted = arguments.counted;
  const int first_counted = max(strip.first, counted.lo[Y]),
            end_counted = min(strip.end, counted.hi[Y]);
  const Cells columns = strip.own_cells(counted);
  auto counts = [&](int j) { return columns && (j >= first_counted && j < end_counted); };
  await_earlier_kernels();
  Layer coming = load_layer(strip.first - 4);
  const Scalars s = common.state->scalars;
  if (s.progress != RUNNING)
    return;

  LayerOperators<5, VARIANT> operators = {};
  Stencil of_last = {}, of_first = {}, of_second = {}, of_z = {};
  Pair z_behind[2] = {}, dz_behind = {}, x_behind = {};
  Products<VARIANT> products;
#pragma unroll 2
  for (int j = strip.first - 4; j <= strip.end + 4; j++) {
    const Layer layer = coming;
    if (j < strip.end + 4)
      coming = load_layer(j + 1);
    strip.prefetch(arguments.c, j + 1);
    strip.prefetch(arguments.d, j + 1);
    strip.prefetch(arguments.older_d, j);
    if (VARIANT & UPDATES_X)
      strip.prefetch(arguments.x, j);
    operators.add(strip, arguments.weights, layer.coefficients);
    auto product = [&](Stencil &stencil, int n, Pair v) {
      return operators.scaled(n, stencil.take(strip, v, operators.of[n]));
    };

    const Pair last = of_last.held, first_behind = of_first.held, new_z_behind = of_z.held;
    const Pair old_z =
        (last - s.older_beta * layer.older_d_before) - s.older_alpha * product(of_last, 0, layer.d);
    const Pair first = old_z + s.previous_beta * last;
    const Pair z = z_behind[0] - s.previous_alpha * product(of_first, 1, first);
    const Pair second = z + s.beta * first_behind;
    strip.store(arguments.next_older_d, j - 1, first);
    strip.store(arguments.next_d, j - 2, second);
    if (VARIANT & UPDATES_X) {
      strip.store(arguments.x, j - 2, x_behind + s.alpha * second);
      x_behind = layer.x_before + (s.oldest_alpha * layer.older_d_before + s.older_alpha * last +
                                   s.previous_alpha * first);
    }

    const Pair dz = s.alpha * product(of_second, 2, second);
    const Pair w = s.w_scale * product(of_z, 3, z_behind[1] - dz);
    products.add_layer(strip, operators.of[4], operators.of[4].diagonal(strip, operators.of[3]),
                       counts(j - 4), counts(j - 5), new_z_behind, dz_behind, w);
    z_behind[0] = old_z;
    z_behind[1] = z;
    dz_behind = dz;
  }
  finish_grid<MOST_SUMS, STRIP_THREADS<VARIANT>>(common, products.total());
}

/* The most rows that a block marches over in 2D. Taller strips reread fewer margin rows. */
constexpr int TWO_STEPS_ROWS = 512;

template <int VARIANT> void launch_cg_two_steps(Backend *backend, const Launch *launch) {
  march<TWO_STEPS_REACH, VARIANT, cg_two_steps<VARIANT>>(backend, launch, TWO_STEPS_ROWS);
}

} // namespace

Launcher cg_two_steps_launcher(CopyId copy) {
  switch (copy) {
    CG_VARIANTS_IN_2D(CASE, cg_two_steps, 0, launch_cg_two_steps)
  default:
    return nullptr;
  }
}
