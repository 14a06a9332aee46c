#include "io/field_sink.h"
#include "io/hdf5_common.h"

#ifndef H5_HAVE_PARALLEL

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/error.h"

struct FieldSink {
  const Replacement *replacement;
  FieldPlaces places;
  int descriptor;
};

FieldSink *field_sink_open(const Replacement *file, FieldPlaces places) {
  FieldSink *sink = allocate_zeroed(1, sizeof *sink);
  *sink = (FieldSink){file, places, open(file->partial, O_WRONLY)};
  if (sink->descriptor < 0)
    replacement_fail(file, errno == ENOENT ? "not every rank sees its folder" : strerror(errno));
  return sink;
}

static void write_run(const FieldSink *sink, int64_t first_byte, const double *values,
                      int64_t count) {
  const int64_t bytes = count * (int64_t)sizeof *values;
  for (int64_t done = 0; done < bytes;) {
    const ssize_t written =
        pwrite(sink->descriptor, (const char *)values + done, bytes - done, first_byte + done);
    if (written < 0)
      replacement_fail(sink->replacement, strerror(errno));
    done += written;
  }
}

void field_sink_write(FieldSink *sink, CellField field, Box box, const double *values) {
  const int64_t width = box_width(box), x_cells = sink->places.x_cells;
  const int rows_at_once = width == x_cells ? box_height(box) : 1;
  for (int j = box.y0; j < box.y1; j += rows_at_once)
    write_run(sink,
              sink->places.first_byte[field] + (j * x_cells + box.x0) * (int64_t)sizeof *values,
              values + (j - box.y0) * width, rows_at_once * width);
}

void field_sink_close(FieldSink *sink) {
  if (fsync(sink->descriptor) != 0 || close(sink->descriptor) != 0)
    replacement_fail(sink->replacement, strerror(errno));
  free(sink);
}

#endif
