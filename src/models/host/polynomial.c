/* Several Chebyshev steps in one pass. Each step is a stage that runs one row behind the last. */
#include "src/models/host/tuned.h"
#include "src/models/host/vector.h"

enum { MOST_COLUMNS = 1024 };

/* What a stage holds of the rows that it has taken. */
enum { HELD_Z, HELD_D, HELD_ROWS = HELD_D + 2 };
_Static_assert((MOST_FUSED_STEPS * HELD_ROWS + 1) * SCRATCH_STRIDE(MOST_COLUMNS, 8) <=
                   SCRATCH_BYTES,
               "the rows must fit");

typedef struct {
  double kx, ky;
  Steps steps;
  Index pitch;
  bool streams, owns_last;
  const double *c[MOST_FUSED_STEPS + 2]; /* row j and those below it */
  double *x[MOST_FUSED_STEPS]; /* likewise, or a spare row for one that is not the piece's */
  const double *z, *d;         /* row j */
  double *next_z, *next_d;     /* the row that the last stage completes */
  ScratchRows held;
  int parity;
} Turn;

/* z - M^-1 A d. The north comes last, since it alone waits for the stage before. */
INLINE Doubles reduced(Doubles z, VectorFaces f, const double *d, Doubles south, Doubles north,
                       bool scaled) {
  if (scaled)
    return z - vector_applied(f, d, south, north) / vector_diagonal(f);
  Doubles centre = DOUBLES_AT(d);
  Doubles rest = centre + f.west * (centre - DOUBLES_AT(d - 1)) +
                 f.east * (centre - DOUBLES_AT(d + 1)) + f.south * (centre - south);
  return (z - rest) - f.north * (centre - north);
}

INLINE void visit(const Turn *t, Piece piece, int i, bool is_edge, int steps, bool scaled) {
  PREFETCH_ROW_ABOVE(t->c[0] + i, t->pitch);
  PREFETCH_ROW_ABOVE(t->z + i, t->pitch);
  PREFETCH_ROW_ABOVE(t->d + i, t->pitch);
  PREFETCH_ROW_ABOVE(t->x[steps > 1] + i, t->pitch);
  Doubles z = DOUBLES_AT(t->z + i), d = DOUBLES_AT(t->d + i);
  Doubles c_north = DOUBLES_AT(t->c[0] + i);
#pragma GCC unroll 8
  for (int n = 0; n < steps; n++) {
    double *held_z = (double *)scratch_row(t->held, n * HELD_ROWS + HELD_Z) + i;
    double *d_below = (double *)scratch_row(t->held, n * HELD_ROWS + HELD_D + t->parity) + i;
    double *d_oldest = (double *)scratch_row(t->held, n * HELD_ROWS + HELD_D + !t->parity) + i;
    VectorFaces f =
        vector_faces(t->kx, t->ky, t->c[n + 1] + i, DOUBLES_AT(t->c[n + 2] + i), c_north);
    c_north = DOUBLES_AT(t->c[n + 1] + i);

    /* In this order the compiler fuses the product with z, which is the last to arrive. */
    Doubles direction = t->steps.of[n].b * z + t->steps.of[n].a * d;
    Doubles z_below =
        reduced(DOUBLES_AT(held_z), f, d_below, DOUBLES_AT(d_oldest), direction, scaled);
    /* A stage has the direction of the one before at hand, so every second one adds both to x. */
    if (n % 2 == 1)
      store_doubles(t->x[n], piece, i, is_edge, false, DOUBLES_AT(t->x[n] + i) + d + direction);
    else if (n == steps - 1)
      store_doubles(t->x[n], piece, i, is_edge, false, DOUBLES_AT(t->x[n] + i) + direction);
    d = DOUBLES_AT(d_below);
    DOUBLES_AT(held_z) = z;
    DOUBLES_AT(d_oldest) = direction;
    z = z_below;
  }
  if (t->owns_last) {
    store_doubles(t->next_z, piece, i, is_edge, t->streams, z);
    store_doubles(t->next_d, piece, i, is_edge, t->streams, d);
  }
}

INLINE void pass_over(const Launch *launch, Band band, Piece piece, int steps, bool scaled) {
  ARGUMENTS_FROM(launch, cheby_steps);
  Turn turn = {.kx = arguments.weights.along[X],
               .ky = arguments.weights.along[Y],
               .steps = arguments.steps,
               .pitch = launch->parameters.frame.pitch,
               .streams = outgrows_cache(band.box),
               .held =
                   scratch_rows(band, piece, MOST_COLUMNS, steps * HELD_ROWS + 1, sizeof(double))};
  double *spare = scratch_row(turn.held, steps * HELD_ROWS);
  int lowest = piece.box.lo[Y] - steps;
  for (int j = lowest; j < piece.box.hi[Y] + steps; j++) {
    int last = max_int(j - steps, lowest);
    for (int n = 0; n < steps + 2; n++)
      turn.c[n] = ROW(launch, arguments.c, piece, max_int(j - n, lowest));
    for (int n = 0; n < steps; n++)
      turn.x[n] = piece_owns_row(piece, j - n) ? ROW(launch, arguments.x, piece, j - n) : spare;
    turn.z = ROW(launch, arguments.z, piece, j);
    turn.d = ROW(launch, arguments.d, piece, j);
    turn.next_z = ROW(launch, arguments.next_z, piece, last);
    turn.next_d = ROW(launch, arguments.next_d, piece, last);
    turn.owns_last = piece_owns_row(piece, last);
    turn.parity = j & 1;
    FOR_EACH_VECTOR(piece, DOUBLE_LANES, visit(&turn, piece, i, is_edge, steps, scaled))
  }
}

/* Constants let the compiler unroll the stages. */
#define PASS_OF(count)                                                                             \
  case count:                                                                                      \
    if (launch->kernel == KERNEL_cheby_steps_diag)                                                 \
      pass_over(launch, band, piece, count, true);                                                 \
    else                                                                                           \
      pass_over(launch, band, piece, count, false);                                                \
    break;

Sums host_cheby_steps(const Launch *launch, Band band) {
  _Static_assert(MOST_FUSED_STEPS == 6, "each number of steps needs its case");
  ARGUMENTS_FROM(launch, cheby_steps);
  int steps = arguments.steps.count;
  for (Piece piece = {0}; next_piece(&piece, band.box, MOST_COLUMNS, steps, DOUBLE_LANES);)
    switch (steps) { PASS_OF(1) PASS_OF(2) PASS_OF(3) PASS_OF(4) PASS_OF(5) PASS_OF(6) }
  return no_sums();
}
