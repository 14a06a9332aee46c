#include "io/deck/state_checks.h"

#include <math.h>

#include "physics/brushes.h"

static const double MOST_VOLUME_ERROR = 0.05;

static bool is_box(const State *state) {
  return state->number > 1 && state->geometry == GEOMETRY_RECTANGLE;
}

/* Within the domain. */
static double own_length(const Mesh *mesh, const State *box, int axis) {
  const Limits own = state_limits(box, axis), domain = mesh_limits(mesh, axis);
  return fmax(0, fmin(own.most, domain.most) - fmax(own.least, domain.least));
}

static double painted_length(const Mesh *mesh, const State *box, int axis) {
  const Box cells = state_cells(mesh, box);
  return mesh_edge(mesh, axis, cells.hi[axis]) - mesh_edge(mesh, axis, cells.lo[axis]);
}

static double volume_by(double (*length)(const Mesh *, const State *, int), const Mesh *mesh,
                        const State *box) {
  double volume = 1;
  for (int axis = 0; axis < mesh_axes(mesh); axis++)
    volume *= length(mesh, box, axis);
  return volume;
}

static const char *remedy_for(const Problem *problem) {
  if (problem_has_zones(problem))
    return "End a zone on each of its faces; zones auto does that along any axis that has no zones";
  return "Add zones auto, which puts an edge of the cells on every face of every box";
}

typedef void (*Complaint)(Place place, const char *format, ...);

/* Returns whether it complained. */
static bool check_drawing(const Problem *problem, const State *state, Place place,
                          Complaint complain) {
  const Mesh *mesh = &problem->mesh;
  const double own = is_box(state) ? volume_by(own_length, mesh, state) : 0;
  const double painted = volume_by(painted_length, mesh, state);
  if (own > 0 && fabs(painted - own) > MOST_VOLUME_ERROR * own * (1 + 1e-9))
    complain(
        place,
        "the mesh cannot draw state %d: its box has a volume of %.4g, and %s a volume of %.4g. %s",
        state->number, own, painted > 0 ? "the cells that it paints have" : "it paints no cell, or",
        painted, remedy_for(problem));
  else if (box_is_empty(state_cells(mesh, state)))
    complain(place, "state %d paints no cell: it lies outside the mesh%s", state->number,
             state->geometry == GEOMETRY_CIRCLE
                 ? ", or between the cells' centres. Check its place, or use more cells"
                 : ". Check its place, and the mesh's extent");
  else
    return false;
  return true;
}

void check_states(const Draft *draft) {
  const Problem *problem = &draft->values.problem;
  const Complaint complain = draft->only_warns_of_states ? warn_at : fail_at;
  const bool needs_conductivity = has_field(problem_given_fields(problem), TEALEAF_CONDUCTIVITY);
  for (int n = 0; n < problem->state_count && !problem->is_family; n++) {
    const State *state = &problem->states[n];
    const Place place = draft->states[n].place;
    if (needs_conductivity && !state->is_outside && !state_gives(state, TEALEAF_CONDUCTIVITY) &&
        !state_gives(state, STATE_CONDUCTIVITY_X)) {
      complain(place, "state %d has no conductivity, which it needs since another state has one",
               state->number);
      return;
    }
    if (check_drawing(problem, state, place, complain))
      return;
  }
}
