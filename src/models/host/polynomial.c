/* Several Chebyshev steps in one pass. Each step is a stage that runs one layer behind the last. */
#include "src/models/host/tuned.h"
#include "src/models/host/vector_operator.h"

enum { MOST_COLUMNS = 1024, MOST_COLUMNS_3D = 256, MOST_ROWS = 64 };

/* A stage's slots of scratch: its last layer of z, and its last two of d. */
enum { HELD_Z, HELD_D, STAGE_SLOTS = HELD_D + 2 };
ASSERT_SCRATCH_HOLDS(1, MOST_FUSED_STEPS *STAGE_SLOTS, MOST_COLUMNS, DOUBLE_LANES);
ASSERT_SCRATCH_HOLDS(MOST_ROWS + MOST_EXTRA_ROWS, MOST_FUSED_STEPS_3D *STAGE_SLOTS, MOST_COLUMNS_3D,
                     DOUBLE_LANES);

typedef struct {
  VectorOperator a;
  Steps steps;
  const double *z, *d;
  double *next_z, *next_d, *x;
  bool streams;
  Index start[MOST_FUSED_STEPS + 2]; /* of the newest layer, and those behind it */
  Index result;                      /* the start of the layer that the last stage completes */
  bool owns[MOST_FUSED_STEPS], owns_result;
  int parity;
} Turn;

INLINE int most_steps(int variant) {
  return variant & THREE_D ? MOST_FUSED_STEPS_3D : MOST_FUSED_STEPS;
}

/* z - M^-1 A d, in the order that waits least for the stage before. */
INLINE Doubles reduced(Doubles z, VectorFaces f, VectorStar d) {
  if (f.variant & SCALED)
    return z - preconditioned_product(f, d);
  return (z - applied_so_far(f, d)) - f.ahead * (d.centre - d.ahead);
}

INLINE void visit(const Turn *t, const Piece *piece, Row row, Index i, bool is_edge, int steps) {
  const int variant = t->a.variant;
  const Index cell = row.offset + i, newest = t->start[0] + cell;
  prefetch_faces(&t->a, row, t->start[1] + cell, newest);
  PREFETCH_NEXT_ROW(row, t->z + newest);
  PREFETCH_NEXT_ROW(row, t->d + newest);
  PREFETCH_NEXT_ROW(row, t->x + (steps > 1 ? t->start[1] : t->start[0]) + cell);
  Doubles z = DOUBLES_AT(t->z + newest), d = DOUBLES_AT(t->d + newest);
  const int most = most_steps(variant);
#pragma GCC unroll 8
  for (int n = 0; n < most; n++) {
    double *held_z = (double *)slot_of(piece, row, n * STAGE_SLOTS + HELD_Z) + i;
    double *last_d = (double *)slot_of(piece, row, n * STAGE_SLOTS + HELD_D + t->parity) + i;
    double *older_d = (double *)slot_of(piece, row, n * STAGE_SLOTS + HELD_D + !t->parity) + i;
    double *x = t->x + t->start[n] + cell;
    const VectorFaces f =
        vector_faces(&t->a, t->start[n + 2] + cell, t->start[n + 1] + cell, t->start[n] + cell);

    /* In this order the compiler fuses the product with z, which is the last to arrive. */
    const Doubles direction = t->steps.of[n].b * z + t->steps.of[n].a * d;
    const VectorStar directions =
        vector_star(variant, last_d, scratch_pitch(piece), DOUBLES_AT(older_d), direction);
    const Doubles z_behind = reduced(DOUBLES_AT(held_z), f, directions);
    /* A stage has the direction of the one before at hand, so every second one adds both to x. */
    if ((n % 2 == 1 || n == steps - 1) && row.is_owned && t->owns[n])
      store_doubles(piece, row, i, is_edge, false, x,
                    (n % 2 == 1 ? DOUBLES_AT(x) + d : DOUBLES_AT(x)) + direction);
    DOUBLES_AT(held_z) = z;
    DOUBLES_AT(older_d) = direction;
    d = directions.centre;
    z = z_behind;
    if (n == steps - 1)
      break;
  }
  if (row.is_owned && t->owns_result) {
    store_doubles(piece, row, i, is_edge, t->streams, t->next_z + t->result + cell, z);
    store_doubles(piece, row, i, is_edge, t->streams, t->next_d + t->result + cell, d);
  }
}

INLINE void march(const Launch *launch, Band band, const Piece *piece, int variant, int steps) {
  ARGUMENTS_FROM(launch, cheby_steps);
  Turn turn = {.a = VECTOR_OPERATOR(arguments, variant, piece->pitch),
               .steps = arguments.steps,
               .z = arguments.z,
               .d = arguments.d,
               .next_z = arguments.next_z,
               .next_d = arguments.next_d,
               .x = arguments.x,
               .streams = outgrows_cache(band.box)};
  char *scratch = cleared_scratch(piece, band);
  const int lowest = piece->first_layer - steps;
  for (int layer = lowest; layer < piece->end_layer + steps; layer++) {
    for (int n = 0; n < most_steps(variant) + 2; n++)
      turn.start[n] = layer_start(piece, max_int(layer - n, lowest));
    for (int n = 0; n < most_steps(variant); n++)
      turn.owns[n] = owns_layer(piece, layer - n);
    turn.result = layer_start(piece, layer - steps);
    turn.owns_result = owns_layer(piece, layer - steps);
    turn.parity = layer & 1;
    for (int n = 0; n < piece->rows; n++) {
      const Row row = row_of(piece, scratch, n);
      FOR_EACH_VECTOR(piece, visit(&turn, piece, row, i, is_edge, steps))
    }
  }
}

SPECIALISED Sums take_steps(const Launch *launch, Band band, int variant, int steps) {
  const Cut cut = {.is_3d = variant & THREE_D,
                   .most_columns = variant & THREE_D ? MOST_COLUMNS_3D : MOST_COLUMNS,
                   .most_rows = MOST_ROWS,
                   .lanes = DOUBLE_LANES,
                   .before = steps,
                   .after = steps,
                   .slots = most_steps(variant) * STAGE_SLOTS};
  for (Piece piece = {0}; next_piece(&piece, launch, band.box, cut);)
    march(launch, band, &piece, variant, steps);
  return no_sums();
}

#define CASE_OF(count)                                                                             \
  case count:                                                                                      \
    return take_steps(launch, band, variant, count);

/* A constant number of steps is up to a tenth faster, but slow to compile, so only the plain 2D
 * operator gets it. */
INLINE Sums pass_over(const Launch *launch, Band band, int variant) {
  _Static_assert(MOST_FUSED_STEPS == 8, "each number of steps needs its case");
  ARGUMENTS_FROM(launch, cheby_steps);
  if (variant & (THREE_D | STORED))
    return take_steps(launch, band, variant, arguments.steps.count);
  switch (arguments.steps.count) {
    CASE_OF(1) CASE_OF(2) CASE_OF(3) CASE_OF(4) CASE_OF(5) CASE_OF(6) CASE_OF(7) CASE_OF(8)
  }
  return no_sums();
}

PRECONDITIONERS(DEFINE_COPY, cheby_steps, 0, pass_over)
