#include "src/device/grid.h"

#include "src/base/bands.h"
#include "src/base/memory.h"

/* However deep the halo, no tuned kernel reads further outside the mesh than this. In 3D a margin
 * takes more memory, so those there keep within what they find. */
static const Triple TUNED_MARGINS[] = {{{0}}, {{0}}, {{9, 9, 0}}, {{6, BLOCK_ROWS, 2}}};

/* Portable ones look one cell back, and two cells or a block of rows ahead. */
static const Box PORTABLE_MARGINS = {{1, 1, 1}, {2, BLOCK_ROWS, 2}};

static Box aligned(Box box) {
  box.lo[X] = round_down(box.lo[X], ALIGNED_COLUMNS);
  box.hi[X] = round_up(box.hi[X], ALIGNED_COLUMNS);
  return box;
}

static Box with_margins(Box box, int axes, bool is_tuned) {
  for (int axis = 0; axis < AXES && axis < axes; axis++) {
    box.lo[axis] -= is_tuned ? TUNED_MARGINS[axes].along[axis] : PORTABLE_MARGINS.lo[axis];
    box.hi[axis] += is_tuned ? TUNED_MARGINS[axes].along[axis] : PORTABLE_MARGINS.hi[axis];
  }
  return box;
}

bool mesh_is_thin(Box mesh, int axes) {
  const double padded = (double)box_cells(aligned(with_margins(mesh, axes, true)));
  return padded > 1e6 && padded > 4 * (double)box_cells(mesh);
}

CellName cell_name(Box box, int64_t n, int axes) {
  const int64_t row = n / box_width(box);
  const int i = box.lo[X] + (int)(n % box_width(box)), j = box.lo[Y] + (int)(row % box_height(box));
  CellName name;
  if (axes == AXES)
    snprintf(name.text, sizeof name.text, "[%d, %d, %d]", box.lo[Z] + (int)(row / box_height(box)),
             j, i);
  else
    snprintf(name.text, sizeof name.text, "[%d, %d]", j, i);
  return name;
}

Grid grid_create(Context *context, Box mesh, Triple wraps, Box tile, int axes, int halo) {
  Grid grid = {
      .context = context, .mesh = mesh, .tile = tile, .wraps = wraps, .parameters.box = tile};
  if (box_is_empty(tile))
    return grid;
  const bool is_tuned = device_info(context)->tuned;
  Box extent = box_overlap(with_margins(box_with_images(mesh, wraps), axes, is_tuned),
                           box_grown(tile, halo + 1));
  if (is_tuned || box_width(tile) >= 4 * ALIGNED_COLUMNS)
    extent = aligned(extent);
  grid.parameters.extent = extent;
  grid.parameters.frame = frame_of(extent);
  return grid;
}

Box grid_around(const Grid *grid, int margin) {
  return box_overlap(box_grown(grid->tile, margin), box_with_images(grid->mesh, grid->wraps));
}

double field_bytes(const Grid *grid, Element element) {
  return (double)box_cells(grid->parameters.extent) * (double)element_bytes(element);
}

Buffer field_create(const Grid *grid, Element element) {
  Buffer field = device_allocate(grid->context, (size_t)field_bytes(grid, element));
  field_clear(grid, element, field);
  return field;
}

void field_clear(const Grid *grid, Element element, Buffer field) {
  launch_over(grid->context, LAUNCH(grid, clear, element, .v = field), grid->parameters.extent);
}

void field_copy(const Grid *grid, Element element, Buffer to, double factor, const double *from) {
  device_launch(grid->context,
                LAUNCH(grid, copy, element, .from = from, .to = to, .factor = factor));
}

void field_rescale(const Grid *grid, double *v, double factor, double shift) {
  device_launch(grid->context, LAUNCH(grid, rescale, 0, .v = v, .factor = factor, .shift = shift));
}

void field_copy_between(const Grid *grid, double *to, const Grid *from_grid, const double *from) {
  device_launch(grid->context, LAUNCH(grid, reframe, 0, .from = from,
                                      .from_frame = from_grid->parameters.frame, .to = to));
}

/* A band's rows move as they lie on the device, halos and all, so that one copy serves. */
static void move_rows(const Grid *grid, double *field, Box box, double *values, bool reads) {
  const Frame frame = grid->parameters.frame;
  const int first_column = grid->parameters.extent.lo[X];
  Box wide = box;
  wide.lo[X] = first_column;
  wide.hi[X] = grid->parameters.extent.hi[X];
  if (box_is_empty(box))
    return;
  double *padded = allocate(grid->context, box_cells(band_of(wide, 0)), sizeof *padded);
  for (int number = 0; number < band_count(wide); number++) {
    const Box band = band_of(wide, number);
    const size_t offset = index_in(frame, first_column, band.lo[Y], band.lo[Z]) * sizeof *padded;
    const size_t bytes = box_cells(band) * sizeof *padded;
    if (reads)
      device_download(grid->context, padded, field, offset, bytes);
    for (int j = band.lo[Y]; j < band.hi[Y]; j++) {
      double *row = padded + index_in(frame_of(band), box.lo[X], j, band.lo[Z]);
      double *given = values + index_in(frame_of(box), box.lo[X], j, band.lo[Z]);
      memcpy(reads ? given : row, reads ? row : given, box_width(box) * sizeof *row);
    }
    if (!reads)
      device_upload(grid->context, field, offset, padded, bytes);
  }
  release(padded);
}

void field_write(const Grid *grid, double *field, Box rows, const double *values) {
  move_rows(grid, field, rows, (double *)values, false);
}

void field_read(const Grid *grid, double *field, Box box, double *values) {
  move_rows(grid, field, box, values, true);
}
