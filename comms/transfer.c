#include "comms/transfer.h"

#include <limits.h>

#include "comms/ranks.h"
#include "comms/transport.h"
#include "src/memory.h"
#include "src/profile.h"

enum { MOST_BYTES_A_CELL = 2 * sizeof(double) };

/* Lists of cells are launched as boxes of this width, which suits every model. */
enum { LIST_WIDTH = 256 };

typedef struct {
  Index count;
  Index *cells; /* on the device: the index of each in its field, piece by piece */
} CellList;

typedef struct {
  Mail mail;
  CellList posted, wrapped; /* the second never leave the rank */
} Side;

struct Transfer {
  Context *context;
  Side out, in;
};

static CellList listed(const Grid *grid, const Piece *pieces, int count, int kept_rank,
                       bool is_kept) {
  CellList list = {0};
  for (int n = 0; n < count; n++)
    list.count += (pieces[n].rank == kept_rank) == is_kept ? box_cells(pieces[n].box) : 0;
  if (list.count > 0)
    list.cells = device_allocate(grid->context, list.count * sizeof(Index));
  Index first = 0;
  for (const Piece *piece = pieces; piece < pieces + count; piece++) {
    if ((piece->rank == kept_rank) != is_kept)
      continue;
    Frame frame = frame_of(piece->box);
    frame.origin += first;
    first += box_cells(piece->box);
    launch_over(
        grid->context,
        LAUNCH(grid, KERNEL_list_cells, LIST_CELLS_TAKES, .cells = list.cells, .list = frame),
        piece->box);
  }
  return list;
}

/* The pieces for another rank share a message. In loopback each stands for another rank's. */
static Side side_create(const Grid *grid, Route route, Way way) {
  Context *context = grid->context;
  const int own = context->ranks.rank;
  const int kept_rank = context->ranks.loops_back && !route.from->is_everywhere ? -1 : own;
  int count;
  Piece *pieces = route_pieces(context, route, way, &count);
  Mail mail = {.messages = allocate(context, count, sizeof(Message))};
  for (const Piece *piece = pieces; piece < pieces + count; piece++) {
    if (piece->rank == kept_rank)
      continue;
    if (mail.count == 0 || piece->rank != mail.messages[mail.count - 1].rank || piece->rank == own)
      mail.messages[mail.count++].rank = piece->rank;
    mail.messages[mail.count - 1].cells += box_cells(piece->box);
    mail.cells += box_cells(piece->box);
  }
  if (mail.cells > INT_MAX / 4)
    fail(context, TEALEAF_FAILED, "a halo of %.0f cells is too large for MPI's messages",
         (double)mail.cells);
  Side side = {.mail = mail};
  side.posted = listed(grid, pieces, count, kept_rank, false);
  side.wrapped = listed(grid, pieces, count, kept_rank, true);
  release(pieces);
  return side;
}

static Exchange exchange_of(const Transfer *transfer, size_t cell_bytes, bool is_overlapped) {
  return (Exchange){transfer->out.mail, transfer->in.mail, cell_bytes, is_overlapped};
}

bool transfer_has_messages(const Transfer *transfer) {
  return transfer->out.mail.count + transfer->in.mail.count > 0;
}

Transfer *transfer_create(const Grid *grid, Route route) {
  Context *context = grid->context;
  Transfer *transfer = allocate(context, 1, sizeof *transfer);
  transfer->context = context;
  transfer->out = side_create(grid, route, SENT);
  transfer->in = side_create(grid, route, RECEIVED);
  transport_prepare(context->transport, exchange_of(transfer, MOST_BYTES_A_CELL, false));
  return transfer;
}

Transfer *halo_create(const Grid *grid, const Layout *layout, int depth, Corners corners) {
  return transfer_create(grid, (Route){layout, layout, depth, corners});
}

static int field_count(Cargo cargo) { return cargo.second ? 2 : 1; }

static size_t cell_bytes(Cargo cargo) { return element_bytes(cargo.element) * field_count(cargo); }

static Grid grid_over(CellList list) {
  Box rows = rectangle(0, 0, LIST_WIDTH, (int)((list.count + LIST_WIDTH - 1) / LIST_WIDTH));
  return (Grid){.parameters = {.frame = frame_of(rows), .box = rows}};
}

#define LAUNCH_ON_LIST(transfer, list, cargo, kernel, TAKES, ...)                                  \
  do {                                                                                             \
    const Grid rows = grid_over(list);                                                             \
    device_launch((transfer)->context,                                                             \
                  LAUNCH(&rows, TYPED_KERNEL(kernel, (cargo).element), TAKES,                      \
                         .field = (cargo).first, .other = (cargo).second,                          \
                         .packing = {(list).count, field_count(cargo)}, __VA_ARGS__));             \
  } while (0)

static void start(Transfer *transfer, Cargo cargo, bool is_overlapped) {
  Transport *transport = transfer->context->transport;
  Profile *profile = transfer->context->profile;
  const Side *out = &transfer->out;
  profile->work.halo_exchanges += 1;
  profile->work.messages += out->mail.count;
  profile->work.message_bytes += out->mail.cells * (int64_t)cell_bytes(cargo);
  if (out->wrapped.count > 0)
    LAUNCH_ON_LIST(transfer, out->wrapped, cargo, wrap, WRAP_TAKES, .from = out->wrapped.cells,
                   .to = transfer->in.wrapped.cells);
  if (!transfer_has_messages(transfer)) {
    profile_add(profile, ACTIVITY_HALO, 1, 0, 0);
    return;
  }
  LAUNCH_ON_LIST(transfer, out->posted, cargo, pack, PACK_TAKES, .cells = out->posted.cells,
                 .messages = transport->out);
  transport->carrier->start(transport, exchange_of(transfer, cell_bytes(cargo), is_overlapped));
}

static void finish_as(Transfer *transfer, Cargo cargo, bool is_overlapped) {
  Transport *transport = transfer->context->transport;
  const CellList arrived = transfer->in.posted;
  if (!transfer_has_messages(transfer))
    return;
  transport->carrier->finish(transport, exchange_of(transfer, cell_bytes(cargo), is_overlapped));
  LAUNCH_ON_LIST(transfer, arrived, cargo, unpack, UNPACK_TAKES, .cells = arrived.cells,
                 .messages = transport->in);
}

void transfer_start(Transfer *transfer, Cargo cargo) { start(transfer, cargo, true); }

void transfer_finish(Transfer *transfer, Cargo cargo) { finish_as(transfer, cargo, true); }

void transfer_now(Transfer *transfer, Cargo cargo) {
  start(transfer, cargo, false);
  finish_as(transfer, cargo, false);
}
