/* One-pass CG. Each turn finds z and the direction on a layer. That completes the new z on the
 * layer behind, and that the sums on the one behind that. */
#include "src/models/host/tuned.h"
#include "src/models/host/vector_operator.h"

#ifndef ROWS3
#define ROWS3 32
#define COLS3 256
#endif
enum { MOST_COLUMNS = 2048, MOST_COLUMNS_3D = COLS3, MOST_ROWS = ROWS3 };

/* Each holds an earlier layer, which a turn replaces as it goes. The directions take turns. */
enum { HELD_Z, HELD_NEW_Z, HELD_DIRECTIONS, SLOTS = HELD_DIRECTIONS + 2 };
ASSERT_SCRATCH_HOLDS(1, SLOTS, MOST_COLUMNS, DOUBLE_LANES);
ASSERT_SCRATCH_HOLDS(MOST_ROWS + MOST_EXTRA_ROWS, SLOTS, MOST_COLUMNS_3D, DOUBLE_LANES);

enum { AHEAD, NEWEST, BEHIND, OLDEST, LAYERS };

typedef struct {
  VectorOperator a;
  double alpha, previous_alpha, older_alpha, beta, previous_beta;
  const double *d, *older_d;
  double *next_d, *x;
  bool streams, updates_x;
  Index start[LAYERS];
  bool owns[LAYERS];
  int parity;
  Doubles rz, z_energy;
} Turn;

INLINE void visit(Turn *t, const Piece *piece, Row row, Index i, bool is_edge) {
  const int variant = t->a.variant;
  const Index cell = row.offset + i, ahead = t->start[AHEAD] + cell, at = t->start[NEWEST] + cell;
  const Index behind = t->start[BEHIND] + cell, oldest = t->start[OLDEST] + cell;
  double *held_z = (double *)slot_of(piece, row, HELD_Z) + i;
  double *held_new_z = (double *)slot_of(piece, row, HELD_NEW_Z) + i;
  double *last_direction = (double *)slot_of(piece, row, HELD_DIRECTIONS + t->parity) + i;
  double *older_direction = (double *)slot_of(piece, row, HELD_DIRECTIONS + !t->parity) + i;
  prefetch_faces(&t->a, row, at, ahead);
  PREFETCH_NEXT_ROW(row, t->d + ahead);
  PREFETCH_NEXT_ROW(row, t->older_d + at);

  const VectorStar d = vector_star(variant, t->d + at, piece->pitch, DOUBLES_AT(t->d + behind),
                                   DOUBLES_AT(t->d + ahead));
  const Doubles older_d = DOUBLES_AT(t->older_d + at);
  const Doubles z =
      (d.centre - t->previous_beta * older_d) -
      t->previous_alpha * preconditioned_image(vector_faces(&t->a, behind, at, ahead), d);
  const Doubles direction = z + t->beta * d.centre;

  const VectorFaces f = vector_faces(&t->a, oldest, behind, at);
  const VectorStar directions = vector_star(variant, last_direction, scratch_pitch(piece),
                                            DOUBLES_AT(older_direction), direction);
  const Doubles new_z = DOUBLES_AT(held_z) - t->alpha * preconditioned_image(f, directions);
  if (row.is_owned && t->owns[BEHIND])
    t->rz +=
        OWN(piece, i, is_edge, (variant & SCALED ? vector_diagonal(f) * new_z : new_z) * new_z);

  /* The energy takes nothing from behind. */
  if (row.is_owned && t->owns[OLDEST])
    t->z_energy +=
        OWN(piece, i, is_edge,
            vector_energy(vector_faces(&t->a, oldest, oldest, behind),
                          vector_star(variant, held_new_z, scratch_pitch(piece), new_z, new_z)));

  DOUBLES_AT(held_z) = z;
  DOUBLES_AT(older_direction) = direction;
  DOUBLES_AT(held_new_z) = new_z;
  if (!(row.is_owned && t->owns[NEWEST]))
    return;
  store_doubles(piece, row, i, is_edge, t->streams, t->next_d + at, direction);
  if (t->updates_x) {
    PREFETCH_NEXT_ROW(row, t->x + at);
    store_doubles(piece, row, i, is_edge, false, t->x + at,
                  DOUBLES_AT(t->x + at) + (t->older_alpha * older_d + t->previous_alpha * d.centre +
                                           t->alpha * direction));
  }
}

INLINE Sums march(const Launch *launch, Band band, const Piece *piece, int variant) {
  ARGUMENTS_FROM(launch, cg_lean);
  const Scalars *s = scalars_of(launch);
  Turn turn = {.a = VECTOR_OPERATOR(arguments, variant, piece),
               .alpha = s->alpha,
               .previous_alpha = s->previous_alpha,
               .older_alpha = s->older_alpha,
               .beta = s->beta,
               .previous_beta = s->previous_beta,
               .d = arguments.d,
               .older_d = arguments.older_d,
               .next_d = arguments.next_d,
               .x = arguments.x,
               .streams = outgrows_cache(band.box),
               .updates_x = host_variant_of(launch) & UPDATES_X};
  char *scratch = cleared_scratch(piece, band);
  Sums sums = no_sums();
  for (int layer = piece->first_layer - 1; layer <= piece->end_layer + 1; layer++) {
    for (int n = 0; n < LAYERS; n++) {
      turn.start[n] = layer_start(piece, layer + NEWEST - n);
      turn.owns[n] = owns_layer(piece, layer + NEWEST - n);
    }
    turn.parity = layer & 1;
    turn.rz = turn.z_energy = (Doubles){0};
    for (int n = 0; n < piece->rows; n++) {
      const Row row = row_of(piece, scratch, n);
      FOR_EACH_VECTOR(piece, visit(&turn, piece, row, i, is_edge))
    }
    sums = sums_added(sums, sums_of(total_of(turn.rz), total_of(turn.z_energy), 0));
  }
  return sums;
}

INLINE Sums pass_over(const Launch *launch, Band band, int variant) {
  const Cut cut = {.is_deep = variant & DEEP,
                   .most_columns = variant & DEEP ? MOST_COLUMNS_3D : MOST_COLUMNS,
                   .most_rows = MOST_ROWS,
                   .lanes = DOUBLE_LANES,
                   .before = 1,
                   .after = 2,
                   .slots = SLOTS};
  Sums sums = no_sums();
  for (Piece piece = {0}; next_piece(&piece, launch, band.box, cut);)
    sums = sums_added(sums, march(launch, band, &piece, variant));
  return sums;
}

FOR_EACH_OPERATOR(PASSES, pass_over, 0);
FOR_EACH_OPERATOR(SCALED_PASSES, pass_over, SCALED);

Sums host_cg_lean(const Launch *launch, Band band) {
  ARGUMENTS_FROM(launch, cg_lean);
  const int variant = host_variant_of(launch);
  const BandKernel pass = (variant & SCALED ? SCALED_PASSES : PASSES)[OPERATOR_NUMBER(variant)];
  for (int n = 0; n < SLABS; n++)
    pass(launch, (Band){slab_around(band.box, arguments.counted, n), band.scratch});
  return pass(launch, (Band){box_overlap(band.box, arguments.counted), band.scratch});
}
