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
#include "src/memory.h"

struct FieldReader {
  Context *context;
  const char *path;
  hid_t file, datasets[CELL_FIELDS];
  Triple shape;
  unsigned fields;
  bool has_checksum;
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

static Triple dataset_shape(Context *context, const char *path, const char *name, hid_t dataset) {
  const hid_t space = H5Dget_space(dataset);
  const int axes = H5Sget_simple_extent_ndims(space);
  if (axes < 2 || axes > AXES || !is_number(H5Dget_type(dataset)))
    fail(context, TEALEAF_BAD_INPUT,
         "%s: /%s is not a two-dimensional array of real numbers, nor a three-dimensional one",
         path, name);
  hsize_t sides[AXES];
  H5Sget_simple_extent_dims(space, sides, NULL);
  H5Sclose(space);
  Triple shape = {0};
  for (int n = 0; n < axes; n++) {
    if (sides[n] < 1 || sides[n] > MOST_CELLS_ON_A_SIDE)
      fail(context, TEALEAF_BAD_INPUT, "%s: /%s has a side of %llu cells; it must have 1 to %d",
           path, name, (unsigned long long)sides[n], MOST_CELLS_ON_A_SIDE);
    shape.along[axes - 1 - n] = (int)sides[n];
  }
  if ((int64_t)shape.along[Y] * shape.along[Z] > INT_MAX)
    fail(context, TEALEAF_BAD_INPUT, "%s: /%s has more than %d rows", path, name, INT_MAX);
  return shape;
}

static hid_t open_dataset(const FieldReader *reader, const char *name, hid_t access) {
  const hid_t dataset = H5Dopen2(reader->file, name, access);
  if (dataset < 0)
    fail(reader->context, TEALEAF_BAD_INPUT, "%s: cannot open /%s (%s)", reader->path, name,
         hdf5_reason().text);
  return dataset;
}

/* Cells are read a plane at a time. Unless the cache holds a whole layer of chunks, each is
 * decompressed again for every plane that it spans. */
static hid_t with_room_for_chunks(const FieldReader *reader, const char *name, hid_t dataset) {
  enum { MOST_CACHE_BYTES = 256 << 20, PRIME_SLOTS = 10007 };
  const hid_t creation = H5Dget_create_plist(dataset);
  hsize_t chunk[AXES] = {0};
  const bool spans_planes = H5Pget_layout(creation) == H5D_CHUNKED &&
                            H5Pget_chunk(creation, AXES, chunk) == AXES && chunk[0] > 1;
  H5Pclose(creation);
  if (!spans_planes)
    return dataset;
  const double layer_bytes = sizeof(double) * (double)chunk[0] *
                             (reader->shape.along[Y] + (double)chunk[1]) *
                             (reader->shape.along[X] + (double)chunk[2]);
  const hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
  H5Pset_chunk_cache(access, PRIME_SLOTS, (size_t)fmin(layer_bytes, MOST_CACHE_BYTES), 1);
  H5Dclose(dataset);
  dataset = open_dataset(reader, name, access);
  H5Pclose(access);
  return dataset;
}

static void open_field(FieldReader *reader, TealeafField field) {
  const char *name = dataset_name(field);
  if (field_reader_has(reader, field) || H5Lexists(reader->file, name, H5P_DEFAULT) == 0)
    return;
  const hid_t dataset = open_dataset(reader, name, H5P_DEFAULT);
  const Triple shape = dataset_shape(reader->context, reader->path, name, dataset);
  if (!reader->fields)
    reader->shape = shape;
  if (!shapes_equal(shape, reader->shape))
    fail(reader->context, TEALEAF_BAD_INPUT,
         "%s: /%s has shape (%s), but the field before it has (%s)", reader->path, name,
         slowest_first(shape, shape_axes(shape), ", ").text,
         slowest_first(reader->shape, shape_axes(reader->shape), ", ").text);
  reader->datasets[field] = with_room_for_chunks(reader, name, dataset);
  reader->fields |= 1U << field;
}

void field_reader_open_materials(FieldReader *reader) {
  for (int field = 0; field < CELL_FIELDS; field++)
    open_field(reader, field);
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

static int read_version(const FieldReader *reader) {
  int version = 0;
  read_attribute(reader, (HeaderAttribute){"format_version", H5T_NATIVE_INT, &version, false});
  if (version < 1 || version > NEWEST_FIELD_FORMAT)
    fail(reader->context, TEALEAF_BAD_INPUT,
         "%s has format_version %d, and this TeaLeaf reads 1 to %d", reader->path, version,
         NEWEST_FIELD_FORMAT);
  return version;
}

static void read_header(FieldReader *reader) {
  Context *context = reader->context;
  FieldHeader *header = &reader->header;
  header->fields = BASIC_FIELDS | reader->fields;
  const HeaderAttributes attributes = header_attributes(header, shape_axes(reader->shape));
  for (int n = 0; n < attributes.count; n++)
    read_attribute(reader, attributes.at[n]);
  if (!shapes_equal(shape_of(&header->mesh), reader->shape))
    fail(context, TEALEAF_BAD_INPUT, "%s is damaged: it claims %s cells, and its fields have %s",
         reader->path, shape_in_words(shape_of(&header->mesh)).text,
         shape_in_words(reader->shape).text);
  if (!isfinite(header->state.heat_added))
    fail(context, TEALEAF_BAD_INPUT, "%s is damaged: its heat_added is %g", reader->path,
         header->state.heat_added);
  if (header->state.step < 0 || !isfinite(header->state.time) || header->state.time < 0)
    fail(context, TEALEAF_BAD_INPUT, "%s is damaged: it is at step %d and time %g", reader->path,
         header->state.step, header->state.time);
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
    reader->header.version = read_version(reader);
  for (int field = 0; field < CELL_FIELDS; field++)
    if (reader->header.version != 1 || has_field(BASIC_FIELDS, field))
      open_field(reader, field);
  if (!reader->fields)
    fail(context, TEALEAF_BAD_INPUT,
         "%s has none of the datasets /density, /energy, /temperature, /conductivity, /capacity "
         "and /source",
         path);
  if (reader->header.version)
    read_header(reader);
  return reader;
}

void field_reader_close(FieldReader *reader) {
  for (int field = 0; field < CELL_FIELDS; field++)
    if (field_reader_has(reader, field))
      H5Dclose(reader->datasets[field]);
  H5Fclose(reader->file);
  release(reader);
}

Triple field_reader_shape(const FieldReader *reader) { return reader->shape; }

unsigned field_reader_fields(const FieldReader *reader) { return reader->fields; }

bool field_reader_has(const FieldReader *reader, TealeafField field) {
  return has_field(reader->fields, field);
}

const FieldHeader *field_reader_header(const FieldReader *reader) {
  return reader->header.version ? &reader->header : NULL;
}

const uint64_t *field_reader_checksum(const FieldReader *reader) {
  return reader->has_checksum ? &reader->checksum : NULL;
}

void field_reader_read(const FieldReader *reader, TealeafField field, Box box, double *values) {
  Context *context = reader->context;
  const char *name = dataset_name(field);
  if (!field_reader_has(reader, field))
    fail(context, TEALEAF_BAD_INPUT, "%s has no dataset /%s", reader->path, name);
  const Selection selection = selection_create(reader->datasets[field], box);
  if (H5Dread(reader->datasets[field], H5T_NATIVE_DOUBLE, selection.in_memory, selection.in_file,
              H5P_DEFAULT, values) < 0)
    fail(context, TEALEAF_BAD_INPUT, "%s: cannot read /%s (%s)", reader->path, name,
         hdf5_reason().text);
  selection_destroy(selection);
}
