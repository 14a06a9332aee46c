/* Each axis is solved alone. A Link is a range of cells that two places exchange along one axis,
 * and a piece is the product of one link along each. */
#include "comms/route.h"

#include <stdlib.h>

#include "src/base/list.h"

typedef struct {
  int place; /* of the peer */
  int laps;  /* whole periods by which the receiver's cells lie beyond the sender's */
  int lo, hi;
  bool is_beside; /* the range lies wholly outside the receiver's tile */
} Link;

typedef struct {
  Link *links;
  int count;
} Links;

typedef struct {
  Piece piece;
  int number;
} Numbered;

/* Where several ranks hold a tile, they serve its receivers round-robin, and each serves itself. */
static bool is_source_for(const Share *shares, int sender, int receiver) {
  const int turn = receiver - shares[receiver].first_holder;
  return sender == shares[sender].first_holder + turn % shares[sender].holders;
}

static Links links_along(Context *context, Route route, int axis, int own, Way way) {
  Links found = {0};
  const int period = route.to->wraps.along[axis] ? layout_mesh(route.to).hi[axis] : 0;
  const int most_laps = period ? divide_up(route.depth, period) : 0;
  for (int other = 0; other < route.to->split.along[axis]; other++) {
    const int sender = way == SENT ? own : other, receiver = way == SENT ? other : own;
    const Share held = route.from->shares[axis][sender], tile = route.to->shares[axis][receiver];
    if (tile.lo == tile.hi || !is_source_for(route.from->shares[axis], sender, receiver))
      continue;
    for (int laps = -most_laps; laps <= most_laps; laps++) {
      const int64_t shift = (int64_t)laps * period, back = way == SENT ? shift : 0;
      const int64_t lo =
          held.lo + shift > tile.lo - route.depth ? held.lo + shift : tile.lo - route.depth;
      const int64_t hi =
          held.hi + shift < tile.hi + route.depth ? held.hi + shift : tile.hi + route.depth;
      if (lo < hi)
        LIST_APPEND(context, found.links, found.count,
                    ((Link){other, laps, (int)(lo - back), (int)(hi - back),
                            hi <= tile.lo || lo >= tile.hi}));
    }
  }
  return found;
}

static int by_rank(const void *first, const void *second) {
  const Numbered *a = first, *b = second;
  return a->piece.rank != b->piece.rank ? a->piece.rank - b->piece.rank : a->number - b->number;
}

Piece *route_pieces(Context *context, Route route, Way way, int *count) {
  const int rank = context->ranks.rank;
  const Triple split = route.to->split, own = layout_place(route.to, rank);
  Links along[AXES] = {{0}};
  int combinations = rank < split_ranks(split);
  for (int axis = 0; axis < AXES && combinations > 0; axis++) {
    along[axis] = links_along(context, route, axis, own.along[axis], way);
    combinations *= along[axis].count;
  }

  Numbered *found = allocate(context, combinations, sizeof *found);
  *count = 0;
  for (int number = 0; number < combinations; number++) {
    Piece piece = {0};
    Triple place;
    int axes_beside = 0, axes_wrapped = 0;
    for (int axis = 0, rest = number; axis < AXES; axis++) {
      const Link link = along[axis].links[rest % along[axis].count];
      place.along[axis] = link.place;
      piece.box.lo[axis] = link.lo;
      piece.box.hi[axis] = link.hi;
      axes_beside += link.is_beside;
      axes_wrapped += link.laps != 0;
      rest /= along[axis].count;
    }
    piece.rank = layout_rank(route.to, place);
    if ((piece.rank != rank || axes_wrapped > 0) && (axes_beside < 2 || route.corners))
      found[(*count)++] = (Numbered){piece, number};
  }

  qsort(found, *count, sizeof *found, by_rank);
  Piece *pieces = allocate(context, *count, sizeof *pieces);
  for (int n = 0; n < *count; n++)
    pieces[n] = found[n].piece;
  release(found);
  for (int axis = 0; axis < AXES; axis++)
    release(along[axis].links);
  return pieces;
}
