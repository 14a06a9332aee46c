#include "src/grid.h"

#include <stdlib.h>
#include <string.h>

#include "src/error.h"
#include "src/memory.h"

enum { ALIGNED_COLUMNS = 16 };

/* However deep the halo, no kernel reads further outside the mesh than this. */
enum { OUTSIDE_MARGIN = 9 };

Grid grid_create(Box mesh, Box tile, int halo) {
  Grid grid = {.mesh = mesh, .tile = tile, .parameters.box = tile};
  if (box_is_empty(tile))
    return grid;
  Box extent = box_overlap(box_grown(tile, halo + 1), box_grown(mesh, OUTSIDE_MARGIN));
  extent.x0 = round_down(extent.x0, ALIGNED_COLUMNS);
  extent.x1 = round_up(extent.x1, ALIGNED_COLUMNS);
  Index pitch = box_width(extent);
  grid.parameters.extent = extent;
  grid.parameters.frame = (Frame){-(extent.y0 * pitch + extent.x0), pitch};
  return grid;
}

Box grid_around(const Grid *grid, int margin) {
  return box_overlap(box_grown(grid->tile, margin), grid->mesh);
}

void launch_over(Launch launch, Box box) {
  launch.parameters.box = box;
  device_launch(launch);
}

double field_bytes(const Grid *grid, Element element) {
  return (double)box_cells(grid->parameters.extent) * (double)element_bytes(element);
}

Buffer field_create(const Grid *grid, Element element) {
  Buffer field = memory_on_device((size_t)field_bytes(grid, element));
  field_clear(grid, element, field);
  return field;
}

void field_clear(const Grid *grid, Element element, Buffer field) {
  launch_over(LAUNCH_ON(grid, TYPED_KERNEL(clear, element), field), grid->parameters.extent);
}

void field_copy(const Grid *grid, Element element, Buffer to, double factor, Buffer from) {
  Launch launch = LAUNCH_ON(grid, TYPED_KERNEL(copy, element), from, to);
  launch.parameters.a[0] = factor;
  device_launch(launch);
}

/* Some rows of a field as they lie on the device, halos and all, so that one copy moves them. */
typedef struct {
  double *values;
  size_t offset, bytes;
  Index pitch, margin;
} PaddedRows;

static PaddedRows padded_rows(const Grid *grid, Box rows) {
  Frame frame = grid->parameters.frame;
  int first_column = grid->parameters.extent.x0;
  size_t count = (size_t)frame.pitch * box_height(rows);
  return (PaddedRows){allocate_zeroed(count, sizeof(double)),
                      index_in(frame, first_column, rows.y0) * sizeof(double),
                      count * sizeof(double), frame.pitch, rows.x0 - first_column};
}

void field_write(const Grid *grid, Buffer field, Box rows, const double *values) {
  PaddedRows padded = padded_rows(grid, rows);
  for (Index j = 0; j < box_height(rows); j++)
    memcpy(padded.values + j * padded.pitch + padded.margin, values + j * box_width(rows),
           box_width(rows) * sizeof *values);
  device_model()->upload(field, padded.offset, padded.values, padded.bytes);
  free(padded.values);
}

void field_read(const Grid *grid, Buffer field, Box rows, double *values) {
  PaddedRows padded = padded_rows(grid, rows);
  device_model()->download(padded.values, field, padded.offset, padded.bytes);
  for (Index j = 0; j < box_height(rows); j++)
    memcpy(values + j * box_width(rows), padded.values + j * padded.pitch + padded.margin,
           box_width(rows) * sizeof *values);
  free(padded.values);
}
