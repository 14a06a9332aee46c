#include "drivers/compare.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "comms/ranks.h"
#include "io/fields/field_reader.h"
#include "io/fields/vtk_reader.h"
#include "src/base/bands.h"
#include "src/base/memory.h"

typedef struct {
  const char *path;
  FieldReader *hdf5; /* one of these is NULL */
  VtkFrame *vtk;
  const FieldHeader *header; /* only in our own HDF5 files */
  Triple shape;
  unsigned fields;
  int digits; /* that its values are rounded to, or 0 */
} Side;

static Side open_side(Context *context, const char *path) {
  if (is_vtk_name(path)) {
    VtkFrame *vtk = vtk_frame_open(context, path);
    return (Side){path, NULL, vtk, NULL, vtk->shape, vtk->fields, vtk->digits};
  }
  FieldReader *file = field_reader_open(context, path);
  return (Side){path,
                file,
                NULL,
                field_reader_header(file),
                field_reader_shape(file),
                field_reader_fields(file),
                0};
}

static void read_side(const Side *side, TealeafField field, Box box, double *values) {
  if (side->vtk)
    vtk_frame_read(side->vtk, field, box, values);
  else
    field_reader_read(side->hdf5, field, box, values);
}

/* Half a unit in the last digit, and a little more for a value that lay on the edge. */
static double rounding(const Side *side, double value) {
  if (!side->digits || value == 0)
    return 0;
  return 0.501 * pow(10, floor(log10(fabs(value)) + 1e-12) + 1 - side->digits);
}

typedef struct {
  double largest;        /* infinite if a value is not finite */
  int64_t cell;          /* where that is, counted through the whole mesh */
  double scaled_squares; /* the sum of (difference / largest)^2, which cannot overflow */
  double magnitude;      /* of the largest finite value in either file */
} Difference;

static const Difference NO_DIFFERENCE = {0};

/* Of equal differences the first in the file is kept, whatever the number of ranks. */
static void merge(Difference *total, Difference part) {
  if (part.largest > total->largest ||
      (part.largest == total->largest && part.cell < total->cell)) {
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

static Difference cell_difference(const Side sides[2], double a, double b, int64_t cell) {
  if (!isfinite(a) || !isfinite(b))
    return (Difference){INFINITY, cell, 1, 0};
  const bool is_rounding = fabs(a - b) <= rounding(&sides[0], a) + rounding(&sides[1], b);
  return (Difference){is_rounding ? 0 : fabs(a - b), cell, 1,
                      fabs(a) > fabs(b) ? fabs(a) : fabs(b)};
}

/* Bands are dealt to the ranks in turn; a row longer than a band is read in pieces. Either way, a
 * box is one unbroken run of the file. */
static Difference my_difference(Context *context, const Side sides[2], TealeafField field) {
  const Box cells = shape_cells(sides[0].shape);
  double *a = allocate(context, BAND_CELLS, sizeof *a),
         *b = allocate(context, BAND_CELLS, sizeof *b);
  Difference total = NO_DIFFERENCE;
  for (int number = context->ranks.rank; number < band_count(cells); number += context->ranks.size)
    for (Box box = band_of(cells, number); box.lo[X] < cells.hi[X]; box.lo[X] = box.hi[X]) {
      box.hi[X] = min_int(cells.hi[X], box.lo[X] + BAND_CELLS);
      read_side(&sides[0], field, box, a);
      read_side(&sides[1], field, box, b);
      const int64_t first = index_in(frame_of(cells), box.lo[X], box.lo[Y], box.lo[Z]);
      for (int64_t n = 0, count = box_cells(box); n < count; n++)
        merge(&total, cell_difference(sides, a[n], b[n], first + n));
    }
  release(a);
  release(b);
  return total;
}

static Difference field_difference(Context *context, const Side sides[2], TealeafField field) {
  const Difference mine = my_difference(context, sides, field);
  Difference *parts = allocate(context, context->ranks.size, sizeof *parts), total = NO_DIFFERENCE;
  MPI_Allgather(&mine, sizeof mine, MPI_BYTE, parts, sizeof mine, MPI_BYTE, context->ranks.comm);
  for (int rank = 0; rank < context->ranks.size; rank++)
    merge(&total, parts[rank]);
  release(parts);
  return total;
}

/* A user's file may leave fields out. One of ours that lacks a basic one is refused when it is
 * read. */
static bool offers(Side side, TealeafField field) {
  return has_field(side.fields, field) || (side.header && has_field(BASIC_FIELDS, field));
}

static bool is_shared(const Side sides[2], TealeafField field) {
  return offers(sides[0], field) && offers(sides[1], field);
}

static void require_comparable(Context *context, const Side sides[2]) {
  const Triple a = sides[0].shape, b = sides[1].shape;
  if (!shapes_equal(a, b))
    fail(context, TEALEAF_BAD_INPUT, "cannot compare %s, of %s cells, with %s, of %s",
         sides[0].path, shape_in_words(a).text, sides[1].path, shape_in_words(b).text);
  for (int field = 0; field < CELL_FIELDS; field++)
    if (is_shared(sides, field))
      return;
  fail(context, TEALEAF_BAD_INPUT, "%s and %s have no field in common", sides[0].path,
       sides[1].path);
}

static void print_side(Side side) {
  const FieldHeader *header = side.header;
  printf("%s: %s cells", side.path, shape_in_words(side.shape).text);
  for (int axis = 0; header && axis < mesh_axes(&header->mesh); axis++) {
    const Limits extent = mesh_limits(&header->mesh, axis);
    printf(" %s [%g, %g]", axis == X ? "on" : "x", extent.least, extent.most);
  }
  if (header)
    printf(", step %d, time %g", header->state.step, header->state.time);
  if (side.vtk)
    printf(" in %d block%s", side.vtk->block_count, side.vtk->block_count > 1 ? "s" : "");
  if (side.digits)
    printf(", rounded to %d digits; a cell that differs by no more counts as equal", side.digits);
  putchar('\n');
}

static double relative(Difference difference) {
  return difference.largest > 0 ? difference.largest / difference.magnitude : 0;
}

static void print_figures(Difference d, Triple shape, double tolerance) {
  const Box cells = shape_cells(shape);
  printf(" %13.6e %13.6e %13.6e", d.largest, relative(d),
         d.largest * sqrt(d.scaled_squares / (double)box_cells(cells)));
  for (int axis = shape_axes(shape) - 1; axis >= 0; axis--)
    printf(" %10d", place_in_box(cells, d.cell).along[axis]);
  printf("  %s\n", relative(d) <= tolerance ? "agrees" : "differs");
}

static void print_words(const char *const *words, int axes) {
  printf(" %13s %13s %13s", words[0], words[1], words[2]);
  if (axes == 3)
    printf(" %10s", words[3]);
  printf(" %10s %10s  %s\n", words[4], words[5], words[6]);
}

static void print_table(const Side sides[2], const Difference differences[], double tolerance) {
  static const char *const HEADINGS[] = {"largest", "relative", "rms",   "plane",
                                         "row",     "column",   "result"};
  static const char *const ABSENT[] = {"-", "-", "-", "-", "-", "-", "absent"};
  const Triple shape = sides[0].shape;
  const unsigned fields = BASIC_FIELDS | sides[0].fields | sides[1].fields;
  const int width =
      (int)strlen(has_field(fields, TEALEAF_CONDUCTIVITY) ? "conductivity" : "temperature");
  print_side(sides[0]);
  print_side(sides[1]);
  printf("\n%-*s", width, "field");
  print_words(HEADINGS, shape_axes(shape));
  for (int field = 0; field < CELL_FIELDS; field++) {
    if (!has_field(fields, field))
      continue;
    printf("%-*s", width, dataset_name(field));
    if (is_shared(sides, field))
      print_figures(differences[field], shape, tolerance);
    else
      print_words(ABSENT, shape_axes(shape));
  }
}

bool compare_files(Context *context, const char *first, const char *second, double tolerance) {
  Side sides[2];
  sides[0] = open_side(context, first);
  sides[1] = open_side(context, second);
  require_comparable(context, sides);

  Difference differences[CELL_FIELDS];
  bool agree = true;
  for (int field = 0; field < CELL_FIELDS; field++) {
    differences[field] =
        is_shared(sides, field) ? field_difference(context, sides, field) : NO_DIFFERENCE;
    agree = agree && relative(differences[field]) <= tolerance;
  }
  if (context->ranks.rank == 0) {
    print_table(sides, differences, tolerance);
    printf("\nThe files %s a relative tolerance of %g.\n", agree ? "agree within" : "differ beyond",
           tolerance);
  }
  for (int n = 0; n < 2; n++)
    if (sides[n].hdf5)
      field_reader_close(sides[n].hdf5);
  return agree;
}
