/* The operator of src/kernels/operator.h, for a strip that marches. */
#ifndef TEALEAF_SRC_MODELS_CUDA_STENCIL_CUH
#define TEALEAF_SRC_MODELS_CUDA_STENCIL_CUH

#include "src/models/cuda/strip.cuh"

/* A layer's coefficients as they lie in memory. `back` is towards the layer before. */
struct Coefficients {
  Pair c, east, north, back, mass;
};

template <int REACH, int VARIANT, typename Arguments>
__device__ __forceinline__ Coefficients load_coefficients(const Strip<REACH, VARIANT> &strip,
                                                          const Arguments &a, int layer) {
  if (!(VARIANT & STORED))
    return {strip.load(a.c, layer), {}, {}, {}, {}};
  return {{},
          strip.load(a.kx, layer),
          VARIANT & THREE_D ? strip.load(a.ky, layer) : Pair{},
          strip.load(VARIANT & THREE_D ? a.kz : a.ky, layer - 1),
          strip.load(a.mass, layer)};
}

/* A layer's faces and masses, and 1 / diagonal on the layer before. South and north are for 3D. */
template <int VARIANT> struct LayerOperator {
  Pair east, south, north, back, mass, inverse_diagonal_before;

  __device__ __forceinline__ Pair times_mass(Pair v) const {
    return VARIANT & STORED ? mass * v : v;
  }

  /* The net flow out of each cell, within the layer. */
  template <typename Strip> __device__ __forceinline__ Pair outflow(Strip &strip, Pair v) const {
    const Pair flow = east * (v - Strip::east_of(v)), along_x = flow - Strip::west_of(flow);
    const Beside near = strip.beside(v);
    return VARIANT & THREE_D ? along_x + south * (v - near.south) + north * (v - near.north)
                             : along_x;
  }

  /* Adds the layer's terms of v.Av, except those of its back faces. */
  template <typename Strip>
  __device__ __forceinline__ Pair plus_energy(Pair total, Strip &strip, Pair v) const {
    const Pair across = v - Strip::east_of(v), up = v - strip.beside(v).north;
    const Pair flat = total + times_mass(v) * v + east * across * across;
    return VARIANT & THREE_D ? flat + north * up * up : flat;
  }

  template <typename Strip>
  __device__ __forceinline__ Pair diagonal(const Strip &, const LayerOperator &next) const {
    Pair faces = east + Strip::west_of(east) + back + next.back;
    faces = VARIANT & THREE_D ? faces + south + north : faces;
    return VARIANT & STORED ? mass + faces : Pair{1 + fabs(faces.left), 1 + fabs(faces.right)};
  }
};

/* The operators of the last few layers, the newest first. SCALED is jac_diag. */
template <int LAYERS, int VARIANT> struct LayerOperators {
  LayerOperator<VARIANT> of[LAYERS];
  Pair c_before;

  template <typename Strip>
  __device__ __forceinline__ void add(Strip &strip, const Weights &weights, Coefficients given) {
    const Pair c = given.c;
    const Beside near = strip.beside(VARIANT & STORED ? given.north : c);
    LayerOperator<VARIANT> newest = {given.east, near.south, given.north,
                                     given.back, given.mass, {}};
    if (!(VARIANT & STORED))
      newest = {weights.along[X] * (c + Strip::east_of(c)),
                weights.along[Y] * (c + near.south),
                weights.along[Y] * (c + near.north),
                weights.along[Strip::AXIS] * (c + c_before),
                {},
                {}};
    if (VARIANT & SCALED) {
      const Pair diagonal = of[0].diagonal(strip, newest);
      newest.inverse_diagonal_before = {1 / diagonal.left, 1 / diagonal.right};
    }
#pragma unroll
    for (int n = LAYERS - 1; n > 0; n--)
      of[n] = of[n - 1];
    of[0] = newest;
    c_before = c;
  }

  /* M^-1 v, for a v on the layer before number n. */
  __device__ __forceinline__ Pair scaled(int n, Pair v) const {
    return VARIANT & SCALED ? of[n].inverse_diagonal_before * v : v;
  }
};

/* Applies A to layers as they come. */
struct Stencil {
  Pair held, Av; /* v on the last layer, and A v there without the flux to the next layer */

  /* Takes a layer of v, and returns A v on the one before. */
  template <typename Strip, typename Operator>
  __device__ __forceinline__ Pair take(Strip &strip, Pair v, const Operator &op) {
    Pair flow = op.back * (held - v), done = Av + flow;
    Av = op.times_mass(v) + op.outflow(strip, v) - flow;
    held = v;
    return done;
  }
};

#endif
