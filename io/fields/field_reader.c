#include "io/fields/field_reader.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/fields/checksum.h"
#include "io/fields/hdf5_common.h"
#include "src/context.h"
#include "src/memory.h"

struct FieldReader {
  Context *context;
  const char *path;
  hid_t file, datasets[CELL_FIELD_COUNT];
  Box cells;
  bool has_header, has_checksum;
  uint64_t checksum;
  FieldHeader header;
};

static hid_t open_file(Context *context, const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || access(path, R_OK) != 0)
    fail(context, TEALEAF_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
  if (!S_ISREG(status.st_mode))
    fail(context, TEALEAF_BAD_INPUT, "cannot read %s: it is not a regular file", path);

  const hid_t properties = hdf5_file_access();
  if (H5Fis_hdf5(path) <= 0)
    fail(context, TEALEAF_BAD_INPUT, "%s is not an HDF5 file", path);
  const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, properties);
  if (file < 0)
    fail(context, TEALEAF_BAD_INPUT, "%s is truncated or damaged (%s)", path, hdf5_reason().text);
  H5Pclose(properties);
  return file;
}

static bool is_number(hid_t type) {
  const H5T_class_t kind = H5Tget_class(type);
  H5Tclose(type);
  return kind == H5T_FLOAT || kind == H5T_INTEGER;
}

static Box dataset_cells(Context *context, const char *path, const char *name, hid_t dataset) {
  const hid_t space = H5Dget_space(dataset);
  if (H5Sget_simple_extent_ndims(space) != 2 || !is_number(H5Dget_type(dataset)))
    fail(context, TEALEAF_BAD_INPUT, "%s: /%s is not a two-dimensional array of real numbers", path,
         name);
  hsize_t shape[2];
  H5Sget_simple_extent_dims(space, shape, NULL);
  H5Sclose(space);
  for (int axis = 0; axis < 2; axis++)
    if (shape[axis] < 1 || shape[axis] > MOST_CELLS_ON_A_SIDE)
      fail(context, TEALEAF_BAD_INPUT, "%s: /%s has a side of %llu cells; it must have 1 to %d",
           path, name, (unsigned long long)shape[axis], MOST_CELLS_ON_A_SIDE);
  return rectangle(0, 0, (int)shape[1], (int)shape[0]);
}

static void open_dataset(FieldReader *reader, CellField field) {
  Context *context = reader->context;
  const char *name = cell_field_name(field);
  reader->datasets[field] = H5I_INVALID_HID;
  if (H5Lexists(reader->file, name, H5P_DEFAULT) == 0)
    return;
  reader->datasets[field] = H5Dopen2(reader->file, name, H5P_DEFAULT);
  if (reader->datasets[field] < 0)
    fail(context, TEALEAF_BAD_INPUT, "%s: cannot open /%s (%s)", reader->path, name,
         hdf5_reason().text);

  const Box cells = dataset_cells(context, reader->path, name, reader->datasets[field]);
  if (box_is_empty(reader->cells))
    reader->cells = cells;
  if (cells.hi[X] != reader->cells.hi[X] || cells.hi[Y] != reader->cells.hi[Y])
    fail(context, TEALEAF_BAD_INPUT,
         "%s: /%s has shape (%d, %d), but the field before it has (%d, %d)", reader->path, name,
         cells.hi[Y], cells.hi[X], reader->cells.hi[Y], reader->cells.hi[X]);
}

static void read_attribute(const FieldReader *reader, HeaderAttribute wanted) {
  if (wanted.is_optional && H5Aexists(reader->file, wanted.name) == 0)
    return;
  const hid_t attribute = H5Aopen(reader->file, wanted.name, H5P_DEFAULT);
  const hid_t space = H5Aget_space(attribute);
  if (H5Sget_simple_extent_npoints(space) != 1 || !is_number(H5Aget_type(attribute)) ||
      H5Aread(attribute, wanted.type, wanted.value) < 0)
    fail(reader->context, TEALEAF_BAD_INPUT,
         "%s is not a TeaLeaf dump: it has no attribute %s that is a number", reader->path,
         wanted.name);
  H5Sclose(space);
  H5Aclose(attribute);
}

static void read_header(FieldReader *reader) {
  Context *context = reader->context;
  int version = 0;
  read_attribute(reader, (HeaderAttribute){"format_version", H5T_NATIVE_INT, &version, false});
  if (version < 1 || version > FIELD_FORMAT_VERSION)
    fail(context, TEALEAF_BAD_INPUT, "%s has format_version %d, and this TeaLeaf reads 1 to %d",
         reader->path, version, FIELD_FORMAT_VERSION);

  FieldHeader *header = &reader->header;
  const HeaderAttributes attributes = header_attributes(header);
  for (int n = 0; n < HEADER_ATTRIBUTE_COUNT; n++)
    read_attribute(reader, attributes.at[n]);
  if (header->state.step < 0 || !isfinite(header->state.time) || header->state.time < 0)
    fail(context, TEALEAF_BAD_INPUT, "%s is damaged: it is at step %d and time %g", reader->path,
         header->state.step, header->state.time);
  reader->has_header = true;
  reader->has_checksum = H5Aexists(reader->file, CHECKSUM_ATTRIBUTE) != 0;
  read_attribute(reader,
                 (HeaderAttribute){CHECKSUM_ATTRIBUTE, H5T_NATIVE_UINT64, &reader->checksum, true});
}

FieldReader *field_reader_open(Context *context, const char *path) {
  FieldReader *reader = allocate(context, 1, sizeof *reader);
  reader->context = context;
  reader->path = path;
  reader->file = open_file(context, path);
  if (H5Aexists(reader->file, "format_version") != 0)
    read_header(reader);
  for (CellField field = 0; field < CELL_FIELD_COUNT; field++)
    open_dataset(reader, field);

  if (box_is_empty(reader->cells))
    fail(context, TEALEAF_BAD_INPUT,
         "%s has none of the datasets /density, /energy and /temperature", path);
  const Mesh *mesh = &reader->header.mesh;
  if (reader->has_header &&
      (mesh->x_cells != reader->cells.hi[X] || mesh->y_cells != reader->cells.hi[Y]))
    fail(context, TEALEAF_BAD_INPUT,
         "%s is damaged: it claims %d x %d cells, and its fields have %d x %d", path, mesh->x_cells,
         mesh->y_cells, reader->cells.hi[X], reader->cells.hi[Y]);
  return reader;
}

void field_reader_close(FieldReader *reader) {
  for (CellField field = 0; field < CELL_FIELD_COUNT; field++)
    if (field_reader_has(reader, field))
      H5Dclose(reader->datasets[field]);
  H5Fclose(reader->file);
  release(reader);
}

Box field_reader_cells(const FieldReader *reader) { return reader->cells; }

bool field_reader_has(const FieldReader *reader, CellField field) {
  return reader->datasets[field] >= 0;
}

const FieldHeader *field_reader_header(const FieldReader *reader) {
  return reader->has_header ? &reader->header : NULL;
}

const uint64_t *field_reader_checksum(const FieldReader *reader) {
  return reader->has_checksum ? &reader->checksum : NULL;
}

void field_reader_read(const FieldReader *reader, CellField field, Box box, double *values) {
  Context *context = reader->context;
  const char *name = cell_field_name(field);
  if (!field_reader_has(reader, field))
    fail(context, TEALEAF_BAD_INPUT, "%s has no dataset /%s", reader->path, name);
  const Selection selection = selection_create(reader->datasets[field], box);
  if (H5Dread(reader->datasets[field], H5T_NATIVE_DOUBLE, selection.in_memory, selection.in_file,
              H5P_DEFAULT, values) < 0)
    fail(context, TEALEAF_BAD_INPUT, "%s: cannot read /%s (%s)", reader->path, name,
         hdf5_reason().text);
  selection_destroy(selection);
}
