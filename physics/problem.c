#include "physics/problem.h"

enum { PLAIN_FIELDS = 1 << TEALEAF_DENSITY | 1 << TEALEAF_ENERGY };

unsigned problem_given_fields(const Problem *problem) {
  unsigned fields = 0;
  for (int n = 0; n < problem->state_count; n++)
    fields |= problem->states[n].given;
  return fields;
}

bool problem_is_plain(const Problem *problem) {
  return !(problem_given_fields(problem) & ~PLAIN_FIELDS) && !mesh_has_open_side(&problem->mesh) &&
         problem->mesh.face_mean != FACE_MEAN_HARMONIC;
}
