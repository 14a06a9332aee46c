/* Reads a frame of the ASCII VTK files that visit_frequency writes, ours or the Fortran family's.
 * No call is collective. A file that cannot be read fails the run as bad input. */
#ifndef TEALEAF_IO_FIELDS_VTK_READER_H
#define TEALEAF_IO_FIELDS_VTK_READER_H

#include "io/fields/field_format.h"
#include "io/fields/shape.h"

typedef struct {
  Context *context;
  struct VtkBlock *blocks;
  int block_count;
  Triple shape;
  unsigned fields;
  int digits; /* that the values are rounded to; 0 if they are whole doubles */
} VtkFrame;

bool is_vtk_name(const char *path);

/* An index stands for its last frame. A block stands for its whole frame if the index beside it
 * lists it, and otherwise for itself. */
VtkFrame *vtk_frame_open(Context *context, const char *path);

/* Fills a row-major array. */
void vtk_frame_read(const VtkFrame *frame, TealeafField field, Box box, double *values);

#endif
