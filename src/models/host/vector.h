/* Vectors as wide as the CPU's, and the pieces into which a tuned kernel cuts its band. */
#ifndef TEALEAF_SRC_MODELS_HOST_VECTOR_H
#define TEALEAF_SRC_MODELS_HOST_VECTOR_H

#include <string.h>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "src/models/host/bands.h"

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define STREAM(to, v) _mm512_stream_pd(to, v)
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#define STREAM(to, v) _mm256_stream_pd(to, v)
#elif defined(__SSE2__)
#define VECTOR_BYTES 16
#define STREAM(to, v) _mm_stream_pd(to, v)
#else
#define VECTOR_BYTES 16
#define STREAM(to, v) (DOUBLES_AT(to) = (v))
#endif

#define INLINE static inline __attribute__((always_inline))

typedef double Doubles __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(double))));
typedef float Floats __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(float))));
typedef int64_t DoubleBits __attribute__((vector_size(VECTOR_BYTES)));
enum { DOUBLE_LANES = VECTOR_BYTES / sizeof(double), FLOAT_LANES = VECTOR_BYTES / sizeof(float) };

#define DOUBLES_AT(address) (*(Doubles *)(address))
#define FLOATS_AT(address) (*(Floats *)(address))

/* Its rows are short enough for all that a kernel keeps to stay in the second-level cache. */
typedef struct {
  Box box;
  int first, end; /* whole vectors that cover the box and a margin */
} Piece;

INLINE bool piece_holds(Piece piece, int i) { return i >= piece.box.lo[X] && i < piece.box.hi[X]; }
INLINE bool piece_owns_row(Piece piece, int j) {
  return j >= piece.box.lo[Y] && j < piece.box.hi[Y];
}

/* Start with a piece of zeros. Returns false after the last. */
INLINE bool next_piece(Piece *piece, Box band, int most_columns, int margin, int lanes) {
  int x0 = box_is_empty(piece->box) ? band.lo[X] : piece->box.hi[X], left = band.hi[X] - x0;
  if (left == 0)
    return false;
  int x1 = min_int(round_up(x0 + left / divide_up(left, most_columns), 16), band.hi[X]);
  band.lo[X] = x0;
  band.hi[X] = x1;
  *piece = (Piece){band, round_down(x0 - margin, lanes), round_up(x1 + margin, lanes)};
  return true;
}

/* Runs `call` for each vector of a row. `i` counts from piece.first, and `is_edge` is a constant
 * that is false if the whole vector lies in the piece's box. */
#define FOR_EACH_VECTOR(piece, lanes, call)                                                        \
  for (int i = 0; i < (piece).end - (piece).first;) {                                              \
    if ((piece).first + i >= (piece).box.lo[X])                                                    \
      for (; i <= (piece).box.hi[X] - (piece).first - (lanes); i += (lanes)) {                     \
        const bool is_edge = false;                                                                \
        call;                                                                                      \
      }                                                                                            \
    const bool is_edge = true;                                                                     \
    call;                                                                                          \
    i += (lanes);                                                                                  \
  }

/* Cleared rows as long as the piece's, with room to read one cell beyond either end. */
typedef struct {
  char *first;
  size_t stride;
} ScratchRows;

/* They lie as far apart as the widest piece needs, so that one register can address them all, and
 * an odd number of cache lines apart, so that they fall in different sets. */
enum { LINE = 64, MOST_EXTRA_COLUMNS = 64 }; /* from rounding, and from two margins of up to 8 */
#define SCRATCH_STRIDE(most_columns, element_bytes)                                                \
  ((((most_columns) + MOST_EXTRA_COLUMNS) * (element_bytes) / LINE + 2) * LINE | LINE)

INLINE ScratchRows scratch_rows(Band band, Piece piece, int most_columns, int count,
                                size_t element_bytes) {
  size_t stride = SCRATCH_STRIDE(most_columns, element_bytes);
  size_t used = LINE + (piece.end - piece.first) * element_bytes + LINE;
  char *memory = band.scratch;
  for (int n = 0; n < count; n++)
    memset(memory + n * stride, 0, used);
  return (ScratchRows){memory + LINE, stride};
}

INLINE void *scratch_row(ScratchRows rows, int number) { return rows.first + number * rows.stride; }

/* A field's row j, from the piece's first vector. */
#define ROW(launch, field, piece, j)                                                               \
  ((field) + index_in((launch)->parameters.frame, (piece).first, j, (piece).box.lo[Z]))

/* One core's hardware prefetcher keeps too few lines in flight, and starts afresh on every row. */
#define PREFETCH_ROW_ABOVE(cell, pitch) __builtin_prefetch((cell) + (pitch), 0, 2)

/* Output that will not be read again before the cache has turned over is best written past it,
 * which saves reading each line first. */
INLINE bool outgrows_cache(Box band) {
  enum { MOST_CACHED_CELLS = 1 << 17 };
  return box_cells(band) > MOST_CACHED_CELLS;
}

INLINE void store_doubles(double *row, Piece piece, int i, bool is_edge, bool streams, Doubles v) {
  if (is_edge) {
    for (int lane = 0; lane < DOUBLE_LANES; lane++)
      if (piece_holds(piece, piece.first + i + lane))
        row[i + lane] = v[lane];
  } else if (streams) {
    STREAM(row + i, v);
  } else {
    DOUBLES_AT(row + i) = v;
  }
}

/* Zero in the lanes outside the piece's box. */
INLINE Doubles own_doubles(Piece piece, int i, bool is_edge, Doubles v) {
  for (int lane = 0; is_edge && lane < DOUBLE_LANES; lane++)
    v[lane] = piece_holds(piece, piece.first + i + lane) ? v[lane] : 0;
  return v;
}

INLINE double total_of(Doubles v) {
  double total = 0;
  for (int lane = 0; lane < DOUBLE_LANES; lane++)
    total += v[lane];
  return total;
}

/* The operator of src/kernels/operator.h, on a vector of cells. */
typedef struct {
  Doubles west, east, south, north;
} VectorFaces;

INLINE VectorFaces vector_faces(double kx, double ky, const double *c, Doubles south,
                                Doubles north) {
  Doubles centre = DOUBLES_AT(c);
  return (VectorFaces){kx * (centre + DOUBLES_AT(c - 1)), kx * (centre + DOUBLES_AT(c + 1)),
                       ky * (centre + south), ky * (centre + north)};
}

INLINE Doubles vector_diagonal(VectorFaces f) {
  return 1 + (Doubles)((DoubleBits)(f.west + f.east + f.south + f.north) & INT64_MAX);
}

INLINE Doubles vector_applied(VectorFaces f, const double *v, Doubles south, Doubles north) {
  Doubles centre = DOUBLES_AT(v);
  return centre + f.west * (centre - DOUBLES_AT(v - 1)) + f.east * (centre - DOUBLES_AT(v + 1)) +
         f.south * (centre - south) + f.north * (centre - north);
}

#endif
