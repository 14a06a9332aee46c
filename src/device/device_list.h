/* Lists on the device: launches over them, and running totals of their items' lengths. */
#ifndef TEALEAF_SRC_DEVICE_DEVICE_LIST_H
#define TEALEAF_SRC_DEVICE_DEVICE_LIST_H

#include "src/device/grid.h"

/* HERE runs from 0 to `count` and somewhat beyond, so the kernel must test it. */
Launch launch_on_list(Index count, KernelId kernel, const void *arguments, size_t bytes);

#define LAUNCH_ON_LIST(context, count, kernel, TAKES, ...)                                         \
  device_launch(context, launch_on_list(count, kernel, &(ARGUMENTS_OF(TAKES, void)){__VA_ARGS__},  \
                                        sizeof(ARGUMENTS_OF(TAKES, void))))

/* Cleared. An int takes the room of one of FLOATS. */
Buffer list_create(Context *context, Index count, Element element);

/* Turns a box's counts into running totals that go on from `before`, and returns the last. It fails
 * if that is too large for an int. */
int accumulate_box(Context *context, int *counts, Frame frame, Box box, int before);

/* The same for the first `count` of a list. */
int accumulate_list(Context *context, int *counts, int count);

#endif
