#include "io/fields/regroup.h"

#include <stdlib.h>
#include <string.h>

#include "comms/ranks.h"
#include "src/base/context.h"
#include "src/base/memory.h"

typedef struct {
  int *counts, *offsets;
} Portions;

struct Regrouper {
  Context *context;
  MPI_Comm beside; /* from left to right */
  int place, ranks, y_cells;
  int *edges; /* each tile's first column, then the mesh's width */
  Portions sent, received;
  double *arrived, *run;
};

static int *int_list(Context *context, int count) { return allocate(context, count, sizeof(int)); }

Regrouper *regrouper_create(Context *context, int y_cells, Box tile) {
  Regrouper *self = allocate(context, 1, sizeof *self);
  self->context = context;
  self->y_cells = y_cells;
  MPI_Comm layer;
  MPI_Comm_split(context->ranks.comm, tile.lo[Z], 0, &layer);
  MPI_Comm_split(layer, tile.lo[Y], tile.lo[X], &self->beside);
  MPI_Comm_free(&layer);
  MPI_Comm_rank(self->beside, &self->place);
  MPI_Comm_size(self->beside, &self->ranks);
  self->edges = int_list(context, self->ranks + 1);
  MPI_Allgather(&tile.hi[X], 1, MPI_INT, self->edges + 1, 1, MPI_INT, self->beside);
  self->sent = (Portions){int_list(context, self->ranks), int_list(context, self->ranks)};
  self->received = (Portions){int_list(context, self->ranks), int_list(context, self->ranks)};
  return self;
}

void regrouper_destroy(Regrouper *self) {
  MPI_Comm_free(&self->beside);
  release(self->edges);
  release(self->sent.counts);
  release(self->sent.offsets);
  release(self->received.counts);
  release(self->received.offsets);
  release(self->arrived);
  release(self->run);
  release(self);
}

/* Below, a cell's number counts through the band's rows across the whole mesh. */
static int64_t run_start(const Regrouper *self, Box band, int place) {
  return (int64_t)self->edges[self->ranks] * box_height(band) * place / self->ranks;
}

static int tile_cells_before(const Regrouper *self, int place, int64_t cell) {
  const int x_cells = self->edges[self->ranks], x0 = self->edges[place];
  const int width = self->edges[place + 1] - x0, column = (int)(cell % x_cells);
  return (int)(cell / x_cells) * width + min_int(max_int(column - x0, 0), width);
}

static void plan_swap(Regrouper *self, Box band, int64_t start, int64_t end) {
  for (int other = 0, arrived = 0; other < self->ranks; other++) {
    const int first = tile_cells_before(self, self->place, run_start(self, band, other));
    self->sent.offsets[other] = first;
    self->sent.counts[other] =
        tile_cells_before(self, self->place, run_start(self, band, other + 1)) - first;
    self->received.offsets[other] = arrived;
    self->received.counts[other] =
        tile_cells_before(self, other, end) - tile_cells_before(self, other, start);
    arrived += self->received.counts[other];
  }
}

static void interleave(Regrouper *self, int64_t start, int64_t end) {
  const int x_cells = self->edges[self->ranks];
  for (int other = 0; other < self->ranks; other++) {
    const double *next = self->arrived + self->received.offsets[other];
    for (int64_t row_start = start - start % x_cells; row_start < end; row_start += x_cells) {
      const int64_t left = row_start + self->edges[other];
      const int64_t right = row_start + self->edges[other + 1];
      const int64_t first = left > start ? left : start,
                    count = (right < end ? right : end) - first;
      if (count > 0) {
        memcpy(self->run + (first - start), next, count * sizeof *next);
        next += count;
      }
    }
  }
}

CellRun regrouped(Regrouper *self, Box band, const double *values) {
  Context *context = self->context;
  const int64_t rows_below = (int64_t)band.lo[Z] * self->y_cells + band.lo[Y];
  const int64_t cells_below = rows_below * self->edges[self->ranks];
  if (self->ranks == 1 || box_is_empty(band))
    return (CellRun){cells_below, box_cells(band), values};
  const int64_t start = run_start(self, band, self->place);
  const int64_t end = run_start(self, band, self->place + 1);
  if (!self->run) {
    /* Rounding may make a later run one cell longer. */
    self->arrived = allocate(context, end - start + 1, sizeof *values);
    self->run = allocate(context, end - start + 1, sizeof *values);
  }
  plan_swap(self, band, start, end);
  MPI_Alltoallv(values, self->sent.counts, self->sent.offsets, MPI_DOUBLE, self->arrived,
                self->received.counts, self->received.offsets, MPI_DOUBLE, self->beside);
  interleave(self, start, end);
  return (CellRun){cells_below + start, end - start, self->run};
}
