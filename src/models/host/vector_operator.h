/* The operator of src/kernels/operator.h, on a vector of cells. Behind and ahead lie along the
 * march. South and north are the neighbours within a plane, and so exist only in 3D. */
#ifndef TEALEAF_SRC_MODELS_HOST_VECTOR_OPERATOR_H
#define TEALEAF_SRC_MODELS_HOST_VECTOR_OPERATOR_H

#include "src/models/host/piece.h"

typedef struct {
  int variant;
  const double *c, *mass, *east, *north, *ahead;
  double x_weight, y_weight, march_weight;
  Index pitch;
} VectorOperator;

#define VECTOR_OPERATOR(arguments, variant, pitch)                                                 \
  ((VectorOperator){variant, (arguments).c, (arguments).mass, (arguments).kx, (arguments).ky,      \
                    (variant)&THREE_D ? (arguments).kz : (arguments).ky,                           \
                    (arguments).weights.along[X], (arguments).weights.along[Y],                    \
                    (arguments).weights.along[(variant)&THREE_D ? Z : Y], pitch})

typedef struct {
  int variant;
  Doubles mass, west, east, south, north, behind, ahead;
} VectorFaces;

typedef struct {
  Doubles centre, west, east, south, north, behind, ahead;
} VectorStar;

/* The compiler drops the loads of whatever is not used. */
INLINE VectorStar vector_star(int variant, const double *v, Index pitch, Doubles behind,
                              Doubles ahead) {
  const Index up = variant & THREE_D ? pitch : 0;
  return (VectorStar){DOUBLES_AT(v),
                      DOUBLES_AT(v - 1),
                      DOUBLES_AT(v + 1),
                      DOUBLES_AT(v - up),
                      DOUBLES_AT(v + up),
                      behind,
                      ahead};
}

/* `behind` and `ahead` are the same cells in the layers on either side. */
INLINE VectorFaces vector_faces(const VectorOperator *a, Index behind, Index at, Index ahead) {
  const Index up = a->variant & THREE_D ? a->pitch : 0;
  if (a->variant & STORED)
    return (VectorFaces){a->variant,
                         DOUBLES_AT(a->mass + at),
                         DOUBLES_AT(a->east + at - 1),
                         DOUBLES_AT(a->east + at),
                         DOUBLES_AT(a->north + at - up),
                         DOUBLES_AT(a->north + at),
                         DOUBLES_AT(a->ahead + behind),
                         DOUBLES_AT(a->ahead + at)};
  const VectorStar c =
      vector_star(a->variant, a->c + at, up, DOUBLES_AT(a->c + behind), DOUBLES_AT(a->c + ahead));
  return (VectorFaces){a->variant,
                       (Doubles){0} + 1,
                       a->x_weight * (c.centre + c.west),
                       a->x_weight * (c.centre + c.east),
                       a->y_weight * (c.centre + c.south),
                       a->y_weight * (c.centre + c.north),
                       a->march_weight * (c.centre + c.behind),
                       a->march_weight * (c.centre + c.ahead)};
}

/* Prefetches the coefficients that vector_faces() will newly read in the next row. */
INLINE void prefetch_faces(const VectorOperator *a, Row row, Index at, Index ahead) {
  if (!(a->variant & STORED)) {
    PREFETCH_NEXT_ROW(row, a->c + ahead);
    return;
  }
  PREFETCH_NEXT_ROW(row, a->mass + at);
  PREFETCH_NEXT_ROW(row, a->east + at);
  PREFETCH_NEXT_ROW(row, a->ahead + at);
  if (a->variant & THREE_D)
    PREFETCH_NEXT_ROW(row, a->north + at);
}

INLINE Doubles vector_diagonal(VectorFaces f) {
  Doubles faces = f.west + f.east;
  if (f.variant & THREE_D)
    faces += f.south + f.north;
  return f.mass + (Doubles)((DoubleBits)(faces + f.behind + f.ahead) & INT64_MAX);
}

/* M^-1 A v. The cell ahead comes last, since it alone waits for the stage before. */
INLINE Doubles preconditioned_product(VectorFaces f, VectorStar v) {
  Doubles Av = f.variant & STORED ? f.mass * v.centre : v.centre;
  Av = Av + f.west * (v.centre - v.west) + f.east * (v.centre - v.east);
  if (f.variant & THREE_D)
    Av = Av + f.south * (v.centre - v.south) + f.north * (v.centre - v.north);
  Av = Av + f.behind * (v.centre - v.behind) + f.ahead * (v.centre - v.ahead);
  return f.variant & SCALED ? Av / vector_diagonal(f) : Av;
}

INLINE Doubles vector_energy(VectorFaces f, VectorStar v) {
  const Doubles across = v.centre - v.east, up = v.centre - v.north, along = v.centre - v.ahead;
  Doubles energy = (f.variant & STORED ? f.mass * v.centre : v.centre) * v.centre;
  energy += f.east * across * across;
  if (f.variant & THREE_D)
    energy += f.north * up * up;
  return energy + f.ahead * along * along;
}

#endif
