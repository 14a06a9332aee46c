/* One-pass CG. Each turn finds z and the direction on row j. That completes the new z on row j - 1,
 * and that the sums on row j - 2. */
#include "src/models/host/tuned.h"
#include "src/models/host/vector.h"

enum { MARGIN = 2, MOST_COLUMNS = 2048, SCRATCH_ROWS = 4 };
_Static_assert(SCRATCH_ROWS *SCRATCH_STRIDE(MOST_COLUMNS, 8) <= SCRATCH_BYTES, "the rows must fit");

typedef struct {
  double kx, ky, alpha, previous_alpha, older_alpha, beta, previous_beta;
  Index pitch;
  bool streams, owns[3];             /* rows j, j - 1 and j - 2 */
  const double *c[4], *d[3];         /* row j + 1 and those below it */
  const double *older_d;             /* row j */
  double *next_d, *x;                /* row j */
  double *z;                         /* row j - 1, to be replaced by row j */
  double *direction, *direction_out; /* row j - 1, and row j - 2 to be replaced by row j */
  double *new_z;                     /* row j - 2, to be replaced by row j - 1 */
  Doubles rz, z_energy;
} Turn;

INLINE Doubles preconditioned(int variant, VectorFaces f, Doubles v) {
  return variant & SCALED ? v / vector_diagonal(f) : v;
}

INLINE void visit(Turn *t, Piece piece, int i, bool is_edge, int variant, bool owns_all) {
  PREFETCH_ROW_ABOVE(t->c[0] + i, t->pitch);
  PREFETCH_ROW_ABOVE(t->d[0] + i, t->pitch);
  PREFETCH_ROW_ABOVE(t->older_d + i, t->pitch);
  if (variant & UPDATES_X)
    PREFETCH_ROW_ABOVE(t->x + i, t->pitch);
  Doubles d = DOUBLES_AT(t->d[1] + i), older_d = DOUBLES_AT(t->older_d + i);
  VectorFaces f =
      vector_faces(t->kx, t->ky, t->c[1] + i, DOUBLES_AT(t->c[2] + i), DOUBLES_AT(t->c[0] + i));
  Doubles image = vector_applied(f, t->d[1] + i, DOUBLES_AT(t->d[2] + i), DOUBLES_AT(t->d[0] + i));
  Doubles z =
      (d - t->previous_beta * older_d) - t->previous_alpha * preconditioned(variant, f, image);
  Doubles direction = z + t->beta * d;

  Doubles c_south = DOUBLES_AT(t->c[3] + i);
  f = vector_faces(t->kx, t->ky, t->c[2] + i, c_south, DOUBLES_AT(t->c[1] + i));
  image = vector_applied(f, t->direction + i, DOUBLES_AT(t->direction_out + i), direction);
  Doubles new_z = DOUBLES_AT(t->z + i) - t->alpha * preconditioned(variant, f, image);
  if (owns_all || t->owns[1]) {
    Doubles own = own_doubles(piece, i, is_edge, new_z);
    t->rz += (variant & SCALED ? vector_diagonal(f) * own : own) * own;
  }

  Doubles south = DOUBLES_AT(t->new_z + i);
  Doubles across = south - DOUBLES_AT(t->new_z + i + 1), along = south - new_z;
  Doubles east_faces = t->kx * (c_south + DOUBLES_AT(t->c[3] + i + 1));
  if (owns_all || t->owns[2])
    t->z_energy += own_doubles(
        piece, i, is_edge, south * south + east_faces * across * across + f.south * along * along);

  DOUBLES_AT(t->z + i) = z;
  DOUBLES_AT(t->direction_out + i) = direction;
  DOUBLES_AT(t->new_z + i) = new_z;
  if (owns_all || t->owns[0]) {
    store_doubles(t->next_d, piece, i, is_edge, t->streams, direction);
    if (variant & UPDATES_X)
      store_doubles(t->x, piece, i, is_edge, false,
                    DOUBLES_AT(t->x + i) +
                        (t->older_alpha * older_d + t->previous_alpha * d + t->alpha * direction));
  }
}

INLINE Sums pass_over(const Launch *launch, Band band, Piece piece, int variant) {
  ARGUMENTS_FROM(launch, cg_lean);
  const Scalars *s = scalars_of(launch);
  ScratchRows scratch = scratch_rows(band, piece, MOST_COLUMNS, SCRATCH_ROWS, sizeof(double));
  Sums sums = no_sums();
  for (int j = piece.box.lo[Y] - 1; j <= piece.box.hi[Y] + 1; j++) {
    Turn turn = {.kx = arguments.weights.along[X],
                 .ky = arguments.weights.along[Y],
                 .alpha = s->alpha,
                 .previous_alpha = s->previous_alpha,
                 .older_alpha = s->older_alpha,
                 .beta = s->beta,
                 .previous_beta = s->previous_beta,
                 .pitch = launch->parameters.frame.pitch,
                 .streams = outgrows_cache(band.box),
                 .older_d = ROW(launch, arguments.older_d, piece, j),
                 .next_d = ROW(launch, arguments.next_d, piece, j),
                 .x = ROW(launch, arguments.x, piece, j),
                 .direction = scratch_row(scratch, ~j & 1),
                 .direction_out = scratch_row(scratch, j & 1),
                 .z = scratch_row(scratch, 2),
                 .new_z = scratch_row(scratch, 3)};
    for (int n = 0; n < 4; n++)
      turn.c[n] = ROW(launch, arguments.c, piece, j + 1 - n);
    for (int n = 0; n < 3; n++) {
      turn.d[n] = ROW(launch, arguments.d, piece, j + 1 - n);
      turn.owns[n] = piece_owns_row(piece, j - n);
    }
    if (turn.owns[0] && turn.owns[2]) {
      FOR_EACH_VECTOR(piece, DOUBLE_LANES, visit(&turn, piece, i, is_edge, variant, true))
    } else {
      FOR_EACH_VECTOR(piece, DOUBLE_LANES, visit(&turn, piece, i, is_edge, variant, false))
    }
    sums = sums_added(sums, sums_of(total_of(turn.rz), total_of(turn.z_energy), 0));
  }
  return sums;
}

/* Constants let the compiler drop what a variant does not need. */
#define PASS_OF(name, sum_count, bytes, function, variant, ...)                                    \
  if (launch->kernel == KERNEL_##name)                                                             \
    sums = sums_added(sums, pass_over(launch, band, piece, variant));

static __attribute__((noinline)) Sums pass_over_box(const Launch *launch, Band band, Box box) {
  Sums sums = no_sums();
  band.box = box;
  if (box_is_empty(box))
    return sums;
  for (Piece piece = {0}; next_piece(&piece, box, MOST_COLUMNS, MARGIN, DOUBLE_LANES);) {
    CG_VARIANTS(AS_IT_IS, PASS_OF, cg_lean, , 2, 0, none, 0, CG_LEAN_TAKES)
  }
  return sums;
}

Sums host_cg_lean(const Launch *launch, Band band) {
  ARGUMENTS_FROM(launch, cg_lean);
  for (int n = 0; n < SLABS; n++)
    pass_over_box(launch, band, slab_around(band.box, arguments.counted, n));
  return pass_over_box(launch, band, box_overlap(band.box, arguments.counted));
}
