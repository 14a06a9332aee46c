#include "comms/transfer.h"

#include <limits.h>

#include "comms/ranks.h"
#include "src/list.h"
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
  Index *cells; /* on the device: the index of each in its field, piece by piece */
  Buffer messages;
  char *staged; /* the messages on the host, or NULL if MPI uses the device's */
} Side;

struct Transfer {
  Context *context;
  bool overlaps;
  Side out, in;
  MPI_Request *requests;
};

typedef struct {
  Transport transport;
  const Layout *from, *to;
  int depth;
  Corners corners;
} Route;

static Box cells_sent(Route route, int sender, int receiver) {
  Box tile = layout_tile(route.to, receiver);
  Box cells = box_overlap(layout_tile(route.from, sender), box_grown(tile, route.depth));
  int axes_apart = 0;
  for (int axis = 0; axis < AXES; axis++)
    axes_apart += box_side(box_overlap(cells, tile), axis) <= 0;
  bool is_in_place = route.from == route.to && sender == receiver;
  bool is_wanted = !is_in_place && (axes_apart < 2 || route.corners == WITH_CORNERS);
  return is_wanted ? cells : (Box){{0}, {0}};
}

static void list_cells(Side *side, const Grid *grid) {
  size_t bytes = side->cell_count * sizeof(Index);
  Index *cells = allocate(grid->context, 1, bytes), *next = cells;
  for (const Piece *piece = side->pieces; piece < side->pieces + side->piece_count; piece++)
    for (int k = piece->box.lo[Z]; k < piece->box.hi[Z]; k++)
      for (int j = piece->box.lo[Y]; j < piece->box.hi[Y]; j++)
        for (int i = piece->box.lo[X]; i < piece->box.hi[X]; i++)
          *next++ = index_in(grid->parameters.frame, i, j, k);
  side->cells = device_allocate(grid->context, bytes);
  device_upload(grid->context, side->cells, 0, cells, bytes);
  release(cells);
}

static Side side_create(Route route, const Grid *grid, bool is_outgoing) {
  Context *context = grid->context;
  Side side = {0};
  for (int rank = 0, own = context->ranks.rank; rank < context->ranks.size; rank++) {
    Piece piece = {rank, is_outgoing ? cells_sent(route, own, rank) : cells_sent(route, rank, own)};
    if (box_cells(piece.box) > INT_MAX / 2)
      fail(context, TEALEAF_FAILED, "a halo of %.0f cells is too large for one MPI message",
           (double)box_cells(piece.box));
    if (!box_is_empty(piece.box))
      LIST_APPEND(context, side.pieces, side.piece_count, piece);
    side.cell_count += box_cells(piece.box);
  }
  if (side.piece_count > 0) {
    size_t bytes = side.cell_count * MOST_BYTES_A_CELL;
    list_cells(&side, grid);
    side.messages = device_allocate(context, bytes);
    side.staged = route.transport.is_staged ? device_allocate_staging(context, bytes) : NULL;
  }
  return side;
}

static int request_count(const Transfer *transfer) {
  return transfer->in.piece_count + transfer->out.piece_count;
}

static Transfer *create_along(Route route, const Grid *from, const Grid *to) {
  Context *context = from->context;
  Transfer *transfer = allocate(context, 1, sizeof *transfer);
  transfer->context = context;
  transfer->overlaps = route.transport.overlaps;
  transfer->out = side_create(route, from, true);
  transfer->in = side_create(route, to, false);
  transfer->requests = allocate(context, request_count(transfer), sizeof(MPI_Request));
  ranks_agree(context);
  return transfer;
}

Transfer *transfer_create(Transport transport, const Layout *from_layout, const Grid *from,
                          const Layout *to_layout, const Grid *to, int depth) {
  return create_along((Route){transport, from_layout, to_layout, depth, WITH_CORNERS}, from, to);
}

Transfer *halo_create(Transport transport, const Layout *layout, const Grid *grid, int depth,
                      Corners corners) {
  return create_along((Route){transport, layout, layout, depth, corners}, grid, grid);
}

bool transfer_overlaps(const Transfer *transfer) { return transfer->overlaps; }

static int field_count(Cargo cargo) { return cargo.second ? 2 : 1; }

static size_t cargo_bytes(Index cells, Cargo cargo) {
  return cells * element_bytes(cargo.element) * field_count(cargo);
}

static void pack_or_unpack(const Transfer *transfer, const Side *side, Cargo cargo) {
  Box rows = rectangle(0, 0, LIST_WIDTH, (int)((side->cell_count + LIST_WIDTH - 1) / LIST_WIDTH));
  const Grid list = {.parameters = {.frame = frame_of(rows), .box = rows}};
  for (int n = 0; n < field_count(cargo); n++) {
    Buffer field = n ? cargo.second : cargo.first;
    Packing packing = {side->cell_count, field_count(cargo), n};
    device_launch(
        transfer->context,
        side == &transfer->out
            ? LAUNCH(&list, TYPED_KERNEL(pack, cargo.element), PACK_TAKES, .cells = side->cells,
                     .field = field, .messages = side->messages, .packing = packing)
            : LAUNCH(&list, TYPED_KERNEL(unpack, cargo.element), UNPACK_TAKES, .cells = side->cells,
                     .field = field, .messages = side->messages, .packing = packing));
  }
}

static void post_messages(const Transfer *transfer, const Side *side, Cargo cargo,
                          MPI_Request *requests) {
  char *message = side->staged ? side->staged : side->messages;
  MPI_Datatype type = cargo.element == FLOATS ? MPI_FLOAT : MPI_DOUBLE;
  MPI_Comm comm = transfer->context->ranks.comm;
  for (int n = 0; n < side->piece_count; n++) {
    Piece piece = side->pieces[n];
    int count = (int)box_cells(piece.box) * field_count(cargo);
    if (side == &transfer->out)
      MPI_Isend(message, count, type, piece.rank, 0, comm, &requests[n]);
    else
      MPI_Irecv(message, count, type, piece.rank, 0, comm, &requests[n]);
    message += cargo_bytes(box_cells(piece.box), cargo);
  }
}

void transfer_start(Transfer *transfer, Cargo from) {
  Context *context = transfer->context;
  Profile *profile = context->profile;
  const Side *out = &transfer->out;
  size_t bytes = cargo_bytes(out->cell_count, from);
  profile->work.halo_exchanges += 1;
  profile->work.messages += out->piece_count;
  profile->work.message_bytes += (int64_t)bytes;
  if (request_count(transfer) == 0) {
    profile_add(profile, ACTIVITY_HALO, 1, 0, 0);
    return;
  }
  pack_or_unpack(transfer, out, from);
  /* For the packing, and for the last unpacking from the buffer that MPI is about to fill. */
  device_wait(context);
  double start = seconds_now();
  post_messages(transfer, &transfer->in, from, transfer->requests);
  if (out->staged)
    device_download(context, out->staged, out->messages, 0, bytes);
  post_messages(transfer, out, from, transfer->requests + transfer->in.piece_count);
  profile_add(profile, ACTIVITY_HALO, 1, (double)bytes, seconds_now() - start);
}

void transfer_finish(Transfer *transfer, Cargo to) {
  Context *context = transfer->context;
  const Side *in = &transfer->in;
  if (request_count(transfer) == 0)
    return;
  double start = seconds_now();
  for (int n = 0; n < request_count(transfer); n++)
    MPI_Wait(&transfer->requests[n], MPI_STATUS_IGNORE);
  /* The upload queues behind the interior's kernel, and that wait is no part of the halo's cost. */
  profile_add(context->profile, ACTIVITY_HALO, 0, 0, seconds_now() - start);
  if (in->staged)
    device_upload(context, in->messages, 0, in->staged, cargo_bytes(in->cell_count, to));
  pack_or_unpack(transfer, in, to);
}

void transfer_now(Transfer *transfer, Cargo from, Cargo to) {
  transfer_start(transfer, from);
  transfer_finish(transfer, to);
}

void halo_exchange(Transfer *halo, Cargo cargo) { transfer_now(halo, cargo, cargo); }
