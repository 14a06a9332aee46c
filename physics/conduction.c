#include "physics/conduction.h"

#include <float.h>

#include "comms/ranks.h"
#include "physics/coefficients.h"
#include "physics/error_bound.h"
#include "physics/painting.h"
#include "src/device/arrays.h"

/* `span` is as conduction_span() gives it. */
static void weigh_faces(Operator *a, const Mesh *mesh, double span) {
  for (int side = 0; side < 2 * a->axes; side++) {
    const Boundary *boundary = &mesh->boundaries[side];
    const double h = mesh_cell_side(mesh, side / 2);
    a->weights.along[side / 2] = span / h / h / 2;
    if (boundary->kind == SIDE_CONVECTIVE)
      a->films[side] = h / boundary->transfer / span;
  }
}

Operator conduction_operator(const Mesh *mesh, unsigned materials) {
  const bool is_harmonic = mesh->face_mean == FACE_MEAN_HARMONIC;
  const bool is_stored = materials || mesh_has_open_side(mesh) || mesh->is_steady || is_harmonic;
  Operator a = {.variant = (mesh_axes(mesh) == AXES ? THREE_D : 0) | (is_stored ? STORED : 0),
                .axes = mesh_axes(mesh),
                .has_harmonic_faces = is_harmonic,
                .least_capacity = 1,
                .most_capacity = 1};
  for (int side = 0; side < 2 * a.axes; side++)
    a.leaks[side] = boundary_has_temperature(&mesh->boundaries[side]);
  weigh_faces(&a, mesh, mesh->is_steady ? 1 : mesh->timestep);
  return a;
}

/* u, previous and c; and the density, capacity, source, mass and faces. */
int conduction_fields(const Operator *a) { return 3 + (operator_is_stored(a) ? 4 + a->axes : 0); }

/* ---- Loading ---- */

/* Only its order of magnitude matters. */
static double expected_temperature(const Conduction *heat, const TealeafRange *ranges) {
  const Mesh *mesh = heat->mesh;
  double size = range_magnitude(ranges[TEALEAF_TEMPERATURE]);
  double heating = range_magnitude(ranges[TEALEAF_SOURCE]);
  for (int side = 0; side < SIDES; side++) {
    size = fmax(size, fabs(mesh->boundaries[side].temperature));
    heating = fmax(heating, fabs(mesh->boundaries[side].flux) / mesh_cell_side(mesh, side / 2));
  }
  return fmax(size, fmin(heating * conduction_span(heat) / operator_floor(heat->a), DBL_MAX));
}

static Sums totals(const Conduction *heat, int variant, const double *first) {
  const Grid *grid = &heat->a->grid;
  return global_sums(grid->context, LAUNCH(grid, summary, variant, .c = first,
                                           .capacity = heat->capacity, .u = heat->u));
}

/* The sums of the kernel `spread`. */
static Sums moments_about(const Conduction *heat, double centre) {
  const Grid *grid = &heat->a->grid;
  return global_sums(grid->context,
                     LAUNCH(grid, spread, heat->a->variant & STORED, .capacity = heat->capacity,
                            .u = heat->u, .centre = centre));
}

static void add_up_sources(Conduction *heat) {
  const Grid *grid = &heat->a->grid;
  const double volume = mesh_cell_volume(heat->mesh);
  heat->heat_made = volume * totals(heat, STORED, heat->source).of[0];
  heat->heat_moved =
      volume * global_sums(grid->context, LAUNCH(grid, norms, 0, .v = heat->source)).of[1];
}

double conduction_load(Conduction *heat, const Mesh *mesh, System *system, const Origins *origins) {
  Operator *a = &system->a;
  *heat =
      (Conduction){.mesh = mesh, .system = system, .a = a, .timestep = mesh->timestep, .unit = 1};
  heat->previous = field_create(&a->grid, DOUBLES);
  heat->u = field_create(&a->grid, DOUBLES);
  a->c = field_create(&a->grid, DOUBLES);
  if (operator_is_stored(a)) {
    heat->density = field_create(&a->grid, DOUBLES);
    heat->capacity = field_create(&a->grid, DOUBLES);
    heat->source = field_create(&a->grid, DOUBLES);
  }
  heat->painter = origins->of[TEALEAF_DENSITY].kind == FROM_DECK ? origins->deck : NULL;
  double *const fields[CELL_FIELDS] = {heat->density, NULL,           heat->u,
                                       a->c,          heat->capacity, heat->source};
  TealeafRange ranges[CELL_FIELDS];
  load_cells(mesh, origins, &a->grid, fields, ranges);
  for (int field = TEALEAF_TEMPERATURE; field < CELL_FIELDS; field++)
    ranges[field] = range_over_ranks(system->context, ranges[field]);
  if (!isfinite(ranges[TEALEAF_CONDUCTIVITY].highest))
    fail(system->context, TEALEAF_BAD_INPUT,
         "a conductivity (1 / density) is too large for double precision");

  a->least_c = ranges[TEALEAF_CONDUCTIVITY].lowest;
  a->most_c = ranges[TEALEAF_CONDUCTIVITY].highest;
  if (operator_is_stored(a)) {
    a->capacity = mesh->is_steady ? NULL : heat->capacity;
    a->least_capacity = a->capacity ? ranges[TEALEAF_CAPACITY].lowest : 0;
    a->most_capacity = a->capacity ? ranges[TEALEAF_CAPACITY].highest : 0;
  }
  if (range_magnitude(ranges[TEALEAF_SOURCE]) > 0)
    add_up_sources(heat);
  heat->heat_capacity = mesh_cell_volume(mesh) * (heat->capacity ? moments_about(heat, 0).of[0]
                                                                 : (double)box_cells(a->grid.mesh));
  coefficients_complete(system);
  return expected_temperature(heat, ranges);
}

/* ---- Stepping and reading ---- */

void conduction_set_timestep(Conduction *heat, double timestep) {
  heat->timestep = timestep;
  weigh_faces(&heat->system->a, heat->mesh, conduction_span(heat));
  coefficients_refresh(heat->system);
}

static void add_flux(const Conduction *heat, int side, Box box, double *field) {
  const Boundary *boundary = &heat->mesh->boundaries[side];
  Grid layer = heat->a->grid;
  layer.parameters.box = operator_side(heat->a, side, box);
  if (boundary->kind == SIDE_FLUX)
    field_rescale(&layer, field, 1,
                  conduction_span(heat) / heat->unit * boundary->flux /
                      mesh_cell_side(heat->mesh, side / 2));
}

void conduction_right_hand_side(const Conduction *heat, Box box, double *b) {
  const Operator *a = heat->a;
  launch_over(a->grid.context,
              LAUNCH(&a->grid, start_step, a->variant & STORED, .u = heat->u,
                     .capacity = heat->capacity, .source = heat->source, .b = b,
                     .share_of_u = !heat->mesh->is_steady,
                     .share_of_source = conduction_span(heat) / heat->unit),
              box);
  for (int side = 0; side < SIDES; side++) {
    operator_add_leak(a, side, box, heat->mesh->boundaries[side].temperature / heat->unit, DOUBLES,
                      b);
    add_flux(heat, side, box, b);
  }
}

void conduction_residual(const Conduction *heat, double *r) {
  const Operator *a = heat->a;
  const Grid *grid = &a->grid;
  transfer_now(heat->system->a.halo, (FieldPair){DOUBLES, heat->u, NULL});
  device_launch(grid->context,
                LAUNCH(grid, unbalanced_heat, a->variant, OPERATOR_OF(a), .u = heat->u,
                       .previous = heat->previous, .capacity = heat->capacity,
                       .source = heat->source, .r = r, .share_of_u = !heat->mesh->is_steady,
                       .share_of_source = conduction_span(heat) / heat->unit));
  for (int side = 0; side < SIDES; side++) {
    if (a->leaks[side])
      launch_over(grid->context,
                  LAUNCH(grid, add_inflow, 0, .c = a->c, .u = heat->u, .r = r,
                         .leak = operator_leak(a, side),
                         .outside = heat->mesh->boundaries[side].temperature / heat->unit),
                  operator_side(a, side, grid->tile));
    add_flux(heat, side, grid->tile, r);
  }
}

TealeafSummary conduction_summary(const Conduction *heat) {
  const bool c_is_density = heat->mesh->conductivity == CONDUCTIVITY_DENSITY;
  const Sums sums = heat->density ? totals(heat, STORED, heat->density)
                                  : totals(heat, c_is_density ? 0 : RECIPROCAL, heat->a->c);
  const double volume = mesh_cell_volume(heat->mesh);
  const Sums moments = moments_about(heat, volume * sums.of[1] / heat->heat_capacity);
  return (TealeafSummary){.volume = volume * (double)box_cells(heat->a->grid.mesh),
                          .mass = volume * sums.of[0],
                          .energy = volume * sums.of[1] * heat->unit,
                          .u = volume * sums.of[2] * heat->unit,
                          .capacity = heat->heat_capacity,
                          .spread = sqrt(moments.of[1] / moments.of[0]) * heat->unit};
}

double conduction_gross_heat(const Conduction *heat) {
  return moments_about(heat, 0).of[2] * heat->unit * mesh_cell_volume(heat->mesh);
}

/* The reciprocal of c would be right only to rounding, so what the deck painted is painted again.
 */
static void recover_density(const Conduction *heat, Box box, double *values) {
  const Grid *grid = &heat->a->grid;
  if (heat->painter) {
    paint_problem(heat->painter, grid, box, (double *[CELL_FIELDS]){heat->previous});
    field_download(grid, heat->previous, box, values);
    return;
  }
  field_download(grid, heat->a->c, box, values);
  for (int64_t n = 0, cells = box_cells(box); n < cells; n++)
    values[n] = mesh_conductivity(heat->mesh, values[n]);
}

void conduction_read(const Conduction *heat, TealeafField field, Box box, double *values) {
  const double *kept = field == TEALEAF_CONDUCTIVITY ? heat->a->c
                       : field == TEALEAF_CAPACITY   ? heat->capacity
                       : field == TEALEAF_SOURCE     ? heat->source
                                                     : heat->density;
  if (kept)
    field_download(&heat->a->grid, kept, box, values);
  else if (field == TEALEAF_DENSITY)
    recover_density(heat, box, values);
  else
    for (int64_t n = 0, cells = box_cells(box); n < cells; n++)
      values[n] = usual_value(field);
}
