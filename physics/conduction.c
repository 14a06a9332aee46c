#include "physics/conduction.h"

#include <float.h>

#include "comms/ranks.h"
#include "physics/coefficients.h"
#include "src/base/bands.h"
#include "src/base/memory.h"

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

/* The one function turns a density into c, and c back. */
static double converted(const Mesh *mesh, double value) {
  return mesh->conductivity == CONDUCTIVITY_DENSITY ? value : 1 / value;
}

/* ---- Loading ---- */

static const struct {
  const char *name;
  bool is_positive;
  double usual;
} FIELDS[CELL_FIELDS] = {[TEALEAF_DENSITY] = {"density", true, 1},
                         [TEALEAF_TEMPERATURE] = {"temperature", false, 0},
                         [TEALEAF_CONDUCTIVITY] = {"conductivity", true, 1},
                         [TEALEAF_CAPACITY] = {"capacity", true, 1},
                         [TEALEAF_SOURCE] = {"source", false, 0}};

/* Of each field. The least is negated, so that one reduction serves. */
typedef struct {
  double most, minus_least;
} Range;

/* Unlike fmax, this is inlined. */
static double larger(double a, double b) { return a > b ? a : b; }

static double magnitude_of(Range range) { return larger(range.most, range.minus_least); }

static void check_field(const Operator *a, TealeafField field, Box band, const double *values) {
  const double too_low = FIELDS[field].is_positive ? 0 : -HUGE_VAL;
  for (int64_t n = 0, cells = box_cells(band); n < cells; n++)
    if (!(values[n] > too_low && values[n] <= DBL_MAX))
      fail(a->grid.context, TEALEAF_BAD_INPUT, "%s%s is %g; it must be %s", FIELDS[field].name,
           cell_name(band, n, a->axes).text, values[n],
           FIELDS[field].is_positive ? "positive and finite" : "finite");
}

static Range widened(Range range, const double *values, int64_t count) {
  for (int64_t n = 0; n < count; n++)
    range = (Range){larger(range.most, values[n]), larger(range.minus_least, -values[n])};
  return range;
}

static void load_band(Conduction *heat, CellSource source, Box band, Range *ranges) {
  const Operator *a = heat->a;
  Context *context = a->grid.context;
  const struct Block *mark = context->blocks;
  const int64_t cells = box_cells(band);
  const unsigned given = source.materials | 1 << TEALEAF_DENSITY | 1 << TEALEAF_TEMPERATURE;
  double *const kept[CELL_FIELDS] = {heat->density, NULL,           heat->u,
                                     a->c,          heat->capacity, heat->source};
  double *values[CELL_FIELDS] = {0};
  for (int field = 0; field < CELL_FIELDS; field++)
    if (has_field(given, field))
      values[field] = allocate(context, cells, sizeof(double));
  source.read(source.self, band, values);

  for (int field = 0; field < CELL_FIELDS; field++) {
    if (values[field]) {
      check_field(a, field, band, values[field]);
    } else if (kept[field]) {
      values[field] = allocate(context, cells, sizeof(double));
      for (int64_t n = 0; n < cells; n++)
        values[field][n] = field == TEALEAF_CONDUCTIVITY
                               ? converted(heat->mesh, values[TEALEAF_DENSITY][n])
                               : FIELDS[field].usual;
    }
    if (kept[field]) {
      ranges[field] = widened(ranges[field], values[field], cells);
      field_write(&a->grid, kept[field], band, values[field]);
    }
  }
  for (int64_t n = 0; heat->source && n < cells; n++)
    heat->heat_moved += fabs(values[TEALEAF_SOURCE][n]) * mesh_cell_volume(heat->mesh);
  release_since(context, mark);
}

/* Only its order of magnitude matters. */
static double expected_temperature(const Conduction *heat, const Range *ranges) {
  const Mesh *mesh = heat->mesh;
  double size = magnitude_of(ranges[TEALEAF_TEMPERATURE]);
  double heating = heat->source ? magnitude_of(ranges[TEALEAF_SOURCE]) : 0;
  for (int side = 0; side < SIDES; side++) {
    size = larger(size, fabs(mesh->boundaries[side].temperature));
    heating = larger(heating, fabs(mesh->boundaries[side].flux) / mesh_cell_side(mesh, side / 2));
  }
  return larger(size, fmin(heating * conduction_span(heat) / operator_floor(heat->a), DBL_MAX));
}

static Sums totals(const Conduction *heat, int variant, const double *first) {
  const Grid *grid = &heat->a->grid;
  return global_sums(grid->context, LAUNCH(grid, summary, variant, .c = first,
                                           .capacity = heat->capacity, .u = heat->u));
}

/* Sums: the capacity, and that times the square of u's distance from `centre`. */
static Sums moments_about(const Conduction *heat, double centre) {
  const Grid *grid = &heat->a->grid;
  return global_sums(grid->context,
                     LAUNCH(grid, spread, heat->a->variant & STORED, .capacity = heat->capacity,
                            .u = heat->u, .centre = centre));
}

double conduction_load(Conduction *heat, const Mesh *mesh, System *system, CellSource source) {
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
  Range ranges[CELL_FIELDS];
  for (int field = 0; field < CELL_FIELDS; field++)
    ranges[field] = (Range){-HUGE_VAL, -HUGE_VAL};
  for (int number = 0; number < band_count(a->grid.tile); number++)
    load_band(heat, source, band_of(a->grid.tile, number), ranges);
  ranks_max(system->context, (double *)ranges, 2 * CELL_FIELDS);
  if (!isfinite(ranges[TEALEAF_CONDUCTIVITY].most))
    fail(system->context, TEALEAF_BAD_INPUT,
         "a conductivity (1 / density) is too large for double precision");

  a->least_c = -ranges[TEALEAF_CONDUCTIVITY].minus_least;
  a->most_c = ranges[TEALEAF_CONDUCTIVITY].most;
  if (operator_is_stored(a)) {
    a->capacity = mesh->is_steady ? NULL : heat->capacity;
    a->least_capacity = a->capacity ? -ranges[TEALEAF_CAPACITY].minus_least : 0;
    a->most_capacity = a->capacity ? ranges[TEALEAF_CAPACITY].most : 0;
    ranks_sum(system->context, &heat->heat_moved, 1);
    heat->heat_made = mesh_cell_volume(mesh) * totals(heat, STORED, heat->source).of[0];
  }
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

void conduction_read(const Conduction *heat, TealeafField field, Box box, double *values) {
  const Operator *a = heat->a;
  double *kept = field == TEALEAF_CONDUCTIVITY ? a->c
                 : field == TEALEAF_CAPACITY   ? heat->capacity
                 : field == TEALEAF_SOURCE     ? heat->source
                                               : heat->density;
  if (kept || field == TEALEAF_DENSITY)
    field_read(&a->grid, kept ? kept : a->c, box, values);
  for (int64_t n = 0, cells = box_cells(box); !kept && n < cells; n++)
    values[n] = field == TEALEAF_DENSITY ? converted(heat->mesh, values[n]) : FIELDS[field].usual;
}
