#include "solvers/conduction.h"

#include <float.h>

#include "comms/ranks.h"
#include "src/bands.h"
#include "src/memory.h"

enum { MOST_C, MINUS_LEAST_C, MOST_U, EXTREMES };

static double weight_of(double timestep, double cell_size) {
  return timestep / cell_size / cell_size / 2;
}

Operator conduction_operator(const Mesh *mesh) {
  return (Operator){.kernels = &FIVE_POINTS,
                    .axes = FIVE_POINTS_AXES,
                    .weights = {{weight_of(mesh->timestep, mesh_dx(mesh)),
                                 weight_of(mesh->timestep, mesh_dy(mesh))}}};
}

/* The one function turns a density into c, and c back. */
static double converted(Conductivity conductivity, double value) {
  return conductivity == CONDUCTIVITY_DENSITY ? value : 1 / value;
}

/* Unlike fmax, this is inlined. */
static double larger(double a, double b) { return a > b ? a : b; }

static _Noreturn void refuse_cell(Context *context, Box band, int64_t n, double density, double u) {
  const bool density_is_bad = !(density > 0 && density <= DBL_MAX);
  fail(context, TEALEAF_BAD_INPUT, "%s[%d, %d] is %g; it must be %s",
       density_is_bad ? "density" : "temperature", band.lo[Y] + (int)(n / box_width(band)),
       band.lo[X] + (int)(n % box_width(band)), density_is_bad ? density : u,
       density_is_bad ? "positive and finite" : "finite");
}

static void load_band(const Operator *a, Conductivity conductivity, CellSource source, Box band,
                      double *field, double *restrict largest) {
  int64_t cells = box_cells(band);
  double *c = allocate(a->grid.context, 2 * cells, sizeof *c), *u = c + cells;
  source.read(source.self, band, (double *[CELL_FIELDS]){c, NULL, u});
  for (int64_t n = 0; n < cells; n++) {
    if (!(c[n] > 0 && c[n] <= DBL_MAX && fabs(u[n]) <= DBL_MAX))
      refuse_cell(a->grid.context, band, n, c[n], u[n]);
    c[n] = converted(conductivity, c[n]);
    largest[MOST_C] = larger(largest[MOST_C], c[n]);
    largest[MINUS_LEAST_C] = larger(largest[MINUS_LEAST_C], -c[n]);
    largest[MOST_U] = larger(largest[MOST_U], fabs(u[n]));
  }
  field_write(&a->grid, a->c, band, c);
  field_write(&a->grid, field, band, u);
  release(c);
}

static void close_boundary_of(const Operator *a, int depth) {
  const Grid *grid = &a->grid;
  const Frame frame = grid->parameters.frame;
  const Index strides[AXES] = {1, frame.pitch, frame.plane};
  for (int axis = 0; axis < min_int(a->axes, AXES); axis++)
    for (int inwards = -1; inwards <= 1 && !grid->wraps.along[axis]; inwards += 2) {
      Box outside = box_with_images(grid->mesh, grid->wraps);
      outside.lo[axis] = inwards > 0 ? -1 : grid->mesh.hi[axis];
      outside.hi[axis] = outside.lo[axis] + 1;
      launch_over(grid->context,
                  LAUNCH(grid, KERNEL_close_boundary, CLOSE_BOUNDARY_TAKES, .c = a->c,
                         .inwards = inwards * strides[axis]),
                  box_overlap(outside, box_grown(grid->tile, depth)));
    }
}

double conduction_load(System *system, int depth, Conductivity conductivity, CellSource source,
                       double *u) {
  Operator *a = &system->a;
  double largest[EXTREMES] = {[MINUS_LEAST_C] = -HUGE_VAL};
  for (int number = 0; number < band_count(a->grid.tile); number++)
    load_band(a, conductivity, source, band_of(a->grid.tile, number), u, largest);
  ranks_max(system->context, largest, EXTREMES);
  if (!isfinite(largest[MOST_C]))
    fail(system->context, TEALEAF_BAD_INPUT,
         "a conductivity (1 / density) is too large for double precision");
  a->least_c = -largest[MINUS_LEAST_C];
  a->most_c = largest[MOST_C];
  transfer_now(halo_create(&a->grid, system->layout, depth, WITH_CORNERS),
               (Cargo){DOUBLES, a->c, NULL});
  close_boundary_of(a, depth);
  return largest[MOST_U];
}

TealeafSummary conduction_summary(const Operator *a, const Mesh *mesh, const double *u,
                                  double unit) {
  KernelId kernel =
      mesh->conductivity == CONDUCTIVITY_DENSITY ? KERNEL_summary_inverse : KERNEL_summary;
  Sums sums =
      global_sums(a->grid.context, LAUNCH(&a->grid, kernel, SUMMARY_TAKES, .c = a->c, .u = u));
  double area = mesh_dx(mesh) * mesh_dy(mesh);
  return (TealeafSummary){.volume = area * (double)box_cells(a->grid.mesh),
                          .mass = area * sums.of[0],
                          .energy = area * sums.of[1] * unit,
                          .u = area * sums.of[2] * unit};
}

void conduction_read_density(const Operator *a, Conductivity conductivity, Box box,
                             double *values) {
  field_read(&a->grid, a->c, box, values);
  for (int64_t n = 0, cells = box_cells(box); n < cells; n++)
    values[n] = converted(conductivity, values[n]);
}
