#include "physics/coefficients.h"

#include "physics/ranges.h"

/* The geometric mean of how much better the cells conduct along each axis than along the others,
 * by their shapes and materials. Multigrid merges cells along the better axes first. */
static Bias bias_of(const Body *body) {
  Bias bias = {{1, 1, 1}};
  if (!problem_is_body(body->problem))
    return bias;
  const Sums sums =
      global_sums(body->grid->context, LAUNCH(body->grid, measure_bias, 0, BODY_OF(body)));
  const double logs[AXES] = {0, sums.of[1], sums.of[2]};
  const double mean = (logs[Y] + logs[Z]) / body->scales.axes;
  for (int axis = 0; axis < AXES && axis < body->scales.axes && sums.of[0] > 0; axis++)
    bias.along[axis] = exp2(round(4 * (logs[axis] - mean) / sums.of[0]) / 4);
  return bias;
}

/* From what a survey has stored. Where it found nothing, any positive number will do. */
static TealeafRange surveyed(const Conduction *heat) {
  const double poorest = field_range(&heat->extremes, heat->previous).highest;
  const double best = field_range(&heat->extremes, heat->system->work[0]).highest;
  return best > 0 ? (TealeafRange){fmin(1 / poorest, best), best} : (TealeafRange){1, 1};
}

void coefficients_survey(Conduction *heat) {
  Operator *a = &heat->system->a;
  const Grid *grid = &a->grid;
  Body body = heat->body;
  body.anchor = NULL;
  heat->bias = bias_of(&body);
  const Sums cells = global_sums(
      grid->context, LAUNCH(grid, survey_conductivity, 0, BODY_OF(&body), .bias = heat->bias,
                            .poorest = heat->previous, .best = heat->system->work[0]));
  a->has_gaps = cells.of[0] > 0;
  a->is_anisotropic = cells.of[1] > 0;
  const TealeafRange conductivities = surveyed(heat);
  a->least_c = conductivities.lowest;
  a->most_c = conductivities.highest;

  a->least_capacity = a->most_capacity = 0;
  if (body.scales.is_steady)
    return;
  device_launch(grid->context, LAUNCH(grid, survey_capacity, 0, BODY_OF(&body),
                                      .poorest = heat->previous, .best = heat->system->work[0]));
  const TealeafRange capacities = surveyed(heat);
  a->least_capacity = capacities.lowest;
  a->most_capacity = capacities.highest;
}

static void add_part(const void *maker, OperatorPart part, double factor, const Grid *grid,
                     Element element, Buffer field) {
  const Conduction *heat = maker;
  if (part < PART_CAPACITY)
    surfaces_add_leaks(&heat->surfaces, (int)part - PART_LEAK_X, factor, grid, element, field);
  else
    body_add(&heat->body,
             part == PART_CAPACITY    ? QUANTITY_STORAGE
             : part == PART_IDLE_MASS ? QUANTITY_IDLE_STORAGE
                                      : QUANTITY_TEXTURE,
             factor, grid, grid->tile, element, field);
}

/* Of a line of cells along the axis, with all its faces at their weakest, to heat that each makes.
 */
static double line_resistance(const Operator *a, int axis) {
  const double cells = a->grid.mesh.hi[axis];
  return cells * cells / (4 * a->weights.along[axis] * a->least_c);
}

/* The whole body drains through one surface: straight to a side, or along every axis to a state. */
static double drain_of(const Operator *a, const Surfaces *surfaces) {
  double drain = 0;
  for (const Surface *surface = surfaces->of; surface < surfaces->of + surfaces->count; surface++) {
    if (surface->law.is_joined)
      continue;
    double resistance = (double)box_cells(a->grid.mesh) / surface->leak;
    for (int axis = 0; axis < a->axes; axis++)
      if (surface->law.side < 0 ? a->grid.mesh.hi[axis] > 1 : surface->law.side / 2 == axis)
        resistance += line_resistance(a, axis);
    drain = fmax(drain, 1 / resistance);
  }
  const bool all_are_inert = drain == 0 && a->least_capacity == 0 && a->has_gaps;
  return all_are_inert ? 1 : drain;
}

static void store_operator_of(Conduction *heat) {
  Operator *a = &heat->system->a;
  device_launch(a->grid.context,
                LAUNCH(&a->grid, store_operator, 0, BODY_OF(&heat->body), .kx = a->faces[X],
                       .ky = a->faces[Y], .kz = a->faces[Z], .mass = a->mass));
  surfaces_add_leaks(&heat->surfaces, AXES, 1, &a->grid, DOUBLES, a->mass);
  surfaces_measure_leaks(&heat->surfaces);
  for (int axis = 0; axis < AXES; axis++)
    a->leaks_along[axis] = surfaces_leak_along(&heat->surfaces, axis);
  a->drain = drain_of(a, &heat->surfaces);
  a->add_part = add_part;
  a->maker = heat;
}

Weights coefficients_weights(const Mesh *mesh, double span) {
  Weights weights = {{0}};
  for (int axis = 0; axis < AXES && axis < mesh_axes(mesh); axis++)
    weights.along[axis] = span / mesh_cell_side(mesh, axis) / mesh_cell_side(mesh, axis) / 2;
  return weights;
}

void coefficients_assemble(Conduction *heat) {
  Operator *a = &heat->system->a;
  a->weights = coefficients_weights(heat->mesh, heat->body.scales.span);
  for (int axis = 0; axis < AXES; axis++)
    a->weights.along[axis] *= heat->bias.along[axis];
  if (operator_is_stored(a))
    store_operator_of(heat);
  operator_complete(a, heat->system->depth);
}
