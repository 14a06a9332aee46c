#include "io/fields/field_sink.h"
#include "io/fields/hdf5_common.h"

#ifdef H5_HAVE_PARALLEL

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "comms/ranks.h"
#include "src/base/memory.h"

struct FieldSink {
  const Replacement *replacement;
  hid_t file, datasets[CELL_FIELDS], transfer;
  unsigned fields;
  int working_folder;
};

static hid_t checked(const FieldSink *sink, hid_t result) {
  if (result < 0)
    replacement_fail(sink->replacement, hdf5_reason().text);
  return result;
}

FieldSink *field_sink_open(const Replacement *file, FieldPlaces places, Box tile) {
  Context *context = file->context;
  (void)tile;
  FieldSink *sink = allocate(context, 1, sizeof *sink);
  sink->replacement = file;
  sink->fields = places.fields;

  /* MPI-IO gets a bare name of our own, since ROMIO takes what precedes a colon for a kind of file
   * system, and Open MPI 4 overruns a buffer on a long path. */
  sink->working_folder = open(".", O_PATH);
  if (sink->working_folder < 0 || chdir(file->folder) != 0)
    replacement_fail(file, strerror(errno));

  const hid_t access = hdf5_file_access();
  checked(sink, H5Pset_fapl_mpio(access, context->ranks.comm, MPI_INFO_NULL));
  checked(sink, H5Pset_all_coll_metadata_ops(access, true));
  sink->file = checked(sink, H5Fopen(basename(file->partial), H5F_ACC_RDWR, access));
  H5Pclose(access);
  for (int field = 0; field < CELL_FIELDS; field++)
    if (has_field(sink->fields, field))
      sink->datasets[field] = checked(sink, H5Dopen2(sink->file, dataset_name(field), H5P_DEFAULT));
  sink->transfer = H5Pcreate(H5P_DATASET_XFER);
  checked(sink, H5Pset_dxpl_mpio(sink->transfer, H5FD_MPIO_COLLECTIVE));
  return sink;
}

void field_sink_write(FieldSink *sink, TealeafField field, Box band, const double *values) {
  const Selection selection = selection_create(sink->datasets[field], band);
  checked(sink, H5Dwrite(sink->datasets[field], H5T_NATIVE_DOUBLE, selection.in_memory,
                         selection.in_file, sink->transfer, values));
  selection_destroy(selection);
}

void field_sink_close(FieldSink *sink) {
  H5Pclose(sink->transfer);
  for (int field = 0; field < CELL_FIELDS; field++)
    if (has_field(sink->fields, field))
      checked(sink, H5Dclose(sink->datasets[field]));
  checked(sink, H5Fflush(sink->file, H5F_SCOPE_LOCAL)); /* MPI_File_sync */
  checked(sink, H5Fclose(sink->file));
  if (fchdir(sink->working_folder) != 0)
    replacement_fail(sink->replacement, strerror(errno));
  close(sink->working_folder);
  release(sink);
}

#endif
