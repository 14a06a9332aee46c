#include "src/device/exact_sums.h"

#include "src/base/box.h"
#include "src/base/memory.h"

/* A GPU's patches are columns, which grow taller once there are enough to fill it. */
enum { ENOUGH_PATCHES = 1 << 17, LEAST_ROWS = 4, MOST_ROWS = 32 };

typedef struct ExactSums {
  Box largest;
  int width, height; /* of a patch */
  ExactSum *partial, *total;
} ExactSums;

static Box patches_of(const ExactSums *exact, Box box) {
  return (Box){{0, 0, box.lo[Z]},
               {divide_up(box_width(box), exact->width), divide_up(box_height(box), exact->height),
                box.hi[Z]}};
}

void exact_sums_begin(Context *context, Box largest) {
  ExactSums *exact = allocate(context, 1, sizeof *exact);
  const ExactSums *earlier = context->device->exact;
  for (int axis = 0; earlier && axis < AXES; axis++) {
    largest.lo[axis] = min_int(largest.lo[axis], earlier->largest.lo[axis]);
    largest.hi[axis] = max_int(largest.hi[axis], earlier->largest.hi[axis]);
  }
  exact->largest = largest;
  const bool is_gpu = device_info(context)->is_gpu;
  const double rows = (double)box_cells(largest) / ENOUGH_PATCHES;
  exact->width = is_gpu ? 1 : MOST_PATCH_WIDTH;
  exact->height = is_gpu ? (int)fmax(LEAST_ROWS, fmin(rows, MOST_ROWS)) : 1;
  const size_t bytes = MOST_SUMS * sizeof(ExactSum);
  exact->partial = device_allocate(context, box_cells(patches_of(exact, largest)) * bytes);
  exact->total = device_allocate(context, bytes);
  context->device->exact = exact;
}

/* An exact form's arguments are these, and then the plain kernel's. */
#define NO_ARGUMENTS(A, REAL)
typedef ARGUMENTS_OF(EXACT_TAKES, (NO_ARGUMENTS, void)) FirstArguments;

void exact_sums_launch(Context *context, Launch launch) {
  const int sum_count = copy_sum_count(launch.copy);
  const ExactSums *exact = context->device->exact;
  const Box cells = launch.parameters.box, patches = patches_of(exact, cells);
  const int flags = launch.parameters.finish;
  const Index count = box_cells(patches);
  const FirstArguments first = {exact->partial,
                                {cells, exact->width, exact->height, frame_of(patches), count}};
  memmove(launch.arguments + sizeof first, launch.arguments,
          sizeof launch.arguments - sizeof first);
  memcpy(launch.arguments, &first, sizeof first);
  launch.copy = kernel_copy(launch.kernel, launch.parameters.variant | EXACT);
  launch.parameters.box = patches;
  device_submit(context, &launch);

  Folding fold = {.pitch = count, .stride = count, .rows = sum_count, .adds = flags & FINISH_ADD};
  do {
    fold.count = fold.stride;
    fold.stride = (fold.count + FAN_IN - 1) / FAN_IN;
    const bool is_last = fold.stride == 1;
    const Parameters sums = {.box = is_last ? rectangle(0, 0, MOST_SUMS, 1)
                                            : rectangle(0, 0, (int)fold.stride, sum_count),
                             .finish = flags & ~FINISH_ADD};
    launch = is_last ? LAUNCH_WITH(sums, round_exact, 0, exact->partial, exact->total, fold)
                     : LAUNCH_WITH(sums, fold_exact, 0, exact->partial, exact->total, fold);
    device_submit(context, &launch);
  } while (fold.stride > 1);
}

void exact_sums_read(Context *context, ExactSum totals[MOST_SUMS]) {
  device_download(context, totals, context->device->exact->total, 0, MOST_SUMS * sizeof *totals);
}
