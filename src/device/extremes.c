#include "src/device/extremes.h"

#include "src/base/memory.h"

/* Another round takes longer than the host does to look through so many. */
enum { HOST_VALUES = 1 << 14 };

static Box columns_of(Box cells) {
  cells.hi[Y] = divide_up(box_height(cells), COLUMN_ROWS);
  cells.lo[Y] = 0;
  return cells;
}

/* What a round leaves in `found`, seen as the rows of a plane. */
static Box rows_of(Box columns, int each, int first_row) {
  return rectangle(0, first_row, box_width(columns),
                   first_row + each * box_height(columns) * box_side(columns, Z));
}

static bool needs_round(Box rows) { return box_cells(rows) > HOST_VALUES && box_height(rows) > 2; }

static Box after_round(Box rows) { return rows_of(columns_of(rows), 2, rows.hi[Y]); }

Extremes extremes_create(const Grid *grid) {
  const Box columns = columns_of(grid->tile);
  Box rows = rows_of(columns, 2, 0);
  while (needs_round(rows))
    rows = after_round(rows);
  rows.lo[Y] = 0;
  return (Extremes){grid, columns, device_allocate(grid->context, box_cells(rows) * sizeof(double)),
                    allocate(grid->context, HOST_VALUES, sizeof(Index))};
}

static void run_round(const Extremes *extremes, const void *v, Frame frame, Box cells,
                      Index first) {
  const Parameters on_columns = {.frame = frame, .box = columns_of(cells)};
  Frame found_frame = frame_of(on_columns.box);
  found_frame.origin += first;
  device_launch(extremes->grid->context,
                LAUNCH_WITH(on_columns, column_range, 0, .v = v, .cells = cells,
                            .found = extremes->found, .found_frame = found_frame,
                            .columns = box_cells(on_columns.box)));
}

static double as_double(Index bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static TealeafRange range_on_host(const Extremes *extremes, Index first, Index count) {
  Index least = INT64_MAX, most = INT64_MIN, *bits = extremes->on_host;
  if (count == 0)
    return EMPTY_RANGE;
  for (Index done = 0; done < count; done += HOST_VALUES) {
    const Index some = count - done < HOST_VALUES ? count - done : HOST_VALUES;
    device_download(extremes->grid->context, bits, extremes->found, (first + done) * sizeof *bits,
                    some * sizeof *bits);
    for (Index n = 0; n < some; n++) {
      const Index value = in_order(bits[n]);
      least = value < least ? value : least;
      most = value > most ? value : most;
    }
  }
  const TealeafRange range = {as_double(in_order(least)), as_double(in_order(most))};
  return isnan(range.lowest) || isnan(range.highest) ? (TealeafRange){-HUGE_VAL, HUGE_VAL} : range;
}

static TealeafRange range_of_rows(const Extremes *extremes, Box rows) {
  const Frame frame = frame_of(rows);
  for (; needs_round(rows); rows = after_round(rows))
    run_round(extremes, extremes->found, frame, rows, rows.hi[Y] * frame.pitch);
  return range_on_host(extremes, rows.lo[Y] * frame.pitch, box_cells(rows));
}

TealeafRange extremes_of(const Extremes *extremes, const double *field) {
  const Grid *grid = extremes->grid;
  run_round(extremes, field, grid->parameters.frame, grid->tile, 0);
  return range_of_rows(extremes, rows_of(extremes->columns, 2, 0));
}

TealeafRange extremes_of_columns(const Extremes *extremes) {
  return range_of_rows(extremes, rows_of(extremes->columns, 1, 0));
}
