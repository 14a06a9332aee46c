/* Several Chebyshev steps in one pass (see fluxes.h). HELD_SUM has what they add to x. */
#include "src/models/host/fluxes.h"
#include "src/models/host/tuned.h"

enum { MOST_COLUMNS = 1024, MOST_COLUMNS_3D = 256, MOST_ROWS = 64, STRETCH_VECTORS = 10 };
enum { LAYERS = MOST_FUSED_STEPS + 1, LAYERS_3D = MOST_FUSED_STEPS_3D + 1 };
ASSERT_SCRATCH_HOLDS(1, LAYERS *SLOTS_2D, MOST_COLUMNS, DOUBLE_LANES);
ASSERT_SCRATCH_HOLDS(MOST_ROWS + MOST_EXTRA_ROWS, LAYERS_3D *SLOTS_3D, MOST_COLUMNS_3D,
                     DOUBLE_LANES);

typedef struct {
  Front front;
  cheby_steps_arguments given;
  bool streams, owns_finished;
  Layer newest, finished;
} Turn;

INLINE void read_newest(const Turn *t, Index i) {
  const Front *front = &t->front;
  const Layer layer = t->newest;
  HELD(layer, HELD_R) = enter_vector(front, layer, i, DOUBLES_AT(t->given.z + layer.at + i));
  HELD(layer, HELD_D) = DOUBLES_AT(t->given.d + layer.at + i);
  HELD(layer, HELD_SUM) = (Doubles){0};
}

/* The steps share the prefetching, so that memory is never idle. */
INLINE void prefetch_share(const Turn *t, int step, Index i) {
  const cheby_steps_arguments *given = &t->given;
  const Row row = t->front.row;
  if (step == 0) {
    PREFETCH_NEXT_ROW(row, given->z + t->newest.at + i);
    PREFETCH_NEXT_ROW(row, given->d + t->newest.at + i);
  }
  if (step == (given->steps.count > 2 ? 2 : 0)) {
    prefetch_faces(&t->front.a, row, t->newest.at + i, t->newest.ahead + i);
    PREFETCH_NEXT_ROW(row, given->x + t->finished.at + i);
  }
  if (step == 4 && !t->streams) {
    PREFETCH_NEXT_ROW(row, given->next_z + t->finished.at + i);
    PREFETCH_NEXT_ROW(row, given->next_d + t->finished.at + i);
  }
}

/* d = a d + b z;  r -= A d. Returns the r of the layer behind. */
INLINE Doubles stepped(const Front *front, Recurrence by, Layer layer, Layer behind, Index i,
                       Doubles r, Doubles *flux) {
  const Doubles d = by.b * z_from(front, layer, i, r) + by.a * HELD(layer, HELD_D);
  return reduce(front, layer, behind, i, r, 1, d, flux);
}

/* A step on one layer and, if `is_pair`, the next step on the layer behind. */
typedef struct {
  int step;
  bool is_pair;
  Recurrence by[2];
  Layer on[3];
  Doubles fluxes[2];
} Stage;

INLINE Stage stage_of(const Turn *t, int newest, int step, bool is_pair) {
  const Front *front = &t->front;
  return (Stage){.step = step,
                 .is_pair = is_pair,
                 .by = {t->given.steps.of[step], t->given.steps.of[step + is_pair]},
                 .on = {layer_at(front, newest - step), layer_at(front, newest - step - 1),
                        layer_at(front, newest - step - 1 - is_pair)}};
}

INLINE void take_steps(const Turn *t, Stage *stage, Index i) {
  const Front *front = &t->front;
  const Recurrence *by = stage->by;
  const Layer *on = stage->on;
  prefetch_share(t, stage->step, i);
  Doubles r = stepped(front, by[0], on[0], on[1], i, HELD(on[0], HELD_R), &stage->fluxes[0]);
  Doubles change = HELD(on[1], HELD_D);
  if (stage->is_pair) {
    r = stepped(front, by[1], on[1], on[2], i, r, &stage->fluxes[1]);
    change += HELD(on[1], HELD_D);
  }
  HELD(on[1], HELD_SUM) += change;
  HELD(on[2], HELD_R) = r;
}

INLINE void write_finished(const Turn *t, Index i, bool is_edge) {
  const Front *front = &t->front;
  const cheby_steps_arguments *given = &t->given;
  const Layer layer = t->finished;
  const Index at = layer.at + i;
  store_doubles(front->piece, front->row, i, is_edge, t->streams, given->next_z + at,
                z_from(front, layer, i, HELD(layer, HELD_R)));
  store_doubles(front->piece, front->row, i, is_edge, t->streams, given->next_d + at,
                HELD(layer, HELD_D));
  store_doubles(front->piece, front->row, i, is_edge, false, given->x + at,
                DOUBLES_AT(given->x + at) + HELD(layer, HELD_SUM));
}

/* `fluxes` pass from each of a turn's stretches to the next. */
INLINE void run_stage(const Turn *t, Stage stage, Doubles *fluxes) {
  stage.fluxes[0] = fluxes[stage.step];
  stage.fluxes[1] = fluxes[stage.step + 1];
  ALONG_ROW(t->front.piece, t->front.row) { take_steps(t, &stage, i); }
  fluxes[stage.step] = stage.fluxes[0];
  fluxes[stage.step + 1] = stage.fluxes[1];
}

/* A loop for each stage, since a core cannot overlap the visits of one that has many. */
INLINE void visit_in_2d(const Turn *t, int newest, Doubles *fluxes) {
  const int steps = t->given.steps.count;
  ALONG_ROW(t->front.piece, t->front.row) { read_newest(t, i); }
  for (int step = 0; step + 1 < steps; step += 2)
    run_stage(t, stage_of(t, newest, step, true), fluxes);
  if (steps % 2 == 1)
    run_stage(t, stage_of(t, newest, steps - 1, false), fluxes);
  if (t->owns_finished) {
    FOR_EACH_VECTOR(t->front.piece, t->front.row, write_finished(t, i, is_edge))
  }
}

/* With so few steps, one loop does best, because its arithmetic hides the waits for memory. */
INLINE void visit_in_3d(const Turn *t, int newest) {
  _Static_assert(MOST_FUSED_STEPS_3D <= 3, "a pair of steps, and one more");
  const int steps = t->given.steps.count;
  Stage pair = stage_of(t, newest, 0, true), single = stage_of(t, newest, steps - 1, false);
  FOR_EACH_VECTOR(t->front.piece, t->front.row, {
    read_newest(t, i);
    if (steps > 1)
      take_steps(t, &pair, i);
    if (steps % 2 == 1)
      take_steps(t, &single, i);
    if (t->owns_finished)
      write_finished(t, i, is_edge);
  })
}

INLINE void march(const Launch *launch, Band band, const Piece *piece, int variant) {
  ARGUMENTS_FROM(launch, cheby_steps);
  const int steps = arguments.steps.count;
  Turn turn = {.front = {.piece = piece, .a = VECTOR_OPERATOR(arguments, variant, piece->pitch)},
               .given = arguments,
               .streams = outgrows_cache(band.box)};
  char *scratch = cleared_scratch(piece, band);
  Doubles fluxes[BUNDLE_TURNS][MOST_FUSED_STEPS];
  FOR_EACH_STRETCH(piece, s, piece->first_layer - steps, piece->end_layer + steps) {
    for (int n = 0; n < piece->rows; n++) {
      const Row row = turn.front.row = row_of(piece, scratch, n, s);
      turn.newest = layer_at(&turn.front, s.layer);
      turn.finished = layer_at(&turn.front, s.layer - steps);
      turn.owns_finished = row.is_owned && owns_layer(piece, s.layer - steps);
      if (variant & THREE_D) {
        visit_in_3d(&turn, s.layer);
      } else {
        if (s.from == 0)
          memset(fluxes[s.place], 0, sizeof *fluxes);
        visit_in_2d(&turn, s.layer, fluxes[s.place]);
      }
    }
  }
}

SPECIALISED Sums pass_over(const Launch *launch, Band band, int variant) {
  ARGUMENTS_FROM(launch, cheby_steps);
  const Cut cut = {.is_3d = variant & THREE_D,
                   .most_columns = variant & THREE_D ? MOST_COLUMNS_3D : MOST_COLUMNS,
                   .most_rows = MOST_ROWS,
                   .lanes = DOUBLE_LANES,
                   .before = arguments.steps.count,
                   .after = arguments.steps.count,
                   .slots = variant & THREE_D ? LAYERS_3D * SLOTS_3D : LAYERS * SLOTS_2D,
                   .layers = 1,
                   .stretch_vectors = variant & THREE_D ? 0 : STRETCH_VECTORS};
  for (Piece piece = {0}; next_piece(&piece, launch, band.box, cut);)
    march(launch, band, &piece, variant);
  return no_sums();
}

PRECONDITIONERS(DEFINE_COPY, cheby_steps, 0, pass_over)
