#include "physics/conduction.h"

#include <float.h>

#include "physics/coefficients.h"
#include "physics/marooned.h"
#include "physics/ranges.h"

/* Radiation has no slope at 0 K, so a steady run's first tangent is taken at no less than this. */
static const double ROOM_TEMPERATURE = 300;

Operator conduction_operator(const Problem *problem, const Mesh *mesh, const Origins *origins) {
  const bool is_stored = origins_fields(origins) & MATERIAL_FIELDS || mesh_has_open_side(mesh) ||
                         mesh->is_steady || mesh->face_mean == FACE_MEAN_HARMONIC ||
                         problem_is_body(problem);
  return (Operator){.variant = (mesh_axes(mesh) == AXES ? THREE_D : 0) | (is_stored ? STORED : 0),
                    .axes = mesh_axes(mesh),
                    .weights = coefficients_weights(mesh, mesh->is_steady ? 1 : mesh->timestep),
                    .least_capacity = 1,
                    .most_capacity = 1};
}

/* u, previous, and c or the mass; then the faces, the labels, and the cells' own values. */
int conduction_fields(const Problem *problem, const Operator *a, const Origins *origins) {
  if (!operator_is_stored(a))
    return 3;
  return 3 + a->axes + (problem->state_count > 1 || origins->labels) +
         __builtin_popcount(body_own_fields(origins)) + (problem->time_order > 1);
}

/* ---- Loading ---- */

void conduction_equip(Conduction *heat, const Origins *origins) {
  const Grid *grid = &heat->a->grid;
  Body *body = &heat->body;
  if (!operator_is_stored(heat->a)) {
    body->own[TEALEAF_CONDUCTIVITY] = heat->a->c;
    return;
  }
  if (!body->labels && (body->problem->state_count > 1 || origins->labels))
    body_load_labels(body, origins->labels, &heat->extremes, heat->previous);
  for (int field = 0; field < CELL_FIELDS; field++)
    if (!body->own[field] && has_field(body_own_fields(origins), field))
      body->own[field] = field_create(grid, DOUBLES);
  if (!heat->first_stage && body->problem->time_order > 1 && !heat->mesh->is_steady)
    heat->first_stage = field_create(grid, DOUBLES);
  if (!body->anchor && conduction_is_nonlinear(heat))
    body->anchor = field_create(grid, DOUBLES);
}

/* Returns the range of the temperatures. */
static TealeafRange fill_fields(Conduction *heat, const Origins *origins) {
  Operator *a = &heat->system->a;
  double *fields[CELL_FIELDS];
  memcpy(fields, heat->body.own, sizeof fields);
  fields[TEALEAF_TEMPERATURE] = heat->u;
  TealeafRange ranges[CELL_FIELDS];
  load_cells(heat->mesh, origins, &a->grid, fields, ranges);
  const TealeafRange conductivities =
      range_over_ranks(a->grid.context, ranges[TEALEAF_CONDUCTIVITY]);
  a->least_c = conductivities.lowest;
  a->most_c = conductivities.highest;
  return range_over_ranks(a->grid.context, ranges[TEALEAF_TEMPERATURE]);
}

static void add_up_sources(Conduction *heat) {
  const Integrals sources = body_integrals(&heat->body, QUANTITY_SOURCE, heat->u, 0, false);
  heat->heat_made = mesh_cell_volume(heat->mesh) * sources.total;
  heat->heat_moved = mesh_cell_volume(heat->mesh) * sources.magnitude;
}

static void linearise(Conduction *heat) {
  double *anchor = heat->body.anchor;
  if (anchor) {
    field_copy(&heat->a->grid, DOUBLES, anchor, 1, heat->u);
    transfer_now(heat->a->halo, (FieldPair){DOUBLES, anchor, NULL});
  }
  coefficients_assemble(heat);
}

static void enter_stage(Conduction *heat, Stage stage) {
  heat->stage = stage;
  heat->body.scales.span = stage.span;
  heat->body.scales.time = stage.time;
  const double hottest = heat->unit * surfaces_temperatures_ever(&heat->surfaces).highest;
  heat->surfaces.coldest = stage.is_guess ? fmax(ROOM_TEMPERATURE, hottest) : 0;
  surfaces_follow_time(&heat->surfaces);
}

/* Returns whether it joins two surfaces that have temperatures, or may. */
static bool size_up_body(Conduction *heat) {
  Body *body = &heat->body;
  if (body->labels)
    device_launch(body->grid->context, LAUNCH(body->grid, unmark_cells, 0, .labels = body->labels));
  body_share(body, heat->a->halo);
  coefficients_survey(heat);
  Body at_least = *body;
  at_least.anchor = NULL;
  heat->heat_capacity = mesh_cell_volume(heat->mesh) *
                        body_integrals(&at_least, QUANTITY_CAPACITY, heat->u, 0, false).total;
  if (heat->heat_capacity == 0 && body->has_outside)
    fail(body->grid->context, TEALEAF_BAD_INPUT, "every cell is outside, so there is no body");
  add_up_sources(heat);
  linearise(heat);
  Marooning found = {.joins_surfaces = true};
  if (conduction_may_maroon(heat))
    found = maroon_unreached_parts(heat);
  if (found.has_marked)
    linearise(heat);
  return found.joins_surfaces;
}

void conduction_take_in(Conduction *heat, Stage stage, bool changes_a) {
  bool joins_surfaces = true;
  enter_stage(heat, stage);
  if (changes_a && operator_is_stored(heat->a)) {
    joins_surfaces = size_up_body(heat);
  } else if (changes_a) {
    coefficients_assemble(heat);
  } else if (operator_is_stored(heat->a)) {
    add_up_sources(heat);
    surfaces_measure_leaks(&heat->surfaces);
  }
  heat->is_at_rest = heat->mesh->is_steady && heat->heat_moved == 0 &&
                     !surfaces_drive_heat(&heat->surfaces, joins_surfaces);
}

double conduction_expected_temperature(const Conduction *heat, TealeafRange first) {
  const Mesh *mesh = heat->mesh;
  const double volume = mesh_cell_volume(mesh) * (double)box_cells(heat->a->grid.mesh);
  double heating = heat->heat_moved / volume;
  for (int n = 0; n < heat->surfaces.count; n++) {
    const Surface *surface = &heat->surfaces.of[n];
    const double flux = range_magnitude(property_range(surface->opening.boundary->flux));
    heating = fmax(heating, flux / mesh_cell_side(mesh, max_int(surface->law.side, 0) / 2));
  }
  const TealeafRange given =
      range_joined(first, range_scaled(surfaces_temperatures_ever(&heat->surfaces), heat->unit));
  const double drops = fabs(mesh->drops[X]) + fabs(mesh->drops[Y]) + fabs(mesh->drops[Z]);
  return fmax(fmax(range_magnitude(given), drops),
              fmin(heating * heat->stage.span / operator_floor(heat->a), DBL_MAX));
}

double conduction_load(Conduction *heat, const Problem *problem, const Mesh *mesh, System *system,
                       const Origins *origins, Stage stage) {
  const Operator *a = &system->a;
  *heat =
      (Conduction){.mesh = mesh,
                   .system = system,
                   .a = a,
                   .extremes = extremes_create(&a->grid),
                   .body = body_create(problem, mesh, &a->grid, origins),
                   .bias = {{1, 1, 1}},
                   .unit = 1,
                   .painter = origins->of[TEALEAF_DENSITY].kind == FROM_DECK ? origins->deck : NULL,
                   .heat_capacity = mesh_cell_volume(mesh) * (double)box_cells(a->grid.mesh)};
  heat->surfaces = surfaces_create(&heat->body, a->halo);
  heat->previous = field_create(&a->grid, DOUBLES);
  heat->u = field_create(&a->grid, DOUBLES);
  operator_create_fields(&system->a, system->layout, system->depth);
  conduction_equip(heat, origins);
  const TealeafRange first = fill_fields(heat, origins);
  conduction_take_in(heat, stage, true);
  return conduction_expected_temperature(heat, first);
}

/* ---- Stages ---- */

void conduction_set_unit(Conduction *heat, double unit) {
  heat->unit = heat->body.scales.unit = unit;
  surfaces_follow_time(&heat->surfaces);
  if (heat->body.anchor && unit != 1)
    linearise(heat);
}

bool conduction_set_stage(Conduction *heat, Stage stage) {
  const bool is_later = stage.time != heat->stage.time;
  const bool changes_a = stage.span != heat->stage.span || conduction_is_nonlinear(heat) ||
                         (is_later && heat->surfaces.leaks_vary);
  enter_stage(heat, stage);
  if (is_later && heat->body.source_varies)
    add_up_sources(heat);
  if (changes_a)
    linearise(heat);
  return changes_a;
}
