/* The frames of an animation, and the steps that their files' names hold. */
#ifndef TEALEAF_IO_FIELDS_FRAMES_H
#define TEALEAF_IO_FIELDS_FRAMES_H

#include <stdbool.h>

#include "io/fields/growing_file.h"

typedef struct {
  int step;
  double time;
} SeriesFrame;

/* Starts as zeros. */
typedef struct {
  Context *context;
  SeriesFrame *at;
  int count;
  GrowingFile *index;
} Frames;

void frames_add(Context *context, Frames *frames, SeriesFrame frame);

/* If `*text` begins with `prefix` and then a whole number, reads it and moves past both. */
bool read_number_after(const char **text, const char *prefix, int *number);

#endif
