#include "physics/loading.h"

#include <float.h>

#include "physics/painting.h"
#include "src/base/bands.h"
#include "src/base/memory.h"
#include "src/device/arrays.h"
#include "src/device/extremes.h"

static const char *const NAMES[CELL_FIELDS] = {[TEALEAF_DENSITY] = "density",
                                               [TEALEAF_TEMPERATURE] = "temperature",
                                               [TEALEAF_CONDUCTIVITY] = "conductivity",
                                               [TEALEAF_CAPACITY] = "capacity",
                                               [TEALEAF_SOURCE] = "source"};

static unsigned fields_from(const Origins *origins, OriginKind kind) {
  unsigned fields = 0;
  for (int field = 0; field < CELL_FIELDS; field++)
    fields |= origins->of[field].kind == kind ? 1U << field : 0;
  return fields;
}

unsigned origins_fields(const Origins *origins) {
  return ALL_FIELDS & ~fields_from(origins, FROM_NOWHERE);
}

/* ---- Filling ---- */

static void fill_from_deck(const Origins *origins, const Grid *grid, double *const *fields) {
  const unsigned painted = fields_from(origins, FROM_DECK);
  paint_problem(
      origins->deck, grid, grid_users_tile(grid),
      (Paints){.density = has_field(painted, TEALEAF_DENSITY) ? fields[TEALEAF_DENSITY] : NULL,
               .temperature =
                   has_field(painted, TEALEAF_TEMPERATURE) ? fields[TEALEAF_TEMPERATURE] : NULL});
}

static void fill_from_source(const Origins *origins, const Grid *grid, double *const *fields) {
  const unsigned read = fields_from(origins, FROM_SOURCE);
  double *values[CELL_FIELDS] = {0};
  for (int field = 0; field < CELL_FIELDS; field++)
    if (has_field(read, field))
      values[field] =
          allocate(grid->context, box_cells(band_of(grid_users_tile(grid), 0)), sizeof(double));
  for (int number = 0; read && number < band_count(grid_users_tile(grid)); number++) {
    const Box band = band_of(grid_users_tile(grid), number);
    origins->source.read(origins->source.self, band, values);
    for (int field = 0; field < CELL_FIELDS; field++)
      if (values[field])
        field_upload(grid, fields[field], band, values[field]);
  }
}

static void fill_with(const Grid *grid, double *field, double number) {
  device_launch(grid->context, LAUNCH(grid, fill, 0, .v = field, .number = number));
}

static void fill_all(const Origins *origins, const Grid *grid, double *const *fields) {
  fill_from_deck(origins, grid, fields);
  fill_from_source(origins, grid, fields);
  for (int field = 0; field < CELL_FIELDS; field++) {
    const Origin *origin = &origins->of[field];
    if (origin->kind == FROM_ARRAY)
      field_convert(grid, fields[field], grid_users_tile(grid), &origin->array);
    else if (origin->kind == FROM_NUMBER)
      fill_with(grid, fields[field], origin->number);
    else if (origin->kind == FROM_NOWHERE && fields[field] && usual_value(field) != 0)
      fill_with(grid, fields[field], usual_value(field));
  }
}

/* ---- Checking ---- */

static bool is_allowed(double value, Allowed allowed) {
  return isfinite(value) && value >= allowed.least;
}

void require_values(const Grid *grid, int axes, const double *field, Box band, const char *name,
                    Allowed allowed) {
  double *values = allocate(grid->context, box_cells(band), sizeof *values);
  field_download(grid, field, band, values);
  for (int64_t n = 0, cells = box_cells(band); n < cells; n++)
    if (!is_allowed(values[n], allowed)) {
      const double value = values[n];
      release(values);
      fail(grid->context, TEALEAF_BAD_INPUT, "%s%s is %g; it must be %s", name,
           cell_name(band, n, axes).text, value, allowed.words);
    }
  release(values);
}

/* A range shows whether a cell is wrong. Only then does the host look for the first. */
static void check_all(const Grid *grid, int axes, unsigned checked, double *const *fields,
                      const TealeafRange *ranges) {
  unsigned wrong = 0;
  for (int field = 0; field < CELL_FIELDS; field++)
    if (has_field(checked, field) &&
        !(is_allowed(ranges[field].lowest, allowed_in(field)) && isfinite(ranges[field].highest)))
      wrong |= 1U << field;
  for (int number = 0; wrong && number < band_count(grid_users_tile(grid)); number++)
    for (int field = 0; field < CELL_FIELDS; field++)
      if (has_field(wrong, field))
        require_values(grid, axes, fields[field], band_of(grid_users_tile(grid), number),
                       NAMES[field], allowed_in(field));
}

/* ---- Fields that follow from others ---- */

static TealeafRange find_temperature(const Extremes *extremes, const double *density, double *u,
                                     TealeafRange densities, TealeafRange energies) {
  const Grid *grid = extremes->grid;
  device_launch(grid->context, LAUNCH(grid, multiply, 0, .by = density, .v = u));
  const TealeafRange range = extremes_of(extremes, u);
  if (range.lowest != 0 || range.highest != 0)
    return range;
  /* A CPU's kernels flush products that are too small. These still show that they were. */
  const double least = densities.highest * energies.lowest,
               most = densities.highest * energies.highest;
  return (TealeafRange){fmax(least, -DBL_MIN / 2), fmin(most, DBL_MIN / 2)};
}

static TealeafRange find_conductivity(const Mesh *mesh, const Grid *grid, const double *density,
                                      double *c, TealeafRange densities) {
  if (density != c)
    field_copy_between(grid, c, grid, density);
  if (mesh->conductivity == CONDUCTIVITY_DENSITY)
    return densities;
  device_launch(grid->context, LAUNCH(grid, invert, 0, .v = c));
  return (TealeafRange){1 / densities.highest, 1 / densities.lowest};
}

void load_cells(const Mesh *mesh, const Origins *origins, const Grid *grid, double *const *fields,
                TealeafRange *ranges) {
  for (int field = 0; field < CELL_FIELDS; field++)
    ranges[field] = EMPTY_RANGE;
  if (box_is_empty(grid->tile))
    return;
  const struct Block *mark = grid->context->blocks;
  const Extremes extremes = extremes_create(grid);
  const unsigned given = origins_fields(origins);
  double *u = fields[TEALEAF_TEMPERATURE], *c = fields[TEALEAF_CONDUCTIVITY];
  const bool derives_c = c && !has_field(given, TEALEAF_CONDUCTIVITY);

  /* The energy, and a density that is not kept, go where they are turned into u and c. */
  double *places[CELL_FIELDS];
  memcpy(places, fields, sizeof places);
  if (derives_c && !fields[TEALEAF_DENSITY])
    places[TEALEAF_DENSITY] = c;
  places[TEALEAF_ENERGY] = u;
  double *density = places[TEALEAF_DENSITY];
  fill_all(origins, grid, places);

  unsigned checked = 0;
  for (int field = 0; field < CELL_FIELDS; field++) {
    checked |= places[field] ? given & 1U << field : 0;
    ranges[field] = has_field(checked, field)
                        ? extremes_of(&extremes, places[field])
                        : (TealeafRange){usual_value(field), usual_value(field)};
  }
  if (has_field(given, TEALEAF_ENERGY)) {
    ranges[TEALEAF_TEMPERATURE] =
        find_temperature(&extremes, density, u, ranges[TEALEAF_DENSITY], ranges[TEALEAF_ENERGY]);
    checked ^= 1U << TEALEAF_ENERGY | 1U << TEALEAF_TEMPERATURE;
  }
  check_all(grid, mesh_axes(mesh), checked, places, ranges);
  if (derives_c)
    ranges[TEALEAF_CONDUCTIVITY] =
        find_conductivity(mesh, grid, density, c, ranges[TEALEAF_DENSITY]);
  release_since(grid->context, mark);
}
