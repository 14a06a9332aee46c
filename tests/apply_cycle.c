/* Applies the V-cycle to vectors, for test_multigrid.py.
 *
 *   apply_cycle MODEL tuned|portable float|double COLUMNS ROWS KX KY INPUT OUTPUT
 *
 * INPUT holds the density and then the vectors, each a row-major array of doubles. OUTPUT gets each
 * result followed by the cycle's two sums. */
#include <stdlib.h>
#include <string.h>

#include "comms/model_choice.h"
#include "comms/world.h"
#include "solvers/cycle.h"
#include "src/memory.h"
#include "src/models/loader.h"

typedef struct {
  Box mesh;
  double *values;
} WholeField;

static double *row_of(WholeField whole, Box box, int j) {
  return whole.values + (int64_t)j * whole.mesh.x1 + box.x0;
}

static void read_tile(void *self, Box box, double *values, double *temperature) {
  (void)temperature;
  for (int j = box.y0; j < box.y1; j++, values += box_width(box))
    memcpy(values, row_of(*(WholeField *)self, box, j), box_width(box) * sizeof *values);
}

static bool read_field(FILE *file, WholeField whole) {
  return fread(whole.values, box_cells(whole.mesh) * sizeof(double), 1, file) == 1;
}

/* Replaces the vector in `whole` by the result. */
static void apply(const System *system, const Hierarchy *hierarchy, WholeField whole) {
  const Grid *grid = &system->grid;
  Box tile = grid->tile;
  double *values = allocate_zeroed(box_cells(tile), sizeof *values);
  read_tile(&whole, tile, values, NULL);
  field_write(grid, system->u, tile, values);
  field_copy(grid, hierarchy->element, hierarchy->levels[0].arriving_rhs, 1, system->u);

  cycle_apply(hierarchy, 0);

  field_clear(grid, DOUBLES, system->u);
  Launch widen = LAUNCH_ON(grid, TYPED_KERNEL(add_step, hierarchy->element),
                           hierarchy->levels[0].leaving_z, system->u);
  widen.parameters.a[0] = 1;
  device_launch(widen);
  field_read(grid, system->u, tile, values);
  memset(whole.values, 0, box_cells(whole.mesh) * sizeof *values);
  for (int j = tile.y0; j < tile.y1; j++)
    memcpy(row_of(whole, tile, j), values + (int64_t)(j - tile.y0) * box_width(tile),
           box_width(tile) * sizeof *values);
  world_sum(whole.values, (int)box_cells(whole.mesh));
  free(values);
}

int main(int argc, char **argv) {
  world_start(&argc, &argv);
  if (argc != 10)
    fail(STATUS_BAD_INPUT, "apply_cycle takes nine arguments");
  model_choose(argv[1], (DeviceRequest){DEVICE_BY_RANK, 0, world_threads(),
                                        !strcmp(argv[2], "tuned"), NULL});
  transfer_set_staged(true);
  Box mesh = {0, 0, atoi(argv[4]), atoi(argv[5])};
  Layout layout =
      layout_create(split_choose(mesh.x1, mesh.y1, 1, world_size()), mesh.x1, mesh.y1, 1);
  System system = {.layout = &layout,
                   .grid = grid_create(mesh, layout_tile(&layout, world_rank()), LEVEL_HALO)};
  system.grid.parameters.kx = atof(argv[6]);
  system.grid.parameters.ky = atof(argv[7]);
  system.c = field_create(&system.grid, DOUBLES);
  system.u = field_create(&system.grid, DOUBLES);

  WholeField whole = {mesh, memory_on_host(box_cells(mesh), sizeof(double))};
  FILE *input = fopen(argv[8], "rb"), *output = fopen(world_rank() ? "/dev/null" : argv[9], "wb");
  if (!input || !output || !read_field(input, whole))
    fail(STATUS_BAD_INPUT, "cannot use %s and %s", argv[8], argv[9]);
  system_load(&system, (CellSource){read_tile, &whole}, CONDUCTIVITY_RECIPROCAL_DENSITY,
              LEVEL_HALO);
  Hierarchy *hierarchy = hierarchy_create(&system, strcmp(argv[3], "float") ? DOUBLES : FLOATS);
  while (read_field(input, whole)) {
    apply(&system, hierarchy, whole);
    Sums sums = device_scalars().sums;
    fwrite(whole.values, sizeof(double), box_cells(mesh), output);
    fwrite(sums.of, sizeof(double), 2, output);
  }
  fclose(input);
  fclose(output);
  memory_release_all();
  layout_destroy(&layout);
  model_close();
  world_exit(STATUS_DONE);
}
