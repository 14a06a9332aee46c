#include "comms/transfer.h"

#include <limits.h>
#include <stdlib.h>

#include "comms/world.h"
#include "src/memory.h"
#include "src/profile.h"

enum { MOST_BYTES_A_CELL = 2 * sizeof(double) };

/* Lists of cells are launched as boxes of this width, which suits every model. */
enum { LIST_WIDTH = 256 };

typedef struct {
  int rank;
  Box box;
} Piece;

/* All that a rank sends, or all that it receives. */
typedef struct {
  int piece_count;
  Piece *pieces;
  Index cell_count;
  Buffer cells; /* the index of each in its field, piece by piece */
  Buffer messages;
  char *staged; /* the messages on the host, or NULL if MPI uses the device's */
} Side;

struct Transfer {
  Side out, in;
  MPI_Request *requests;
};

typedef struct {
  const Layout *from, *to;
  int depth;
  Corners corners;
} Route;

static bool staging;

void transfer_set_staged(bool is_staged) { staging = is_staged; }

static Box cells_sent(Route route, int sender, int receiver) {
  Box tile = layout_tile(route.to, receiver);
  Box cells = box_overlap(layout_tile(route.from, sender), box_grown(tile, route.depth));
  Box common = box_overlap(cells, tile);
  bool is_corner = box_width(common) <= 0 && box_height(common) <= 0;
  bool is_in_place = route.from == route.to && sender == receiver;
  return is_in_place || (is_corner && route.corners == WITHOUT_CORNERS) ? (Box){0} : cells;
}

static void list_cells(Side *side, Frame frame) {
  size_t bytes = side->cell_count * sizeof(Index);
  Index *cells = allocate_zeroed(1, bytes), *next = cells;
  for (const Piece *piece = side->pieces; piece < side->pieces + side->piece_count; piece++)
    for (int j = piece->box.y0; j < piece->box.y1; j++)
      for (int i = piece->box.x0; i < piece->box.x1; i++)
        *next++ = index_in(frame, i, j);
  side->cells = memory_on_device(bytes);
  device_model()->upload(side->cells, 0, cells, bytes);
  free(cells);
}

static Side side_create(Route route, const Grid *grid, bool is_outgoing) {
  Side side = {0};
  Piece *found = allocate_zeroed(world_size(), sizeof *found);
  for (int rank = 0; rank < world_size(); rank++) {
    Box box =
        is_outgoing ? cells_sent(route, world_rank(), rank) : cells_sent(route, rank, world_rank());
    if (box_cells(box) > INT_MAX / 2)
      fail(STATUS_RUN_FAILED, "a halo of %d by %d cells is too large for one MPI message",
           box_width(box), box_height(box));
    if (!box_is_empty(box))
      found[side.piece_count++] = (Piece){rank, box};
    side.cell_count += box_cells(box);
  }
  side.pieces = memory_on_host(side.piece_count, sizeof *found);
  for (int n = 0; n < side.piece_count; n++)
    side.pieces[n] = found[n];
  free(found);
  if (side.piece_count > 0) {
    list_cells(&side, grid->parameters.frame);
    side.messages = memory_on_device(side.cell_count * MOST_BYTES_A_CELL);
    side.staged = staging ? memory_for_staging(side.cell_count * MOST_BYTES_A_CELL) : NULL;
  }
  return side;
}

static Transfer *create_along(Route route, const Grid *from, const Grid *to) {
  Transfer *transfer = memory_on_host(1, sizeof *transfer);
  transfer->out = side_create(route, from, true);
  transfer->in = side_create(route, to, false);
  transfer->requests = memory_on_host((size_t)transfer->out.piece_count + transfer->in.piece_count,
                                      sizeof(MPI_Request));
  return transfer;
}

Transfer *transfer_create(const Layout *from_layout, const Grid *from, const Layout *to_layout,
                          const Grid *to, int depth) {
  return create_along((Route){from_layout, to_layout, depth, WITH_CORNERS}, from, to);
}

Transfer *halo_create(const Layout *layout, const Grid *grid, int depth, Corners corners) {
  return create_along((Route){layout, layout, depth, corners}, grid, grid);
}

static int field_count(Cargo cargo) { return cargo.second ? 2 : 1; }

static size_t cargo_bytes(Index cells, Cargo cargo) {
  return cells * element_bytes(cargo.element) * field_count(cargo);
}

static void launch_on_list(const Side *side, KernelId kernel, Cargo cargo) {
  Box rows = {0, 0, LIST_WIDTH, (int)((side->cell_count + LIST_WIDTH - 1) / LIST_WIDTH)};
  for (int n = 0; n < field_count(cargo); n++)
    device_launch(
        (Launch){.kernel = kernel,
                 .parameters = {.frame = {0, LIST_WIDTH},
                                .box = rows,
                                .count = side->cell_count,
                                .steps = field_count(cargo),
                                .di = n},
                 .fields = {side->cells, n ? cargo.second : cargo.first, side->messages}});
}

static void post_messages(const Side *side, Cargo cargo, bool is_outgoing, MPI_Request *requests) {
  if (side->piece_count == 0)
    return;
  char *message = side->staged ? side->staged : device_model()->address(side->messages);
  MPI_Datatype type = cargo.element == FLOATS ? MPI_FLOAT : MPI_DOUBLE;
  for (int n = 0; n < side->piece_count; n++) {
    Piece piece = side->pieces[n];
    int count = (int)box_cells(piece.box) * field_count(cargo);
    if (is_outgoing)
      MPI_Isend(message, count, type, piece.rank, 0, world_comm(), &requests[n]);
    else
      MPI_Irecv(message, count, type, piece.rank, 0, world_comm(), &requests[n]);
    message += cargo_bytes(box_cells(piece.box), cargo);
  }
}

static int request_count(const Transfer *transfer) {
  return transfer->in.piece_count + transfer->out.piece_count;
}

void transfer_start(Transfer *transfer, Cargo from) {
  const Side *out = &transfer->out;
  size_t bytes = cargo_bytes(out->cell_count, from);
  work_done.halo_exchanges += 1;
  work_done.messages += out->piece_count;
  work_done.message_bytes += (int64_t)bytes;
  if (request_count(transfer) == 0) {
    profile_add(ACTIVITY_HALO, 1, 0, 0);
    return;
  }
  launch_on_list(out, TYPED_KERNEL(pack, from.element), from);
  /* For the packing, and for the last unpacking from the buffer that MPI is about to fill. */
  device_model()->wait();
  double start = seconds_now();
  post_messages(&transfer->in, from, false, transfer->requests);
  if (out->staged)
    device_model()->download(out->staged, out->messages, 0, bytes);
  post_messages(out, from, true, transfer->requests + transfer->in.piece_count);
  profile_add(ACTIVITY_HALO, 1, (double)bytes, seconds_now() - start);
}

void transfer_finish(Transfer *transfer, Cargo to) {
  const Side *in = &transfer->in;
  if (request_count(transfer) == 0)
    return;
  double start = seconds_now();
  for (int n = 0; n < request_count(transfer); n++)
    MPI_Wait(&transfer->requests[n], MPI_STATUS_IGNORE);
  /* The upload queues behind the interior's kernel, and that wait is no part of the halo's cost. */
  profile_add(ACTIVITY_HALO, 0, 0, seconds_now() - start);
  if (in->staged)
    device_model()->upload(in->messages, 0, in->staged, cargo_bytes(in->cell_count, to));
  launch_on_list(in, TYPED_KERNEL(unpack, to.element), to);
}

void transfer_now(Transfer *transfer, Cargo from, Cargo to) {
  transfer_start(transfer, from);
  transfer_finish(transfer, to);
}

void halo_exchange(Transfer *halo, Cargo cargo) { transfer_now(halo, cargo, cargo); }
