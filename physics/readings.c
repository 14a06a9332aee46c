#include "physics/readings.h"

#include "physics/brushes.h"
#include "physics/painting.h"
#include "physics/parts.h"
#include "physics/ranges.h"
#include "src/base/memory.h"

/* The body has been made ready for the next stage. This is it as the last step left it. */
static Body body_at(const Conduction *heat, double time) {
  Body body = heat->body;
  body.scales.time = body.scales.is_steady ? 0 : time;
  body.anchor = heat->u;
  return body;
}

/* ---- Sums ---- */

static Sums plain_moments(const Conduction *heat, double centre) {
  const Grid *grid = &heat->a->grid;
  return global_sums(grid->context, LAUNCH(grid, spread, 0, .u = heat->u, .centre = centre));
}

/* For cells of unit volume, in the unit of u. */
static TealeafSummary plain_summary(const Conduction *heat) {
  const Grid *grid = &heat->a->grid;
  const int variant = heat->mesh->conductivity == CONDUCTIVITY_DENSITY ? 0 : RECIPROCAL;
  const Sums sums =
      global_sums(grid->context, LAUNCH(grid, summary, variant, .c = heat->a->c, .u = heat->u));
  const double cells = (double)box_cells(grid->mesh);
  const double mean = mesh_cell_volume(heat->mesh) * sums.of[1] / heat->heat_capacity;
  return (TealeafSummary){.volume = cells,
                          .mass = sums.of[0],
                          .energy = sums.of[1],
                          .u = sums.of[2],
                          .spread = sqrt(plain_moments(heat, mean).of[0] / cells)};
}

static TealeafSummary body_summary(const Conduction *heat) {
  Body body = heat->body;
  body.anchor = NULL;
  const Integrals density = body_integrals(&body, QUANTITY_DENSITY, heat->u, 0, false);
  const Integrals capacity = body_integrals(&body, QUANTITY_CAPACITY, heat->u, 0, false);
  const double mean = capacity.moment / capacity.total;
  const double squares = body_integrals(&body, QUANTITY_CAPACITY, heat->u, mean, true).moment;
  return (TealeafSummary){.volume = body_integrals(&body, QUANTITY_ONE, heat->u, 0, false).total,
                          .mass = density.total,
                          .energy = body_integrals(&body, QUANTITY_HEAT, heat->u, 0, false).total,
                          .u = density.moment,
                          .spread = sqrt(squares / capacity.total)};
}

TealeafSummary read_summary(const Conduction *heat) {
  const TealeafSummary sums =
      operator_is_stored(heat->a) ? body_summary(heat) : plain_summary(heat);
  const double volume = mesh_cell_volume(heat->mesh);
  return (TealeafSummary){.volume = volume * sums.volume,
                          .mass = volume * sums.mass,
                          .energy = volume * sums.energy * heat->unit,
                          .u = volume * sums.u * heat->unit,
                          .capacity = heat->heat_capacity,
                          .spread = sums.spread * heat->unit};
}

double read_gross_heat(const Conduction *heat) {
  const double sum = operator_is_stored(heat->a)
                         ? body_integrals(&heat->body, QUANTITY_HEAT, heat->u, 0, false).magnitude
                         : plain_moments(heat, 0).of[1];
  return sum * heat->unit * mesh_cell_volume(heat->mesh);
}

/* ---- Fields ---- */

static Quantity quantity_for(TealeafField field) {
  static const Quantity QUANTITIES[] = {[TEALEAF_DENSITY] = QUANTITY_DENSITY,
                                        [TEALEAF_CONDUCTIVITY] = QUANTITY_CONDUCTIVITY,
                                        [TEALEAF_CAPACITY] = QUANTITY_CAPACITY,
                                        [TEALEAF_SOURCE] = QUANTITY_SOURCE,
                                        [TEALEAF_OUTSIDE] = QUANTITY_IS_OUTSIDE};
  return QUANTITIES[field];
}

/* The reciprocal of c is right only to rounding, so what the deck painted is painted again. */
static void recover_density(const Conduction *heat, Box box, double *density) {
  Grid part = heat->a->grid;
  part.parameters.box = box_swapped(box, part.swap);
  if (heat->painter) {
    paint_problem(heat->painter, &part, box, (Paints){.density = density});
    return;
  }
  field_copy_between(&part, density, &part, heat->a->c);
  if (heat->mesh->conductivity == CONDUCTIVITY_RECIPROCAL_DENSITY)
    device_launch(part.context, LAUNCH(&part, invert, 0, .v = density));
}

void read_material(const Conduction *heat, double time, TealeafField field, Box box,
                   double *values) {
  const Grid *grid = &heat->a->grid;
  if (field == TEALEAF_DENSITY && !operator_is_stored(heat->a)) {
    recover_density(heat, box, values);
    return;
  }
  const Body body = body_at(heat, time);
  const Box cells = box_swapped(box, grid->swap);
  launch_over(grid->context, LAUNCH(grid, clear, DOUBLES, .v = values), cells);
  body_add(&body, quantity_for(field), 1, grid, cells, DOUBLES, values);
}

double read_mean(const Conduction *heat, double time, TealeafField field) {
  const Body body = body_at(heat, time);
  if (field == TEALEAF_DENSITY) {
    const TealeafSummary sums = read_summary(heat);
    return sums.mass / sums.volume;
  }
  return body_integrals(&body, quantity_for(field), heat->u, 0, false).total /
         body_integrals(&body, QUANTITY_ONE, heat->u, 0, false).total;
}

/* ---- Probes and surfaces ---- */

static void create_gauges(Gauges *gauges, const Conduction *heat) {
  const Grid *grid = &heat->a->grid;
  Context *context = grid->context;
  const Problem *problem = heat->body.problem;
  const int count = heat->surfaces.listed;
  const void *owner = allocate_for(context, gauges);
  gauges->surfaces = allocate(context, count + 1, sizeof *gauges->surfaces);
  gauges->parts = allocate(context, count + 1, sizeof *gauges->parts);
  gauges->extremes = allocate(context, count + 1, sizeof *gauges->extremes);
  gauges->laws = allocate(context, count + 1, sizeof *gauges->laws);
  gauges->laws_on_device = device_allocate(context, (count + 1) * sizeof *gauges->laws);
  for (int n = 0; n < count; n++) {
    const Box cells = box_overlap(heat->surfaces.of[n].cells, grid->tile);
    gauges->parts[n] = *grid;
    gauges->parts[n].tile = box_is_empty(cells) ? (Box){{0}, {0}} : cells;
    gauges->extremes[n] = extremes_create(&gauges->parts[n]);
    gauges->surfaces[n].name = heat->surfaces.of[n].opening.name;
  }
  gauges->probes = allocate(context, problem->probe_count + 1, sizeof *gauges->probes);
  for (int n = 0; n < problem->probe_count; n++)
    gauges->probes[n].name = problem->probes[n].name;
  gauges->readings = (TealeafReadings){.surfaces = gauges->surfaces,
                                       .probes = gauges->probes,
                                       .surface_count = count,
                                       .probe_count = problem->probe_count};
  allocate_for(context, owner);
}

void forget_gauges(Gauges *gauges, Context *context) {
  if (gauges->surfaces)
    release_all_of(context, gauges);
  *gauges = (Gauges){0};
}

/* Gives the device the surfaces' laws at that time, and u its halo. */
static void prepare_gauges(Gauges *gauges, const Conduction *heat, double time) {
  if (!gauges->surfaces)
    create_gauges(gauges, heat);
  const int count = gauges->readings.surface_count;
  for (int n = 0; n < count; n++)
    gauges->laws[n] = surface_law(&heat->surfaces, n, time);
  device_upload(heat->system->context, gauges->laws_on_device, 0, gauges->laws,
                (count + 1) * sizeof(Law));
  transfer_now(heat->a->halo, (FieldPair){DOUBLES, heat->u, NULL});
}

/* Where it lies between cells, it is the mean of what they make of it. */
static double probe_temperature(const Gauges *gauges, const Conduction *heat, const Body *body,
                                const Probe *probe) {
  const Grid *grid = body->grid;
  const Mesh *mesh = heat->mesh;
  const Box cells = box_swapped(probe_cells(&body->problem->mesh, probe), grid->swap);
  ProbeOffsets offsets = {0};
  for (int axis = 0; axis < AXES && axis < mesh_axes(mesh); axis++) {
    offsets.first.along[axis] = cells.lo[axis];
    for (int cell = cells.lo[axis]; cell < cells.hi[axis]; cell++)
      offsets.along[axis][cell - cells.lo[axis]] =
          (probe->at[axis_swapped(axis, grid->swap)] - mesh_edge(mesh, axis, cell) -
           mesh_width(mesh, axis, cell) / 2) /
          mesh_cell_side(mesh, axis);
  }
  Launch launch = LAUNCH(grid, read_probe, 0, BODY_OF(body), .laws = gauges->laws_on_device,
                         .law_count = heat->surfaces.listed, .u = heat->u, .offsets = offsets);
  launch.parameters.box = box_overlap(cells, grid->tile);
  const Sums sums = global_sums(grid->context, launch);
  return heat->unit * sums.of[0] / sums.of[1];
}

void read_gauges(Gauges *gauges, const Conduction *heat, double time, const Flows *flows) {
  const Body body = body_at(heat, time);
  TealeafReadings *readings = &gauges->readings;
  prepare_gauges(gauges, heat, body.scales.time);
  readings->body = range_scaled(body_range(&heat->extremes, &body, heat->u), heat->unit);
  for (int n = 0; n < readings->surface_count; n++) {
    const TealeafRange range = surface_range(&gauges->extremes[n], &body, gauges->laws[n], heat->u);
    const bool is_touched = range.lowest <= range.highest;
    gauges->surfaces[n].heat_flow = n < flows->count ? flows->of[n] : NAN;
    gauges->surfaces[n].temperatures =
        is_touched ? range_scaled(range, heat->unit) : (TealeafRange){NAN, NAN};
    if (is_touched)
      readings->body = range_joined(readings->body, gauges->surfaces[n].temperatures);
  }
  for (int n = 0; n < readings->probe_count; n++)
    gauges->probes[n].temperature =
        probe_temperature(gauges, heat, &body, &body.problem->probes[n]);
}

void read_sensitivity(Gauges *gauges, const Conduction *heat, double *values) {
  const Grid *grid = &heat->a->grid;
  const Body body = body_at(heat, 0);
  double *names = heat->system->work[0];
  prepare_gauges(gauges, heat, 0);
  if (heat->a->has_gaps)
    name_parts(heat, names, values);
  device_launch(grid->context,
                LAUNCH(grid, find_sensitivity, 0, BODY_OF(&body), .laws = gauges->laws_on_device,
                       .law_count = heat->surfaces.listed, .u = heat->u, .names = names,
                       .found = values));
  field_rescale(grid, values, mesh_cell_volume(heat->mesh) * heat->unit * heat->unit, 0);
  field_clear(grid, DOUBLES, names);
}
