#include "library/bandwidth.h"

#include "comms/ranks.h"
#include "src/base/clock.h"
#include "src/base/memory.h"
#include "src/device/arrays.h"

/* Each of the two fields is 512 MB on a GPU, or on a node in all: far more than any cache. */
enum { COLUMNS = 8192, ROWS = 8192, LEAST_ROWS = 256 };
enum { TRIALS = 5, LAUNCHES_A_TRIAL = 4 };

/* Raises `best` to the rates of the best trial. */
static void time_launch(Context *context, Launch launch, double bytes_a_cell, Bandwidth *best) {
  const double bytes = LAUNCHES_A_TRIAL * bytes_a_cell * (double)box_cells(launch.parameters.box);
  double all_bytes = bytes;
  ranks_sum(context, &all_bytes, 1);
  for (int trial = 0; trial < TRIALS; trial++) {
    device_wait(context);
    ranks_agree(context);
    double start = seconds_now();
    for (int n = 0; n < LAUNCHES_A_TRIAL; n++)
      device_launch(context, launch);
    device_wait(context);
    double seconds = seconds_now() - start;
    best->own = fmax(best->own, bytes / seconds);
    ranks_max(context, &seconds, 1);
    best->of_all = fmax(best->of_all, all_bytes / seconds);
  }
}

/* Some hardware moves zeros faster than real data. */
static void fill_with_data(const Grid *grid, double *field) {
  Box rows = rectangle(0, 0, COLUMNS, 16);
  double *values = allocate(grid->context, box_cells(rows), sizeof *values);
  for (int n = 0; n < box_cells(rows); n++)
    values[n] = 1 / (n + 1.0);
  for (; rows.hi[Y] <= grid->tile.hi[Y]; rows.lo[Y] += 16, rows.hi[Y] += 16)
    field_upload(grid, field, rows, values);
}

Bandwidth measure_bandwidth(Context *context) {
  const struct Block *mark = context->blocks;
  int rows =
      device_info(context)->is_gpu ? ROWS : max_int(ROWS / context->ranks.node_size, LEAST_ROWS);
  Box cells = rectangle(0, 0, COLUMNS, rows);
  Grid grid = grid_create(context, cells, (Triple){{0}}, cells, 0, 0);
  double *from = field_create(&grid, DOUBLES), *to = field_create(&grid, DOUBLES);
  fill_with_data(&grid, from);

  /* A CPU reads a line before it overwrites it, which slows the copy but not the update. */
  Launch copy = LAUNCH(&grid, copy, DOUBLES, .from = from, .to = to, .factor = 1);
  Launch update = LAUNCH(&grid, add_step, DOUBLES, .d = from, .x = to, .alpha = 1);
  Bandwidth best = {0, 0};
  time_launch(context, copy, 2 * sizeof(double), &best);
  time_launch(context, update, 3 * sizeof(double), &best);
  release_since(context, mark);
  return best;
}
