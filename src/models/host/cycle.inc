/* The V-cycle's way down, and its way up, on a level, each as one march (see piece.h). Each half
 * sweep is a stage that runs one layer behind the last. It updates whole vectors, which is cheaper
 * than masking: cells of the other colour get values that nothing reads. src/kernels/cycle.inc has
 * the arithmetic. A file for each precision defines Real and Reals, and includes this. */
#include "src/models/host/piece.h"
#include "src/models/host/tuned.h"

#define REALS_AT(address) (*(Reals *)(address))

enum { LANES = VECTOR_BYTES / sizeof(Real), STAGES = HALF_SWEEPS };
enum { MOST_COLUMNS = 8192 / sizeof(Real), MOST_COLUMNS_3D = 1024 / sizeof(Real), MOST_ROWS = 64 };

typedef ARGUMENTS_OF(cycle_down_TAKES, Real) down_arguments;
typedef ARGUMENTS_OF(cycle_up_TAKES, Real) up_arguments;

/* Slots of scratch: the cells' widths (in the first row only), the residual to restrict or the
 * prolonged correction, and the last two layers of each stage's input. */
enum { X_SPANS, INTERGRID, STAGE_SLOTS, SLOTS = STAGE_SLOTS + 2 * STAGES };
ASSERT_SCRATCH_HOLDS(1, SLOTS, MOST_COLUMNS, LANES);
ASSERT_SCRATCH_HOLDS(MOST_ROWS + MOST_EXTRA_ROWS, SLOTS, MOST_COLUMNS_3D, LANES);

/* The arguments that the way down and the way up share. */
typedef struct {
  int variant;
  const Real *east, *north, *ahead, *mass, *rhs, *smoothed;
  Spans spans;
  Real *result;
} Level;

#define LEVEL_WITH(result)                                                                         \
  {                                                                                                \
    variant, arguments.kx, arguments.ky, variant &THREE_D ? arguments.kz : arguments.ky,           \
        arguments.mass, arguments.rhs, arguments.smoothed, arguments.spans, result                 \
  }

typedef struct {
  Level level;
  const Piece *piece;
  const Real *x_spans;
  /* Of the newest layer, and those behind it. */
  Index start[STAGES + 2], behind_newest;
  Real layer_span[STAGES + 1];
  int parity;
  /* The current row. The last stage completes it in layer `finished`. */
  Row row;
  int finished;
  Real row_span;
  bool owns_result;
  Mask is_red;
  Reals rz, z_energy;
} Turn;

/* Behind and ahead lie along the march. South and north count only in 3D. */
typedef struct {
  Reals west, east, south, north, behind, ahead;
} Around;

typedef struct {
  bool is_3d;
  Around faces;
  Reals mass, rhs;
} Equation;

/* A stage's input: the previous stage's z, in a vector of cells and their neighbours. */
typedef struct {
  Around around;
  Reals centre;
} Given;

INLINE Index index_at(const Turn *t, int lag, Index i) { return t->start[lag] + t->row.offset + i; }

INLINE Real *held(const Turn *t, int slot) { return slot_of(t->piece, t->row, slot); }

INLINE Equation equation_at(const Turn *t, int lag, Index i) {
  const Level *level = &t->level;
  const bool is_3d = level->variant & THREE_D;
  const Index at = index_at(t, lag, i), up = is_3d ? t->piece->pitch : 0;
  const Index behind = lag == 0 ? t->behind_newest + t->row.offset + i : index_at(t, lag + 1, i);
  const Real span = is_3d ? t->layer_span[lag] * t->row_span : t->layer_span[lag];
  return (Equation){
      is_3d,
      {REALS_AT(level->east + at - 1), REALS_AT(level->east + at), REALS_AT(level->north + at - up),
       REALS_AT(level->north + at), REALS_AT(level->ahead + behind), REALS_AT(level->ahead + at)},
      level->variant & STORED ? REALS_AT(level->mass + at) : span * REALS_AT(t->x_spans + i),
      REALS_AT(level->rhs + at)};
}

/* Adds each face times v beyond it. The cell ahead comes last, since only it depends on the
 * previous stage. */
INLINE Reals plus_products(Reals sum, Equation e, Around v) {
  sum = sum + e.faces.west * v.west + e.faces.east * v.east;
  if (e.is_3d)
    sum = sum + e.faces.south * v.south + e.faces.north * v.north;
  return sum + e.faces.behind * v.behind + e.faces.ahead * v.ahead;
}

INLINE Around differences(Reals centre, Around v) {
  return (Around){centre - v.west,  centre - v.east,   centre - v.south,
                  centre - v.north, centre - v.behind, centre - v.ahead};
}

INLINE Around squares(Around v) {
  return (Around){v.west * v.west,   v.east * v.east,     v.south * v.south,
                  v.north * v.north, v.behind * v.behind, v.ahead * v.ahead};
}

INLINE Reals diagonal_of(Equation e) {
  const Reals sum = (e.mass + e.faces.west + e.faces.east) + (e.faces.behind + e.faces.ahead);
  return e.is_3d ? sum + (e.faces.south + e.faces.north) : sum;
}

/* With a reciprocal, the division need not wait for the stage before. */
INLINE Reals relaxed(Equation e, Around z) {
  return plus_products(e.rhs, e, z) * (1 / diagonal_of(e));
}

/* Gives a stage its newest layer, and returns what lies around the layer behind that. */
INLINE Given give(const Turn *t, int stage, Index i, Reals ahead) {
  const Index up = t->level.variant & THREE_D ? scratch_pitch(t->piece) : 0;
  Real *middle = held(t, STAGE_SLOTS + 2 * stage + t->parity) + i;
  Real *oldest = held(t, STAGE_SLOTS + 2 * stage + !t->parity) + i;
  Given given = {{REALS_AT(middle - 1), REALS_AT(middle + 1), REALS_AT(middle - up),
                  REALS_AT(middle + up), REALS_AT(oldest), ahead},
                 REALS_AT(middle)};
  REALS_AT(oldest) = ahead;
  return given;
}

/* Runs all stages but the last, and returns the last one's input. `before` gets the input of the
 * stage before that. */
INLINE Given run_stages(const Turn *t, Index i, Reals z, Given *before) {
#pragma GCC unroll 8
  for (int stage = 0; stage < STAGES - 1; stage++) {
    *before = give(t, stage, i, z);
    z = relaxed(equation_at(t, stage + 1, i), before->around);
  }
  return give(t, STAGES - 1, i, z);
}

INLINE void store_reals(const Piece *piece, Index i, bool is_edge, Real *to, Reals v) {
  if (!is_edge)
    REALS_AT(to) = v;
  else if (owns_any_lane(piece, i))
    REALS_AT(to) = BLENDED(own_lanes(piece, i), v, REALS_AT(to));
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
  prefetch_equation(t, index_at(t, 0, i));
  Equation first = equation_at(t, 0, i);
  Given reds, blacks = run_stages(t, i, first.rhs / diagonal_of(first), &reds);
  if (!t->owns_result)
    return;
  Equation e = equation_at(t, STAGES, i);
  Reals z = reds.around.behind;
  Reals residual = e.rhs - plus_products(e.mass * z, e, differences(z, blacks.around));
  store_reals(t->piece, i, is_edge, t->level.result + index_at(t, STAGES, i), z);
  REALS_AT(held(t, INTERGRID) + i) = MASKED(t->is_red, residual);
}

INLINE void visit_up(Turn *t, Index i, bool is_edge, bool has_sums) {
  const Real *smoothed = t->level.smoothed + index_at(t, 0, i);
  prefetch_equation(t, index_at(t, 0, i));
  PREFETCH_NEXT_ROW(t->row, smoothed);
  Reals corrected = REALS_AT(smoothed) + REALS_AT(held(t, INTERGRID) + i);
  Given reds, blacks = run_stages(t, i, corrected, &reds);
  if (!t->owns_result)
    return;
  Equation e = equation_at(t, STAGES, i);
  Reals z = BLENDED(t->is_red, relaxed(e, blacks.around), blacks.centre);
  if (has_sums) {
    Reals faces = plus_products((Reals){0}, e, squares(differences(z, blacks.around)));
    Reals own = (t->level.variant & STORED ? e.mass * z : z) * z;
    t->rz += OWN(t->piece, i, is_edge, e.rhs * z);
    t->z_energy += OWN(t->piece, i, is_edge, own + MASKED(t->is_red, faces));
  }
  store_reals(t->piece, i, is_edge, t->level.result + index_at(t, STAGES, i), z);
}

/* ---- Stepping through layers and rows ---- */

INLINE Cut cut_for(int variant) {
  return (Cut){.is_3d = variant & THREE_D,
               .most_columns = variant & THREE_D ? MOST_COLUMNS_3D : MOST_COLUMNS,
               .most_rows = MOST_ROWS,
               .lanes = LANES,
               .before = STAGES,
               .after = STAGES,
               .slots = SLOTS};
}

INLINE Turn first_turn(Level level, const Piece *piece, char *scratch) {
  Real *x_spans = slot_of(piece, row_of(piece, scratch, 0), X_SPANS);
  for (int i = piece->first; i < piece->end; i++)
    x_spans[i - piece->first] = (Real)span_at(level.spans.along[X], i);
  return (Turn){.level = level, .piece = piece, .x_spans = x_spans};
}

INLINE int first_visited_layer(const Piece *piece) {
  return max_int(piece->first_layer - STAGES, piece->lowest_held);
}

INLINE void enter_layer(Turn *t, int layer) {
  const int lowest = first_visited_layer(t->piece);
  const Span span = t->level.spans.along[t->level.variant & THREE_D ? Z : Y];
  for (int lag = 0; lag <= STAGES + 1; lag++)
    t->start[lag] = layer_start(t->piece, max_int(layer - lag, lowest));
  t->behind_newest = layer_start(t->piece, layer - 1);
  for (int lag = 0; lag <= STAGES; lag++)
    t->layer_span[lag] = (Real)span_at(span, layer - lag);
  t->parity = layer & 1;
  t->finished = layer - STAGES;
}

INLINE void enter_row(Turn *t, Row row) {
  Mask colours;
  for (int lane = 0; lane < FLOAT_LANES; lane++)
    colours[lane] = colour_of(lane / (FLOAT_LANES / LANES), 0);
  t->row = row;
  t->row_span = (Real)span_at(t->level.spans.along[Y], row.j);
  t->owns_result = row.is_owned && owns_layer(t->piece, t->finished);
  t->is_red = (colours ^ colour_of(row.j, t->finished)) == RED;
}

/* ---- Between levels ---- */

/* Some columns of one row, and the column at which its scratch starts. */
typedef struct {
  int lo, hi, j, k, first;
} Segment;

INLINE Segment segment_of(const Turn *t, int layer, int margin) {
  const Piece *piece = t->piece;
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
  if ((fine.j & shift[Y]) == 0 && (fine.k & shift[Z]) == 0)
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
  correction += first - fine.first;
  if (shift[X])
    for (Index n = 0; n < divide_up(count, 2); n++)
      correction[2 * n] = correction[2 * n + 1] = coarse[n];
  else
    memcpy(correction, coarse, count * sizeof *coarse);
}

/* ---- The way down and the way up ---- */

SPECIALISED Sums go_down(const Launch *launch, Band band, int variant) {
  ARGUMENTS_FROM(launch, down);
  const Level level = LEVEL_WITH(arguments.smoothed);
  for (Piece piece = {0}; next_piece(&piece, launch, band.box, cut_for(variant));) {
    const Box coarse =
        box_overlap(box_coarsened(piece.box, arguments.coarse.shift), arguments.coarse.box);
    char *scratch = cleared_scratch(&piece, band);
    Turn turn = first_turn(level, &piece, scratch);
    for (int layer = first_visited_layer(&piece); layer < piece.end_layer + STAGES; layer++) {
      enter_layer(&turn, layer);
      for (int n = 0; n < piece.rows; n++) {
        enter_row(&turn, row_of(&piece, scratch, n));
        FOR_EACH_VECTOR(&piece, visit_down(&turn, i, is_edge))
        if (turn.owns_result)
          restrict_row(&arguments, &coarse, segment_of(&turn, turn.finished, 0),
                       held(&turn, INTERGRID));
      }
    }
  }
  return no_sums();
}

SPECIALISED Sums go_up(const Launch *launch, Band band, int variant) {
  ARGUMENTS_FROM(launch, up);
  const Level level = LEVEL_WITH(arguments.z);
  const bool has_sums = launch->sum_count > 0;
  const int layer_shift = arguments.coarse.shift.along[variant & THREE_D ? Z : Y];
  double rz = 0, z_energy = 0;
  for (Piece piece = {0}; next_piece(&piece, launch, band.box, cut_for(variant));) {
    const int lowest = first_visited_layer(&piece);
    char *scratch = cleared_scratch(&piece, band);
    Turn turn = first_turn(level, &piece, scratch);
    for (int layer = lowest; layer < piece.end_layer + STAGES; layer++) {
      const bool has_new_parents =
          layer == lowest || ((layer & layer_shift) == 0 && layer <= piece.highest_held);
      enter_layer(&turn, layer);
      turn.rz = turn.z_energy = (Reals){0};
      for (int n = 0; n < piece.rows; n++) {
        enter_row(&turn, row_of(&piece, scratch, n));
        if (has_new_parents)
          prolong_row(&arguments, segment_of(&turn, layer, STAGES), held(&turn, INTERGRID));
        FOR_EACH_VECTOR(&piece, visit_up(&turn, i, is_edge, has_sums))
      }
      for (int lane = 0; has_sums && lane < LANES; lane++) {
        rz += turn.rz[lane];
        z_energy += turn.z_energy[lane];
      }
    }
  }
  return sums_of(rz, variant & STORED ? arguments.unit * z_energy : z_energy, 0);
}
