/* The V-cycle's way down, and its way up, on a level, each as one march (see piece.h).
 * src/kernels/cycle.inc has the arithmetic. A file for each precision defines Real and Reals, and
 * includes this.
 *
 * A turn takes a pair of layers. Each column of a pair has one red cell and one black, so a vector
 * holds one colour of both layers, and a half sweep wastes no lane:
 *
 *   upper layer   b0 r1 b2 r3        blacks   b0 b1 b2 b3
 *   lower layer   r0 b1 r2 b3        reds     r0 r1 r2 r3
 *
 * Each half sweep is a stage that runs one pair behind the last. */
#include "src/models/host/piece.h"
#include "src/models/host/tuned.h"

#define REALS_AT(address) (*(Reals *)(address))

enum { LANES = VECTOR_BYTES / sizeof(Real), STAGES = HALF_SWEEPS };
enum { MOST_COLUMNS = 8192 / sizeof(Real), MOST_COLUMNS_3D = 1024 / sizeof(Real), MOST_ROWS = 64 };
enum { LOWER = RED, UPPER = BLACK, PAIR };

typedef ARGUMENTS_OF(cycle_down_TAKES, Real) down_arguments;
typedef ARGUMENTS_OF(cycle_up_TAKES, Real) up_arguments;

/* Slots of scratch: the cells' widths (in the first row only), each layer's residual to restrict or
 * prolonged correction, and the last two pairs of each stage's input. */
enum { X_SPANS, INTERGRID, STAGE_SLOTS = INTERGRID + PAIR, SLOTS = STAGE_SLOTS + 2 * STAGES };
ASSERT_SCRATCH_HOLDS(1, SLOTS, MOST_COLUMNS, LANES);
ASSERT_SCRATCH_HOLDS(MOST_ROWS + MOST_EXTRA_ROWS, SLOTS, MOST_COLUMNS_3D, LANES);

/* The arguments that the way down and the way up share. `smoothed` has a pair's reds in its lower
 * layer, and its upper one is never touched. */
typedef struct {
  int variant;
  const Real *east, *north, *ahead, *mass, *rhs, *smoothed;
  Spans spans;
  Real relaxation;
  Real *result;
  bool merges_layers; /* both of a pair have the same parents */
} Level;

#define LEVEL_WITH(result)                                                                         \
  {                                                                                                \
    variant, arguments.kx, arguments.ky, variant &THREE_D ? arguments.kz : arguments.ky,           \
        arguments.mass, arguments.rhs, arguments.smoothed, arguments.spans, arguments.relaxation,  \
        result, arguments.coarse.shift.along[variant & THREE_D ? Z : Y]                            \
  }

typedef struct {
  Index start[PAIR];
  Real span[PAIR];
} Pair;

typedef struct {
  Level level;
  const Piece *piece;
  const Real *x_spans;
  Pair pairs[STAGES + 2]; /* the newest, and those behind it */
  int parity;
  /* The current row. The last stage completes it in layer `finished` and the next. */
  Row row;
  int finished;
  Real row_span;
  bool owns[PAIR], streams;
  Mask lower_is_red;
  Reals rz, z_energy;
} Turn;

/* A cell's neighbours along the march lie within its pair, and beyond it. South and north count
 * only in 3D. */
typedef struct {
  Reals west, east, south, north, within, beyond;
} Around;

typedef struct {
  bool is_3d;
  Around faces;
  Reals mass, rhs;
} Equation;

/* A stage's input, which has the other colour: around its cells, and in the pair behind them. */
typedef struct {
  Around around;
  Reals behind;
} Given;

/* One colour of a pair, from its two layers. In the same way, it gives the LOWER or the UPPER layer
 * from the reds and the blacks. */
INLINE Reals woven(const Turn *t, int colour, Reals lower, Reals upper) {
  return colour == RED ? BLENDED(t->lower_is_red, lower, upper)
                       : BLENDED(t->lower_is_red, upper, lower);
}

INLINE Index index_at(const Turn *t, int lag, int layer, Index i) {
  return t->pairs[lag].start[layer] + t->row.offset + i;
}

INLINE Real *held(const Turn *t, int slot) { return slot_of(t->piece, t->row, slot); }

INLINE Equation equation_at(const Turn *t, int lag, int colour, Index i) {
  const Level *level = &t->level;
  const bool is_3d = level->variant & THREE_D;
  const Index lower = index_at(t, lag, LOWER, i), upper = index_at(t, lag, UPPER, i);
  const Index behind = index_at(t, lag + 1, UPPER, i), up = is_3d ? t->piece->pitch : 0;
  const Real *span = t->pairs[lag].span;
  const Reals area = is_3d ? t->row_span * REALS_AT(t->x_spans + i) : REALS_AT(t->x_spans + i);
#define WOVEN(field) woven(t, colour, REALS_AT((field) + lower), REALS_AT((field) + upper))
  return (Equation){
      is_3d,
      {WOVEN(level->east - 1), WOVEN(level->east), WOVEN(level->north - up), WOVEN(level->north),
       REALS_AT(level->ahead + lower),
       woven(t, colour, REALS_AT(level->ahead + behind), REALS_AT(level->ahead + upper))},
      level->variant & STORED
          ? WOVEN(level->mass)
          : area * woven(t, colour, span[LOWER] - (Reals){0}, span[UPPER] - (Reals){0}),
      WOVEN(level->rhs)};
}

/* Adds each face times v beyond it. The next pair comes last, since only it depends on the previous
 * stage. */
INLINE Reals plus_products(Reals sum, Equation e, Around v) {
  sum = sum + e.faces.west * v.west + e.faces.east * v.east;
  if (e.is_3d)
    sum = sum + e.faces.south * v.south + e.faces.north * v.north;
  return sum + e.faces.within * v.within + e.faces.beyond * v.beyond;
}

INLINE Around differences(Reals centre, Around v) {
  return (Around){centre - v.west,  centre - v.east,   centre - v.south,
                  centre - v.north, centre - v.within, centre - v.beyond};
}

INLINE Around squares(Around v) {
  return (Around){v.west * v.west,   v.east * v.east,     v.south * v.south,
                  v.north * v.north, v.within * v.within, v.beyond * v.beyond};
}

INLINE Reals diagonal_of(Equation e) {
  const Reals sum = (e.mass + e.faces.west + e.faces.east) + (e.faces.within + e.faces.beyond);
  return e.is_3d ? sum + (e.faces.south + e.faces.north) : sum;
}

/* With a reciprocal, the division need not wait for the stage before. */
INLINE Reals relaxed(Equation e, Around z) {
  return plus_products(e.rhs, e, z) * (1 / diagonal_of(e));
}

/* Both ways start from reds. */
INLINE int colour_of_stage(int stage) { return stage % 2 == 0 ? BLACK : RED; }

/* Gives a stage its newest pair, and returns what lies around the pair behind that. */
INLINE Given give(const Turn *t, int stage, Index i, Reals ahead) {
  const Index up = t->level.variant & THREE_D ? scratch_pitch(t->piece) : 0;
  Real *middle = held(t, STAGE_SLOTS + 2 * stage + t->parity) + i;
  Real *oldest = held(t, STAGE_SLOTS + 2 * stage + !t->parity) + i;
  Given given = {{REALS_AT(middle - 1), REALS_AT(middle + 1), REALS_AT(middle - up),
                  REALS_AT(middle + up), REALS_AT(middle),
                  woven(t, colour_of_stage(stage), REALS_AT(oldest), ahead)},
                 REALS_AT(oldest)};
  REALS_AT(oldest) = ahead;
  return given;
}

/* Runs all stages but the last, and returns the blacks around that one's cells. `reds` gets their
 * own values. */
INLINE Around run_stages(const Turn *t, Index i, int over_relaxed_stage, Reals z, Reals *reds) {
  Reals old = {0};
#pragma GCC unroll 8
  for (int stage = 0; stage < STAGES - 1; stage++) {
    const Given given = give(t, stage, i, z);
    z = relaxed(equation_at(t, stage + 1, colour_of_stage(stage), i), given.around);
    if (stage == over_relaxed_stage)
      z = t->level.relaxation * z + (1 - t->level.relaxation) * old;
    old = given.behind;
  }
  *reds = old;
  return give(t, STAGES - 1, i, z).around;
}

INLINE void store_result(const Turn *t, int layer, Index i, bool is_edge, Reals v) {
  Real *to = t->level.result + index_at(t, STAGES, layer, i);
  if (!is_edge && t->streams)
    STREAM((double *)to, (Doubles)v);
  else if (!is_edge)
    REALS_AT(to) = v;
  else if (owns_any_lane(t->piece, i))
    REALS_AT(to) = BLENDED(own_lanes(t->piece, i), v, REALS_AT(to));
}

INLINE void prefetch_equation(const Turn *t, Index at) {
  PREFETCH_NEXT_ROW(t->row, t->level.east + at);
  PREFETCH_NEXT_ROW(t->row, t->level.ahead + at);
  PREFETCH_NEXT_ROW(t->row, t->level.rhs + at);
  if (t->level.variant & THREE_D)
    PREFETCH_NEXT_ROW(t->row, t->level.north + at);
  if (t->level.variant & STORED)
    PREFETCH_NEXT_ROW(t->row, t->level.mass + at);
}

/* The first half sweep starts from zero and needs no neighbours, so the last stage is free to find
 * the residual. */
INLINE void visit_down(const Turn *t, Index i, bool is_edge) {
  prefetch_equation(t, index_at(t, 0, LOWER, i));
  prefetch_equation(t, index_at(t, 0, UPPER, i));
  const Equation first = equation_at(t, 0, RED, i);
  Reals reds;
  const Around blacks =
      run_stages(t, i, OVER_RELAXED_DOWN - 1, first.rhs / diagonal_of(first), &reds);
  if (!t->owns[LOWER] && !t->owns[UPPER])
    return;
  const Equation e = equation_at(t, STAGES, RED, i);
  const Reals residual = e.rhs - plus_products(e.mass * reds, e, differences(reds, blacks));
  store_result(t, LOWER, i, is_edge, reds);
  if (t->level.merges_layers) {
    REALS_AT(held(t, INTERGRID) + i) = residual;
  } else {
    REALS_AT(held(t, INTERGRID + LOWER) + i) = MASKED(t->lower_is_red, residual);
    REALS_AT(held(t, INTERGRID + UPPER) + i) = MASKED(~t->lower_is_red, residual);
  }
}

INLINE void visit_up(Turn *t, Index i, bool is_edge, bool has_sums) {
  const Real *smoothed = t->level.smoothed + index_at(t, 0, LOWER, i);
  prefetch_equation(t, index_at(t, 0, LOWER, i));
  prefetch_equation(t, index_at(t, 0, UPPER, i));
  PREFETCH_NEXT_ROW(t->row, smoothed);
  const Reals correction = woven(t, RED, REALS_AT(held(t, INTERGRID) + i),
                                 REALS_AT(held(t, INTERGRID + !t->level.merges_layers) + i));
  Reals reds;
  const Around blacks = run_stages(t, i, OVER_RELAXED_UP, REALS_AT(smoothed) + correction, &reds);
  const Equation e = equation_at(t, STAGES, RED, i);
  reds = relaxed(e, blacks);
  const Reals faces = plus_products((Reals){0}, e, squares(differences(reds, blacks)));
#pragma GCC unroll 2
  for (int layer = LOWER; layer < PAIR; layer++) {
    if (!t->owns[layer])
      continue;
    const Index at = index_at(t, STAGES, layer, i);
    const Reals z = woven(t, layer, reds, blacks.within);
    if (has_sums) {
      const Reals own = (t->level.variant & STORED ? REALS_AT(t->level.mass + at) * z : z) * z;
      t->rz += OWN(t->piece, i, is_edge, REALS_AT(t->level.rhs + at) * z);
      t->z_energy += OWN(t->piece, i, is_edge, own + woven(t, layer, faces, (Reals){0}));
    }
    store_result(t, layer, i, is_edge, z);
  }
}

/* ---- Stepping through pairs and rows ---- */

INLINE Cut cut_for(int variant) {
  return (Cut){.is_3d = variant & THREE_D,
               .most_columns = variant & THREE_D ? MOST_COLUMNS_3D : MOST_COLUMNS,
               .most_rows = MOST_ROWS,
               .lanes = LANES,
               .before = STAGES,
               .after = STAGES,
               .slots = SLOTS,
               .layers = PAIR};
}

INLINE Turn first_turn(Level level, const Piece *piece, Band band, char *scratch) {
  Real *x_spans = slot_of(piece, (Row){.scratch = scratch}, X_SPANS);
  for (int i = piece->first; i < piece->end; i++)
    x_spans[i - piece->first] = (Real)span_at(level.spans.along[X], i);
  return (Turn){
      .level = level, .piece = piece, .x_spans = x_spans, .streams = outgrows_cache(band.box)};
}

/* Turns are numbered by their newest pair's lower layer. */
INLINE int first_visited_layer(const Piece *piece) {
  return round_down(max_int(piece->first_layer - STAGES, piece->lowest_held), PAIR);
}

INLINE void enter_pair(Turn *t, int lower) {
  const Span span = t->level.spans.along[t->level.variant & THREE_D ? Z : Y];
  for (int lag = 0; lag <= STAGES + 1; lag++)
    for (int layer = LOWER; layer < PAIR; layer++) {
      t->pairs[lag].start[layer] = layer_start(t->piece, lower - PAIR * lag + layer);
      t->pairs[lag].span[layer] = (Real)span_at(span, lower - PAIR * lag + layer);
    }
  t->parity = lower / PAIR & 1;
  t->finished = lower - PAIR * STAGES;
}

INLINE void enter_row(Turn *t, Row row) {
  Mask colours;
  for (int lane = 0; lane < FLOAT_LANES; lane++)
    colours[lane] = colour_of(lane / (FLOAT_LANES / LANES), 0);
  t->row = row;
  t->row_span = (Real)span_at(t->level.spans.along[Y], row.j);
  for (int layer = LOWER; layer < PAIR; layer++)
    t->owns[layer] = row.is_owned && owns_layer(t->piece, t->finished + layer);
  t->lower_is_red = (colours ^ colour_of(row.j, 0)) == RED;
}

/* ---- Between levels ---- */

/* Some columns of one row, and the column at which its scratch starts. */
typedef struct {
  int lo, hi, j, k, first;
} Segment;

INLINE Segment segment_of(const Turn *t, int layer, int margin) {
  const Piece *piece = t->piece;
  layer = max_int(piece->lowest_held, min_int(layer, piece->highest_held));
  return (Segment){piece->box.lo[X] - margin, piece->box.hi[X] + margin,
                   piece->cut.is_3d ? t->row.j : layer, piece->cut.is_3d ? layer : 0, piece->first};
}

/* Adds a fine row's residual to its parents among `cells`. A parent's first row clears it first. */
static void restrict_row(const down_arguments *arguments, const Box *cells, Segment fine,
                         const Real *restrict residual) {
  const int *shift = arguments->coarse.shift.along, count = box_width(*cells);
  const int i = cells->lo[X], j = fine.j >> shift[Y], k = fine.k >> shift[Z];
  if (!box_holds(*cells, i, j, k))
    return;
  Real *restrict coarse = arguments->coarse_rhs + index_in(arguments->coarse.frame, i, j, k);
  residual += i * (1 + shift[X]) - fine.first;
  if ((fine.j & shift[Y]) == 0)
    memset(coarse, 0, count * sizeof *coarse);
  if (shift[X])
    for (Index n = 0; n < count; n++)
      coarse[n] += residual[2 * n] + residual[2 * n + 1];
  else
    for (Index n = 0; n < count; n++)
      coarse[n] += residual[n];
}

static void prolong_row(const up_arguments *arguments, Segment fine, Real *restrict correction) {
  const int *shift = arguments->coarse.shift.along;
  const int first = round_down(fine.lo, 2), count = fine.hi - first;
  const Real *restrict coarse =
      arguments->coarse_z +
      index_in(arguments->coarse.frame, first >> shift[X], fine.j >> shift[Y], fine.k >> shift[Z]);
  const Real weight = arguments->coarse.weight;
  correction += first - fine.first;
  if (shift[X])
    for (Index n = 0; n < divide_up(count, 2); n++)
      correction[2 * n] = correction[2 * n + 1] = weight * coarse[n];
  else
    for (Index n = 0; n < count; n++)
      correction[n] = weight * coarse[n];
}

/* ---- The way down and the way up ---- */

SPECIALISED Sums go_down(const Launch *launch, Band band, int variant) {
  ARGUMENTS_FROM(launch, down);
  const Level level = LEVEL_WITH(arguments.smoothed);
  for (Piece piece = {0}; next_piece(&piece, launch, band.box, cut_for(variant));) {
    const Box coarse =
        box_overlap(box_coarsened(piece.box, arguments.coarse.shift), arguments.coarse.box);
    char *scratch = cleared_scratch(&piece, band);
    Turn turn = first_turn(level, &piece, band, scratch);
    FOR_EACH_STRETCH(&piece, s, first_visited_layer(&piece), piece.end_layer + PAIR * STAGES) {
      enter_pair(&turn, s.layer);
      for (int n = 0; n < piece.rows; n++) {
        enter_row(&turn, row_of(&piece, scratch, n, s));
        FOR_EACH_VECTOR(&piece, turn.row, visit_down(&turn, i, is_edge))
        for (int layer = LOWER; layer < PAIR - level.merges_layers; layer++)
          if (turn.owns[layer])
            restrict_row(&arguments, &coarse, segment_of(&turn, turn.finished + layer, 0),
                         held(&turn, INTERGRID + layer));
      }
    }
  }
  return no_sums();
}

SPECIALISED Sums go_up(const Launch *launch, Band band, int variant) {
  ARGUMENTS_FROM(launch, up);
  const Level level = LEVEL_WITH(arguments.z);
  const bool has_sums = launch->sum_count > 0;
  double rz = 0, z_energy = 0;
  for (Piece piece = {0}; next_piece(&piece, launch, band.box, cut_for(variant));) {
    char *scratch = cleared_scratch(&piece, band);
    Turn turn = first_turn(level, &piece, band, scratch);
    FOR_EACH_STRETCH(&piece, s, first_visited_layer(&piece), piece.end_layer + PAIR * STAGES) {
      enter_pair(&turn, s.layer);
      turn.rz = turn.z_energy = (Reals){0};
      for (int n = 0; n < piece.rows; n++) {
        enter_row(&turn, row_of(&piece, scratch, n, s));
        for (int layer = LOWER; layer < PAIR - level.merges_layers; layer++)
          if (s.layer < piece.end_layer + STAGES)
            prolong_row(&arguments, segment_of(&turn, s.layer + layer, STAGES),
                        held(&turn, INTERGRID + layer));
        FOR_EACH_VECTOR(&piece, turn.row, visit_up(&turn, i, is_edge, has_sums))
      }
      for (int lane = 0; has_sums && lane < LANES; lane++) {
        rz += turn.rz[lane];
        z_energy += turn.z_energy[lane];
      }
    }
  }
  return sums_of(rz, variant & STORED ? arguments.unit * z_energy : z_energy, 0);
}
