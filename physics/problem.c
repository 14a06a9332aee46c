#include "physics/problem.h"

#include <stdio.h>

#include "src/base/list.h"

enum {
  PLAIN_FIELDS = 1 << TEALEAF_DENSITY | 1 << TEALEAF_ENERGY,
  CONDUCTIVITIES_BY_AXIS = ((1 << AXES) - 1) << STATE_CONDUCTIVITY_X
};

unsigned problem_given_fields(const Problem *problem) {
  unsigned given = 0;
  for (int n = 0; n < problem->state_count; n++)
    given |= problem->states[n].is_outside ? 0 : problem->states[n].given;
  return (given & ALL_FIELDS) | (given & CONDUCTIVITIES_BY_AXIS ? 1U << TEALEAF_CONDUCTIVITY : 0);
}

bool problem_has_outside(const Problem *problem) {
  for (int n = 0; n < problem->state_count; n++)
    if (problem->states[n].is_outside)
      return true;
  return false;
}

bool problem_is_body(const Problem *problem) {
  bool is_body = mesh_is_graded(&problem->mesh) || problem->table_count || problem->contact_count ||
                 problem->time_order > 1 || mesh_has_drop(&problem->mesh) ||
                 problem_has_outside(problem);
  for (int n = 0; n < problem->state_count; n++) {
    const State *state = &problem->states[n];
    is_body |= state->given & CONDUCTIVITIES_BY_AXIS ||
               (state_gives(state, TEALEAF_CONDUCTIVITY) && property_is_zero(state->conductivity));
  }
  for (int side = 0; side < SIDES; side++) {
    const Boundary *boundary = &problem->mesh.boundaries[side];
    is_body |= !property_is_zero(boundary->emissivity) ||
               (boundary->kind == SIDE_CONVECTIVE && !property_is_zero(boundary->flux));
  }
  return is_body;
}

bool problem_is_plain(const Problem *problem) {
  return !(problem_given_fields(problem) & ~PLAIN_FIELDS) && !mesh_has_open_side(&problem->mesh) &&
         problem->mesh.face_mean != FACE_MEAN_HARMONIC && !problem_is_body(problem);
}

const char *side_name(int side) {
  static const char *const NAMES[SIDES] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
  return NAMES[side];
}

Openings problem_openings(Context *context, const Problem *problem) {
  static const Boundary JOINED = {.kind = SIDE_JOINED};
  const Mesh *mesh = &problem->mesh;
  Openings openings = {0};
  for (int n = -SIDES; n < problem->state_count; n++) {
    Opening opening = {.side = n < 0 ? n + SIDES : -1, .state = n};
    opening.boundary =
        n < 0 ? &problem->mesh.boundaries[opening.side] : &problem->states[n].surface;
    if (n < 0 && mesh_has_drop(mesh) && mesh_wraps(mesh).along[opening.side / 2])
      opening.boundary = &JOINED;
    if (opening.boundary->kind == SIDE_INSULATED)
      continue;
    if (n < 0)
      snprintf(opening.name, sizeof opening.name, "%s", side_name(opening.side));
    else
      snprintf(opening.name, sizeof opening.name, "state_%d", problem->states[n].number);
    LIST_APPEND(context, openings.of, openings.count, opening);
  }
  return openings;
}
