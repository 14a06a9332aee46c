/* The heat that crosses a surface, which is a side of the mesh or the faces that the body turns to
 * the cells of an outside state; and the temperatures there. */
#ifndef TEALEAF_SRC_KERNELS_SURFACE_H
#define TEALEAF_SRC_KERNELS_SURFACE_H

#include "src/kernels/body.h"
#include "src/kernels/fields.h"

enum { NO_SIDE = -1 };

/* What holds at a surface at one time, with temperatures in the body's unit. */
typedef struct {
  int side;  /* of the mesh, or NO_SIDE */
  int label; /* otherwise, of the cells outside */
  int is_held;
  double temperature, transfer, flux;
  double radiance; /* times T^4 */
  double coldest;  /* radiation is linearised at no less than this */
} Law;

/* Through a unit area, conductance * (outside - u) + flux enters the cell. */
typedef struct {
  double conductance, outside, flux;
  double resistance; /* from the cell's centre to the face */
} Passage;

CELL_FUNCTION double inflow_of(Passage passage, double u) {
  return passage.conductance * (passage.outside - u) + passage.flux;
}

/* Whether heat can pass between the cell and the surface, by this face. */
CELL_FUNCTION bool meets(const BodyView *body, Law law, Cell cell, int side) {
  const bool touches = law.side == NO_SIDE ? has_neighbour(body, cell, side) &&
                                                 label_of(body, beyond(cell, side)) == law.label
                                           : side == law.side && !has_neighbour(body, cell, side);
  return touches && !is_inert(body, cell) && conductivity_of(body, cell, side / 2) > 0;
}

#define FOR_EACH_FACE_ON(body, law, cell, side)                                                    \
  for (int side = 0; side < 2 * (body)->scales.axes; side++)                                       \
    if (meets(body, law, cell, side))

/* It keeps the sign, so that an iterate below 0 K is still pushed the right way. */
CELL_FUNCTION double cubed_size(double t) { return fabs(t) * t * t; }

/* What enters a surface that is at the temperature `skin`, and how fast that falls as it warms. */
CELL_FUNCTION double gain_at(Law law, double skin) {
  return law.flux + law.transfer * (law.temperature - skin) +
         law.radiance * (cubed_size(law.temperature) * law.temperature - cubed_size(skin) * skin);
}

CELL_FUNCTION double slope_at(Law law, double skin) {
  return law.transfer + 4 * law.radiance * cubed_size(skin);
}

/* By Newton's method: the temperature at which the surface passes on to the cell all it gains. */
CELL_FUNCTION double radiating_skin(Law law, double resistance, double u) {
  enum { MOST_STEPS = 100 };
  double skin = u, change = 1;
  for (int n = 0; n < MOST_STEPS && fabs(change) > 1e-9 * fabs(skin); n++) {
    change = (resistance * gain_at(law, skin) + u - skin) / (1 + resistance * slope_at(law, skin));
    skin += change;
  }
  return skin;
}

/* Radiation is replaced by its tangent at the anchor. */
CELL_FUNCTION Passage passage_of(const BodyView *body, Law law, Cell cell, int axis) {
  const double resistance = body->scales.mean_width[axis] * width_of(body, cell, axis) / 2 /
                            conductivity_of(body, cell, axis);
  Passage passage = {1 / resistance, law.temperature, 0, resistance};
  if (law.is_held)
    return passage;
  double slope = law.transfer, gain = law.flux;
  if (law.radiance > 0) {
    const double skin = radiating_skin(law, resistance, body->anchor[cell.at]);
    passage.outside = skin > law.coldest ? skin : law.coldest;
    slope = slope_at(law, passage.outside);
    gain = gain_at(law, passage.outside);
  }
  passage.conductance = slope > 0 ? 1 / (resistance + 1 / slope) : 0;
  passage.flux = gain / (1 + slope * resistance);
  return passage;
}

/* Of the face itself. */
CELL_FUNCTION double skin_of(const BodyView *body, Law law, Cell cell, int axis, double u) {
  const Passage passage = passage_of(body, law, cell, axis);
  return law.is_held ? law.temperature : u + passage.resistance * inflow_of(passage, u);
}

/* From heat through a unit area in unit time, to a term in a row of A. */
CELL_FUNCTION double row_scale(const BodyView *body, Cell cell, int axis) {
  return body->scales.span / body->scales.mean_width[axis] * area_of(body, cell, axis);
}

/* Sums, over a cell's faces on the surface: what enters it if it is at u, and its leak. */
CELL_FUNCTION Sums surface_terms(const BodyView *body, Law law, Cell cell, int along, double u) {
  double inflow = 0, leak = 0;
  FOR_EACH_FACE_ON(body, law, cell, side) {
    if (along != AXES && along != side / 2)
      continue;
    const Passage passage = passage_of(body, law, cell, side / 2);
    inflow += row_scale(body, cell, side / 2) * inflow_of(passage, u);
    leak += row_scale(body, cell, side / 2) * passage.conductance;
  }
  return sums_of(inflow, leak, 0);
}

/* The kernels visit the box that holds a surface's cells. Without u, those are at 0. */

/* Sums: what enters, the leak, and the leak times u. */
#define heat_flow_TAKES(A, REAL) BODY_TAKES(A) A(value, Law, law) A(in, double, u)
KERNEL(heat_flow, Cell cell) {
  const BodyView body = BODY_VIEW;
  const double own = u ? u[cell.at] : 0;
  const Sums terms = surface_terms(&body, law, cell, AXES, own);
  return sums_of(terms.of[0], terms.of[1], terms.of[1] * own);
}

#define add_inflow_TAKES(A, REAL) heat_flow_TAKES(A, REAL) A(out, double, r)
KERNEL(add_inflow, Cell cell) {
  const BodyView body = BODY_VIEW;
  r[cell.at] += surface_terms(&body, law, cell, AXES, u ? u[cell.at] : 0).of[0];
  return no_sums();
}

/* Visits columns, and stores the largest of sign * u in each: on the surface, or else in the body.
 */
#define largest_temperature_TAKES(A, REAL)                                                         \
  heat_flow_TAKES(A, REAL) A(value, int, is_on_surface) A(value, double, sign)                     \
      A(value, Box, cells) A(out, double, maxima) A(value, Frame, maxima_frame)
KERNEL(largest_temperature, Cell cell) {
  const BodyView body = BODY_VIEW;
  const int first = cells.lo[Y] + cell.j * COLUMN_ROWS;
  double most = -HUGE_VAL;
  for (int row = first; row < first + COLUMN_ROWS && row < cells.hi[Y]; row++) {
    const Cell own = cell_at(cell, cell.i, row, cell.k);
    if (is_on_surface) {
      FOR_EACH_FACE_ON(&body, law, own, side) {
        const double skin = sign * skin_of(&body, law, own, side / 2, u[own.at]);
        most = skin > most ? skin : most;
      }
    } else if (!material_of(&body, own)->is_outside && sign * u[own.at] > most) {
      most = sign * u[own.at];
    }
  }
  maxima[index_in(maxima_frame, cell.i, cell.j, cell.k)] = most;
  return no_sums();
}

/* ---- Probes ---- */

/* In mean cells, from the centre of the first cell that a probe touches, and of the next. */
typedef struct {
  double along[AXES][2];
  Triple first;
} ProbeOffsets;

/* The slope within the half cell carries the face's own flow, so a change of material, a contact
 * and a surface all get their kinks. Without a law, the face is insulated. */
CELL_FUNCTION double face_temperature(const BodyView *body, GLOBAL const Law *laws, int law_count,
                                      Cell cell, int side, READS(double) u) {
  const int axis = side / 2;
  const double own = u[cell.at], face = face_conductivity(body, cell, side);
  for (int n = 0; n < law_count; n++)
    if (meets(body, laws[n], cell, side))
      return skin_of(body, laws[n], cell, axis, own);
  if (face == 0)
    return own;
  const Cell next = beyond(cell, side);
  const double c = conductivity_of(body, cell, axis);
  const double mean = body->scales.is_harmonic ? c : (c + conductivity_of(body, next, axis)) / 2;
  return own + (u[next.at] - own) * face / area_of(body, cell, axis) * width_of(body, cell, axis) /
                   (2 * mean);
}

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

#endif
