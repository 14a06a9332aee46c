/* Divides a mesh along three axes, and sends each cell's own number through a halo exchange and a
 * gathering, for test_c_fortran_julia.py. Rank 0 prints the split, the cells checked, those that
 * were wrong, and the sum of all numbers from an overlapped launch.
 *
 *   three_axes MODEL gpu|cpu X_CELLS Y_CELLS Z_CELLS PERIODIC_AXES */
#include <string.h>

#include "comms/collective.h"
#include "src/device/arrays.h"
#include "tests/programs/bare_context.h"

enum { DEPTH = 2, CHECKED = 0, WRONG };

static double number_of(Box mesh, int i, int j, int k) {
  i -= mesh.hi[X] * laps_to(i, mesh.hi[X]);
  j -= mesh.hi[Y] * laps_to(j, mesh.hi[Y]);
  k -= mesh.hi[Z] * laps_to(k, mesh.hi[Z]);
  return 1 + i + mesh.hi[X] * (j + mesh.hi[Y] * (double)k);
}

#define FOR_EACH_CELL(box)                                                                         \
  for (int k = (box).lo[Z]; k < (box).hi[Z]; k++)                                                  \
    for (int j = (box).lo[Y]; j < (box).hi[Y]; j++)                                                \
      for (int i = (box).lo[X]; i < (box).hi[X]; i++)

static double *numbered_field(const Grid *grid, Box own) {
  double *field = field_create(grid, DOUBLES);
  double *values = allocate(grid->context, box_cells(own), sizeof *values), *next = values;
  FOR_EACH_CELL(own) { *next++ = number_of(grid->mesh, i, j, k); }
  field_upload(grid, field, own, values);
  return field;
}

static void check(const Grid *grid, double *field, double counts[2]) {
  const Box box = grid_around(grid, DEPTH);
  double *values = allocate(grid->context, box_cells(box), sizeof *values);
  field_download(grid, field, box, values);
  if (!box_is_empty(box))
    FOR_EACH_CELL(box) { counts[WRONG] += *values++ != number_of(grid->mesh, i, j, k); }
  counts[CHECKED] += (double)box_cells(box);
}

int main(int argc, char **argv) {
  if (argc != 7)
    return TEALEAF_BAD_INPUT;
  Context context;
  bare_context_open(&context, argv[1], strcmp(argv[2], "cpu") ? DEVICE_BY_RANK : DEVICE_CPU, true);
  const Box mesh = {{0, 0, 0}, {atoi(argv[3]), atoi(argv[4]), atoi(argv[5])}};
  const Triple wraps = {{!!strchr(argv[6], 'x'), !!strchr(argv[6], 'y'), !!strchr(argv[6], 'z')}};
  const Layout layout = bare_layout(&context, mesh, wraps);
  const Layout fewer = layout_gathered(&context, &layout, mesh.hi[Z]);
  const int rank = context.ranks.rank;
  const Grid grid = grid_create(&context, mesh, wraps, layout_tile(&layout, rank), AXES, DEPTH);
  const Grid gathered = grid_create(&context, mesh, wraps, layout_tile(&fewer, rank), AXES, DEPTH);
  double *field = numbered_field(&grid, grid.tile), *zeros = field_create(&grid, DOUBLES);
  double *joined = numbered_field(&gathered, grid.tile), counts[2] = {0};

  launch_overlapped(&grid, halo_create(&grid, &layout, DEPTH, WITH_CORNERS),
                    (FieldPair){DOUBLES, field, NULL}, DEPTH,
                    LAUNCH(&grid, imbalance, 0, .b = field, .x = zeros), 0);
  const double total = device_scalars(&context).sums.of[0];
  check(&grid, field, counts);
  transfer_now(transfer_create(&gathered, (Route){&layout, &fewer, DEPTH, WITH_CORNERS}),
               (FieldPair){DOUBLES, joined, NULL});
  check(&gathered, joined, counts);

  ranks_sum(&context, counts, 2);
  const int *split = layout.split.along;
  if (rank == 0)
    printf("%d %d %d %.0f %.0f %.0f\n", split[X], split[Y], split[Z], counts[CHECKED],
           counts[WRONG], total);
  bare_context_close(&context);
  return 0;
}
