#include "io/fields/vtk_reader.h"

#include <errno.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/fields/vtk_series.h"
#include "src/base/list.h"
#include "src/base/text.h"

/* The values stay in the file. */
typedef struct VtkBlock {
  const char *path;
  Box cells;
  int axes;
  double corner[AXES];
  long *row_offsets[CELL_FIELDS];
  unsigned fields;
} VtkBlock;

/* Releasing it closes the file. */
typedef struct {
  Context *context;
  const char *path;
  FILE *file;
  char word[64];
} Scanner;

static void close_file(void *scanner) { fclose(((Scanner *)scanner)->file); }

static Scanner *scanner_open(Context *context, const char *path) {
  Scanner *in = allocate(context, 1, sizeof *in);
  *in = (Scanner){context, path, fopen(path, "r"), ""};
  if (!in->file)
    fail(context, TEALEAF_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
  on_release(in, close_file);
  return in;
}

static _Noreturn void refuse(const Scanner *in, const char *wanted) {
  if (!*in->word)
    fail(in->context, TEALEAF_BAD_INPUT, "%s is truncated: it ends before %s", in->path, wanted);
  fail(in->context, TEALEAF_BAD_INPUT,
       "%s is not one of TeaLeaf's VTK files: expected %s, not '%s'", in->path, wanted, in->word);
}

static bool next_word(Scanner *in) {
  if (fscanf(in->file, "%63s", in->word) != 1)
    *in->word = '\0';
  return *in->word;
}

static bool word_is(const Scanner *in, const char *word) { return !strcasecmp(in->word, word); }

static void expect(Scanner *in, const char *word) {
  if (!next_word(in) || !word_is(in, word))
    refuse(in, word);
}

/* Fortran leaves out the E of an exponent with three digits, as in 0.1234-101. */
static double next_real(Scanner *in) {
  char *end, mended[sizeof in->word + 1];
  next_word(in);
  double value = strtod(in->word, &end);
  if (end != in->word && (*end == '+' || *end == '-')) {
    snprintf(mended, sizeof mended, "%.*sE%s", (int)(end - in->word), in->word, end);
    value = strtod(mended, &end);
  }
  if (*end || !*in->word)
    refuse(in, "a number");
  return value;
}

static int64_t next_count(Scanner *in, double most) {
  const double count = next_real(in);
  if (!(count >= 1 && count <= most && count == floor(count)))
    refuse(in, "a count");
  return (int64_t)count;
}

/* Those of Fortran's E format, which begins every number with "0."; otherwise 0. */
static int fixed_digits(const char *word) {
  word += *word == '-';
  if (strncmp(word, "0.", 2) != 0)
    return 0;
  const size_t digits = strspn(word + 2, "0123456789");
  return word[2 + digits] && strchr("E+-", word[2 + digits]) ? (int)digits : 0;
}

static void scan_dimensions(Scanner *in, VtkBlock *block) {
  for (int axis = 0; axis < AXES; axis++) {
    const int edges = (int)next_count(in, MOST_CELLS_ON_A_SIDE + 1.0);
    if (edges == 1 && axis != Z)
      refuse(in, "two or more edges");
    block->cells.hi[axis] = max_int(edges - 1, 1);
    block->axes = edges == 1 ? 2 : 3;
  }
  if ((int64_t)block->cells.hi[Y] * block->cells.hi[Z] > INT_MAX)
    refuse(in, "fewer rows");
}

static void scan_edges(Scanner *in, VtkBlock *block, int axis) {
  int64_t edges = next_count(in, INT_MAX);
  next_word(in); /* the type */
  block->corner[axis] = next_real(in);
  while (--edges > 0)
    next_real(in);
}

static void scan_array(Scanner *in, VtkBlock *block, bool is_of_cells, int *digits) {
  int field = 0;
  next_word(in);
  while (field < CELL_FIELDS && !word_is(in, dataset_name(field)))
    field++;
  const int64_t components = next_count(in, 100), values = components * next_count(in, 1e15);
  const bool is_wanted = is_of_cells && field < CELL_FIELDS;
  if (is_wanted && values != box_cells(block->cells))
    refuse(in, "a value for each cell");
  next_word(in); /* the type */

  int rows = 0;
  if (is_wanted)
    block->row_offsets[field] = NULL;
  for (int64_t n = 0; n < values; n++) {
    if (is_wanted && n % box_width(block->cells) == 0)
      LIST_APPEND(in->context, block->row_offsets[field], rows, ftell(in->file));
    if (isfinite(next_real(in)) && is_wanted)
      *digits = min_int(*digits, fixed_digits(in->word));
  }
  block->fields |= is_wanted ? 1U << field : 0;
}

static VtkBlock scan_block(Context *context, const char *path, int *digits) {
  Scanner *in = scanner_open(context, path);
  char version[256], title[256];
  if (!fgets(version, sizeof version, in->file) || !strstr(version, "vtk DataFile") ||
      !fgets(title, sizeof title, in->file))
    fail(context, TEALEAF_BAD_INPUT, "%s is not a legacy VTK file", path);
  expect(in, "ASCII");
  expect(in, "DATASET");
  expect(in, "RECTILINEAR_GRID");

  VtkBlock block = {.path = path};
  for (bool is_of_cells = false; next_word(in);)
    if (word_is(in, "DIMENSIONS") && !block.axes) {
      scan_dimensions(in, &block);
    } else if (strchr("XYZ", *in->word) && !strcmp(in->word + 1, "_COORDINATES")) {
      scan_edges(in, &block, *in->word - 'X');
    } else if (word_is(in, "CELL_DATA") && block.axes) {
      is_of_cells = next_count(in, 1e15);
    } else if (word_is(in, "FIELD")) {
      next_word(in); /* its name */
      for (int64_t arrays = next_count(in, 1000); arrays > 0; arrays--)
        scan_array(in, &block, is_of_cells, digits);
    } else {
      refuse(in, "DIMENSIONS, coordinates, CELL_DATA or FIELD");
    }
  if (!block.fields)
    refuse(in, "a density, energy or temperature");
  release(in);
  return block;
}

static bool ends_with(const char *path, const char *ending) {
  const char *dot = strrchr(path, '.');
  return dot && strcasecmp(dot, ending) == 0;
}

bool is_vtk_name(const char *path) { return ends_with(path, ".vtk") || ends_with(path, ".visit"); }

static const char *beside(Context *context, const char *path, const char *name) {
  return text_format(context, "%.*s%s", (int)(basename(path) - path), path, name);
}

/* The paths of the blocks of the last frame that has the block `wanted`, or of the last of all. */
static int frame_in_index(Context *context, const char *path, const char *wanted,
                          const char ***frame) {
  Scanner *in = scanner_open(context, path);
  if (!next_word(in) || !strstr(in->word, "!NBLOCKS"))
    refuse(in, "!NBLOCKS");
  const int blocks = (int)next_count(in, INT_MAX);
  const char **names = NULL;
  int count = 0, chosen = -1;
  while (next_word(in)) {
    if (!wanted || strcmp(in->word, wanted) == 0)
      chosen = count - count % blocks;
    LIST_APPEND(context, names, count, beside(context, path, in->word));
  }
  if (count == 0 || count - chosen < blocks)
    refuse(in, "a whole frame");
  release(in);
  if (chosen < 0)
    return 0;
  *frame = names + chosen;
  return blocks;
}

/* The Fortran family rounds the edges too, so they give only the blocks' order. A block's first
 * cell follows those of the blocks before it in the lowest row along the axis. */
static void place_blocks(VtkFrame *frame, const char *path) {
  VtkBlock *const first = frame->blocks, *const end = first + frame->block_count;
  const VtkBlock *lowest = first;
  for (const VtkBlock *block = first; block != end; block++)
    if (block->corner[X] <= lowest->corner[X] && block->corner[Y] <= lowest->corner[Y] &&
        block->corner[Z] <= lowest->corner[Z])
      lowest = block;

  Box mesh = {0};
  for (const VtkBlock *before = first; before != end; before++)
    for (int axis = 0; axis < AXES; axis++) {
      const int a = (axis + 1) % AXES, b = (axis + 2) % AXES, side = box_side(before->cells, axis);
      if (before->corner[a] != lowest->corner[a] || before->corner[b] != lowest->corner[b])
        continue;
      if ((mesh.hi[axis] += side) > MOST_CELLS_ON_A_SIDE)
        fail(frame->context, TEALEAF_BAD_INPUT, "%s has a side of more than %d cells", path,
             MOST_CELLS_ON_A_SIDE);
      for (VtkBlock *block = first; block != end; block++)
        if (block->corner[axis] > before->corner[axis]) {
          block->cells.lo[axis] += side;
          block->cells.hi[axis] += side;
        }
    }

  int64_t cells = 0;
  bool fits = true;
  for (const VtkBlock *block = first; block != end; block++) {
    cells += box_cells(block->cells);
    fits = fits && block->axes == first->axes && block->fields == first->fields &&
           box_cells(box_overlap(block->cells, mesh)) == box_cells(block->cells);
    for (const VtkBlock *other = first; other != block; other++)
      fits = fits && box_is_empty(box_overlap(block->cells, other->cells));
  }
  if (!fits || cells != box_cells(mesh))
    fail(frame->context, TEALEAF_BAD_INPUT,
         "the %d blocks of %s do not make one mesh: they may be of different runs",
         frame->block_count, path);
  frame->shape = (Triple){{mesh.hi[X], mesh.hi[Y], first->axes == 3 ? mesh.hi[Z] : 0}};
  frame->fields = first->fields;
}

VtkFrame *vtk_frame_open(Context *context, const char *path) {
  const char **paths = &path, *index = beside(context, path, VTK_INDEX);
  int count = 1;
  if (ends_with(path, ".visit"))
    count = frame_in_index(context, path, NULL, &paths);
  else if (access(index, F_OK) == 0)
    count = max_int(1, frame_in_index(context, index, basename(path), &paths));

  VtkFrame *frame = allocate(context, 1, sizeof *frame);
  *frame = (VtkFrame){.context = context, .digits = DBL_DECIMAL_DIG};
  for (int n = 0; n < count; n++) {
    const VtkBlock block =
        scan_block(context, text_format(context, "%s", paths[n]), &frame->digits);
    LIST_APPEND(context, frame->blocks, frame->block_count, block);
  }
  frame->digits %= DBL_DECIMAL_DIG;
  place_blocks(frame, path);
  return frame;
}

void vtk_frame_read(const VtkFrame *frame, TealeafField field, Box box, double *values) {
  for (int n = 0; n < frame->block_count; n++) {
    const VtkBlock *block = &frame->blocks[n];
    const Box cells = block->cells, part = box_overlap(cells, box);
    if (box_is_empty(part))
      continue;
    Scanner *in = scanner_open(frame->context, block->path);
    for (int z = part.lo[Z]; z < part.hi[Z]; z++)
      for (int y = part.lo[Y]; y < part.hi[Y]; y++) {
        const int row = (z - cells.lo[Z]) * box_height(cells) + y - cells.lo[Y];
        fseek(in->file, block->row_offsets[field][row], SEEK_SET);
        for (int x = cells.lo[X]; x < part.lo[X]; x++)
          next_word(in);
        for (int x = part.lo[X]; x < part.hi[X]; x++)
          values[index_in(frame_of(box), x, y, z)] = next_real(in);
      }
    release(in);
  }
}
