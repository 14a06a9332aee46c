/* CG's updates as marching kernels. src/kernels/cg.h and advance.inc say what they compute. */
#ifndef TEALEAF_SRC_MODELS_CUDA_CG_CUH
#define TEALEAF_SRC_MODELS_CUDA_CG_CUH

#include "src/models/cuda/strip.cuh"

constexpr int CG_MARGIN = 4, ADVANCE_MARGIN = 2;

/* Each turn takes row j of the last direction. That completes z and the new direction on row j - 1,
 * and they complete the new z on row j - 2. */
template <int VARIANT>
__global__ void __launch_bounds__(STRIP_THREADS)
    cg_lean(Common common, cg_lean_arguments arguments) {
  constexpr bool IS_SCALED = VARIANT & SCALED;
  const Strip<CG_MARGIN> strip(common);
  struct Row {
    Pair c, d, older_d_below, x_below;
  };
  auto load_row = [&](int j) {
    return Row{strip.load(arguments.c, j), strip.load(arguments.d, j),
               strip.load(arguments.older_d, j - 1),
               VARIANT & UPDATES_X ? strip.load_own(arguments.x, j - 1) : Pair{}};
  };
  await_earlier_kernels();
  Row coming = load_row(strip.y0 - 2);
  const Scalars s = common.state->scalars;
  if (s.progress != RUNNING)
    return;

  RowOperators<2, IS_SCALED> operators = {};
  RowStencil old_image = {}, image = {};
  Pair z_below = {}, new_z_south = {}, rz = {}, z_energy = {};
  RowOperator below = {};
  const Box &counted = arguments.counted;
  const int first_counted = max(strip.y0, counted.lo[Y]),
            end_counted = min(strip.y1, counted.hi[Y]);
  auto counts = [&](int j) { return j >= first_counted && j < end_counted; };
#pragma unroll 2
  for (int j = strip.y0 - 2; j <= strip.y1 + 2; j++) {
    Row row = coming;
    if (j < strip.y1 + 2)
      coming = load_row(j + 1);
    strip.prefetch(arguments.c, j + 2);
    strip.prefetch(arguments.d, j + 2);
    strip.prefetch(arguments.older_d, j + 1);
    if (VARIANT & UPDATES_X)
      strip.prefetch(arguments.x, j + 1);
    operators.add_row(arguments.weights, row.c);
    Pair d = old_image.held;
    Pair z = (d - s.previous_beta * row.older_d_below) -
             s.previous_alpha * operators.scaled(0, old_image.take(row.d, operators.of[0]));
    Pair direction = z + s.beta * d;
    strip.store(arguments.next_d, j - 1, direction);
    if (VARIANT & UPDATES_X)
      strip.store(arguments.x, j - 1,
                  row.x_below + (s.older_alpha * row.older_d_below + s.previous_alpha * d +
                                 s.alpha * direction));

    Pair new_z = z_below - s.alpha * operators.scaled(1, image.take(direction, operators.of[1]));
    Pair across = new_z - east_of(new_z), along = new_z - new_z_south;
    Pair r = IS_SCALED ? diagonals(below, operators.of[1]) * new_z : new_z;
    if (counts(j - 2)) {
      rz = rz + r * new_z;
      z_energy = z_energy + new_z * new_z + below.east_faces * across * across;
    }
    if (counts(j - 3))
      z_energy = z_energy + below.south_faces * along * along;
    below = operators.of[1];
    z_below = z;
    new_z_south = new_z;
  }
  finish_grid<2, STRIP_THREADS>(
      common, sums_of(strip.own_total(rz, counted), strip.own_total(z_energy, counted), 0));
}

template <int VARIANT>
__global__ void __launch_bounds__(STRIP_THREADS)
    mg_advance(Common common, mg_advance_float_arguments arguments) {
  const Strip<ADVANCE_MARGIN> strip(common);
  struct Row {
    Pair c, r, x;
    float2 z, d;
  };
  auto load_row = [&](int j) {
    return Row{strip.load(arguments.c, j), strip.load_own(arguments.r, j),
               VARIANT & UPDATES_X ? strip.load_own(arguments.x, j) : Pair{},
               strip.at<float2>(arguments.z, j), strip.at<float2>(arguments.d, j)};
  };
  await_earlier_kernels();
  Row below = load_row(strip.y0 - 1), coming = load_row(strip.y0);
  const Scalars s = common.state->scalars;
  if (s.progress != RUNNING)
    return;

  auto rounded_direction = [beta = (float)s.beta](const Row &row) {
    return make_float2(fmaf(beta, row.d.x, row.z.x), fmaf(beta, row.d.y, row.z.y));
  };
  Pair direction_below = {rounded_direction(below).x, rounded_direction(below).y};
  Pair south_flow = {}, rr = {};
#pragma unroll 2
  for (int j = strip.y0; j <= strip.y1; j++) {
    Row row = coming;
    if (j < strip.y1)
      coming = load_row(j + 1);
    float2 rounded = rounded_direction(row);
    Pair direction = {rounded.x, rounded.y};
    strip.store(arguments.next_d, j, rounded);
    if (VARIANT & UPDATES_X)
      strip.store(arguments.x, j,
                  row.x + (s.previous_alpha * Pair{row.d.x, row.d.y} + s.alpha * direction));

    Pair east_faces = arguments.weights.along[X] * (below.c + east_of(below.c));
    Pair north_flow =
        arguments.weights.along[Y] * (below.c + row.c) * (direction_below - direction);
    Pair r = below.r - s.alpha * (direction_below + sideways_outflow(east_faces, direction_below) +
                                  (north_flow - south_flow));
    strip.store(arguments.r, j - 1, r);
    strip.store(arguments.scaled_r, j - 1,
                make_float2((float)(s.scale * r.left), (float)(s.scale * r.right)));
    if (strip.owns(j - 1))
      rr = rr + r * r;

    below = row;
    direction_below = direction;
    south_flow = north_flow;
  }
  finish_grid<1, STRIP_THREADS>(common, sums_of(strip.own_total(rr, common.parameters.box), 0, 0));
}

#endif
