#include "io/fields/field_sink.h"
#include "io/fields/hdf5_common.h"

#ifndef H5_HAVE_PARALLEL

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/fields/regroup.h"
#include "src/base/context.h"
#include "src/base/memory.h"

struct FieldSink {
  const Replacement *replacement;
  FieldPlaces places;
  Regrouper *regrouper;
  int descriptor;
};

FieldSink *field_sink_open(const Replacement *file, FieldPlaces places, Box tile) {
  Context *context = file->context;
  FieldSink *sink = allocate(context, 1, sizeof *sink);
  *sink = (FieldSink){file, places, regrouper_create(context, places.shape.along[Y], tile),
                      open(file->partial, O_WRONLY)};
  if (sink->descriptor < 0)
    replacement_fail(file, errno == ENOENT ? "not every rank sees its folder" : strerror(errno));
  return sink;
}

void field_sink_write(FieldSink *sink, TealeafField field, Box band, const double *values) {
  const CellRun run = regrouped(sink->regrouper, band, values);
  const int64_t first_byte = sink->places.first_byte[field] + run.first * (int64_t)sizeof *values;
  const int64_t bytes = run.count * (int64_t)sizeof *values;
  for (int64_t done = 0; done < bytes;) {
    const ssize_t written =
        pwrite(sink->descriptor, (const char *)run.values + done, bytes - done, first_byte + done);
    if (written < 0)
      replacement_fail(sink->replacement, strerror(errno));
    /* A hint, so that the disk works while later bands are made. fsync reports any failure. */
    sync_file_range(sink->descriptor, first_byte + done, written, SYNC_FILE_RANGE_WRITE);
    done += written;
  }
}

void field_sink_close(FieldSink *sink) {
  if (fsync(sink->descriptor) != 0 || close(sink->descriptor) != 0)
    replacement_fail(sink->replacement, strerror(errno));
  regrouper_destroy(sink->regrouper);
  release(sink);
}

#endif
