/* The host's side of a launch in strips: their size, and room for their sums. */
#ifndef TEALEAF_SRC_MODELS_COMMON_PLAN_H
#define TEALEAF_SRC_MODELS_COMMON_PLAN_H

#include "src/base/box.h"
#include "src/models/common/strips.h"
#include "src/models/model.h"

/* A GPU's strips grow longer, and leave fewer sums to add, once there are enough to fill it. */
static inline Strips strips_of(Box box, bool on_gpu) {
  enum { CPU_LENGTH = 4096, MOST_GPU_LENGTH = 32, ENOUGH_STRIPS = 1 << 17, WARP = 32 };
  Strips strips = {0, divide_up(box_width(box), CPU_LENGTH), box_height(box), CPU_LENGTH, 0};
  if (on_gpu) {
    int64_t length = box_cells(box) / ENOUGH_STRIPS;
    strips.length = length > MOST_GPU_LENGTH ? MOST_GPU_LENGTH : max_int((int)length, 1);
    strips.skipped = box_width(box) < WARP ? 0 : box.lo[X] - round_down(box.lo[X], ALIGNED_COLUMNS);
    strips.across =
        box_width(box) < WARP ? box_width(box) : round_up(strips.skipped + box_width(box), WARP);
    strips.up = divide_up(box_height(box), strips.length);
  }
  strips.count = (Index)strips.across * strips.up * box_side(box, Z);
  return strips;
}

static inline void release_partial_sums(Backend *backend) {
  if (!backend->partial_sums)
    return;
  backend->model->wait(backend);
  backend->model->release(backend, backend->partial_sums);
  backend->partial_sums = NULL;
  backend->partial_sums_bytes = 0;
}

/* Room for `count` numbers, which lasts until the next call. NULL after a fault. */
static inline double *reserve_partial_sums(Backend *backend, Index count) {
  size_t bytes = (size_t)(count + 1) * sizeof(double);
  if (bytes > backend->partial_sums_bytes) {
    release_partial_sums(backend);
    backend->partial_sums = backend->model->allocate(backend, 2 * bytes);
    if (backend->partial_sums)
      backend->partial_sums_bytes = 2 * bytes;
    else
      REPORT_FAULT(backend, "out of device memory: partial sums need %zu bytes more", 2 * bytes);
  }
  return (double *)backend->partial_sums;
}

static inline Index groups_of(Strips strips, int group_size) {
  return (strips.count + group_size - 1) / group_size;
}

/* Why a model that has no GPU to run on does not open. */
#define NO_GPU_MESSAGE "it finds no GPU; --device cpu runs it on the host"

#endif
