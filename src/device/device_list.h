/* Lists on the device: launches over them, and running totals of their items' lengths. */
#ifndef TEALEAF_SRC_DEVICE_DEVICE_LIST_H
#define TEALEAF_SRC_DEVICE_DEVICE_LIST_H

#include "src/device/grid.h"

/* A grid on which a cell's `at` runs from 0 to `count` and somewhat beyond, so a kernel must test
 * it. */
Grid grid_of_list(Index count);

#define LAUNCH_ON_LIST(context, count, ...)                                                        \
  do {                                                                                             \
    const Grid list_grid = grid_of_list(count);                                                    \
    device_launch(context, LAUNCH(&list_grid, __VA_ARGS__));                                       \
  } while (0)

/* Cleared. An int takes the room of one of FLOATS. */
Buffer list_create(Context *context, Index count, Element element);

/* Turns a box's counts into running totals that go on from `before`, and returns the last. It fails
 * if that is too large for an int. */
int accumulate_box(Context *context, int *counts, Frame frame, Box box, int before);

/* The same for the first `count` of a list. */
int accumulate_list(Context *context, int *counts, int count);

#endif
