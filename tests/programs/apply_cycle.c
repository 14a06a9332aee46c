/* Applies the V-cycle to vectors, for test_multigrid.py.
 *
 *   apply_cycle MODEL tuned|portable float|double plain|materials
 *
 * The mesh and the kind of levels are those of tea.in. The file `given` holds the density, with
 * materials the conductivity and the capacity, and then the vectors, each an array of doubles.
 * `found` gets each result followed by the cycle's two sums. */
#include <string.h>

#include "io/deck/deck.h"
#include "io/deck/text_file.h"
#include "physics/integrator.h"
#include "solvers/multigrid/cycle.h"
#include "solvers/multigrid/hierarchy.h"
#include "src/device/arrays.h"
#include "src/device/profile.h"
#include "src/device/timing.h"
#include "tests/programs/bare_context.h"

typedef struct {
  Box mesh;
  double *fields[CELL_FIELDS];
} WholeMesh;

static void copy_box(double *to, Box to_box, const double *from, Box from_box, Box box) {
  for (int k = box.lo[Z]; k < box.hi[Z]; k++)
    for (int j = box.lo[Y]; j < box.hi[Y]; j++)
      memcpy(to + index_in(frame_of(to_box), box.lo[X], j, k),
             from + index_in(frame_of(from_box), box.lo[X], j, k), box_width(box) * sizeof *to);
}

static void read_cells(void *self, Box box, double *const *fields) {
  const WholeMesh *whole = self;
  for (int field = 0; field < CELL_FIELDS; field++)
    if (fields[field] && whole->fields[field])
      copy_box(fields[field], box, whole->fields[field], whole->mesh, box);
}

/* NULL at the end of the file. */
static double *read_field(Context *context, FILE *file, Box mesh) {
  double *values = allocate(context, box_cells(mesh), sizeof *values);
  return fread(values, box_cells(mesh) * sizeof *values, 1, file) == 1 ? values : NULL;
}

/* Replaces the vector by the result, which with the sums is scaled to stand for A's own inverse. */
static Sums apply(const Grid *grid, double *field, const Hierarchy *hierarchy, double *vector) {
  const Box tile = grid->tile, mesh = grid->mesh;
  double *values = allocate(grid->context, box_cells(tile), sizeof *values);
  copy_box(values, tile, vector, mesh, tile);
  field_upload(grid, field, tile, values);
  field_copy(grid, hierarchy->element, hierarchy->levels[0].rhs, 1, field);

  cycle_apply(hierarchy, 0);

  const double unit = hierarchy->unit;
  const Sums sums = device_scalars(grid->context).sums;
  field_clear(grid, DOUBLES, field);
  device_launch(grid->context, LAUNCH(grid, add_step, hierarchy->element,
                                      .d = hierarchy->levels[0].z, .x = field, .alpha = 1 / unit));
  field_download(grid, field, tile, values);
  memset(vector, 0, box_cells(mesh) * sizeof *values);
  copy_box(vector, mesh, values, tile, tile);
  ranks_sum(grid->context, vector, (int)box_cells(mesh));
  release(values);
  return sums_of(sums.of[0] / unit, sums.of[1] / unit / unit, 0);
}

int main(int argc, char **argv) {
  if (argc != 5)
    return TEALEAF_BAD_INPUT;
  Context context;
  bare_context_open(&context, argv[1], DEVICE_BY_RANK, strcmp(argv[2], "tuned") == 0);
  const Problem problem =
      deck_read(text_file_load(&context, "tea.in", DECK_FILE), (DeckOptions){0});
  Mesh mesh = problem.mesh;
  FILE *input = fopen("given", "rb");
  FILE *output = fopen(context.ranks.rank ? "/dev/null" : "found", "wb");
  if (!input || !output)
    fail(&context, TEALEAF_BAD_INPUT, "cannot use the files `given` and `found`");
  WholeMesh whole = {mesh_cells(&mesh), {read_field(&context, input, mesh_cells(&mesh))}};
  CellSource cells = {read_cells, &whole, 0};
  for (int field = TEALEAF_CONDUCTIVITY; field <= TEALEAF_CAPACITY && *argv[4] == 'm'; field++) {
    whole.fields[field] = read_field(&context, input, whole.mesh);
    cells.materials |= 1U << field;
    mesh.face_mean = FACE_MEAN_HARMONIC;
  }

  const Layout layout = bare_layout(&context, whole.mesh, mesh_wraps(&mesh));
  const Origins origins = origins_in(cells);
  System system = {.context = &context,
                   .settings.levels = problem.solver.levels,
                   .layout = &layout,
                   .a = conduction_operator(&problem, &mesh, &origins)};
  system.depth = hierarchy_halo(&system);
  system.a.grid =
      grid_create(&context, whole.mesh, layout.wraps, layout_tile(&layout, context.ranks.rank),
                  system.a.axes, system.depth);
  system.a.halo = halo_create(&system.a.grid, &layout, 1, WITHOUT_CORNERS);
  system.work[0] = field_create(&system.a.grid, DOUBLES);
  Conduction heat;
  conduction_load(&heat, &problem, &mesh, &system, &origins,
                  stage_of(&problem, 0, (Stride){mesh.timestep, mesh.timestep}, 0));
  Hierarchy *hierarchy = hierarchy_create(&system, strcmp(argv[3], "float") ? DOUBLES : FLOATS);
  timing_open(&context, true);
  for (double *vector; (vector = read_field(&context, input, whole.mesh)); release(vector)) {
    const Sums sums = apply(&system.a.grid, heat.u, hierarchy, vector);
    fwrite(vector, sizeof(double), box_cells(whole.mesh), output);
    fwrite(sums.of, sizeof(double), 2, output);
  }
  timing_close(&context);
  context.profile->level = 0;
  if (strcmp(argv[2], "tuned") == 0 &&
      profile_entry(context.profile,
                    (int)kernel_copy(KERNEL_cycle_down, hierarchy_variant(hierarchy)))
              ->calls == 0)
    fail(&context, TEALEAF_FAILED, "no tuned kernel ran");
  fclose(input);
  fclose(output);
  bare_context_close(&context);
  return 0;
}
