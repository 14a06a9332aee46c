#include "io/fields/vtk_series.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "comms/ranks.h"
#include "io/fields/field_arrays.h"
#include "io/fields/replacement.h"
#include "io/fields/shape.h"
#include "physics/brushes.h"
#include "src/base/bands.h"
#include "src/base/text.h"

#define BLOCK_NAME "tea.%05d.%05d.vtk"

static bool read_block_name(const char *name, int *block, int *step) {
  return read_number_after(&name, "tea.", block) && read_number_after(&name, ".", step);
}

bool vtk_series_collides(Context *context, const char *path) {
  char *resolved = path_resolved(context, path);
  int block, step;
  char *ours = read_block_name(basename(resolved), &block, &step)
                   ? text_format(context, BLOCK_NAME, block, step)
                   : text_format(context, VTK_INDEX);
  const bool collides = paths_collide(context, ours, path);
  release(ours);
  release(resolved);
  return collides;
}

static void set_index_aside(Context *context, int blocks, int step) {
  char *name = text_format(context, "tea.until-%05d.visit", step);
  if (rename(VTK_INDEX, name) != 0)
    fail(context, TEALEAF_FAILED, "cannot write %s: %s", name, strerror(errno));
  note(context, "the earlier frames have %d blocks and the new ones %d, so their index is now %s",
       blocks, context->ranks.size, name);
  release(name);
}

bool vtk_series_resume(Context *context, Frames *frames, int step) {
  FILE *index = fopen(VTK_INDEX, "r");
  if (!index)
    return false;
  int blocks = context->ranks.size;
  for (char line[256]; fgets(line, sizeof line, index);) {
    const char *rest = line;
    read_number_after(&rest, "!NBLOCKS ", &blocks);
    int block, frame_step;
    if (blocks == context->ranks.size && read_block_name(line, &block, &frame_step) && block == 1 &&
        frame_step <= step)
      frames_add(context, frames, (SeriesFrame){.step = frame_step});
  }
  fclose(index);
  if (blocks != context->ranks.size)
    set_index_aside(context, blocks, step);
  return frames->count > 0;
}

/* A 2D mesh has one edge along z, at 0. */
static int edge_count(const Snapshot *block, int axis) {
  return axis < mesh_axes(&block->header.mesh) ? box_side(block->tile, axis) + 1 : 1;
}

static void print_edges(FILE *stream, const Snapshot *block, int axis) {
  const Mesh *mesh = &block->header.mesh;
  fprintf(stream, "%c_COORDINATES %d double\n", 'X' + axis, edge_count(block, axis));
  for (int n = 0; n < edge_count(block, axis); n++)
    fprintf(stream, "%.17g\n",
            axis < mesh_axes(mesh) ? mesh_edge(mesh, axis, block->tile.lo[axis] + n) : 0);
}

static void print_field(FILE *stream, const Snapshot *block, TealeafField field) {
  fprintf(stream, "%s 1 %" PRId64 " double\n", dataset_name(field), box_cells(block->tile));
  FieldArrays arrays = field_arrays_create(block->context, BASIC_FIELDS | 1U << field,
                                           box_cells(band_of(block->tile, 0)));
  for (int number = 0; number < band_count(block->tile); number++) {
    const Box band = band_of(block->tile, number);
    field_arrays_fill(&arrays, block, band);
    for (int64_t cell = 0; cell < box_cells(band); cell++)
      fprintf(stream, "%.17g\n", arrays.of[field][cell]);
  }
  field_arrays_destroy(&arrays);
}

static void print_outside(FILE *stream, const Snapshot *block) {
  const int64_t cells = box_cells(block->tile);
  unsigned char *marks = allocate(block->context, cells + 1, 1);
  mark_outside(block->header.with_outside, block->tile, HIDDEN_CELL, marks);
  fprintf(stream, "vtkGhostType 1 %" PRId64 " unsigned_char\n", cells);
  for (int64_t cell = 0; cell < cells; cell++)
    fprintf(stream, "%d\n", marks[cell]);
  release(marks);
}

static void print_block(FILE *stream, const void *content) {
  const Snapshot *block = content;
  const FieldHeader *header = &block->header;
  fprintf(stream,
          "# vtk DataFile Version %s\nTeaLeaf\nASCII\nDATASET RECTILINEAR_GRID\n"
          "FIELD FieldData 2\nTIME 1 1 double\n%.17g\nCYCLE 1 1 int\n%d\nDIMENSIONS %d %d %d\n",
          header->with_outside ? "4.2" : "3.0", /* VTK takes vtkGhostType from version 4 on */
          header->state.time, header->state.step, edge_count(block, X), edge_count(block, Y),
          edge_count(block, Z));
  for (int axis = 0; axis < AXES; axis++)
    print_edges(stream, block, axis);
  fprintf(stream, "CELL_DATA %" PRId64 "\nFIELD FieldData %d\n", box_cells(block->tile),
          __builtin_popcount(header->fields) + (header->with_outside != NULL));
  for (int field = 0; field < CELL_FIELDS; field++)
    if (has_field(header->fields, field))
      print_field(stream, block, field);
  if (header->with_outside)
    print_outside(stream, block);
}

static void print_entry(FILE *stream, const void *content, int number) {
  const Frames *frames = content;
  const int blocks = frames->context->ranks.size;
  if (number == 0)
    fprintf(stream, "!NBLOCKS %d\n", blocks);
  for (int block = 1; block <= blocks; block++)
    fprintf(stream, BLOCK_NAME "\n", block, frames->at[number].step);
}

void vtk_series_add(Frames *frames, Snapshot snapshot) {
  Context *context = snapshot.context;
  char *path =
      text_format(context, BLOCK_NAME, context->ranks.rank + 1, snapshot.header.state.step);
  replace_text_file(context, path, print_block, &snapshot);
  release(path);
  MPI_Barrier(context->ranks.comm); /* the index lists only frames that are whole */
  if (context->ranks.rank == 0) {
    frames_add(context, frames,
               (SeriesFrame){snapshot.header.state.step, snapshot.header.state.time});
    growing_file_publish(frames->index, VTK_INDEX, (GrowingForm){print_entry, ""}, frames,
                         frames->count);
  }
}
