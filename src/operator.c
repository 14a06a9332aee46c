#include "src/operator.h"

#include "src/bands.h"
#include "src/memory.h"

#define WITH_AND_WITHOUT_X(name)                                                                   \
  { KERNEL_##name, KERNEL_##name##_u }
#define FOUR_WAYS(name)                                                                            \
  { WITH_AND_WITHOUT_X(name), WITH_AND_WITHOUT_X(name##_diag) }
#define BY_PRECONDITIONER(name)                                                                    \
  { KERNEL_##name, KERNEL_##name##_diag, KERNEL_##name##_block }

const OperatorKernels FIVE_POINTS = {
    .residual = KERNEL_true_residual,
    .residual_of_b = KERNEL_start_step,
    .jacobi = KERNEL_jacobi,
    .curvature = KERNEL_cg_curvature,
    .largest_residual = KERNEL_largest_residual,
    .precondition =
        {[PRECONDITIONER_DIAGONAL] = KERNEL_jac_diag, [PRECONDITIONER_BLOCK] = KERNEL_jac_block},
    .cg_update = FOUR_WAYS(cg_update),
    .cg_pass = FOUR_WAYS(cg_pass),
    .cg_lean = FOUR_WAYS(cg_lean),
    .pcg_advance = WITH_AND_WITHOUT_X(pcg_advance),
    .mg_advance = {BY_ELEMENT(mg_advance), BY_ELEMENT(mg_advance_u)},
    .cheby_step = BY_PRECONDITIONER(cheby_step),
    .cheby_steps = {KERNEL_cheby_steps, KERNEL_cheby_steps_diag},
    .residual_norms = BY_PRECONDITIONER(residual_norms),
    .finest_faces = BY_ELEMENT(finest_faces),
    .finest_sums = BY_ELEMENT(finest_sums)};

/* By Gershgorin's theorem. */
double operator_condition(const Operator *a) {
  double weights = 0;
  for (int axis = 0; axis < a->axes; axis++)
    weights += box_side(a->grid.mesh, axis) > 1 ? a->weights.along[axis] : 0;
  return 1 + 8 * a->most_c * weights;
}

/* Both preconditioners keep A's diagonal and some of its faces. */
Spectrum operator_spectrum(const Operator *a, PreconditionerKind preconditioner) {
  double condition = operator_condition(a);
  return preconditioner == PRECONDITIONER_NONE ? (Spectrum){1, condition}
                                               : (Spectrum){2 / (1 + condition), 2};
}

int operator_row_length(int axes) { return 2 * axes + 1; }

typedef struct {
  int64_t column;
  double value;
} Entry;

/* Keeps a row in order. Where two cells wrap around, both faces join the same pair. */
static int enter(Entry *row, int length, Entry entry) {
  int place = 0;
  while (place < length && row[place].column < entry.column)
    place++;
  if (place < length && row[place].column == entry.column) {
    row[place].value += entry.value;
    return length;
  }
  memmove(row + place + 1, row + place, (length - place) * sizeof *row);
  row[place] = entry;
  return length + 1;
}

static void write_row(const Grid *grid, Faces f, int i, int j, int k, int64_t *columns,
                      double *values) {
  const struct {
    int i, j;
    double value;
  } points[] = {{i, j - 1, -f.south},
                {i - 1, j, -f.west},
                {i, j, diagonal(f)},
                {i + 1, j, -f.east},
                {i, j + 1, -f.north}};
  enum { POINTS = sizeof points / sizeof *points };
  const int width = grid->mesh.hi[X], height = grid->mesh.hi[Y];
  Entry row[POINTS];
  int length = 0;
  for (int n = 0; n < POINTS; n++)
    if (box_holds(box_with_images(grid->mesh, grid->wraps), points[n].i, points[n].j, k))
      length = enter(
          row, length,
          (Entry){index_in(frame_of(grid->mesh), points[n].i - width * laps_to(points[n].i, width),
                           points[n].j - height * laps_to(points[n].j, height), k),
                  points[n].value});
  for (int n = 0; n < POINTS; n++) {
    columns[n] = n < length ? row[n].column : -1;
    values[n] = n < length ? row[n].value : 0;
  }
}

/* The faces come from the kernels' own function, on a copy of c. */
void operator_rows(const Operator *a, Box box, int64_t *columns, double *values) {
  const int length = operator_row_length(a->axes);
  for (int number = 0; number < band_count(box); number++) {
    const Box band = band_of(box, number), held = box_grown_along(band, a->axes, 1);
    const Parameters p = {.frame = frame_of(held)};
    double *c = allocate(a->grid.context, box_cells(held), sizeof *c);
    field_read(&a->grid, a->c, held, c);
    const int k = band.lo[Z];
    for (int j = band.lo[Y]; j < band.hi[Y]; j++)
      for (int i = band.lo[X]; i < band.hi[X]; i++, columns += length, values += length)
        write_row(&a->grid, faces_at(&p, c, a->weights, index_in(p.frame, i, j, k)), i, j, k,
                  columns, values);
    release(c);
  }
}
