#include "io/fields/field_reader.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/deck/spelling.h"
#include "io/fields/hdf5_common.h"
#include "src/base/memory.h"

struct FieldReader {
  Context *context;
  const char *path;
  hid_t file, datasets[CELL_FIELDS];
  Triple shape;
  unsigned fields;
  unsigned plain_fields; /* those that lie in the file as an array of doubles does in memory */
  off_t offsets[CELL_FIELDS];
  int descriptor;
  bool has_checksum[CHECKSUM_COUNT];
  Checksums checksums;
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

/* h5py saves booleans as an enumeration. */
static bool is_number(hid_t type) {
  const H5T_class_t kind = H5Tget_class(type);
  H5Tclose(type);
  return kind == H5T_FLOAT || kind == H5T_INTEGER || kind == H5T_ENUM;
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

/* The offset is undefined if the dataset is chunked, compact, virtual, external or unwritten. */
static void note_if_plain(FieldReader *reader, TealeafField field) {
  const hid_t dataset = reader->datasets[field], type = H5Dget_type(dataset);
  const hid_t home = H5Iget_file_id(dataset), access = H5Fget_access_plist(home);
  const haddr_t offset = H5Dget_offset(dataset);
  void *ours = NULL, *its = NULL; /* a link may lead to another file */
  if (offset != HADDR_UNDEF && H5Tequal(type, H5T_NATIVE_DOUBLE) > 0 &&
      H5Dget_storage_size(dataset) == box_cells(shape_cells(reader->shape)) * sizeof(double) &&
      H5Pget_driver(access) == H5FD_SEC2 && H5Fget_vfd_handle(home, H5P_DEFAULT, &its) >= 0 &&
      H5Fget_vfd_handle(reader->file, H5P_DEFAULT, &ours) >= 0 && ours && ours == its) {
    reader->plain_fields |= 1U << field;
    reader->offsets[field] = (off_t)offset;
    reader->descriptor = *(const int *)ours;
  }
  H5Pclose(access);
  H5Fclose(home);
  H5Tclose(type);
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
  note_if_plain(reader, field);
}

/* ---- Datasets with other names ---- */

typedef struct {
  const FieldReader *reader;
  char misnamed[256], unused[256];
  TealeafField meant;
} Strays;

static bool lacks(const FieldReader *reader, TealeafField field) {
  const unsigned heat = 1U << TEALEAF_ENERGY | 1U << TEALEAF_TEMPERATURE;
  return !(reader->fields & (has_field(heat, field) ? heat : 1U << field));
}

static void look_at_dataset(Strays *strays, const char *path, hid_t dataset) {
  const FieldReader *reader = strays->reader;
  const char *name = basename(path);
  if (reader->header.version >= 3 && strcmp(path, OUTSIDE_DATASET) == 0)
    return;
  for (int field = 0; field < CELL_FIELDS; field++) {
    if (strcmp(path, dataset_name(field)) == 0)
      return;
    if (lacks(reader, field) &&
        (is_near_miss(name, dataset_name(field)) || strcasestr(name, dataset_name(field)))) {
      snprintf(strays->misnamed, sizeof strays->misnamed, "%s", path);
      strays->meant = field;
    }
  }
  const hid_t space = H5Dget_space(dataset);
  const size_t used = strlen(strays->unused);
  if (H5Sget_simple_extent_ndims(space) == shape_axes(reader->shape) &&
      H5Sget_simple_extent_npoints(space) == box_cells(shape_cells(reader->shape)))
    snprintf(strays->unused + used, sizeof strays->unused - used, "%s/%s", used ? ", " : "", path);
  H5Sclose(space);
}

static herr_t look_at_link(hid_t root, const char *path, const H5L_info_t *link, void *strays) {
  const hid_t object = link->type == H5L_TYPE_HARD ? H5Oopen(root, path, H5P_DEFAULT) : -1;
  if (object < 0)
    return 0;
  if (H5Iget_type(object) == H5I_DATASET)
    look_at_dataset(strays, path, object);
  H5Oclose(object);
  return 0;
}

void field_reader_open_all(FieldReader *reader) {
  for (int field = 0; field < CELL_FIELDS; field++)
    open_field(reader, field);
  Strays strays = {.reader = reader};
  H5Lvisit(reader->file, H5_INDEX_NAME, H5_ITER_INC, look_at_link, &strays);
  const Place file = {reader->context, reader->path, 0};
  if (*strays.misnamed)
    fail_at(file, "/%s would be ignored. Rename it /%s to have it used, or else remove it",
            strays.misnamed, dataset_name(strays.meant));
  if (*strays.unused)
    warn_at(file, "these datasets are not fields that TeaLeaf knows, and are not used: %s",
            strays.unused);
}

/* ---- The header ---- */

static bool could_read(hid_t file, HeaderAttribute wanted) {
  if (H5Aexists(file, wanted.name) <= 0)
    return wanted.is_optional;
  const hid_t attribute = H5Aopen(file, wanted.name, H5P_DEFAULT);
  const hid_t space = H5Aget_space(attribute);
  const bool is_read = H5Sget_simple_extent_npoints(space) == 1 &&
                       is_number(H5Aget_type(attribute)) &&
                       H5Aread(attribute, wanted.type, wanted.value) >= 0;
  H5Sclose(space);
  H5Aclose(attribute);
  return is_read;
}

static void read_attribute(const FieldReader *reader, HeaderAttribute wanted) {
  if (!could_read(reader->file, wanted))
    fail(reader->context, TEALEAF_BAD_INPUT,
         "%s is not a TeaLeaf dump: it has no attribute %s that is a number", reader->path,
         wanted.name);
}

bool field_file_peek(const char *path, FieldHeader *header) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return false;
  const hid_t access = hdf5_file_access(), file = H5Fopen(path, H5F_ACC_RDONLY, access);
  H5Pclose(access);
  if (file < 0)
    return false;
  *header = (FieldHeader){0};
  bool is_ours = could_read(
      file, (HeaderAttribute){"format_version", H5T_NATIVE_INT, &header->version, false});
  const HeaderAttributes attributes =
      header_attributes(header, H5Aexists(file, "z_cells") > 0 ? 3 : 2);
  for (int n = 0; n < attributes.count; n++)
    is_ours &= could_read(file, attributes.at[n]);
  H5Fclose(file);
  return is_ours;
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
  header->range = (TealeafRange){NAN, NAN};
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
  if (!(header->state.next_timestep >= 0 && isfinite(header->state.next_timestep)))
    fail(context, TEALEAF_BAD_INPUT, "%s is damaged: its next_timestep is %g", reader->path,
         header->state.next_timestep);
  if (header->state.step < 0 || !isfinite(header->state.time) || header->state.time < 0)
    fail(context, TEALEAF_BAD_INPUT, "%s is damaged: it is at step %d and time %g", reader->path,
         header->state.step, header->state.time);
  if (H5Aexists(reader->file, "imported_fields") == 0 && header->problem_id == 0)
    header->imported = header->fields & BODY_FIELDS;
  for (ChecksumKind kind = 0; kind < CHECKSUM_COUNT; kind++) {
    reader->has_checksum[kind] = H5Aexists(reader->file, checksum_name(kind)) != 0;
    read_attribute(reader, (HeaderAttribute){checksum_name(kind), H5T_NATIVE_UINT64,
                                             &reader->checksums.of[kind], true});
  }
}

/* ---- Opening and reading ---- */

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

const uint64_t *field_reader_checksum(const FieldReader *reader, ChecksumKind kind) {
  return reader->has_checksum[kind] ? &reader->checksums.of[kind] : NULL;
}

static void refuse_unknown_filters(const FieldReader *reader, TealeafField field) {
  const hid_t creation = H5Dget_create_plist(reader->datasets[field]);
  for (int n = 0; n < H5Pget_nfilters(creation); n++) {
    char name[64] = "";
    size_t no_values = 0;
    const H5Z_filter_t filter =
        H5Pget_filter2(creation, n, NULL, &no_values, NULL, sizeof name, name, NULL);
    if (H5Zfilter_avail(filter) <= 0)
      fail_at((Place){reader->context, reader->path, 0},
              "/%s is compressed with %s (filter %d), which this HDF5 lacks. Save it with gzip or "
              "no compression, or put the filter's plugin in HDF5_PLUGIN_PATH",
              dataset_name(field), *name ? name : "a method without a name", filter);
  }
  H5Pclose(creation);
}

void field_reader_read(const FieldReader *reader, TealeafField field, Box box, double *values) {
  Context *context = reader->context;
  const char *name = dataset_name(field);
  if (!field_reader_has(reader, field))
    fail(context, TEALEAF_BAD_INPUT, "%s has no dataset /%s", reader->path, name);
  const Selection selection = selection_create(reader->datasets[field], box);
  if (H5Dread(reader->datasets[field], H5T_NATIVE_DOUBLE, selection.in_memory, selection.in_file,
              H5P_DEFAULT, values) < 0) {
    const Reason reason = hdf5_reason();
    refuse_unknown_filters(reader, field);
    fail(context, TEALEAF_BAD_INPUT, "%s: cannot read /%s (%s)", reader->path, name, reason.text);
  }
  selection_destroy(selection);
}

/* ---- Reading without HDF5 ---- */

/* HDF5 gathers shorter rows through a buffer, which beats a system call for each. */
enum { LEAST_DIRECT_ROW = 128 };

static bool has_whole_rows(const FieldReader *reader, Box box) {
  return box_width(box) == reader->shape.along[X];
}

bool field_reader_suits_direct_reads(const FieldReader *reader, Box box) {
  return reader->plain_fields == reader->fields &&
         (has_whole_rows(reader, box) || box_width(box) >= LEAST_DIRECT_ROW);
}

bool field_reader_read_directly(const FieldReader *reader, TealeafField field, Box box,
                                double *values) {
  const Frame mesh = frame_of(shape_cells(reader->shape));
  const int rows = has_whole_rows(reader, box) ? box_height(box) : 1;
  const int64_t cells = (int64_t)rows * box_width(box), cell_bytes = sizeof *values;
  for (int k = box.lo[Z]; k < box.hi[Z]; k++)
    for (int j = box.lo[Y]; j < box.hi[Y]; j += rows, values += cells) {
      const off_t at = reader->offsets[field] + index_in(mesh, box.lo[X], j, k) * cell_bytes;
      if (pread(reader->descriptor, values, cells * cell_bytes, at) != cells * cell_bytes)
        return false;
    }
  return true;
}
