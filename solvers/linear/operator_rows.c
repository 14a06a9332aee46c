#include "solvers/linear/operator_rows.h"

#include "src/base/bands.h"
#include "src/base/memory.h"
#include "src/device/arrays.h"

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

static void write_row(const Operator *a, Faces f, Triple cell, int64_t *columns, double *values) {
  const Box mesh = a->grid.mesh;
  const double faces[SIDES] = {f.west, f.east, f.south, f.north, f.below, f.above};
  const Index own = index_in(frame_of(mesh), cell.along[X], cell.along[Y], cell.along[Z]);
  Entry row[1 + SIDES] = {{own, diagonal(f)}};
  int length = 1;
  for (int side = 0; side < SIDES; side++) {
    const int axis = side / 2, period = mesh.hi[axis],
              next = cell.along[axis] + (side % 2 ? 1 : -1);
    const int laps = laps_to(next, period), step = next - period * laps - cell.along[axis];
    if (laps == 0 || a->grid.wraps.along[axis])
      length = enter(row, length,
                     (Entry){own + step * stride_along(frame_of(mesh), axis), -faces[side]});
  }
  for (int n = 0; n < operator_row_length(a->axes); n++) {
    columns[n] = n < length ? row[n].column : -1;
    values[n] = n < length ? row[n].value : 0;
  }
}

static double *copied(const Operator *a, double *field, Box box) {
  double *values = field ? allocate(a->grid.context, box_cells(box), sizeof *values) : NULL;
  if (field)
    field_download(&a->grid, field, box, values);
  return values;
}

/* Only as much of it as rows are made from. */
static Operator in_users_axes(const Operator *held) {
  const int swap = held->grid.swap;
  Operator a = *held;
  a.grid.mesh = box_swapped(a.grid.mesh, swap);
  a.grid.wraps = triple_swapped(a.grid.wraps, swap);
  for (int axis = 0; axis < AXES; axis++) {
    a.faces[axis] = held->faces[axis_swapped(axis, swap)];
    a.weights.along[axis] = held->weights.along[axis_swapped(axis, swap)];
  }
  return a;
}

/* The faces come from the kernels' own function, on a copy of the coefficients. */
void operator_rows(const Operator *matrix, Box box, int64_t *columns, double *values) {
  const Operator users = in_users_axes(matrix), *a = &users;
  Context *context = a->grid.context;
  const int length = operator_row_length(a->axes);
  for (int number = 0; number < band_count(box); number++) {
    const struct Block *mark = context->blocks;
    const Box band = band_of(box, number), held = box_grown_along(band, a->axes, 1);
    const Parameters p = {.frame = frame_of(held)};
    const double *c = copied(a, a->c, held), *mass = copied(a, a->mass, held), *k[AXES];
    for (int axis = 0; axis < AXES; axis++)
      k[axis] = copied(a, a->faces[axis], held);
    for (int j = band.lo[Y]; j < band.hi[Y]; j++)
      for (int i = band.lo[X]; i < band.hi[X]; i++, columns += length, values += length)
        write_row(a,
                  faces_of(cell_of(&p, NULL, a->variant, i, j, band.lo[Z]), c, k[X], k[Y], k[Z],
                           mass, operator_face_weights(a)),
                  (Triple){{i, j, band.lo[Z]}}, columns, values);
    release_since(context, mark);
  }
}
