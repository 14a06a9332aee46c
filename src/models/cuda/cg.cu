/* cg_lean (src/kernels/fused_cg.h) and mg_advance (advance.inc) as marches. See strip.cuh. */
#include "src/models/cuda/precision.cuh"
#include "src/models/cuda/stencil.cuh"
#include "src/models/cuda/tuned.cuh"

namespace {

constexpr int CG_REACH = 3, ADVANCE_REACH = 1;

/* The fastest unrolling, as measured. With stored faces in 3D there are no registers to spare. */
constexpr int cg_turns_unrolled(int variant) {
  const int operator_bits = variant & (THREE_D | STORED);
  return operator_bits == 0 ? 2 : operator_bits == (THREE_D | STORED) ? 1 : 3;
}
template <int VARIANT> constexpr int CG_UNROLLING = cg_turns_unrolled(VARIANT);

/* Each turn loads layer j of the last direction. That completes z and the new direction on layer j
 * - 1, which in turn complete the new z on layer j - 2. */
template <int VARIANT>
__global__ void __launch_bounds__(STRIP_THREADS<VARIANT>)
    cg_lean(Common common, cg_lean_arguments arguments) {
  Strip<CG_REACH, VARIANT> strip(common);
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
  const int first_counted = max(strip.first, counted.lo[strip.AXIS]),
            end_counted = min(strip.end, counted.hi[strip.AXIS]);
  /* Prefetching before the wait also loads the arguments while the previous kernel still runs. */
  strip.prefetch(arguments.c, first_counted - 1);
  strip.prefetch(arguments.d, first_counted - 1);
  await_earlier_kernels();
  Layer coming = load_layer(strip.first - 2);
  const Scalars s = common.state->scalars;
  if (s.progress != RUNNING)
    return;

  LayerOperators<2, VARIANT> operators = {};
  Stencil old_stencil = {}, stencil = {};
  Pair z_before = {}, new_z_before = {}, rz = {}, z_energy = {};
  LayerOperator<VARIANT> oldest = {};
  auto counts = [&](int j) { return j >= first_counted && j < end_counted; };
#pragma unroll CG_UNROLLING < VARIANT>
  for (int j = strip.first - 2; j <= strip.end + 2; j++) {
    Layer layer = coming;
    if (j < strip.end + 2)
      coming = load_layer(j + 1);
    strip.prefetch(arguments.c, j + 1);
    strip.prefetch(arguments.d, j + 1);
    strip.prefetch(arguments.older_d, j);
    if (VARIANT & UPDATES_X)
      strip.prefetch(arguments.x, j);
    operators.add(strip, arguments.weights, layer.coefficients);
    Pair d = old_stencil.held;
    Pair z =
        (d - s.previous_beta * layer.older_d_before) -
        s.previous_alpha * operators.scaled(0, old_stencil.take(strip, layer.d, operators.of[0]));
    Pair direction = z + s.beta * d;
    strip.store(arguments.next_d, j - 1, direction);
    if (VARIANT & UPDATES_X)
      strip.store(arguments.x, j - 1,
                  layer.x_before + (s.older_alpha * layer.older_d_before + s.previous_alpha * d +
                                    s.alpha * direction));

    Pair new_z =
        z_before - s.alpha * operators.scaled(1, stencil.take(strip, direction, operators.of[1]));
    Pair with_layer = oldest.plus_energy(z_energy, strip, new_z), along = new_z - new_z_before;
    Pair r = VARIANT & SCALED ? oldest.diagonal(strip, operators.of[1]) * new_z : new_z;
    if (counts(j - 2)) {
      rz = rz + r * new_z;
      z_energy = with_layer;
    }
    if (counts(j - 3))
      z_energy = z_energy + oldest.back * along * along;
    oldest = operators.of[1];
    z_before = z;
    new_z_before = new_z;
  }
  finish_grid<2, STRIP_THREADS<VARIANT>>(
      common, sums_of(strip.own_total(rz, counted), strip.own_total(z_energy, counted), 0));
}

template <int VARIANT, typename Real>
__global__ void __launch_bounds__(STRIP_THREADS<VARIANT>)
    mg_advance(Common common, typename Precision<Real>::Advance arguments) {
  using Two = typename Precision<Real>::Two;
  constexpr bool UPDATES = VARIANT & UPDATES_X;
  Strip<ADVANCE_REACH, VARIANT> strip(common);
  struct Layer {
    Coefficients coefficients;
    Pair r_before, x;
    Two scaled_r_before, z, d, older_d;
  };
  auto load_layer = [&](int j) {
    return Layer{load_coefficients(strip, arguments, j),
                 UPDATES ? strip.load_own(arguments.r, j - 1) : Pair{},
                 UPDATES ? strip.load_own(arguments.x, j) : Pair{},
                 !UPDATES && strip.stores(j - 1)
                     ? strip.template load_as<Two>(arguments.scaled_r, j - 1)
                     : Two{},
                 strip.template load_as<Two>(arguments.z, j),
                 strip.template load_as<Two>(arguments.d, j),
                 UPDATES ? strip.template load_as<Two>(arguments.older_d, j) : Two{}};
  };
  await_earlier_kernels();
  Layer layer = load_layer(strip.first - 1), coming = load_layer(strip.first);
  const Scalars s = common.state->scalars;
  if (s.progress != RUNNING)
    return;

  const double previous_alpha = s.previous_alpha * (arguments.steps > 1),
               older_alpha = s.older_alpha * (arguments.steps > 2), unscale = 1 / s.previous_scale;
  auto direction_in = [beta = (Real)s.beta](const Layer &given) {
    return Two{fma(beta, given.d.x, given.z.x), fma(beta, given.d.y, given.z.y)};
  };
  /* Neighbouring strips must round it alike, so the compiler is left nothing to contract. */
  auto change_in = [&](const Layer &given) {
    const Two direction = direction_in(given);
    auto total = [&](double newest, double d, double older_d) {
      return UPDATES ? fma(older_alpha, older_d, fma(previous_alpha, d, s.alpha * newest))
                     : s.alpha * newest;
    };
    return Pair{total(direction.x, given.d.x, given.older_d.x),
                total(direction.y, given.d.y, given.older_d.y)};
  };
  LayerOperators<1, VARIANT> operators = {{}, layer.coefficients.c};
  Stencil stencil = {change_in(layer), {}};
  Pair rr = {};
#pragma unroll 2
  for (int j = strip.first; j <= strip.end; j++) {
    layer = coming;
    if (j < strip.end)
      coming = load_layer(j + 1);
    strip.prefetch(arguments.c, j + 1);
    if (UPDATES) {
      strip.prefetch(arguments.r, j);
      strip.prefetch(arguments.x, j + 1);
    } else {
      strip.prefetch(arguments.z, j + 1);
      strip.prefetch(arguments.d, j + 1);
      strip.prefetch(arguments.scaled_r, j);
    }
    const Pair change = change_in(layer);
    strip.store(arguments.next_d, j, direction_in(layer));
    if (UPDATES)
      strip.store(arguments.x, j, layer.x + change);

    operators.add(strip, arguments.weights, layer.coefficients);
    const Pair before =
        UPDATES ? layer.r_before : unscale * Pair{layer.scaled_r_before.x, layer.scaled_r_before.y};
    const Pair r = before - stencil.take(strip, change, operators.of[0]);
    if (UPDATES)
      strip.store(arguments.r, j - 1, r);
    strip.store(arguments.scaled_r, j - 1,
                Two{(Real)(s.scale * r.left), (Real)(s.scale * r.right)});
    if (strip.owns(j - 1))
      rr = rr + r * r;
  }
  finish_grid<1, STRIP_THREADS<VARIANT>>(common,
                                         sums_of(strip.own_total(rr, common.parameters.box), 0, 0));
}

/* The most rows that a block marches over in 2D. Taller strips reread fewer margin rows. */
constexpr int CG_ROWS = 256, ADVANCE_ROWS = 32;

template <int VARIANT> void launch_cg_lean(Backend *backend, const Launch *launch) {
  march<CG_REACH, VARIANT, cg_lean<VARIANT>>(backend, launch, CG_ROWS);
}

template <int VARIANT, typename Real>
void launch_mg_advance(Backend *backend, const Launch *launch) {
  march<ADVANCE_REACH, VARIANT, mg_advance<VARIANT, Real>>(backend, launch, ADVANCE_ROWS);
}

} // namespace

Launcher cg_launcher(CopyId copy) {
  switch (copy) {
    CG_VARIANTS(CASE, cg_lean, 0, launch_cg_lean)
    X_UPDATES(TYPED_CASE, mg_advance_float, 0, launch_mg_advance, float)
    X_UPDATES(TYPED_CASE, mg_advance_double, 0, launch_mg_advance, double)
  default:
    return nullptr;
  }
}
