#include "drivers/compare.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "comms/ranks.h"
#include "io/fields/field_reader.h"
#include "src/bands.h"
#include "src/memory.h"

typedef struct {
  const char *path;
  FieldReader *reader;
} Side;

typedef struct {
  double largest; /* infinite if a value is not finite */
  int row, column;
  double scaled_squares; /* the sum of (difference / largest)^2, which cannot overflow */
  double magnitude;      /* of the largest finite value in either file */
} Difference;

static const Difference NO_DIFFERENCE = {0};

/* Of equal differences the first in the file is kept, whatever the number of ranks. */
static void merge(Difference *total, Difference part) {
  const bool comes_first =
      part.row != total->row ? part.row < total->row : part.column < total->column;
  if (part.largest > total->largest || (part.largest == total->largest && comes_first)) {
    const Difference smaller = *total;
    *total = part;
    part = smaller;
  }
  if (part.largest > 0 && isfinite(total->largest)) {
    const double ratio = part.largest / total->largest;
    total->scaled_squares += part.scaled_squares * ratio * ratio;
  }
  total->magnitude = part.magnitude > total->magnitude ? part.magnitude : total->magnitude;
}

static Difference cell_difference(double a, double b, int row, int column) {
  if (!isfinite(a) || !isfinite(b))
    return (Difference){INFINITY, row, column, 1, 0};
  return (Difference){fabs(a - b), row, column, 1, fabs(a) > fabs(b) ? fabs(a) : fabs(b)};
}

static void merge_box(Difference *total, Box box, const double *a, const double *b) {
  for (int j = box.lo[Y]; j < box.hi[Y]; j++)
    for (int i = box.lo[X]; i < box.hi[X]; i++)
      merge(total, cell_difference(*a++, *b++, j, i));
}

/* Bands are dealt to the ranks in turn; a row longer than a band is read in pieces. */
static Difference my_difference(Context *context, const Side sides[2], CellField field) {
  const Box cells = field_reader_cells(sides[0].reader);
  double *a = allocate(context, BAND_CELLS, sizeof *a),
         *b = allocate(context, BAND_CELLS, sizeof *b);
  Difference total = NO_DIFFERENCE;
  for (int number = context->ranks.rank; number < band_count(cells); number += context->ranks.size)
    for (Box box = band_of(cells, number); box.lo[X] < cells.hi[X]; box.lo[X] = box.hi[X]) {
      box.hi[X] = min_int(cells.hi[X], box.lo[X] + BAND_CELLS);
      field_reader_read(sides[0].reader, field, box, a);
      field_reader_read(sides[1].reader, field, box, b);
      merge_box(&total, box, a, b);
    }
  release(a);
  release(b);
  return total;
}

static Difference field_difference(Context *context, const Side sides[2], CellField field) {
  const Difference mine = my_difference(context, sides, field);
  Difference *parts = allocate(context, context->ranks.size, sizeof *parts), total = NO_DIFFERENCE;
  MPI_Allgather(&mine, sizeof mine, MPI_BYTE, parts, sizeof mine, MPI_BYTE, context->ranks.comm);
  for (int rank = 0; rank < context->ranks.size; rank++)
    merge(&total, parts[rank]);
  release(parts);
  return total;
}

/* A user's file may leave fields out. One of ours that lacks a field is refused when it is read. */
static bool offers(Side side, CellField field) {
  return field_reader_has(side.reader, field) || field_reader_header(side.reader);
}

static bool is_shared(const Side sides[2], CellField field) {
  return offers(sides[0], field) && offers(sides[1], field);
}

static void require_comparable(Context *context, const Side sides[2]) {
  const Box a = field_reader_cells(sides[0].reader), b = field_reader_cells(sides[1].reader);
  if (a.hi[X] != b.hi[X] || a.hi[Y] != b.hi[Y])
    fail(context, TEALEAF_BAD_INPUT, "cannot compare %s, of %d x %d cells, with %s, of %d x %d",
         sides[0].path, a.hi[X], a.hi[Y], sides[1].path, b.hi[X], b.hi[Y]);
  for (CellField field = 0; field < CELL_FIELD_COUNT; field++)
    if (is_shared(sides, field))
      return;
  fail(context, TEALEAF_BAD_INPUT, "%s and %s have no field in common", sides[0].path,
       sides[1].path);
}

static void print_side(Side side) {
  const Box cells = field_reader_cells(side.reader);
  const FieldHeader *header = field_reader_header(side.reader);
  printf("%s: %d x %d cells", side.path, cells.hi[X], cells.hi[Y]);
  if (header)
    printf(" on [%g, %g] x [%g, %g], step %d, time %g", header->mesh.xmin, header->mesh.xmax,
           header->mesh.ymin, header->mesh.ymax, header->state.step, header->state.time);
  putchar('\n');
}

static double relative(Difference difference) {
  return difference.largest > 0 ? difference.largest / difference.magnitude : 0;
}

static void print_table(const Side sides[2], const Difference differences[], double tolerance) {
  print_side(sides[0]);
  print_side(sides[1]);
  printf("\n%-11s %13s %13s %13s %10s %10s  %s\n", "field", "largest", "relative", "rms", "row",
         "column", "result");
  const double cells = (double)box_cells(field_reader_cells(sides[0].reader));
  for (CellField field = 0; field < CELL_FIELD_COUNT; field++) {
    const Difference d = differences[field];
    printf("%-11s ", cell_field_name(field));
    if (is_shared(sides, field))
      printf("%13.6e %13.6e %13.6e %10d %10d  %s\n", d.largest, relative(d),
             d.largest * sqrt(d.scaled_squares / cells), d.row, d.column,
             relative(d) <= tolerance ? "agrees" : "differs");
    else
      printf("%13s %13s %13s %10s %10s  absent\n", "-", "-", "-", "-", "-");
  }
}

bool compare_files(Context *context, const char *first, const char *second, double tolerance) {
  Side sides[] = {{.path = first}, {.path = second}};
  for (int n = 0; n < 2; n++)
    sides[n].reader = field_reader_open(context, sides[n].path);
  require_comparable(context, sides);

  Difference differences[CELL_FIELD_COUNT];
  bool agree = true;
  for (CellField field = 0; field < CELL_FIELD_COUNT; field++) {
    differences[field] =
        is_shared(sides, field) ? field_difference(context, sides, field) : NO_DIFFERENCE;
    agree = agree && relative(differences[field]) <= tolerance;
  }
  if (context->ranks.rank == 0) {
    print_table(sides, differences, tolerance);
    printf("\nThe files %s a relative tolerance of %g.\n", agree ? "agree within" : "differ beyond",
           tolerance);
  }
  field_reader_close(sides[0].reader);
  field_reader_close(sides[1].reader);
  return agree;
}
