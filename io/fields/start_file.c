#include "io/fields/start_file.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "comms/ranks.h"
#include "io/fields/checksum.h"
#include "io/fields/field_reader.h"
#include "src/bands.h"
#include "src/context.h"
#include "src/memory.h"

struct StartFile {
  Context *context;
  const char *path;
  Box tile;
  CellField heat;      /* the energy or the temperature */
  FieldReader *reader; /* until it is released */
  double *density;     /* afterwards */
};

static _Noreturn void refuse_cell(const StartFile *file, CellField field, Box box, int64_t cell,
                                  double value, const char *rule) {
  fail(file->context, TEALEAF_BAD_INPUT, "%s: %s[%d, %d] is %g; %s", file->path,
       cell_field_name(field), box.lo[Y] + (int)(cell / box_width(box)),
       box.lo[X] + (int)(cell % box_width(box)), value, rule);
}

static void read_from_file(const StartFile *file, Box box, double *density, double *temperature) {
  field_reader_read(file->reader, CELL_DENSITY, box, density);
  for (int64_t cell = 0; cell < box_cells(box); cell++)
    if (!isfinite(density[cell]) || density[cell] < DBL_MIN)
      refuse_cell(file, CELL_DENSITY, box, cell, density[cell], "it must be positive and finite");
  if (!temperature)
    return;

  field_reader_read(file->reader, file->heat, box, temperature);
  for (int64_t cell = 0; cell < box_cells(box); cell++) {
    const double given = temperature[cell];
    if (!isfinite(given))
      refuse_cell(file, file->heat, box, cell, given, "it must be finite");
    if (file->heat == CELL_ENERGY)
      temperature[cell] = density[cell] * given;
    if (!isfinite(temperature[cell]))
      refuse_cell(file, file->heat, box, cell, given, "density times energy must be finite");
  }
}

static void read_cells(void *self, Box box, double *const *fields) {
  double *density = fields[TEALEAF_DENSITY], *temperature = fields[TEALEAF_TEMPERATURE];
  const StartFile *file = self;
  if (file->reader) {
    read_from_file(file, box, density, temperature);
    return;
  }
  const int64_t width = box_width(box), stride = box_width(file->tile);
  for (int j = box.lo[Y]; j < box.hi[Y]; j++)
    memcpy(density + (j - box.lo[Y]) * width,
           file->density + (j - file->tile.lo[Y]) * stride + (box.lo[X] - file->tile.lo[X]),
           width * sizeof *density);
}

/* Reads the tile once for nothing, so that a bad file is refused before any output is touched. */
static void check_values(const StartFile *file) {
  Context *context = file->context;
  double *density = allocate(context, box_cells(band_of(file->tile, 0)), sizeof *density);
  double *temperature = allocate(context, box_cells(band_of(file->tile, 0)), sizeof *temperature);
  for (int number = 0; number < band_count(file->tile); number++)
    read_from_file(file, band_of(file->tile, number), density, temperature);
  release(density);
  release(temperature);
}

static bool matches_checksum(const StartFile *file) {
  Context *context = file->context;
  const uint64_t *expected = field_reader_checksum(file->reader);
  if (!expected)
    return true;
  uint64_t sum = 0;
  double *values = allocate(context, box_cells(band_of(file->tile, 0)), sizeof *values);
  for (CellField field = 0; field < CELL_FIELD_COUNT; field++)
    for (int number = 0; number < band_count(file->tile) && field_reader_has(file->reader, field);
         number++) {
      const Box band = band_of(file->tile, number);
      field_reader_read(file->reader, field, band, values);
      sum += checksum_of(field, field_reader_cells(file->reader).hi[X], band, values);
    }
  release(values);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, context->ranks.comm);
  return sum == *expected;
}

Triple start_file_shape(Context *context, const char *path) {
  FieldReader *reader = field_reader_open(context, path);
  const Box cells = field_reader_cells(reader);
  field_reader_close(reader);
  return (Triple){{cells.hi[X], cells.hi[Y], 0}};
}

static StartFile *open_for_mesh(Context *context, const char *path, const Mesh *mesh, Box tile) {
  StartFile *file = allocate(context, 1, sizeof *file);
  *file = (StartFile){
      .context = context, .path = path, .tile = tile, .reader = field_reader_open(context, path)};
  const Box cells = field_reader_cells(file->reader);
  if (cells.hi[X] != mesh->x_cells || cells.hi[Y] != mesh->y_cells)
    fail(context, TEALEAF_BAD_INPUT,
         "%s has fields of shape (%d, %d), but the deck's (y_cells, x_cells) is (%d, %d)", path,
         cells.hi[Y], cells.hi[X], mesh->y_cells, mesh->x_cells);
  return file;
}

StartFile *start_file_open_initial(Context *context, const char *path, const Mesh *mesh, Box tile) {
  StartFile *file = open_for_mesh(context, path, mesh, tile);
  const bool has_only_temperature = field_reader_has(file->reader, CELL_TEMPERATURE) &&
                                    !field_reader_has(file->reader, CELL_ENERGY);
  file->heat = has_only_temperature ? CELL_TEMPERATURE : CELL_ENERGY;
  check_values(file);
  if (!matches_checksum(file))
    warn(context,
         "the cells of %s no longer match its checksum; unless you edited them, it is damaged",
         path);
  return file;
}

StartFile *start_file_open_restart(Context *context, const char *path, const Mesh *mesh, Box tile,
                                   FieldHeader *header) {
  StartFile *file = open_for_mesh(context, path, mesh, tile);
  if (!field_reader_header(file->reader))
    fail(context, TEALEAF_BAD_INPUT,
         "%s is not a TeaLeaf dump: it has no format_version; --initial reads fields of your own",
         path);
  *header = *field_reader_header(file->reader);
  const Mesh *saved = &header->mesh;
  if (saved->xmin != mesh->xmin || saved->xmax != mesh->xmax || saved->ymin != mesh->ymin ||
      saved->ymax != mesh->ymax)
    fail(context, TEALEAF_BAD_INPUT,
         "%s covers x from %.15g to %.15g and y from %.15g to %.15g, but the deck has %.15g to "
         "%.15g and %.15g to %.15g",
         path, saved->xmin, saved->xmax, saved->ymin, saved->ymax, mesh->xmin, mesh->xmax,
         mesh->ymin, mesh->ymax);

  file->heat = CELL_TEMPERATURE;
  if (!matches_checksum(file))
    fail(context, TEALEAF_BAD_INPUT,
         "%s is damaged or was edited: its cells do not match its checksum. To accept a deliberate "
         "edit, delete that attribute; in Python: del h5py.File(path, "
         "'r+').attrs['" CHECKSUM_ATTRIBUTE "']",
         path);
  check_values(file);
  return file;
}

void start_file_release(StartFile *file) {
  file->density = allocate(file->context, box_cells(file->tile), sizeof *file->density);
  read_from_file(file, file->tile, file->density, NULL);
  field_reader_close(file->reader);
  file->reader = NULL;
}

CellSource start_file_cells(StartFile *file) { return (CellSource){read_cells, file, 0}; }
