/* CG's updates as marching kernels. src/kernels/list.h and advance.inc say what they compute. */
#ifndef TEALEAF_SRC_MODELS_CUDA_CG_CUH
#define TEALEAF_SRC_MODELS_CUDA_CG_CUH

#include "src/models/cuda/strip.cuh"

constexpr int CG_MARGIN = 4, ADVANCE_MARGIN = 2;

/* Each turn takes row j of the last direction. That completes z and the new direction on row j - 1,
 * and they complete the new z on row j - 2. */
template <int FORM> __global__ void __launch_bounds__(STRIP_THREADS) cg_lean(Arguments arguments) {
  enum { C, OLDER_D, D, NEXT_D, U };
  constexpr bool SCALED = FORM & CG_SCALED;
  void *const *field = arguments.fields;
  const Parameters &p = arguments.parameters;
  const Strip<CG_MARGIN> strip(arguments);
  struct Row {
    Pair c, d, older_d_below, u_below;
  };
  auto load_row = [&](int j) {
    return Row{strip.load(field[C], j), strip.load(field[D], j), strip.load(field[OLDER_D], j - 1),
               FORM & CG_SOLUTION ? strip.load_own(field[U], j - 1) : Pair{}};
  };
  await_earlier_kernels();
  Row coming = load_row(strip.y0 - 2);
  const Scalars s = *arguments.scalars;
  if (s.progress != RUNNING)
    return;

  RowOperators<2, SCALED> operators = {};
  RowStencil old_image = {}, image = {};
  Pair z_below = {}, new_z_south = {}, rz = {}, z_energy = {};
  RowOperator below = {};
#pragma unroll 2
  for (int j = strip.y0 - 2; j <= strip.y1 + 2; j++) {
    Row row = coming;
    if (j < strip.y1 + 2)
      coming = load_row(j + 1);
    strip.prefetch(field[C], j + 2);
    strip.prefetch(field[D], j + 2);
    strip.prefetch(field[OLDER_D], j + 1);
    if (FORM & CG_SOLUTION)
      strip.prefetch(field[U], j + 1);
    operators.add_row(p, row.c);
    Pair d = old_image.held;
    Pair z = (d - s.previous_beta * row.older_d_below) -
             s.previous_alpha * operators.scaled(0, old_image.take(row.d, operators.of[0]));
    Pair direction = z + s.beta * d;
    strip.store(field[NEXT_D], j - 1, direction);
    if (FORM & CG_SOLUTION)
      strip.store(field[U], j - 1,
                  row.u_below + (s.older_alpha * row.older_d_below + s.previous_alpha * d +
                                 s.alpha * direction));

    Pair new_z = z_below - s.alpha * operators.scaled(1, image.take(direction, operators.of[1]));
    Pair across = new_z - east_of(new_z), along = new_z - new_z_south;
    Pair r = SCALED ? diagonals(below, operators.of[1]) * new_z : new_z;
    if (strip.owns(j - 2)) {
      rz = rz + r * new_z;
      z_energy = z_energy + new_z * new_z + below.east_faces * across * across;
    }
    if (strip.owns(j - 3))
      z_energy = z_energy + below.south_faces * along * along;
    below = operators.of[1];
    z_below = z;
    new_z_south = new_z;
  }
  finish_grid<2, STRIP_THREADS>(arguments,
                                sums_of(strip.own_total(rz), strip.own_total(z_energy), 0));
}

template <int FORM>
__global__ void __launch_bounds__(STRIP_THREADS) mg_advance(Arguments arguments) {
  enum { C, Z, D, R, NEXT_D, U, RHS };
  void *const *field = arguments.fields;
  const Parameters &p = arguments.parameters;
  const Strip<ADVANCE_MARGIN> strip(arguments);
  struct Row {
    Pair c, r, u;
    float2 z, d;
  };
  auto load_row = [&](int j) {
    return Row{strip.load(field[C], j), strip.load_own(field[R], j),
               FORM & CG_SOLUTION ? strip.load_own(field[U], j) : Pair{},
               strip.at<float2>(field[Z], j), strip.at<float2>(field[D], j)};
  };
  await_earlier_kernels();
  Row below = load_row(strip.y0 - 1), coming = load_row(strip.y0);
  const Scalars s = *arguments.scalars;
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
    strip.store(field[NEXT_D], j, rounded);
    if (FORM & CG_SOLUTION)
      strip.store(field[U], j,
                  row.u + (s.previous_alpha * Pair{row.d.x, row.d.y} + s.alpha * direction));

    Pair east_faces = p.kx * (below.c + east_of(below.c));
    Pair north_flow = p.ky * (below.c + row.c) * (direction_below - direction);
    Pair r = below.r - s.alpha * (direction_below + sideways_outflow(east_faces, direction_below) +
                                  (north_flow - south_flow));
    strip.store(field[R], j - 1, r);
    strip.store(field[RHS], j - 1,
                make_float2((float)(s.scale * r.left), (float)(s.scale * r.right)));
    if (strip.owns(j - 1))
      rr = rr + r * r;

    below = row;
    direction_below = direction;
    south_flow = north_flow;
  }
  finish_grid<1, STRIP_THREADS>(arguments, sums_of(strip.own_total(rr), 0, 0));
}

#endif
