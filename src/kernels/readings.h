/* Kernels that look between the cells' centres: for a probe, and for a conductivity's effect. */
#ifndef TEALEAF_SRC_KERNELS_READINGS_H
#define TEALEAF_SRC_KERNELS_READINGS_H

#include "src/kernels/surface.h"

/* The slope within the half cell carries the face's own flow, so a change of material, a contact
 * and a surface all get their kinks. Without a law, the face is insulated. */
CELL_FUNCTION double face_temperature(const BodyView *body, GLOBAL const Law *laws, int law_count,
                                      Cell cell, int side, READS(double) u) {
  const int axis = side / 2;
  const double own = u[cell.at], face = face_conductivity(body, cell, side);
  for (int n = 0; n < law_count; n++)
    if (meets(body, laws[n], cell, side))
      return skin_of(body, laws[n], cell, side, u);
  if (face == 0)
    return own;
  const Cell next = beyond(cell, side);
  const double c = conductivity_of(body, cell, axis);
  const double mean = body->scales.is_harmonic ? c : (c + conductivity_of(body, next, axis)) / 2;
  return own + (u[next.at] - own) * face / area_of(body, cell, axis) * width_of(body, cell, axis) /
                   (2 * mean);
}

/* In mean cells, from the centre of the first cell that a probe touches, and of the next. */
typedef struct {
  double along[AXES][2];
  Triple first;
} ProbeOffsets;

/* Visits the cells that a probe touches. Sums, over those of the body: what each makes of the
 * temperature there, and 1. */
#define read_probe_TAKES(A, REAL)                                                                  \
  BODY_TAKES(A)                                                                                    \
  A(in, Law, laws) A(value, int, law_count) A(in, double, u) A(value, ProbeOffsets, offsets)
KERNEL(read_probe, Cell cell) {
  const BodyView body = BODY_VIEW;
  if (material_of(&body, cell)->is_outside)
    return no_sums();
  double reading = u[cell.at];
  for (int axis = 0; axis < scales.axes; axis++) {
    const double share = 2 *
                         offsets.along[axis][place_along(cell, axis) - offsets.first.along[axis]] /
                         width_of(&body, cell, axis);
    const int side = 2 * axis + (share > 0);
    const double face = face_temperature(&body, laws, law_count, cell, side, u);
    for (int n = 0; n < law_count; n++)
      if (laws[n].is_held && fabs(share) > 1 - 1e-6 && meets(&body, laws[n], cell, side))
        return sums_of(face, 1, 0);
    reading += fabs(share) * (face - u[cell.at]);
  }
  return sums_of(reading, 1, 0);
}

/* A cell that does not conduct would, if it did a little, settle at the mean of what lies beyond
 * its faces, and carry heat between them. But a part of the body that nothing else ties to those
 * would follow it, so only neighbours in one part count together. */
CELL_FUNCTION double bridging_gain(const BodyView *body, GLOBAL const Law *laws, int law_count,
                                   Cell cell, READS(double) u, READS(double) names) {
  double weights[2 * AXES], values[2 * AXES], parts[2 * AXES], gain = 0;
  for (int side = 0; side < 2 * body->scales.axes; side++) {
    const int axis = side / 2;
    const Cell next = beyond(cell, side);
    bool is_tied = has_neighbour(body, cell, side) && !is_inert(body, next) &&
                   conductivity_of(body, next, axis) > 0;
    values[side] = is_tied ? u[next.at] : 0;
    parts[side] = is_tied && names[next.at] >= 0 ? names[next.at] : -1;
    for (int n = 0; n < law_count; n++)
      if (touches(body, laws[n], cell, side)) {
        values[side] += laws[n].temperature;
        is_tied |= laws[n].is_held || laws[n].transfer > 0;
      }
    const double h = body->scales.mean_width[axis] * width_of(body, cell, axis);
    weights[side] = is_tied ? 2 / (h * h) : 0;
  }
  for (int side = 0; side < 2 * body->scales.axes; side++) {
    double weight = 0, offset = 0;
    for (int other = 0; other < 2 * body->scales.axes; other++) {
      weight += parts[other] == parts[side] ? weights[other] : 0;
      offset += parts[other] == parts[side] ? weights[other] * (values[other] - values[side]) : 0;
    }
    gain += weights[side] > 0 ? weights[side] * (offset / weight) * (offset / weight) : 0;
  }
  return gain;
}

/* The integral over a cell of the temperature's squared slope, for a mean cell of unit volume. */
#define find_sensitivity_TAKES(A, REAL)                                                            \
  BODY_TAKES(A)                                                                                    \
  A(in, Law, laws)                                                                                 \
  A(value, int, law_count) A(in, double, u) A(in, double, names) A(out, double, found)
KERNEL(find_sensitivity, Cell cell) {
  const BodyView body = BODY_VIEW;
  double squares = 0;
  bool conducts = false;
  for (int side = 0; side < 2 * scales.axes; side++) {
    const double h = scales.mean_width[side / 2] * width_of(&body, cell, side / 2);
    const double slope =
        (face_temperature(&body, laws, law_count, cell, side, u) - u[cell.at]) / (h / 2);
    squares += slope * slope / 2;
    conducts |= conductivity_of(&body, cell, side / 2) > 0;
  }
  if (!conducts && !material_of(&body, cell)->is_outside)
    squares = bridging_gain(&body, laws, law_count, cell, u, names);
  found[cell.at] = volume_of(&body, cell) * squares;
  return no_sums();
}

#endif
