/* A level's way down, and its way up, each in one pass. Each half sweep is a stage that runs one
 * row behind the last. It updates whole vectors: the cells of the other colour then hold values
 * that nothing reads, which costs less than to leave them out. src/kernels/cycle.inc has the
 * arithmetic. */
#include "src/models/host/tuned.h"
#include "src/models/host/vector.h"

enum { MOST_COLUMNS = 2048, STAGES = HALF_SWEEPS };

/* Scratch rows. Each stage keeps the last two rows that it was given. */
enum { X_SPANS, EXCHANGED, STAGE_ROWS, SCRATCH_ROWS = STAGE_ROWS + 2 * STAGES };
_Static_assert(SCRATCH_ROWS *SCRATCH_STRIDE(MOST_COLUMNS, 4) <= SCRATCH_BYTES, "the rows must fit");

/* What the two ways share. */
typedef struct {
  const float *kx, *ky, *rhs, *smoothed;
  Spans spans;
  float *result;
} LevelFields;

typedef struct {
  /* Row j and those below it. */
  const float *kx[STAGES + 1], *ky[STAGES + 2], *rhs[STAGES + 1];
  float y_span[STAGES + 1];
  ScratchRows scratch;
  Index pitch;
  int parity;
  const float *smoothed; /* row j */
  float *result;         /* row j - STAGES, or NULL if that is not the piece's */
  Floats is_red;         /* 1 or 0, on that row */
  Floats rz, z_energy;
} Turn;

typedef struct {
  Floats west, east, south, north;
} Around;

typedef struct {
  Around faces;
  Floats identity, rhs;
} Equation;

/* What a stage sees of the one before. */
typedef struct {
  Around around;
  Floats centre;
} Given;

INLINE Equation equation_at(const Turn *t, int lag, int i) {
  return (Equation){{FLOATS_AT(t->kx[lag] + i - 1), FLOATS_AT(t->kx[lag] + i),
                     FLOATS_AT(t->ky[lag + 1] + i), FLOATS_AT(t->ky[lag] + i)},
                    t->y_span[lag] * FLOATS_AT((float *)scratch_row(t->scratch, X_SPANS) + i),
                    FLOATS_AT(t->rhs[lag] + i)};
}

INLINE Floats weighted(Around k, Around v) {
  return k.west * v.west + k.east * v.east + k.south * v.south + k.north * v.north;
}

INLINE Around differences(Floats centre, Around v) {
  return (Around){centre - v.west, centre - v.east, centre - v.south, centre - v.north};
}

INLINE Floats diagonal_of(Equation e) {
  return e.identity + e.faces.west + e.faces.east + e.faces.south + e.faces.north;
}

/* With a reciprocal, the division need not wait for the stage before. */
INLINE Floats relaxed(Equation e, Around z) {
  return (e.rhs + weighted(e.faces, z)) * (1 / diagonal_of(e));
}

/* Gives a stage its newest row, and returns what lies around the row below that. */
INLINE Given give(const Turn *t, int stage, int i, Floats north) {
  float *middle = (float *)scratch_row(t->scratch, STAGE_ROWS + 2 * stage + t->parity) + i;
  float *oldest = (float *)scratch_row(t->scratch, STAGE_ROWS + 2 * stage + !t->parity) + i;
  Given given = {{FLOATS_AT(middle - 1), FLOATS_AT(middle + 1), FLOATS_AT(oldest), north},
                 FLOATS_AT(middle)};
  FLOATS_AT(oldest) = north;
  return given;
}

/* Runs all stages but the last, and returns what the last is given. `before` gets what the one
 * before it was given. */
INLINE Given run_stages(const Turn *t, int i, Floats z, Given *before) {
#pragma GCC unroll 8
  for (int stage = 0; stage < STAGES - 1; stage++) {
    *before = give(t, stage, i, z);
    z = relaxed(equation_at(t, stage + 1, i), before->around);
  }
  return give(t, STAGES - 1, i, z);
}

INLINE void store_result(const Turn *t, Piece piece, int i, bool is_edge, Floats v) {
  if (!is_edge)
    FLOATS_AT(t->result + i) = v;
  for (int lane = 0; is_edge && lane < FLOAT_LANES; lane++)
    if (piece_holds(piece, piece.first + i + lane))
      t->result[i + lane] = v[lane];
}

INLINE void prefetch_equation(const Turn *t, int i) {
  PREFETCH_ROW_ABOVE(t->kx[0] + i, t->pitch);
  PREFETCH_ROW_ABOVE(t->ky[0] + i, t->pitch);
  PREFETCH_ROW_ABOVE(t->rhs[0] + i, t->pitch);
}

/* The first half sweep needs no neighbours, which leaves the last stage for the residual. */
INLINE void visit_down(const Turn *t, Piece piece, int i, bool is_edge) {
  prefetch_equation(t, i);
  Equation first = equation_at(t, 0, i);
  Given reds, blacks = run_stages(t, i, first.rhs / diagonal_of(first), &reds);
  if (!t->result)
    return;
  Equation e = equation_at(t, STAGES, i);
  Floats z = reds.around.south;
  store_result(t, piece, i, is_edge, z);
  FLOATS_AT((float *)scratch_row(t->scratch, EXCHANGED) + i) =
      t->is_red * (e.rhs - e.identity * z - weighted(e.faces, differences(z, blacks.around)));
}

INLINE void visit_up(Turn *t, Piece piece, int i, bool is_edge, bool has_sums) {
  prefetch_equation(t, i);
  PREFETCH_ROW_ABOVE(t->smoothed + i, t->pitch);
  Floats corrected =
      FLOATS_AT(t->smoothed + i) + FLOATS_AT((float *)scratch_row(t->scratch, EXCHANGED) + i);
  Given reds, blacks = run_stages(t, i, corrected, &reds);
  if (!t->result)
    return;
  Equation e = equation_at(t, STAGES, i);
  Floats z = t->is_red * relaxed(e, blacks.around) + (1 - t->is_red) * blacks.centre;
  store_result(t, piece, i, is_edge, z);
  if (!has_sums)
    return;
  Around d = differences(z, blacks.around);
  Around squares = {d.west * d.west, d.east * d.east, d.south * d.south, d.north * d.north};
  Floats rz = e.rhs * z, z_energy = z * z + t->is_red * weighted(e.faces, squares);
  for (int lane = 0; is_edge && lane < FLOAT_LANES; lane++)
    if (!piece_holds(piece, piece.first + i + lane))
      rz[lane] = z_energy[lane] = 0;
  t->rz += rz;
  t->z_energy += z_energy;
}

INLINE ScratchRows scratch_for(Band band, Piece piece, Span span) {
  ScratchRows scratch = scratch_rows(band, piece, MOST_COLUMNS, SCRATCH_ROWS, sizeof(float));
  float *spans = scratch_row(scratch, X_SPANS);
  for (int i = piece.first; i < piece.end; i++)
    spans[i - piece.first] = (float)span_at(span, i);
  return scratch;
}

INLINE Turn turn_at(const Launch *launch, const LevelFields *level, Piece piece,
                    ScratchRows scratch, int j) {
  Turn turn = {.scratch = scratch, .pitch = launch->parameters.frame.pitch, .parity = j & 1};
  int lowest = piece.box.lo[Y] - STAGES;
  for (int lag = 0; lag <= STAGES + 1; lag++)
    turn.ky[lag] = ROW(launch, level->ky, piece, max_int(j - lag, lowest - 1));
  for (int lag = 0; lag <= STAGES; lag++) {
    turn.kx[lag] = ROW(launch, level->kx, piece, max_int(j - lag, lowest));
    turn.rhs[lag] = ROW(launch, level->rhs, piece, max_int(j - lag, lowest));
    turn.y_span[lag] = (float)span_at(level->spans.along[Y], j - lag);
  }
  turn.smoothed = ROW(launch, level->smoothed, piece, j);
  turn.result =
      j - STAGES >= piece.box.lo[Y] ? ROW(launch, level->result, piece, j - STAGES) : NULL;
  for (int lane = 0; lane < FLOAT_LANES; lane++)
    turn.is_red[lane] = colour_of(lane, j - STAGES) == RED ? 1 : 0;
  return turn;
}

static void restrict_row(const cycle_down_arguments *arguments, Piece piece, int j,
                         const float *restrict residual) {
  const Coarsening *to = &arguments->coarse;
  const int x_shift = to->shift.along[X], y_shift = to->shift.along[Y], row = j >> y_shift;
  Box cells = box_overlap(box_coarsened(piece.box, to->shift), to->box);
  if (box_is_empty(cells) || row < cells.lo[Y] || row >= cells.hi[Y])
    return;
  float *restrict coarse =
      arguments->coarse_rhs + index_in(to->frame, cells.lo[X], row, cells.lo[Z]);
  residual += cells.lo[X] * (1 + x_shift) - piece.first;
  if ((j & y_shift) == 0)
    memset(coarse, 0, box_width(cells) * sizeof *coarse);
  for (Index n = 0; x_shift && n < box_width(cells); n++)
    coarse[n] += residual[2 * n] + residual[2 * n + 1];
  for (Index n = 0; !x_shift && n < box_width(cells); n++)
    coarse[n] += residual[n];
}

static void prolong_row(const cycle_up_arguments *arguments, Piece piece, int j,
                        float *restrict correction) {
  const Coarsening *from = &arguments->coarse;
  const int x_shift = from->shift.along[X], y_shift = from->shift.along[Y];
  int first = round_down(piece.box.lo[X] - STAGES, 2), count = piece.box.hi[X] + STAGES - first;
  const float *restrict coarse =
      arguments->coarse_z + index_in(from->frame, first >> x_shift, j >> y_shift, piece.box.lo[Z]);
  correction += first - piece.first;
  if (!x_shift)
    memcpy(correction, coarse, count * sizeof *coarse);
  for (Index n = 0; x_shift && n < divide_up(count, 2); n++)
    correction[2 * n] = correction[2 * n + 1] = coarse[n];
}

#define LEVEL_FIELDS(result)                                                                       \
  { arguments.kx, arguments.ky, arguments.rhs, arguments.smoothed, arguments.spans, result }

Sums host_cycle_down(const Launch *launch, Band band) {
  ARGUMENTS_FROM(launch, cycle_down);
  const LevelFields level = LEVEL_FIELDS(arguments.smoothed);
  for (Piece piece = {0}; next_piece(&piece, band.box, MOST_COLUMNS, STAGES, FLOAT_LANES);) {
    ScratchRows scratch = scratch_for(band, piece, level.spans.along[X]);
    for (int j = band.box.lo[Y] - STAGES; j < band.box.hi[Y] + STAGES; j++) {
      Turn turn = turn_at(launch, &level, piece, scratch, j);
      FOR_EACH_VECTOR(piece, FLOAT_LANES, visit_down(&turn, piece, i, is_edge))
      restrict_row(&arguments, piece, j - STAGES, scratch_row(scratch, EXCHANGED));
    }
  }
  return no_sums();
}

Sums host_cycle_up(const Launch *launch, Band band) {
  ARGUMENTS_FROM(launch, cycle_up);
  const LevelFields level = LEVEL_FIELDS(arguments.z);
  const int first_row = band.box.lo[Y] - STAGES;
  Sums sums = no_sums();
  for (Piece piece = {0}; next_piece(&piece, band.box, MOST_COLUMNS, STAGES, FLOAT_LANES);) {
    ScratchRows scratch = scratch_for(band, piece, level.spans.along[X]);
    for (int j = first_row; j < band.box.hi[Y] + STAGES; j++) {
      if (j == first_row || (j & arguments.coarse.shift.along[Y]) == 0)
        prolong_row(&arguments, piece, j, scratch_row(scratch, EXCHANGED));
      Turn turn = turn_at(launch, &level, piece, scratch, j);
      if (launch->kernel != KERNEL_cycle_top) {
        FOR_EACH_VECTOR(piece, FLOAT_LANES, visit_up(&turn, piece, i, is_edge, false))
        continue;
      }
      FOR_EACH_VECTOR(piece, FLOAT_LANES, visit_up(&turn, piece, i, is_edge, true))
      for (int lane = 0; lane < FLOAT_LANES; lane++)
        sums = sums_added(sums, sums_of(turn.rz[lane], turn.z_energy[lane], 0));
    }
  }
  return sums;
}
