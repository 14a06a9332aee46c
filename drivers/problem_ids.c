#include "drivers/problem_ids.h"

#include <stdio.h>

#include "io/fields/field_format.h"
#include "src/base/text.h"

bool has_harmonic_mean(const Mesh *mesh, unsigned fields) {
  return mesh->face_mean == FACE_MEAN_AUTO ? has_field(fields, TEALEAF_CONDUCTIVITY)
                                           : mesh->face_mean == FACE_MEAN_HARMONIC;
}

static uint64_t with_faces(uint64_t hash, const Mesh *mesh, unsigned fields) {
  const char *const marks[] = {mesh->periodic_x ? ";x" : "", mesh->periodic_y ? ";y" : "",
                               mesh->periodic_z && mesh_axes(mesh) == 3 ? ";z" : "",
                               has_harmonic_mean(mesh, fields) ? ";harmonic" : "",
                               mesh->is_steady ? ";steady" : ""};
  for (size_t n = 0; n < sizeof marks / sizeof *marks; n++)
    hash = text_hash(hash, marks[n]);
  for (int side = 0; side < SIDES; side++) {
    const Boundary *b = &mesh->boundaries[side];
    char text[128];
    snprintf(text, sizeof text, ";side %d %d %.17g %.17g %.17g", side, b->kind,
             b->temperature.number, b->transfer.number, b->flux.number);
    hash = text_hash(hash, b->kind == SIDE_INSULATED ? "" : text);
  }
  return hash;
}

static uint64_t with_state(uint64_t hash, const State *s, int axes) {
  char text[256];
  snprintf(text, sizeof text, ";%.17g %.17g %d %.17g %.17g %.17g %.17g %.17g", s->density,
           s->energy, s->geometry, s->xmin, s->ymin, s->xmax, s->ymax, s->radius);
  hash = text_hash(hash, text);
  snprintf(text, sizeof text, " z %.17g %.17g", s->zmin, s->zmax);
  hash = text_hash(hash, axes == 3 ? text : "");
  const double values[CELL_FIELDS] = {[TEALEAF_TEMPERATURE] = s->surface.temperature.number,
                                      s->conductivity.number,
                                      s->capacity.number,
                                      s->source.number};
  for (int field = TEALEAF_TEMPERATURE; field < CELL_FIELDS; field++) {
    snprintf(text, sizeof text, " %s %.17g", dataset_name(field), values[field]);
    hash = text_hash(hash, has_field(s->given, field) ? text : "");
  }
  return hash;
}

static uint64_t with_numbers(uint64_t hash, const double *numbers, size_t count) {
  for (size_t n = 0; n < count; n++) {
    char text[32];
    snprintf(text, sizeof text, " %.17g", numbers[n]);
    hash = text_hash(hash, text);
  }
  return hash;
}

#define WITH_NUMBERS(hash, ...)                                                                    \
  with_numbers(hash, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

static uint64_t with_property(uint64_t hash, Property property) {
  return property.table ? text_hash(hash, property.table->name)
                        : WITH_NUMBERS(hash, property.number);
}

static uint64_t with_boundary(uint64_t hash, const Boundary *b) {
  const Property properties[] = {b->temperature, b->transfer, b->flux, b->emissivity};
  for (size_t n = 0; n < sizeof properties / sizeof *properties; n++)
    hash = with_property(hash, properties[n]);
  return hash;
}

/* All that a deck can say only of a body, but for its zones, which a restart checks for itself. */
static uint64_t with_body(uint64_t hash, const Problem *problem) {
  if (!problem_is_body(problem))
    return hash;
  hash = WITH_NUMBERS(hash, problem->time_order, problem->time_tolerance, problem->mesh.drops[X],
                      problem->mesh.drops[Y], problem->mesh.drops[Z]);
  for (int side = 0; side < SIDES; side++)
    hash = with_boundary(hash, &problem->mesh.boundaries[side]);
  for (const State *s = problem->states; s < problem->states + problem->state_count; s++) {
    const Property properties[] = {s->conductivity,
                                   s->capacity,
                                   s->source,
                                   s->conductivity_along[X],
                                   s->conductivity_along[Y],
                                   s->conductivity_along[Z]};
    hash = with_boundary(WITH_NUMBERS(hash, s->given), &s->surface);
    for (size_t n = 0; n < sizeof properties / sizeof *properties; n++)
      hash = with_property(hash, properties[n]);
  }
  for (const Contact *c = problem->contacts; c < problem->contacts + problem->contact_count; c++)
    hash = WITH_NUMBERS(hash, c->states[0], c->states[1], c->resistance);
  for (const Table *t = problem->tables; t < problem->tables + problem->table_count; t++)
    for (int n = 0; n < t->count; n++)
      hash = WITH_NUMBERS(text_hash(hash, t->name), t->knots[n].at, t->knots[n].value);
  return hash;
}

uint64_t problem_id(const Problem *problem, unsigned fields) {
  const Mesh *mesh = &problem->mesh;
  char text[64];
  snprintf(text, sizeof text, "%.17g %d", mesh->timestep, mesh->conductivity);
  uint64_t hash = text_hash(TEXT_HASH_START, text);
  for (int n = 0; n < problem->state_count; n++)
    hash = with_state(hash, &problem->states[n], mesh_axes(mesh));
  snprintf(text, sizeof text, ";medium %d %d", problem->medium, problem->medium_seed);
  return with_body(with_faces(text_hash(hash, problem->medium ? text : ""), mesh, fields), problem);
}

uint64_t spectrum_id(const Problem *problem, PreconditionerKind preconditioner, unsigned fields) {
  char text[64];
  snprintf(text, sizeof text, "%.17g %d %d", problem->mesh.timestep, problem->mesh.conductivity,
           preconditioner);
  return with_body(with_faces(text_hash(TEXT_HASH_START, text), &problem->mesh, fields), problem);
}
