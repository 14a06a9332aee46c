/* Field files named STEM.<step>.h5, and STEM.xmf, the XDMF index that makes them an animation. */
#ifndef TEALEAF_IO_FIELDS_XDMF_SERIES_H
#define TEALEAF_IO_FIELDS_XDMF_SERIES_H

#include "io/fields/field_format.h"
#include "io/fields/frames.h"

typedef struct {
  Context *context;
  char *stem, *index;
  Triple shape;
  unsigned fields;
  bool has_outside;
  Frames frames; /* on rank 0 */
} XdmfSeries;

/* The stem is `name` without .h5 or .hdf5. Refuses one that XDMF cannot refer to. */
XdmfSeries xdmf_series_create(Context *context, const char *name, const FieldHeader *header);

/* The step whose frame would overwrite `path`, or -1. */
int xdmf_series_step_of(const XdmfSeries *series, const char *path);

/* On rank 0. Takes over an earlier run's frames up to `step`, and returns whether it had any. */
bool xdmf_series_resume(XdmfSeries *series, int step);

/* Collective. */
void xdmf_series_add(XdmfSeries *series, Snapshot snapshot);

#endif
