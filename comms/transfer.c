/* A transfer lists its cells on the device, so that one launch packs or unpacks all its
 * messages. */
#include "comms/transfer.h"

#include <limits.h>

#include "comms/ranks.h"
#include "comms/transport.h"
#include "src/base/memory.h"
#include "src/base/regions.h"
#include "src/device/device_list.h"
#include "src/device/profile.h"

enum { MOST_BYTES_A_CELL = 2 * sizeof(double) };

typedef struct {
  Index count;
  Index *cells; /* on the device: the index of each in its field, piece by piece */
} CellList;

typedef struct {
  MessageList message_list;
  CellList remote, local; /* sent in messages; and copied within this rank */
} Side;

struct Transfer {
  Context *context;
  Side out, in;
};

/* Lists the cells of the pieces for `kept_rank` if `is_kept`, and otherwise those of the rest. */
static CellList list_piece_cells(const Grid *grid, const Piece *pieces, int count, int kept_rank,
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
    launch_over(grid->context, LAUNCH(grid, list_cells, 0, .cells = list.cells, .list = frame),
                piece->box);
  }
  return list;
}

/* All pieces for one rank share a message. In loopback, where one rank imitates several, each piece
 * gets its own. */
static Side side_create(const Grid *grid, Route route, Way way) {
  Context *context = grid->context;
  const int own = context->ranks.rank;
  const int kept_rank = context->ranks.loops_back && !route.from->is_everywhere ? -1 : own;
  int count;
  Piece *pieces = route_pieces(context, route, way, &count);
  MessageList message_list = {.messages = allocate(context, count, sizeof(Message))};
  for (const Piece *piece = pieces; piece < pieces + count; piece++) {
    if (piece->rank == kept_rank)
      continue;
    if (message_list.count == 0 ||
        piece->rank != message_list.messages[message_list.count - 1].rank || piece->rank == own)
      message_list.messages[message_list.count++].rank = piece->rank;
    message_list.messages[message_list.count - 1].cells += box_cells(piece->box);
    message_list.cells += box_cells(piece->box);
  }
  Side side = {.message_list = message_list};
  side.remote = list_piece_cells(grid, pieces, count, kept_rank, false);
  side.local = list_piece_cells(grid, pieces, count, kept_rank, true);
  release(pieces);
  return side;
}

static Exchange exchange_of(const Transfer *transfer, size_t cell_bytes, bool is_overlapped) {
  return (Exchange){transfer->out.message_list, transfer->in.message_list, cell_bytes,
                    is_overlapped};
}

bool transfer_has_messages(const Transfer *transfer) {
  return transfer->out.message_list.count + transfer->in.message_list.count > 0;
}

static Transfer *transfer_of_sides(Context *context, Side out, Side in) {
  const Index most = out.message_list.cells > in.message_list.cells ? out.message_list.cells
                                                                    : in.message_list.cells;
  if (most > INT_MAX / 4)
    fail(context, TEALEAF_FAILED, "a halo of %.0f cells is too large for MPI's messages",
         (double)most);
  Transfer *transfer = allocate(context, 1, sizeof *transfer);
  *transfer = (Transfer){context, out, in};
  const void *owner = allocate_for(context, NULL); /* the transport's buffers serve all transfers */
  transport_prepare(context->transport, exchange_of(transfer, MOST_BYTES_A_CELL, false));
  allocate_for(context, owner);
  return transfer;
}

Transfer *transfer_create(const Grid *grid, Route route) {
  const Side out = side_create(grid, route, SENT);
  return transfer_of_sides(grid->context, out, side_create(grid, route, RECEIVED));
}

/* Lists the items in `cells`, and converts the messages' lengths from cells to items. */
static CellList items_listed(Context *context, CellList cells, Items items,
                             MessageList *message_list) {
  CellList list = {0};
  if (cells.count == 0)
    return list;
  int *offsets = list_create(context, cells.count + 1, FLOATS);
  for (int fills = 0; fills < 2; fills++) {
    if (fills) {
      list.count = accumulate_list(context, offsets, (int)cells.count + 1);
      list.cells = device_allocate(context, list.count * sizeof(Index));
    }
    LAUNCH_ON_LIST(context, cells.count, list_items, 0, .cells = cells.cells,
                   .counts = items.counts, .ends = items.ends, .rows = items.rows,
                   .offsets = offsets, .items = list.cells, .cell_count = cells.count,
                   .has_rows = items.rows != NULL, .fills = fills);
  }
  for (Index n = 0, cell = 0; message_list && n < message_list->count; n++) {
    int end = 0;
    cell += message_list->messages[n].cells;
    device_download(context, &end, offsets, cell * sizeof end, sizeof end);
    message_list->messages[n].cells = end - message_list->cells;
    message_list->cells = end;
  }
  device_release(context, offsets);
  return list;
}

static Side side_of_items(Context *context, const Side *cells, Items items) {
  Side side = {.message_list = {allocate(context, cells->message_list.count, sizeof(Message)),
                                cells->message_list.count, 0}};
  memcpy(side.message_list.messages, cells->message_list.messages,
         side.message_list.count * sizeof(Message));
  side.remote = items_listed(context, cells->remote, items, &side.message_list);
  side.local = items_listed(context, cells->local, items, NULL);
  return side;
}

Transfer *transfer_of_items(const Transfer *cells, Items items) {
  const Side out = side_of_items(cells->context, &cells->out, items);
  return transfer_of_sides(cells->context, out, side_of_items(cells->context, &cells->in, items));
}

void transfer_destroy(Transfer *transfer) {
  Buffer lists[] = {transfer->out.remote.cells, transfer->out.local.cells,
                    transfer->in.remote.cells, transfer->in.local.cells};
  DEVICE_RELEASE_ALL(transfer->context, lists);
  release(transfer->out.message_list.messages);
  release(transfer->in.message_list.messages);
  release(transfer);
}

Transfer *halo_create(const Grid *grid, const Layout *layout, int depth, Corners corners) {
  return transfer_create(grid, (Route){layout, layout, depth, corners});
}

static int field_count(FieldPair fields) { return fields.second ? 2 : 1; }

static size_t cell_bytes(FieldPair fields) {
  return element_bytes(fields.element) * field_count(fields);
}

#define MOVE(transfer, list, fields, kernel, ...)                                                  \
  LAUNCH_ON_LIST((transfer)->context, (list).count, kernel, (fields).element,                      \
                 .field = (fields).first, .other = (fields).second,                                \
                 .packing = {(list).count, field_count(fields)}, __VA_ARGS__)

static void start(Transfer *transfer, FieldPair fields, bool is_overlapped) {
  Transport *transport = transfer->context->transport;
  Profile *profile = transfer->context->profile;
  const Side *out = &transfer->out;
  profile->work.halo_exchanges += 1;
  profile->work.messages += out->message_list.count;
  profile->work.message_bytes += out->message_list.cells * (int64_t)cell_bytes(fields);
  if (out->local.count > 0)
    MOVE(transfer, out->local, fields, wrap, .from = out->local.cells,
         .to = transfer->in.local.cells);
  if (!transfer_has_messages(transfer)) {
    profile_add(profile, ACTIVITY_HALO, 1, 0, 0);
    return;
  }
  REGION_BEGINS(transfer->context, INNER_REGION, "halo_exchange");
  MOVE(transfer, out->remote, fields, pack, .cells = out->remote.cells, .messages = transport->out);
  transport->carrier->start(transport, exchange_of(transfer, cell_bytes(fields), is_overlapped));
}

static void finish_as(Transfer *transfer, FieldPair fields, bool is_overlapped) {
  Transport *transport = transfer->context->transport;
  const CellList arrived = transfer->in.remote;
  if (!transfer_has_messages(transfer))
    return;
  transport->carrier->finish(transport, exchange_of(transfer, cell_bytes(fields), is_overlapped));
  MOVE(transfer, arrived, fields, unpack, .cells = arrived.cells, .messages = transport->in);
  REGION_ENDS(transfer->context);
}

void transfer_start(Transfer *transfer, FieldPair fields) { start(transfer, fields, true); }

void transfer_finish(Transfer *transfer, FieldPair fields) { finish_as(transfer, fields, true); }

void transfer_now(Transfer *transfer, FieldPair fields) {
  start(transfer, fields, false);
  finish_as(transfer, fields, false);
}
