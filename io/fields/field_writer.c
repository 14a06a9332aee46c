#include "io/fields/field_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "comms/ranks.h"
#include "io/fields/checksum.h"
#include "io/fields/field_arrays.h"
#include "io/fields/field_sink.h"
#include "io/fields/hdf5_common.h"
#include "physics/brushes.h"
#include "src/base/bands.h"
#include "src/base/memory.h"

/* Fields begin on a page, so that a band of whole pages is written without reading any. */
enum { PAGE_BYTES = 4096, METADATA_BYTES = 5 * PAGE_BYTES };

double field_file_bytes(const FieldHeader *header) {
  const Mesh *mesh = &header->mesh;
  const double edges = (double)mesh->x_cells + mesh->y_cells + mesh->z_cells;
  double bytes = METADATA_BYTES + edges * sizeof(double);
  if (header->with_outside)
    bytes += PAGE_BYTES + (double)box_cells(mesh_cells(mesh));
  for (int field = 0; field < CELL_FIELDS; field++)
    if (has_field(header->fields, field))
      bytes += PAGE_BYTES + (double)box_cells(mesh_cells(mesh)) * sizeof(double);
  return bytes;
}

static hid_t checked(const Replacement *file, hid_t result) {
  if (result < 0)
    replacement_fail(file, hdf5_reason().text);
  return result;
}

static void write_attribute(const Replacement *file, hid_t root, HeaderAttribute given) {
  const hid_t scalar = H5Screate(H5S_SCALAR);
  const hid_t attribute =
      checked(file, H5Acreate2(root, given.name, given.type, scalar, H5P_DEFAULT, H5P_DEFAULT));
  checked(file, H5Awrite(attribute, given.type, given.value));
  H5Aclose(attribute);
  H5Sclose(scalar);
}

static hid_t create_dataset(const Replacement *file, hid_t root, const char *name, hid_t type,
                            int axes, const hsize_t *shape) {
  const hid_t space = H5Screate_simple(axes, shape, NULL), creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_layout(creation, H5D_CONTIGUOUS);
  H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
  H5Pset_obj_track_times(creation, false); /* so that equal runs give equal files */
  const hid_t dataset =
      checked(file, H5Dcreate2(root, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
  H5Pclose(creation);
  H5Sclose(space);
  return dataset;
}

static void write_edges(const Replacement *file, hid_t root, const Mesh *mesh, int axis) {
  const int cells = mesh_cells(mesh).hi[axis];
  const hid_t dataset =
      create_dataset(file, root, edges_name(axis), H5T_NATIVE_DOUBLE, 1, (hsize_t[]){cells + 1});
  const hid_t in_file = H5Dget_space(dataset);
  double *edges = allocate(file->context, min_int(cells + 1, BAND_CELLS), sizeof *edges);
  for (int first = 0; first <= cells; first += BAND_CELLS) {
    const hsize_t count = min_int(cells + 1 - first, BAND_CELLS);
    for (int n = 0; n < (int)count; n++)
      edges[n] = mesh_edge(mesh, axis, first + n);
    const hid_t in_memory = H5Screate_simple(1, &count, NULL);
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, (hsize_t[]){first}, NULL, &count, NULL);
    checked(file, H5Dwrite(dataset, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, edges));
    H5Sclose(in_memory);
  }
  release(edges);
  H5Sclose(in_file);
  checked(file, H5Dclose(dataset));
}

/* The states alone decide it, so one rank can write it all. */
static void write_outside(const Replacement *file, hid_t dataset, const Problem *problem) {
  enum { PIECE_CELLS = 1 << 24 };
  const Box mesh = mesh_cells(&problem->mesh);
  unsigned char *marks = allocate(file->context, box_cells(piece_of(mesh, PIECE_CELLS, 0)), 1);
  for (int number = 0; number < piece_count(mesh, PIECE_CELLS); number++) {
    const Box piece = piece_of(mesh, PIECE_CELLS, number);
    mark_outside(problem, piece, HIDDEN_CELL, marks);
    const Selection selection = selection_create(dataset, piece);
    checked(file, H5Dwrite(dataset, H5T_NATIVE_UINT8, selection.in_memory, selection.in_file,
                           H5P_DEFAULT, marks));
    selection_destroy(selection);
  }
  release(marks);
  checked(file, H5Dclose(dataset));
}

static FieldPlaces create_datasets(const Replacement *file, hid_t root, const FieldHeader *header) {
  const Mesh *mesh = &header->mesh;
  const int axes = mesh_axes(mesh);
  FieldPlaces places = {.fields = header->fields, .shape = shape_of(mesh)};
  hsize_t sides[AXES];
  for (int axis = 0; axis < axes; axis++) {
    write_edges(file, root, mesh, axis);
    sides[axes - 1 - axis] = places.shape.along[axis];
  }
  for (int field = 0; field < CELL_FIELDS; field++) {
    if (!has_field(header->fields, field))
      continue;
    const hid_t dataset =
        create_dataset(file, root, dataset_name(field), H5T_NATIVE_DOUBLE, axes, sides);
    places.first_byte[field] = checked(file, (int64_t)H5Dget_offset(dataset));
    checked(file, H5Dclose(dataset));
  }
  if (header->with_outside)
    write_outside(file, create_dataset(file, root, OUTSIDE_DATASET, H5T_NATIVE_UINT8, axes, sides),
                  header->with_outside);
  return places;
}

/* Writes all but the values, and claims their space: a full disk then shows here, on one rank, and
 * not in the middle of a collective write. */
static FieldPlaces lay_out(const Replacement *file, FieldHeader header) {
  const int descriptor = replacement_create(file);
  const hid_t access = hdf5_file_access();
  H5Pset_alignment(access, PAGE_BYTES, PAGE_BYTES);
  const hid_t root = checked(file, H5Fcreate(file->partial, H5F_ACC_TRUNC, H5P_DEFAULT, access));
  H5Pclose(access);

  write_attribute(file, root,
                  (HeaderAttribute){"format_version", H5T_NATIVE_INT, &header.version, false});
  const HeaderAttributes attributes = header_attributes(&header, mesh_axes(&header.mesh));
  for (int n = 0; n < attributes.count; n++)
    write_attribute(file, root, attributes.at[n]);
  for (ChecksumKind kind = 0; kind < CHECKSUM_COUNT; kind++)
    write_attribute(
        file, root,
        (HeaderAttribute){checksum_name(kind), H5T_NATIVE_UINT64, &(uint64_t){0}, true});
  const FieldPlaces places = create_datasets(file, root, &header);
  checked(file, H5Fclose(root));

  /* Some file systems cannot do this. posix_fallocate() would then write to every block instead. */
  if (fallocate(descriptor, 0, 0, lseek(descriptor, 0, SEEK_END)) != 0 && errno != EOPNOTSUPP &&
      errno != ENOSYS && errno != EINVAL)
    replacement_fail(file, strerror(errno));
  if (close(descriptor) != 0)
    replacement_fail(file, strerror(errno));
  return places;
}

/* Returns this rank's part of the checksums. */
static Checksums write_bands(FieldSink *sink, Snapshot snapshot) {
  Context *context = snapshot.context;
  const Box tile = snapshot.tile;
  const FieldHeader *header = &snapshot.header;
  Checksums checksums = {0};
  /* Cut as the widest tile would be, so that tiles beside one another agree. */
  double most_columns = box_width(tile);
  ranks_max(context, &most_columns, 1);
  Box widest = tile;
  widest.lo[X] = 0;
  widest.hi[X] = (int)most_columns;
  double most_bands = band_count(widest);
  ranks_max(context, &most_bands, 1);
  FieldArrays arrays = field_arrays_create(context, header->fields, box_cells(band_of(widest, 0)));
  for (int number = 0; number < (int)most_bands; number++) {
    Box band = band_of(widest, number);
    band.lo[X] = tile.lo[X];
    band.hi[X] = tile.hi[X];
    field_arrays_fill(&arrays, &snapshot, band);
    for (int field = 0; field < CELL_FIELDS; field++)
      if (has_field(header->fields, field)) {
        field_sink_write(sink, field, band, arrays.of[field]);
        checksums_add(&checksums, field, shape_of(&header->mesh), band, arrays.of[field]);
      }
  }
  field_arrays_destroy(&arrays);
  return checksums;
}

static void seal(const Replacement *file, Checksums checksums) {
  const hid_t access = hdf5_file_access();
  const hid_t root = checked(file, H5Fopen(file->partial, H5F_ACC_RDWR, access));
  H5Pclose(access);
  for (ChecksumKind kind = 0; kind < CHECKSUM_COUNT; kind++) {
    const hid_t attribute = checked(file, H5Aopen(root, checksum_name(kind), H5P_DEFAULT));
    checked(file, H5Awrite(attribute, H5T_NATIVE_UINT64, &checksums.of[kind]));
    H5Aclose(attribute);
  }
  checked(file, H5Fclose(root));
  const int descriptor = open(file->partial, O_WRONLY);
  if (descriptor < 0 || fsync(descriptor) != 0 || close(descriptor) != 0)
    replacement_fail(file, strerror(errno));
}

/* Leaves a whole file for rank 0 to commit. */
static Replacement write_partial(const char *path, Snapshot snapshot) {
  Context *context = snapshot.context;
  Author author = this_author();
  MPI_Bcast(&author, sizeof author, MPI_BYTE, 0, context->ranks.comm);
  Replacement file = replacement_of(context, path, author);
  FieldPlaces places = {0};
  if (context->ranks.rank == 0)
    places = lay_out(&file, snapshot.header);
  MPI_Bcast(&places, sizeof places, MPI_BYTE, 0, context->ranks.comm);

  FieldSink *sink = field_sink_open(&file, places, snapshot.tile);
  Checksums checksums = write_bands(sink, snapshot);
  field_sink_close(sink);

  checksums_finish(&checksums, context, &snapshot.header);
  if (context->ranks.rank == 0)
    seal(&file, checksums);
  return file;
}

void field_file_write(const char *path, Snapshot snapshot) {
  Replacement file = write_partial(path, snapshot);
  if (snapshot.context->ranks.rank == 0)
    replacement_commit(&file);
  replacement_destroy(&file);
}

void checkpoint_write(CheckpointName *name, Snapshot snapshot) {
  Context *context = snapshot.context;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s", name->path);
  MPI_Bcast(path, sizeof path, MPI_CHAR, 0, context->ranks.comm);
  Replacement file = write_partial(path, snapshot);
  if (context->ranks.rank == 0)
    checkpoint_name_commit(name, &file, snapshot.header.state.step);
  replacement_destroy(&file);
}
