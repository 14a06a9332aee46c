#include "io/vtk_series.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "comms/world.h"
#include "io/bands.h"
#include "io/replacement.h"
#include "src/text.h"

#define BLOCK_NAME "tea.%05d.%05d.vtk"

typedef struct {
  FieldHeader header;
  Box tile;
  CellSource cells;
} Block;

static bool read_block_name(const char *name, int *block, int *step) {
  return read_number_after(&name, "tea.", block) && read_number_after(&name, ".", step);
}

bool vtk_series_collides(const char *path) {
  char *resolved = path_resolved(path);
  int block, step;
  char *ours = read_block_name(basename(resolved), &block, &step)
                   ? text_format(BLOCK_NAME, block, step)
                   : text_format(VTK_INDEX);
  const bool collides = paths_collide(ours, path);
  free(ours);
  free(resolved);
  return collides;
}

static void set_index_aside(int blocks, int step) {
  char *name = text_format("tea.until-%05d.visit", step);
  if (rename(VTK_INDEX, name) != 0)
    fail(STATUS_RUN_FAILED, "cannot write %s: %s", name, strerror(errno));
  note("the earlier frames have %d blocks and the new ones %d, so their index is now %s", blocks,
       world_size(), name);
  free(name);
}

bool vtk_series_resume(Frames *frames, int step) {
  FILE *index = fopen(VTK_INDEX, "r");
  if (!index)
    return false;
  int blocks = world_size();
  for (char line[256]; fgets(line, sizeof line, index);) {
    const char *rest = line;
    read_number_after(&rest, "!NBLOCKS ", &blocks);
    int block, frame_step;
    if (blocks == world_size() && read_block_name(line, &block, &frame_step) && block == 1 &&
        frame_step <= step)
      frames_add(frames, (Frame){.step = frame_step});
  }
  fclose(index);
  if (blocks != world_size())
    set_index_aside(blocks, step);
  return frames->count > 0;
}

static void print_edges(FILE *stream, char axis, int first, int last, double origin, double width) {
  fprintf(stream, "%c_COORDINATES %d double\n", axis, last - first + 1);
  for (int edge = first; edge <= last; edge++)
    fprintf(stream, "%.17g\n", origin + edge * width);
}

static void print_field(FILE *stream, const Block *block, CellField field) {
  fprintf(stream, "%s 1 %" PRId64 " double\n", cell_field_name(field), box_cells(block->tile));
  double *density = allocate_zeroed(box_cells(band_of(block->tile, 0)), sizeof *density);
  double *temperature = allocate_zeroed(box_cells(band_of(block->tile, 0)), sizeof *temperature);
  for (int number = 0; number < band_count(block->tile); number++) {
    const Box band = band_of(block->tile, number);
    block->cells.read(block->cells.self, band, density, temperature);
    for (int64_t cell = 0; cell < box_cells(band); cell++) {
      const double values[] = {density[cell], temperature[cell] / density[cell], temperature[cell]};
      fprintf(stream, "%.17g\n", values[field]);
    }
  }
  free(density);
  free(temperature);
}

static void print_block(FILE *stream, const void *content) {
  const Block *block = content;
  const Mesh *mesh = &block->header.mesh;
  const Box tile = block->tile;
  fprintf(stream,
          "# vtk DataFile Version 3.0\nTeaLeaf\nASCII\nDATASET RECTILINEAR_GRID\n"
          "FIELD FieldData 2\nTIME 1 1 double\n%.17g\nCYCLE 1 1 int\n%d\nDIMENSIONS %d %d 1\n",
          block->header.time, block->header.step, box_width(tile) + 1, box_height(tile) + 1);
  print_edges(stream, 'X', tile.x0, tile.x1, mesh->xmin, mesh_dx(mesh));
  print_edges(stream, 'Y', tile.y0, tile.y1, mesh->ymin, mesh_dy(mesh));
  print_edges(stream, 'Z', 0, 0, 0, 0);
  fprintf(stream, "CELL_DATA %" PRId64 "\nFIELD FieldData %d\n", box_cells(tile), CELL_FIELD_COUNT);
  for (CellField field = 0; field < CELL_FIELD_COUNT; field++)
    print_field(stream, block, field);
}

static void print_entry(FILE *stream, const void *content, int number) {
  const Frames *frames = content;
  if (number == 0)
    fprintf(stream, "!NBLOCKS %d\n", world_size());
  for (int block = 1; block <= world_size(); block++)
    fprintf(stream, BLOCK_NAME "\n", block, frames->at[number].step);
}

void vtk_series_add(Frames *frames, FieldHeader header, Box tile, CellSource cells) {
  char *path = text_format(BLOCK_NAME, world_rank() + 1, header.step);
  replace_text_file(path, print_block, &(Block){header, tile, cells});
  free(path);
  MPI_Barrier(world_comm()); /* the index lists only frames that are whole */
  if (world_rank() == 0) {
    frames_add(frames, (Frame){header.step, header.time});
    growing_file_publish(&frames->index, VTK_INDEX, (GrowingForm){print_entry, ""}, frames,
                         frames->count);
  }
}
