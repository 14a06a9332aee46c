/* Applies the V-cycle to vectors, for test_multigrid.py.
 *
 *   apply_cycle MODEL tuned|portable float|double COLUMNS ROWS KX KY INPUT OUTPUT PERIODIC_AXES
 *
 * INPUT holds the density and then the vectors, each a row-major array of doubles. OUTPUT gets each
 * result followed by the cycle's two sums. */
#include <string.h>

#include "solvers/conduction.h"
#include "solvers/multigrid/cycle.h"
#include "tests/bare_context.h"

typedef struct {
  Box mesh;
  double *values;
} WholeField;

static double *row_of(WholeField whole, Box box, int j) {
  return whole.values + index_in(frame_of(whole.mesh), box.lo[X], j, 0);
}

static void read_tile(void *self, Box box, double *const *fields) {
  double *values = fields[TEALEAF_DENSITY];
  for (int j = box.lo[Y]; j < box.hi[Y]; j++, values += box_width(box))
    memcpy(values, row_of(*(WholeField *)self, box, j), box_width(box) * sizeof *values);
}

static bool read_field(FILE *file, WholeField whole) {
  return fread(whole.values, box_cells(whole.mesh) * sizeof(double), 1, file) == 1;
}

/* Replaces the vector in `whole` by the result. */
static void apply(const Grid *grid, double *field, const Hierarchy *hierarchy, WholeField whole) {
  Box tile = grid->tile;
  double *values = allocate(grid->context, box_cells(tile), sizeof *values);
  read_tile(&whole, tile, values, NULL);
  field_write(grid, field, tile, values);
  field_copy(grid, hierarchy->element, hierarchy->levels[0].rhs, 1, field);

  cycle_apply(hierarchy, 0);

  field_clear(grid, DOUBLES, field);
  device_launch(grid->context,
                LAUNCH(grid, TYPED_KERNEL(add_step, hierarchy->element), ADD_STEP_TAKES,
                       .d = hierarchy->levels[0].z, .x = field, .alpha = 1));
  field_read(grid, field, tile, values);
  memset(whole.values, 0, box_cells(whole.mesh) * sizeof *values);
  for (int j = tile.lo[Y]; j < tile.hi[Y]; j++)
    memcpy(row_of(whole, tile, j), values + (int64_t)(j - tile.lo[Y]) * box_width(tile),
           box_width(tile) * sizeof *values);
  ranks_sum(grid->context, whole.values, (int)box_cells(whole.mesh));
  release(values);
}

int main(int argc, char **argv) {
  if (argc != 11)
    return TEALEAF_BAD_INPUT;
  Context context;
  bare_context_open(&context, argv[1], DEVICE_BY_RANK, strcmp(argv[2], "tuned") == 0);
  Box mesh = rectangle(0, 0, atoi(argv[4]), atoi(argv[5]));
  const Triple wraps = {{!!strchr(argv[10], 'x'), !!strchr(argv[10], 'y'), 0}};
  const Layout layout = bare_layout(&context, mesh, wraps);
  System system = {
      .context = &context,
      .layout = &layout,
      .a = {&FIVE_POINTS, FIVE_POINTS_AXES, .weights = {{atof(argv[6]), atof(argv[7])}}}};
  const int depth = hierarchy_halo(&system);
  system.a.grid = grid_create(&context, mesh, wraps, layout_tile(&layout, context.ranks.rank),
                              FIVE_POINTS_AXES, depth);
  system.halo = halo_create(&system.a.grid, &layout, 1, WITHOUT_CORNERS);
  system.a.c = field_create(&system.a.grid, DOUBLES);
  double *field = field_create(&system.a.grid, DOUBLES);

  WholeField whole = {mesh, allocate(&context, box_cells(mesh), sizeof(double))};
  FILE *input = fopen(argv[8], "rb");
  FILE *output = fopen(context.ranks.rank ? "/dev/null" : argv[9], "wb");
  if (!input || !output || !read_field(input, whole))
    fail(&context, TEALEAF_BAD_INPUT, "cannot use %s and %s", argv[8], argv[9]);
  conduction_load(&system, depth, CONDUCTIVITY_RECIPROCAL_DENSITY,
                  (CellSource){read_tile, &whole, 0}, field);
  Hierarchy *hierarchy = hierarchy_create(&system, strcmp(argv[3], "float") ? DOUBLES : FLOATS);
  while (read_field(input, whole)) {
    apply(&system.a.grid, field, hierarchy, whole);
    Sums sums = device_scalars(&context).sums;
    fwrite(whole.values, sizeof(double), box_cells(mesh), output);
    fwrite(sums.of, sizeof(double), 2, output);
  }
  fclose(input);
  fclose(output);
  bare_context_close(&context);
  return 0;
}
