/* Fills the datasets of a field file that rank 0 has laid out: through collective writes with
 * parallel HDF5, and with a serial one by each rank writing a run of its bytes. Calls are
 * collective. */
#ifndef TEALEAF_IO_FIELDS_FIELD_SINK_H
#define TEALEAF_IO_FIELDS_FIELD_SINK_H

#include "io/fields/field_format.h"
#include "io/fields/replacement.h"

typedef struct FieldSink FieldSink;

/* Where the values lie: those of a field are contiguous and row-major. */
typedef struct {
  unsigned fields;
  Triple shape;
  int64_t first_byte[CELL_FIELDS];
} FieldPlaces;

/* Opens the partial file. `file` must outlive the sink. */
FieldSink *field_sink_open(const Replacement *file, FieldPlaces places, Box tile);

/* Tiles that lie side by side pass the same rows of one plane, and no band is larger than the
 * first. A rank with nothing left to write passes an empty box. */
void field_sink_write(FieldSink *sink, TealeafField field, Box band, const double *values);

/* Returns when this rank's values are on the disk. */
void field_sink_close(FieldSink *sink);

#endif
