#include "io/fields/start_file.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "comms/ranks.h"
#include "io/fields/checksum.h"
#include "io/fields/field_arrays.h"
#include "io/fields/field_reader.h"
#include "src/bands.h"
#include "src/context.h"
#include "src/memory.h"

struct StartFile {
  Context *context;
  const char *path;
  Box tile;
  TealeafField heat; /* the energy or the temperature */
  unsigned materials;
  bool lacks_density;  /* which is then 1 */
  FieldReader *reader; /* until it is released */
  FieldArrays kept;    /* afterwards: the tile's density and materials */
};

static _Noreturn void refuse_cell(const StartFile *file, TealeafField field, Box box, int64_t cell,
                                  double value, const char *rule) {
  const int axes = shape_axes(field_reader_shape(file->reader));
  fail(file->context, TEALEAF_BAD_INPUT, "%s: %s[%s] is %g; %s", file->path, dataset_name(field),
       slowest_first(place_in_box(box, cell), axes, ", ").text, value, rule);
}

static void read_checked(const StartFile *file, TealeafField field, Box box, double *values) {
  const bool must_be_positive =
      field == TEALEAF_DENSITY || field == TEALEAF_CONDUCTIVITY || field == TEALEAF_CAPACITY;
  field_reader_read(file->reader, field, box, values);
  for (int64_t cell = 0, cells = box_cells(box); cell < cells; cell++)
    if (!isfinite(values[cell]) || (must_be_positive && values[cell] < DBL_MIN))
      refuse_cell(file, field, box, cell, values[cell],
                  must_be_positive ? "it must be positive and finite" : "it must be finite");
}

static void energy_to_temperature(const StartFile *file, Box box, const double *density,
                                  double *heat) {
  for (int64_t cell = 0, cells = box_cells(box); cell < cells; cell++) {
    const double energy = heat[cell];
    heat[cell] = density[cell] * energy;
    if (!isfinite(heat[cell]))
      refuse_cell(file, TEALEAF_ENERGY, box, cell, energy, "density times energy must be finite");
  }
}

static void copy_kept(const StartFile *file, TealeafField field, Box box, double *values) {
  for (int k = box.lo[Z]; k < box.hi[Z]; k++)
    for (int j = box.lo[Y]; j < box.hi[Y]; j++, values += box_width(box))
      memcpy(values, file->kept.of[field] + index_in(frame_of(file->tile), box.lo[X], j, k),
             box_width(box) * sizeof *values);
}

static void read_field(const StartFile *file, TealeafField field, Box box, double *values) {
  if (field == TEALEAF_DENSITY && file->lacks_density)
    for (int64_t cell = 0, cells = box_cells(box); cell < cells; cell++)
      values[cell] = 1;
  else if (file->reader)
    read_checked(file, field == TEALEAF_TEMPERATURE ? file->heat : field, box, values);
  else
    copy_kept(file, field, box, values);
}

static void read_cells(void *self, Box box, double *const *fields) {
  const StartFile *file = self;
  for (int field = 0; field < CELL_FIELDS; field++)
    if (fields[field])
      read_field(file, field, box, fields[field]);
  if (!fields[TEALEAF_TEMPERATURE] || file->heat != TEALEAF_ENERGY)
    return;
  double *own_density = NULL;
  if (!fields[TEALEAF_DENSITY]) {
    own_density = allocate(file->context, box_cells(box), sizeof *own_density);
    read_field(file, TEALEAF_DENSITY, box, own_density);
  }
  energy_to_temperature(file, box, own_density ? own_density : fields[TEALEAF_DENSITY],
                        fields[TEALEAF_TEMPERATURE]);
  release(own_density);
}

/* Reads the tile once for nothing, so that a bad file is refused before any output is touched. */
static void check_values(StartFile *file) {
  const unsigned fields = 1U << TEALEAF_DENSITY | 1U << TEALEAF_TEMPERATURE | file->materials;
  FieldArrays band = field_arrays_create(file->context, fields, box_cells(band_of(file->tile, 0)));
  for (int number = 0; number < band_count(file->tile); number++)
    read_cells(file, band_of(file->tile, number), band.of);
  field_arrays_destroy(&band);
}

static bool matches_checksum(const StartFile *file) {
  Context *context = file->context;
  const uint64_t *expected = field_reader_checksum(file->reader);
  if (!expected)
    return true;
  const unsigned covered =
      field_reader_fields(file->reader) & field_reader_header(file->reader)->fields;
  uint64_t sum = 0;
  double *values = allocate(context, box_cells(band_of(file->tile, 0)), sizeof *values);
  for (int field = 0; field < CELL_FIELDS; field++)
    for (int number = 0; number < band_count(file->tile) && has_field(covered, field); number++) {
      const Box band = band_of(file->tile, number);
      field_reader_read(file->reader, field, band, values);
      sum += checksum_of(field, field_reader_shape(file->reader), band, values);
    }
  release(values);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, context->ranks.comm);
  return sum == *expected;
}

Triple start_file_shape(Context *context, const char *path) {
  FieldReader *reader = field_reader_open(context, path);
  const Triple shape = field_reader_shape(reader);
  field_reader_close(reader);
  return shape;
}

static StartFile *open_for_mesh(Context *context, const char *path, const Mesh *mesh, Box tile) {
  StartFile *file = allocate(context, 1, sizeof *file);
  *file = (StartFile){
      .context = context, .path = path, .tile = tile, .reader = field_reader_open(context, path)};
  const Triple shape = field_reader_shape(file->reader);
  if (!shapes_equal(shape, shape_of(mesh)))
    fail(context, TEALEAF_BAD_INPUT,
         "%s has fields of shape (%s), but the deck's (%sy_cells, x_cells) is (%s)", path,
         slowest_first(shape, shape_axes(shape), ", ").text,
         mesh_axes(mesh) == 3 ? "z_cells, " : "",
         slowest_first(shape_of(mesh), mesh_axes(mesh), ", ").text);
  return file;
}

StartFile *start_file_open_initial(Context *context, const char *path, const Mesh *mesh, Box tile) {
  StartFile *file = open_for_mesh(context, path, mesh, tile);
  field_reader_open_materials(file->reader);
  const unsigned fields = field_reader_fields(file->reader);
  const bool has_only_temperature =
      has_field(fields, TEALEAF_TEMPERATURE) && !has_field(fields, TEALEAF_ENERGY);
  file->heat = has_only_temperature ? TEALEAF_TEMPERATURE : TEALEAF_ENERGY;
  file->materials = fields & ~BASIC_FIELDS;
  file->lacks_density =
      !has_field(fields, TEALEAF_DENSITY) && has_field(fields, TEALEAF_CONDUCTIVITY);
  check_values(file);
  if (!matches_checksum(file))
    warn(context,
         "the cells of %s no longer match its checksum; unless you edited them, it is damaged",
         path);
  return file;
}

static void require_same_extent(const StartFile *file, const Mesh *saved, const Mesh *mesh) {
  for (int axis = 0; axis < mesh_axes(mesh); axis++) {
    const Extent was = extent_along(saved, axis), is = extent_along(mesh, axis);
    if (was.least != is.least || was.most != is.most)
      fail(file->context, TEALEAF_BAD_INPUT,
           "%s covers %c from %.15g to %.15g, but the deck has %.15g to %.15g", file->path,
           'x' + axis, was.least, was.most, is.least, is.most);
  }
}

StartFile *start_file_open_restart(Context *context, const char *path, const Mesh *mesh, Box tile,
                                   FieldHeader *header) {
  StartFile *file = open_for_mesh(context, path, mesh, tile);
  if (!field_reader_header(file->reader))
    fail(context, TEALEAF_BAD_INPUT,
         "%s is not a TeaLeaf dump: it has no format_version; --initial reads fields of your own",
         path);
  *header = *field_reader_header(file->reader);
  require_same_extent(file, &header->mesh, mesh);

  file->heat = TEALEAF_TEMPERATURE;
  file->materials = header->fields & ~BASIC_FIELDS;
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
  const unsigned fields = (file->lacks_density ? 0 : 1U << TEALEAF_DENSITY) | file->materials;
  file->kept = field_arrays_create(file->context, fields, box_cells(file->tile));
  read_cells(file, file->tile, file->kept.of);
  field_reader_close(file->reader);
  file->reader = NULL;
}

CellSource start_file_cells(StartFile *file) {
  return (CellSource){read_cells, file, file->materials};
}
