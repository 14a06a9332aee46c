#include "src/device/grid.h"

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

int axis_for_rows(Box mesh) {
  enum { LONG_ROW = 100, LEAST_GAIN = 16, LEAST_CELLS = 1 << 15 };
  const int longest = mesh.hi[Z] >= mesh.hi[Y] ? Z : Y;
  const bool gains = mesh.hi[X] < LONG_ROW && mesh.hi[longest] >= LEAST_GAIN * mesh.hi[X];
  return gains && box_cells(mesh) >= LEAST_CELLS ? longest : X;
}

bool mesh_is_thin(Box mesh, int axes) {
  const double padded = (double)box_cells(aligned(with_margins(mesh, axes, true)));
  return padded > 5e5 && padded > 4 * (double)box_cells(mesh);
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
  bool has_stride[AXES] = {true, true, true};
  for (int axis = Y; axis < AXES && axis < axes; axis++)
    if (!is_tuned && mesh.hi[axis] == 1 && !wraps.along[axis]) {
      extent.lo[axis] = 0;
      extent.hi[axis] = 1;
      has_stride[axis] = false;
    }
  const Frame frame = frame_of(extent);
  grid.parameters.extent = extent;
  grid.parameters.frame =
      (Frame){frame.origin, has_stride[Y] ? frame.pitch : 0, has_stride[Z] ? frame.plane : 0};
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
  device_launch(grid->context,
                LAUNCH(grid, reframe, 0, .from = from, .from_frame = from_grid->parameters.frame,
                       .from_step = 1, .to = to));
}
