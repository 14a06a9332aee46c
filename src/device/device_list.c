#include "src/device/device_list.h"

#include <limits.h>

#include "src/base/memory.h"

/* Lists are launched as boxes of this width, which suits every model. */
enum { LIST_WIDTH = 256 };

static Box rows_for(Index count) {
  return rectangle(0, 0, count < LIST_WIDTH ? (int)count : LIST_WIDTH,
                   (int)((count + LIST_WIDTH - 1) / LIST_WIDTH));
}

Grid grid_of_list(Index count) {
  const Box rows = rows_for(count);
  return (Grid){.parameters = {.frame = frame_of(rows), .box = rows}};
}

Buffer list_create(Context *context, Index count, Element element) {
  Buffer list = device_allocate(context, box_cells(rows_for(count)) * element_bytes(element));
  LAUNCH_ON_LIST(context, count, clear, element, .v = list);
  return list;
}

int accumulate_box(Context *context, int *counts, Frame frame, Box box, int before) {
  const Chunks chunks = {frame, box, box_cells(box)};
  const Index count = (chunks.cells + CHUNK_CELLS - 1) / CHUNK_CELLS;
  if (count == 0)
    return before;
  const size_t bytes = count * sizeof(Index);
  Index *totals = device_allocate(context, bytes), *copy = allocate(context, count, sizeof *copy);
  LAUNCH_ON_LIST(context, count, total_chunk, 0, .counts = counts, .totals = totals,
                 .chunks = chunks);
  device_download(context, copy, totals, 0, bytes);
  Index total = before;
  for (Index n = 0; n < count; n++) {
    const Index own = copy[n];
    copy[n] = total;
    total += own;
  }
  if (total >= INT_MAX)
    fail(context, TEALEAF_FAILED, "a list of %.0f items is too long for one rank; use more ranks",
         (double)total);
  device_upload(context, totals, 0, copy, bytes);
  LAUNCH_ON_LIST(context, count, total_chunk, 0, .counts = counts, .totals = totals,
                 .chunks = chunks, .accumulates = true);
  release(copy);
  device_release(context, totals);
  return (int)total;
}

int accumulate_list(Context *context, int *counts, int count) {
  const Box box = rectangle(0, 0, count, 1);
  return accumulate_box(context, counts, frame_of(box), box, 0);
}
