/* Measures memory bandwidth with the kernels that the solvers use for plain vector work. */
#include "comms/world.h"
#include "solvers/simulation.h"
#include "src/grid.h"
#include "src/memory.h"
#include "src/profile.h"

/* Each of the two fields is 512 MB on a GPU, or on a node in all: far more than any cache. */
enum { COLUMNS = 8192, ROWS = 8192, LEAST_ROWS = 256 };
enum { TRIALS = 5, LAUNCHES_A_TRIAL = 4 };

static double best_rate(Launch launch, double bytes_a_cell) {
  double bytes = LAUNCHES_A_TRIAL * bytes_a_cell * (double)box_cells(launch.parameters.box);
  double best = 0;
  world_sum(&bytes, 1);
  for (int trial = 0; trial < TRIALS; trial++) {
    device_model()->wait();
    MPI_Barrier(world_comm());
    double start = seconds_now();
    for (int n = 0; n < LAUNCHES_A_TRIAL; n++)
      device_launch(launch);
    device_model()->wait();
    double seconds = seconds_now() - start;
    world_max(&seconds, 1);
    best = fmax(best, bytes / seconds);
  }
  return best;
}

/* Some hardware moves zeros faster than real data. */
static void fill_with_data(const Grid *grid, Buffer field) {
  Box rows = {0, 0, COLUMNS, 16};
  double *values = memory_on_host(box_cells(rows), sizeof *values);
  for (int n = 0; n < box_cells(rows); n++)
    values[n] = 1 / (n + 1.0);
  for (; rows.y1 <= grid->tile.y1; rows.y0 += 16, rows.y1 += 16)
    field_write(grid, field, rows, values);
}

double measure_bandwidth(void) {
  double node_ranks = world_node_sum_alike(1, "", 1);
  int rows = device_info()->is_gpu ? ROWS : max_int(ROWS / (int)node_ranks, LEAST_ROWS);
  Box cells = {0, 0, COLUMNS, rows};
  Grid grid = grid_create(cells, cells, 0);
  Buffer from = field_create(&grid, DOUBLES), to = field_create(&grid, DOUBLES);
  fill_with_data(&grid, from);

  /* A CPU reads a line before it overwrites it, which slows the copy but not the update. */
  Launch copy = LAUNCH_ON(&grid, KERNEL_copy_double, from, to);
  Launch update = LAUNCH_ON(&grid, KERNEL_add_step_double, from, to);
  copy.parameters.a[0] = update.parameters.a[0] = 1;
  double copied = best_rate(copy, 2 * sizeof(double));
  double rate = fmax(copied, best_rate(update, 3 * sizeof(double)));
  memory_release_all();
  return rate;
}
