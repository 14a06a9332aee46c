/* The heat that crosses a surface, which is a side of the mesh or the faces that the body turns to
 * the cells of an outside state; and the temperatures there. */
#ifndef TEALEAF_SRC_KERNELS_SURFACE_H
#define TEALEAF_SRC_KERNELS_SURFACE_H

#include "src/kernels/body.h"
#include "src/kernels/fields.h"

/* In place of a side: the faces towards an outside state, or those of the cells that are pinned. */
enum { NO_SIDE = -1, PINS = -2 };

/* What holds at a surface at one time, with temperatures in the body's unit. */
typedef struct {
  int side;
  int label; /* of the cells outside, for NO_SIDE */
  int is_held;
  int is_joined; /* to the opposite side, whose cells seem warmer by `temperature` */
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

CELL_FUNCTION bool touches(const BodyView *body, Law law, Cell cell, int side) {
  if (law.side == PINS)
    return is_pinned(body, cell);
  if (law.side == NO_SIDE)
    return has_neighbour(body, cell, side) && label_of(body, beyond(cell, side)) == law.label;
  return side == law.side && is_last_towards(body, cell, side);
}

/* Whether heat can pass between the cell and the surface, by this face. */
CELL_FUNCTION bool meets(const BodyView *body, Law law, Cell cell, int side) {
  if (!touches(body, law, cell, side) || is_inert(body, cell))
    return false;
  return (law.is_joined ? face_conductivity(body, cell, side)
                        : conductivity_of(body, cell, side / 2)) > 0;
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

/* Radiation is replaced by its tangent at the anchor. Here and below, without u the cells are at 0.
 */
CELL_FUNCTION Passage passage_of(const BodyView *body, Law law, Cell cell, int side,
                                 READS(double) u) {
  const int axis = side / 2;
  const double resistance = body->scales.mean_width[axis] * width_of(body, cell, axis) / 2 /
                            conductivity_of(body, cell, axis);
  Passage passage = {1 / resistance, law.temperature, 0, resistance};
  if (law.is_joined) {
    passage.conductance = face_conductivity(body, cell, side) / area_of(body, cell, axis) /
                          body->scales.mean_width[axis];
    passage.outside += u ? u[beyond(cell, side).at] : 0;
  }
  if (law.is_held || law.is_joined)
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
CELL_FUNCTION double skin_of(const BodyView *body, Law law, Cell cell, int side, READS(double) u) {
  const Passage passage = passage_of(body, law, cell, side, u);
  return law.is_held ? law.temperature
                     : u[cell.at] + passage.resistance * inflow_of(passage, u[cell.at]);
}

/* From heat through a unit area in unit time, to a term in a row of A. */
CELL_FUNCTION double row_scale(const BodyView *body, Cell cell, int axis) {
  return body->scales.span / body->scales.mean_width[axis] * area_of(body, cell, axis);
}

/* Sums, over a cell's faces on the surface: what enters it; their conductance; and the part of the
 * first that is due to u. */
CELL_FUNCTION Sums surface_terms(const BodyView *body, Law law, Cell cell, int along,
                                 READS(double) u) {
  double inflow = 0, leak = 0, change = 0;
  FOR_EACH_FACE_ON(body, law, cell, side) {
    if (along != AXES && along != side / 2)
      continue;
    const Passage passage = passage_of(body, law, cell, side, u);
    inflow += row_scale(body, cell, side / 2) * inflow_of(passage, u ? u[cell.at] : 0);
    const double conductance = row_scale(body, cell, side / 2) * passage.conductance;
    leak += conductance;
    change += u ? conductance * ((law.is_joined ? u[beyond(cell, side).at] : 0) - u[cell.at]) : 0;
  }
  return sums_of(inflow, leak, change);
}

/* The kernels visit the box that holds a surface's cells. */

#define heat_flow_TAKES(A, REAL) BODY_TAKES(A) A(value, Law, law) A(in, double, u)
KERNEL(heat_flow, Cell cell) {
  const BodyView body = BODY_VIEW;
  return surface_terms(&body, law, cell, AXES, u);
}

#define add_inflow_TAKES(A, REAL) heat_flow_TAKES(A, REAL) A(out, double, r)
KERNEL(add_inflow, Cell cell) {
  const BodyView body = BODY_VIEW;
  r[cell.at] += surface_terms(&body, law, cell, AXES, u).of[0];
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
        const double skin = sign * skin_of(&body, law, own, side, u);
        most = skin > most ? skin : most;
      }
    } else if (!material_of(&body, own)->is_outside && sign * u[own.at] > most) {
      most = sign * u[own.at];
    }
  }
  maxima[index_in(maxima_frame, cell.i, cell.j, cell.k)] = most;
  return no_sums();
}

#endif
