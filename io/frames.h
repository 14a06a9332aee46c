/* The frames of an animation, and the steps that their files' names hold. */
#ifndef TEALEAF_IO_FRAMES_H
#define TEALEAF_IO_FRAMES_H

#include <stdbool.h>

#include "io/growing_file.h"

typedef struct {
  int step;
  double time;
} Frame;

typedef struct {
  Frame *at;
  int count;
  GrowingFile index;
} Frames;

void frames_add(Frames *frames, Frame frame);
void frames_destroy(Frames *frames);

/* If `*text` begins with `prefix` and then a whole number, reads it and moves past both. */
bool read_number_after(const char **text, const char *prefix, int *number);

#endif
