/* Cache blocking. A tuned kernel cuts its thread's band into pieces, and marches through each, a
 * layer or two in each turn of its loop: along y by rows, or in 3D along z by planes, row by row.
 * Recent layers are kept in slots of the thread's scratch memory. */
#ifndef TEALEAF_SRC_MODELS_HOST_PIECE_H
#define TEALEAF_SRC_MODELS_HOST_PIECE_H

#include <string.h>

#include "src/models/host/bands.h"
#include "src/models/host/vector.h"

/* How a kernel cuts its band. The limits keep its recent layers in cache. In 3D that may be the
 * last-level cache, which costs less than the extra margins of smaller pieces would. */
typedef struct {
  bool is_3d;
  int most_columns, most_rows; /* the second only in 3D */
  int lanes;
  int before, after;   /* the margins that it visits around the box */
  int slots;           /* layers of scratch */
  int layers;          /* that a turn takes */
  int stretch_vectors; /* 0 if each turn takes whole rows */
} Cut;

typedef struct {
  Cut cut;
  Box box;
  int first, end;                /* whole vectors that cover the box and its margins */
  int first_inner, end_inner;    /* the part, counted from `first`, that needs no mask */
  int first_row, rows;           /* that it visits in a layer */
  int first_layer, end_layer;    /* of the box */
  int lowest_held, highest_held; /* layers of the fields that it may read */
  Index origin, pitch, stride;   /* layer 0's first visited cell; to the next row; the next layer */
} Piece;

enum { LINE = 64 };

/* Where the first of some nearly equal parts ends. */
INLINE int end_of_part(int start, int end, int most, int multiple) {
  return min_int(round_up(start + (end - start) / divide_up(end - start, most), multiple), end);
}

/* The next piece's box, or an empty one. Pieces meet at even cells, so no coarse cell is split. */
INLINE Box box_after(Box last, Box band, Cut cut) {
  Box box = band;
  if (!box_is_empty(last)) {
    const bool ends_rows = last.hi[X] == band.hi[X];
    box.lo[X] = ends_rows ? band.lo[X] : last.hi[X];
    box.lo[Y] = ends_rows ? last.hi[Y] : last.lo[Y];
  }
  if (box_is_empty(box))
    return box;
  box.hi[X] = end_of_part(box.lo[X], box.hi[X], cut.most_columns, ALIGNED_COLUMNS);
  if (cut.is_3d)
    box.hi[Y] = end_of_part(box.lo[Y], box.hi[Y], cut.most_rows, 2);
  return box;
}

/* Moves `piece`, which starts as zeros, on to the next. Returns false after the last. */
INLINE bool next_piece(Piece *piece, const Launch *launch, Box band, Cut cut) {
  const Box box = box_after(piece->box, band, cut), extent = launch->parameters.extent;
  const Frame frame = launch->parameters.frame;
  const int axis = cut.is_3d ? Z : Y, first = round_down(box.lo[X] - cut.before, cut.lanes);
  /* Streaming stores to only part of a cache line cost far more than ordinary stores. */
  const int whole = cut.lanes * (LINE / VECTOR_BYTES);
  /* A visit reads the rows on either side. Those that this leaves out lie outside the mesh. */
  const int first_row = cut.is_3d ? max_int(box.lo[Y] - cut.before, extent.lo[Y] + 1) : 0;
  const int end_row = cut.is_3d ? min_int(box.hi[Y] + cut.after, extent.hi[Y] - 1) : 1;
  *piece =
      (Piece){.cut = cut,
              .box = box,
              .first = first,
              .end = round_up(box.hi[X] + cut.after, cut.lanes),
              .first_inner = round_up(box.lo[X], whole) - first,
              .end_inner = round_down(box.hi[X], whole) - first,
              .first_row = first_row,
              .rows = end_row - first_row,
              .first_layer = box.lo[axis],
              .end_layer = box.hi[axis],
              .lowest_held = extent.lo[axis] + !cut.is_3d, /* the cell before a row is read too */
              .highest_held = extent.hi[axis] - 1,
              .origin = index_in(frame, first, first_row, 0),
              .pitch = frame.pitch,
              .stride = stride_along(frame, axis)};
  return !box_is_empty(box);
}

INLINE bool owns_layer(const Piece *piece, int layer) {
  return layer >= piece->first_layer && layer < piece->end_layer;
}

/* The index of a layer's first visited cell. Layers beyond the fields are clamped. No result
 * depends on them. */
INLINE Index layer_start(const Piece *piece, int layer) {
  return piece->origin +
         piece->stride * max_int(piece->lowest_held, min_int(layer, piece->highest_held));
}

/* ---- Scratch ---- */

/* A row's slots lie as far apart as the widest piece needs, so that one register can address them
 * all, and an odd number of cache lines apart, so that they fall in different sets. */
enum { MOST_EXTRA_COLUMNS = 64 }; /* from rounding, and from two margins of up to 8 */
#define SLOT_BYTES(most_columns, lanes)                                                            \
  ((((most_columns) + MOST_EXTRA_COLUMNS) * (VECTOR_BYTES / (lanes)) / LINE + 2) * LINE | LINE)

/* Beyond the box: one from rounding, two margins of up to 4, and a row of zeros on either side. */
enum { MOST_EXTRA_ROWS = 11 };
#define ASSERT_SCRATCH_HOLDS(rows, slots, most_columns, lanes)                                     \
  _Static_assert((rows) * (slots)*SLOT_BYTES(most_columns, lanes) <= SCRATCH_BYTES, "it must fit")

INLINE Index slot_bytes(const Piece *piece) {
  return SLOT_BYTES(piece->cut.most_columns, piece->cut.lanes);
}

/* From a cell of scratch to the one in the next row, in elements. */
INLINE Index scratch_pitch(const Piece *piece) {
  return piece->cut.slots * slot_bytes(piece) / (VECTOR_BYTES / piece->cut.lanes);
}

/* Clears the scratch, and returns its first row. One cell beyond any side may be read. */
INLINE char *cleared_scratch(const Piece *piece, Band band) {
  const int border = piece->cut.is_3d ? piece->cut.slots : 0;
  const int used = LINE + (piece->end - piece->first) * (VECTOR_BYTES / piece->cut.lanes) + LINE;
  char *memory = band.scratch;
  for (int n = 0; n < piece->rows * piece->cut.slots + 2 * border; n++)
    memset(memory + n * slot_bytes(piece), 0, used);
  return memory + border * slot_bytes(piece) + LINE;
}

/* ---- The order of the turns ---- */

/* A turn's slots may outgrow the first-level cache. So a bundle of turns goes across the piece
 * together, a stretch of a few vectors at a time. Each turn keeps one vector behind the turn
 * before, which has then finished with the cells on either side. Only 2D marches do this. */
enum { BUNDLE_TURNS = 8 };

typedef struct {
  int layer, end_layer; /* the turn's newest; and the march's end */
  int place;            /* of the turn in its bundle */
  int left;             /* where the bundle's first turn starts this stretch */
  int from, to;         /* counted from the piece's `first`, as `left` is */
  bool is_last_turn, ends_bundle;
} Stretch;

INLINE int turns_in_bundle(const Piece *piece) {
  return piece->cut.stretch_vectors ? BUNDLE_TURNS : 1;
}

/* Moves on to the next stretch that has any columns. Returns false after the last. */
INLINE bool next_stretch(const Piece *piece, Stretch *s) {
  const Cut *cut = &piece->cut;
  const int width = piece->end - piece->first;
  const int columns = cut->stretch_vectors ? cut->stretch_vectors * cut->lanes : width;
  do {
    s->place += 1;
    s->layer += cut->layers;
    if (s->is_last_turn) {
      s->layer -= s->ends_bundle ? 0 : s->place * cut->layers;
      s->left = s->ends_bundle ? 0 : s->left + columns;
      s->place = 0;
    }
    s->from = max_int(s->left - s->place * cut->lanes, 0);
    s->to = min_int(s->left - s->place * cut->lanes + columns, width);
    s->is_last_turn =
        s->place + 1 == turns_in_bundle(piece) || s->layer + cut->layers >= s->end_layer;
    s->ends_bundle = s->is_last_turn && s->to == width;
  } while (s->from >= s->to);
  return s->layer < s->end_layer;
}

#define FOR_EACH_STRETCH(piece, s, first, end)                                                     \
  for (Stretch s = {.layer = (first) - (piece)->cut.layers, .end_layer = (end), .place = -1};      \
       next_stretch(piece, &s);)

/* ---- The rows of a layer ---- */

typedef struct {
  int j; /* 0 in 2D, where the layer gives the row */
  bool is_owned;
  Index offset;  /* from the layer's start */
  Index to_next; /* to the row that is visited after it, or to its like in the next bundle */
  Index from, to;
  char *scratch;
} Row;

INLINE Row row_of(const Piece *piece, char *scratch, int number, Stretch s) {
  const int j = piece->first_row + number;
  const Index offset = number * piece->pitch;
  const Index to_bundle = piece->stride * piece->cut.layers * turns_in_bundle(piece);
  return (Row){j,
               !piece->cut.is_3d || (j >= piece->box.lo[Y] && j < piece->box.hi[Y]),
               offset,
               number + 1 < piece->rows ? piece->pitch : to_bundle - offset,
               s.from,
               s.to,
               scratch + slot_bytes(piece) * piece->cut.slots * number};
}

INLINE void *slot_of(const Piece *piece, Row row, int slot) {
  return row.scratch + slot * slot_bytes(piece);
}

/* Runs `call` for each vector of a row. `i` counts from the piece's first, and `is_edge` is a
 * constant that is false only if the whole vector lies in the piece's columns. */
#define FOR_EACH_VECTOR(piece, row, call)                                                          \
  for (Index i = (row).from; i < (row).to;)                                                        \
    if (i >= (piece)->first_inner && i < (piece)->end_inner) {                                     \
      const Index end = (row).to < (piece)->end_inner ? (row).to : (piece)->end_inner;             \
      for (const bool is_edge = false; i < end; i += (piece)->cut.lanes)                           \
        call;                                                                                      \
    } else {                                                                                       \
      const bool is_edge = true;                                                                   \
      call;                                                                                        \
      i += (piece)->cut.lanes;                                                                     \
    }

/* For work that stays in scratch, and so treats all vectors alike. */
#define ALONG_ROW(piece, row) for (Index i = (row).from; i < (row).to; i += (piece)->cut.lanes)

/* One core's hardware prefetcher keeps too few lines in flight, and starts afresh on every row. */
#define PREFETCH_NEXT_ROW(row, cell) __builtin_prefetch((cell) + (row).to_next, 0, 2)

INLINE Mask own_lanes(const Piece *piece, Index i) {
  const int column = piece->first + (int)i;
  return lanes_between(piece->box.lo[X] - column, piece->box.hi[X] - column, piece->cut.lanes);
}

INLINE bool owns_any_lane(const Piece *piece, Index i) {
  return piece->first + i + piece->cut.lanes > piece->box.lo[X] &&
         piece->first + i < piece->box.hi[X];
}

/* Zero in the lanes outside the piece's box. */
#define OWN(piece, i, is_edge, v) ((is_edge) ? MASKED(own_lanes(piece, i), v) : (v))

/* Whether to use streaming (non-temporal) stores. They save reading each line first, and lose
 * nothing if the output would be evicted before its next use. */
INLINE bool outgrows_cache(Box band) {
  enum { MOST_CACHED_CELLS = 1 << 17 };
  return box_cells(band) > MOST_CACHED_CELLS;
}

/* A vector at an edge rewrites its other lanes unchanged. That is no race: threads share no row. */
INLINE void store_doubles(const Piece *piece, Row row, Index i, bool is_edge, bool streams,
                          double *to, Doubles v) {
  if (is_edge) {
    if (!owns_any_lane(piece, i))
      return;
    PREFETCH_NEXT_ROW(row, to);
    DOUBLES_AT(to) = BLENDED(own_lanes(piece, i), v, DOUBLES_AT(to));
  } else if (streams) {
    STREAM(to, v);
  } else {
    DOUBLES_AT(to) = v;
  }
}

/* Copies a row of scratch to a field. This is a loop of its own because, at some alignments,
 * streaming stores halve the speed of a loop that reads many rows. */
INLINE void store_slot(const Piece *piece, Row row, int slot, bool streams, double *layer) {
  const double *from = slot_of(piece, row, slot);
  FOR_EACH_VECTOR(
      piece, row,
      store_doubles(piece, row, i, is_edge, streams, layer + row.offset + i, DOUBLES_AT(from + i)))
}

#endif
