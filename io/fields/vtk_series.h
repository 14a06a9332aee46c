/* What the reference writes for VisIt: a legacy VTK file for each rank and frame, named
 * tea.<block>.<step>.vtk, and the index tea.visit. */
#ifndef TEALEAF_IO_FIELDS_VTK_SERIES_H
#define TEALEAF_IO_FIELDS_VTK_SERIES_H

#include "io/fields/field_format.h"
#include "io/fields/frames.h"

#define VTK_INDEX "tea.visit"

/* Whether the series could overwrite `path`. */
bool vtk_series_collides(Context *context, const char *path);

/* On rank 0. Takes over an earlier run's frames up to `step`, and returns whether it had any. An
 * index with another number of blocks cannot be continued, and is set aside. */
bool vtk_series_resume(Context *context, Frames *frames, int step);

/* Collective. `frames` is used on rank 0. */
void vtk_series_add(Frames *frames, Snapshot snapshot);

#endif
