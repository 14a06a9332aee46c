#include "physics/body.h"

#include "physics/painting.h"
#include "src/base/memory.h"
#include "src/device/arrays.h"

/* A table that falls to 0 is taken to stop at this share of its greatest, when A is sized up. */
static const double LEAST_SHARE_OF_TABLE = 1e-6;

static bool is_painted(const Origins *origins, TealeafField field) {
  return origins->of[field].kind == FROM_DECK;
}

unsigned body_own_fields(const Origins *origins) {
  const unsigned given = origins_fields(origins);
  unsigned own = 0;
  for (int field = 0; field < CELL_FIELDS; field++)
    own |= is_painted(origins, field) ? 0 : given & 1U << field;
  if (has_field(given, TEALEAF_ENERGY) ||
      (is_painted(origins, TEALEAF_DENSITY) && origins->deck->medium))
    own |= 1U << TEALEAF_DENSITY;
  if (has_field(own, TEALEAF_DENSITY) && !has_field(given, TEALEAF_CONDUCTIVITY))
    own |= 1U << TEALEAF_CONDUCTIVITY;
  return own & (1U << TEALEAF_DENSITY | MATERIAL_FIELDS);
}

/* ---- Materials ---- */

/* The tables' knots lie one after another. */
typedef struct {
  const Problem *problem;
  int *first_knots;
} Shelf;

static Shelf upload_tables(Body *body) {
  const Problem *problem = body->problem;
  Context *context = body->grid->context;
  Shelf shelf = {problem, allocate(context, problem->table_count + 1, sizeof(int))};
  for (int n = 0; n < problem->table_count; n++)
    shelf.first_knots[n + 1] = shelf.first_knots[n] + problem->tables[n].count;
  Buffer knots =
      device_allocate(context, (shelf.first_knots[problem->table_count] + 1) * sizeof(Knot));
  for (int n = 0; n < problem->table_count; n++)
    device_upload(context, knots, shelf.first_knots[n] * sizeof(Knot), problem->tables[n].knots,
                  problem->tables[n].count * sizeof(Knot));
  body->knots = knots;
  return shelf;
}

static Curve curve_of(const Shelf *shelf, Property property) {
  if (!property.table)
    return (Curve){.number = property.number, .yields_to_cells = true};
  const ptrdiff_t number = property.table - shelf->problem->tables;
  const TealeafRange range = property.table->range;
  return (Curve){.number = range.lowest > 0 ? range.lowest : LEAST_SHARE_OF_TABLE * range.highest,
                 .most = range.highest,
                 .first = shelf->first_knots[number],
                 .count = property.table->count};
}

static Property given_or(const State *state, int property, Property given, double usual) {
  return state_gives(state, property) ? given : (Property){usual, NULL};
}

static Material material_from(const Body *body, const Shelf *shelf, const State *state,
                              bool paints_density) {
  if (state->is_outside)
    return (Material){.capacity.number = 1, .density = 1, .is_outside = true};
  Material material = {.capacity =
                           curve_of(shelf, given_or(state, TEALEAF_CAPACITY, state->capacity, 1)),
                       .source = curve_of(shelf, state->source),
                       .density = paints_density ? state->density : 1};
  const Property usual = given_or(state, TEALEAF_CONDUCTIVITY, state->conductivity,
                                  mesh_conductivity(&body->problem->mesh, material.density));
  for (int axis = 0; axis < AXES; axis++) {
    const bool is_own = state_gives(state, STATE_CONDUCTIVITY_X + axis);
    Curve *curve = &material.conductivity[axis_swapped(axis, body->grid->swap)];
    *curve = curve_of(shelf, is_own ? state->conductivity_along[axis] : usual);
    curve->yields_to_cells &= !is_own;
  }
  return material;
}

/* Each contact is listed for both of its materials. */
static const Joint *upload_joints(const Problem *problem, Context *context, Material *materials,
                                  int count) {
  Joint *joints = allocate(context, 2 * problem->contact_count + 1, sizeof *joints);
  for (int n = 0; n < 2 * problem->contact_count; n++)
    materials[problem->contacts[n / 2].states[n % 2]].end_contact++;
  for (int label = 0, listed = 0; label < count; label++) {
    materials[label].first_contact = listed;
    listed += materials[label].end_contact;
    materials[label].end_contact = materials[label].first_contact;
  }
  for (int n = 0; n < 2 * problem->contact_count; n++) {
    const Contact *contact = &problem->contacts[n / 2];
    joints[materials[contact->states[n % 2]].end_contact++] =
        (Joint){contact->resistance, contact->states[1 - n % 2]};
  }
  const Joint *uploaded =
      device_copy_of(context, joints, (2 * problem->contact_count + 1) * sizeof *joints);
  release(joints);
  return uploaded;
}

static void upload_materials(Body *body, const Origins *origins, int count) {
  const Problem *problem = body->problem;
  Context *context = body->grid->context;
  const Shelf shelf = upload_tables(body);
  const State blank = {.density = 1};
  Material *materials = allocate(context, count, sizeof *materials);
  for (int label = 0; label < count; label++) {
    Material *material = &materials[label];
    *material = material_from(body, &shelf, problem->states ? &problem->states[label] : &blank,
                              is_painted(origins, TEALEAF_DENSITY));
    for (int axis = 0; axis < body->scales.axes; axis++)
      body->conductivity_varies |= material->conductivity[axis].count > 0;
    body->capacity_varies |= material->capacity.count > 0 && !body->scales.is_steady;
    body->source_varies |= material->source.count > 0;
  }
  body->joints = upload_joints(problem, context, materials, count);
  body->materials = device_copy_of(context, materials, count * sizeof *materials);
  release(materials);
  release(shelf.first_knots);
}

/* ---- Geometry ---- */

/* Beyond each end lies the width of the other, for an axis that wraps. */
static void upload_widths(Body *body, const Mesh *mesh) {
  Context *context = body->grid->context;
  int count = 0;
  for (int axis = 0; axis < AXES; axis++) {
    body->scales.first_width.along[axis] = mesh->edges[axis] ? count + 1 : -1;
    count += mesh->edges[axis] ? body->scales.cells.along[axis] + 2 : 0;
  }
  if (count == 0)
    return;
  double *widths = allocate(context, count, sizeof *widths);
  for (int axis = 0; axis < AXES; axis++)
    for (int cell = -1, cells = body->scales.cells.along[axis]; mesh->edges[axis] && cell <= cells;
         cell++)
      widths[body->scales.first_width.along[axis] + cell] =
          mesh_width(mesh, axis, (cell + cells) % cells) / mesh_cell_side(mesh, axis);
  body->widths = device_copy_of(context, widths, count * sizeof *widths);
  release(widths);
}

Body body_create(const Problem *problem, const Mesh *mesh, const Grid *grid,
                 const Origins *origins) {
  Body body = {.problem = problem,
               .grid = grid,
               .scales = {.span = 1,
                          .unit = 1,
                          .axes = mesh_axes(mesh),
                          .is_harmonic = mesh->face_mean == FACE_MEAN_HARMONIC,
                          .is_steady = mesh->is_steady,
                          .wraps = grid->wraps},
               .has_outside = problem_has_outside(problem)};
  for (int axis = 0; axis < AXES; axis++) {
    body.scales.mean_width[axis] = mesh_cell_side(mesh, axis);
    body.scales.cells.along[axis] = grid->mesh.hi[axis];
  }
  upload_widths(&body, mesh);
  upload_materials(&body, origins, max_int(problem->state_count, 1));
  return body;
}

static _Noreturn void refuse_label(Context *context, double label) {
  fail(context, TEALEAF_BAD_INPUT, "label %.0f has no conductivity", label);
}

void body_load_labels(Body *body, const TealeafArray *given, const Extremes *extremes,
                      double *scratch) {
  const Grid *grid = body->grid;
  const int count = body->problem->state_count;
  body->labels = field_create(grid, FLOATS);
  field_clear(grid, DOUBLES, scratch);
  if (given)
    field_convert(grid, scratch, grid_users_tile(grid), given);
  else if (count > 1)
    paint_problem(body->problem, grid, grid_users_tile(grid), (Paints){.labels = scratch});
  field_copy(grid, FLOATS, body->labels, 1, scratch);
  if (!given)
    return;

  const TealeafRange labels = extremes_of(extremes, scratch);
  if (labels.lowest < 0 || labels.highest >= count)
    refuse_label(grid->context, labels.lowest < 0 ? labels.lowest : labels.highest);
  field_clear(grid, DOUBLES, scratch);
  body_add(body, QUANTITY_CONDUCTIVITY, 1, grid, grid->tile, DOUBLES, scratch);
  const double least = extremes_of(extremes, scratch).lowest;
  if (least < 0)
    refuse_label(grid->context, -1 - least);
}

void body_share(const Body *body, Transfer *halo) {
  if (body->labels)
    transfer_now(halo, (FieldPair){FLOATS, body->labels, NULL});
  if (body->own[TEALEAF_CONDUCTIVITY])
    transfer_now(halo, (FieldPair){DOUBLES, body->own[TEALEAF_CONDUCTIVITY], NULL});
}

void body_add(const Body *body, Quantity quantity, double factor, const Grid *grid, Box box,
              Element element, Buffer field) {
  launch_over(grid->context,
              LAUNCH(body->grid, add_quantity, element, BODY_OF(body), .quantity = quantity,
                     .axis = body->grid->swap, .factor = factor, .v = field,
                     .v_frame = grid->parameters.frame),
              box);
}

Integrals body_integrals(const Body *body, Quantity quantity, const double *u, double centre,
                         bool is_squared) {
  const Sums sums =
      global_sums(body->grid->context,
                  LAUNCH(body->grid, sum_quantity, 0, BODY_OF(body), .u = u, .quantity = quantity,
                         .centre = centre, .is_squared = is_squared));
  return (Integrals){sums.of[0], sums.of[1], sums.of[2]};
}
