/* Several products with A in one march (see piece.h), each a layer behind the last. A product finds
 * the flux through each face once, and moves it from one cell's residual to the other's. So a layer
 * needs only one direction and one residual, which each product updates in place. */
#ifndef TEALEAF_SRC_MODELS_HOST_FLUXES_H
#define TEALEAF_SRC_MODELS_HOST_FLUXES_H

#include "src/models/host/vector_operator.h"

/* The slots that a layer keeps while the march passes over it: its direction, its residual r = M z,
 * a sum that is the kernel's own, and 1 / M. The plain operator's faces cost as much to make as to
 * use, so in 2D, where there is room, they are kept too. */
enum { HELD_D, HELD_R, HELD_SUM, HELD_INVERSE, HELD_EAST, HELD_AHEAD, SLOTS_2D };
enum { SLOTS_3D = HELD_EAST };

/* The row that a turn is on. */
typedef struct {
  const Piece *piece;
  VectorOperator a;
  Row row;
} Front;

typedef struct {
  Index behind, at, ahead; /* where the row starts in it, and in the layers on either side */
  char *slots;
} Layer;

INLINE int slots_of_layer(int variant) { return variant & THREE_D ? SLOTS_3D : SLOTS_2D; }

INLINE bool holds_faces(int variant) { return !(variant & (THREE_D | STORED)); }

/* The layers take the scratch in rotation. */
INLINE Layer layer_at(const Front *front, int number) {
  const Piece *piece = front->piece;
  const unsigned slots = slots_of_layer(front->a.variant), held = piece->cut.slots / slots;
  const unsigned place = (number - piece->first_layer + 2 * held) % held;
  return (Layer){layer_start(piece, number - 1) + front->row.offset,
                 layer_start(piece, number) + front->row.offset,
                 layer_start(piece, number + 1) + front->row.offset,
                 slot_of(piece, front->row, (int)(place * slots))};
}

/* Vector `i` of a layer's slot, for the `front` that is in scope. */
#define SLOT(layer, slot) ((double *)((layer).slots + (slot)*slot_bytes(front->piece)) + i)
#define HELD(layer, slot) DOUBLES_AT(SLOT(layer, slot))

INLINE VectorFaces faces_on(const Front *front, Layer layer, Index i) {
  return vector_faces(&front->a, layer.behind + i, layer.at + i, layer.ahead + i);
}

/* The same, once enter_vector() has seen them. */
INLINE VectorFaces held_faces(const Front *front, Layer layer, Index i) {
  VectorFaces f = faces_on(front, layer, i);
  if (holds_faces(f.variant)) {
    f.east = HELD(layer, HELD_EAST);
    f.ahead = HELD(layer, HELD_AHEAD);
  }
  return f;
}

/* Fills the newest layer's coefficients, and returns M z. */
INLINE Doubles enter_vector(const Front *front, Layer layer, Index i, Doubles z) {
  const VectorFaces f = faces_on(front, layer, i);
  if (holds_faces(f.variant)) {
    HELD(layer, HELD_EAST) = f.east;
    HELD(layer, HELD_AHEAD) = f.ahead;
  }
  if (!(f.variant & SCALED))
    return z;
  HELD(layer, HELD_INVERSE) = 1 / vector_diagonal(f);
  return vector_diagonal(f) * z;
}

INLINE Doubles z_from(const Front *front, Layer layer, Index i, Doubles r) {
  return front->a.variant & SCALED ? r * HELD(layer, HELD_INVERSE) : r;
}

/* Gives `layer` the direction d, and takes from its r as much of alpha A d as is known. That
 * completes the layer `behind`, whose r it returns. `flux` passes from each vector to the next. */
INLINE Doubles reduce(const Front *front, Layer layer, Layer behind, Index i, Doubles r,
                      double alpha, Doubles d, Doubles *flux) {
  const VectorFaces f = held_faces(front, behind, i);
  const Doubles centre = HELD(behind, HELD_D), ahead = alpha * f.ahead;
  const Doubles east = f.east * (centre - DOUBLES_AT(SLOT(behind, HELD_D) + 1));
  Doubles left = HELD(behind, HELD_R) - alpha * (east - shifted_west(*flux, east));
  *flux = east;
  if (f.variant & THREE_D) {
    const Index up = scratch_pitch(front->piece);
    const Doubles north = alpha * f.north * (centre - DOUBLES_AT(SLOT(behind, HELD_D) + up));
    DOUBLES_AT(SLOT(behind, HELD_R) + up) += north;
    left -= north;
  }
  const Doubles own = f.variant & STORED ? faces_on(front, layer, i).mass * d : d;
  HELD(layer, HELD_R) = (r - alpha * own) + ahead * (centre - d);
  HELD(layer, HELD_D) = d;
  return left - ahead * (centre - d);
}

#endif
