#include "io/deck/state_checks.h"

#include <math.h>
#include <stdio.h>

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
  return box_side(state_cells(mesh, box), axis) * mesh_cell_side(mesh, axis);
}

static double volume_by(double (*length)(const Mesh *, const State *, int), const Mesh *mesh,
                        const State *box) {
  double volume = 1;
  for (int axis = 0; axis < mesh_axes(mesh); axis++)
    volume *= length(mesh, box, axis);
  return volume;
}

/* The first box whose length along the axis is too far out, if all of its lengths were; or NULL. */
static const State *first_misdrawn(const Problem *problem, const Mesh *mesh, int axis,
                                   int *trials_left) {
  const double most_error = pow(1 + MOST_VOLUME_ERROR, 1.0 / mesh_axes(mesh)) - 1;
  for (const State *state = problem->states; state < problem->states + problem->state_count;
       state++, --*trials_left) {
    const double own = is_box(state) ? own_length(mesh, state, axis) : 0;
    if (own > 0 && fabs(painted_length(mesh, state, axis) - own) > most_error * own)
      return state;
  }
  return NULL;
}

/* The fewest cells along an axis that draw every box; or, if those are slow to find, more. */
static int cells_that_draw(const Problem *problem, int axis) {
  Mesh mesh = problem->mesh;
  int *cells = axis == X ? &mesh.x_cells : axis == Y ? &mesh.y_cells : &mesh.z_cells;
  for (int trials_left = 1000000;
       *cells < MOST_CELLS_ON_A_SIDE && first_misdrawn(problem, &mesh, axis, &trials_left);)
    *cells = trials_left > 0 ? *cells + 1 : (int)fmin(2.0 * *cells, MOST_CELLS_ON_A_SIDE);
  return *cells;
}

typedef struct {
  char text[128];
} Remedy;

static Remedy finer_mesh(const Problem *problem) {
  Remedy remedy = {"Put the boxes' edges on the cells' faces, or use"};
  for (int axis = 0; axis < mesh_axes(&problem->mesh); axis++) {
    const int cells = cells_that_draw(problem, axis);
    const size_t used = strlen(remedy.text);
    if (cells != mesh_cells(&problem->mesh).hi[axis])
      snprintf(remedy.text + used, sizeof remedy.text - used, " %c_cells=%d", 'x' + axis, cells);
  }
  return remedy;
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
        painted, finer_mesh(problem).text);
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
    if (needs_conductivity && !has_field(state->given, TEALEAF_CONDUCTIVITY)) {
      complain(place, "state %d has no conductivity, which it needs since another state has one",
               state->number);
      return;
    }
    if (check_drawing(problem, state, place, complain))
      return;
  }
}
