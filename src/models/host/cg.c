/* One-pass CG, as a march (see piece.h). Each turn finds z and the direction on one layer, the new
 * z one layer behind, and z.Az two layers behind. */
#include "src/models/host/tuned.h"
#include "src/models/host/vector_operator.h"

enum { MOST_COLUMNS = 2048, MOST_COLUMNS_3D = 256, MOST_ROWS = 64 };

/* Slots of scratch. Each holds an earlier layer, which a turn overwrites as it goes. The two for
 * the directions alternate. */
enum { HELD_Z, HELD_NEW_Z, HELD_DIRECTIONS, SLOTS = HELD_DIRECTIONS + 2 };
ASSERT_SCRATCH_HOLDS(1, SLOTS, MOST_COLUMNS, DOUBLE_LANES);
ASSERT_SCRATCH_HOLDS(MOST_ROWS + MOST_EXTRA_ROWS, SLOTS, MOST_COLUMNS_3D, DOUBLE_LANES);

enum { AHEAD, NEWEST, BEHIND, OLDEST, LAYERS };

/* cg_pass uses z and next_z. cg_lean uses older_d instead. */
typedef struct {
  VectorOperator a;
  const double *z, *d, *older_d;
  double *next_z, *next_d, *x;
  Box counted;
} Fields;

typedef struct {
  Fields fields;
  double alpha, previous_alpha, older_alpha, beta, previous_beta;
  bool streams;
  Index start[LAYERS];
  bool owns[LAYERS];
  int parity;
  Doubles rz, z_energy;
} Turn;

INLINE Fields fields_of(const Launch *launch, int variant) {
  const Index pitch = launch->parameters.frame.pitch;
  if (KEEPS_Z(variant)) {
    ARGUMENTS_FROM(launch, cg_pass);
    return (Fields){.a = VECTOR_OPERATOR(arguments, variant, pitch),
                    .z = arguments.z,
                    .d = arguments.d,
                    .next_z = arguments.next_z,
                    .next_d = arguments.next_d,
                    .x = arguments.x,
                    .counted = arguments.counted};
  }
  ARGUMENTS_FROM(launch, cg_lean);
  return (Fields){.a = VECTOR_OPERATOR(arguments, variant, pitch),
                  .d = arguments.d,
                  .older_d = arguments.older_d,
                  .next_d = arguments.next_d,
                  .x = arguments.x,
                  .counted = arguments.counted};
}

/* Reads z, or for cg_lean recovers it from the last two directions. */
INLINE Doubles newest_z(const Turn *t, Row row, Index behind, Index at, Index ahead) {
  const Fields *f = &t->fields;
  if (KEEPS_Z(f->a.variant)) {
    prefetch_faces(&f->a, row, behind, at);
    PREFETCH_NEXT_ROW(row, f->d + at);
    PREFETCH_NEXT_ROW(row, f->z + at);
    return DOUBLES_AT(f->z + at);
  }
  prefetch_faces(&f->a, row, at, ahead);
  PREFETCH_NEXT_ROW(row, f->d + ahead);
  PREFETCH_NEXT_ROW(row, f->older_d + at);
  const VectorStar d = vector_star(f->a.variant, f->d + at, f->a.pitch, DOUBLES_AT(f->d + behind),
                                   DOUBLES_AT(f->d + ahead));
  return (d.centre - t->previous_beta * DOUBLES_AT(f->older_d + at)) -
         t->previous_alpha * preconditioned_product(vector_faces(&f->a, behind, at, ahead), d);
}

INLINE void visit(Turn *t, const Piece *piece, Row row, Index i, bool is_edge, bool owns_all) {
  const Fields *f = &t->fields;
  const int variant = f->a.variant;
  const Index cell = row.offset + i, ahead = t->start[AHEAD] + cell, at = t->start[NEWEST] + cell;
  const Index behind = t->start[BEHIND] + cell, oldest = t->start[OLDEST] + cell;
  double *held_z = (double *)slot_of(piece, row, HELD_Z) + i;
  double *held_new_z = (double *)slot_of(piece, row, HELD_NEW_Z) + i;
  double *last_direction = (double *)slot_of(piece, row, HELD_DIRECTIONS + t->parity) + i;
  double *older_direction = (double *)slot_of(piece, row, HELD_DIRECTIONS + !t->parity) + i;

  const Doubles z = newest_z(t, row, behind, at, ahead), d = DOUBLES_AT(f->d + at);
  const Doubles direction = z + t->beta * d;

  const VectorFaces faces = vector_faces(&f->a, oldest, behind, at);
  const VectorStar directions = vector_star(variant, last_direction, scratch_pitch(piece),
                                            DOUBLES_AT(older_direction), direction);
  const Doubles new_z = DOUBLES_AT(KEEPS_Z(variant) ? f->z + behind : held_z) -
                        t->alpha * preconditioned_product(faces, directions);

  if (owns_all || (row.is_owned && t->owns[OLDEST])) {
    /* v.Av does not use the layer behind, so any values will do for it. */
    const VectorStar star = vector_star(variant, held_new_z, scratch_pitch(piece), new_z, new_z);
    t->z_energy +=
        OWN(piece, i, is_edge, vector_energy(vector_faces(&f->a, oldest, oldest, behind), star));
  }
  if (owns_all || (row.is_owned && t->owns[BEHIND])) {
    const Doubles new_r = variant & SCALED ? vector_diagonal(faces) * new_z : new_z;
    t->rz += OWN(piece, i, is_edge, new_r * new_z);
  }

  if (!KEEPS_Z(variant))
    DOUBLES_AT(held_z) = z;
  DOUBLES_AT(older_direction) = direction;
  DOUBLES_AT(held_new_z) = new_z;
  if (!(owns_all || (row.is_owned && t->owns[NEWEST])))
    return;
  if (!KEEPS_Z(variant))
    store_doubles(piece, row, i, is_edge, t->streams, f->next_d + at, direction);
  if (variant & UPDATES_X) {
    Doubles steps = t->previous_alpha * d;
    if (!KEEPS_Z(variant))
      steps += t->older_alpha * DOUBLES_AT(f->older_d + at);
    PREFETCH_NEXT_ROW(row, f->x + at);
    store_doubles(piece, row, i, is_edge, false, f->x + at,
                  DOUBLES_AT(f->x + at) + (steps + t->alpha * direction));
  }
}

INLINE Sums march(const Launch *launch, Band band, const Piece *piece, int variant) {
  const Scalars *s = scalars_of(launch);
  Turn turn = {.fields = fields_of(launch, variant),
               .alpha = s->alpha,
               .previous_alpha = s->previous_alpha,
               .older_alpha = s->older_alpha,
               .beta = s->beta,
               .previous_beta = s->previous_beta,
               .streams = outgrows_cache(band.box)};
  char *scratch = cleared_scratch(piece, band);
  Sums sums = no_sums();
  FOR_EACH_STRETCH(piece, stretch, piece->first_layer - 1, piece->end_layer + 2) {
    const int layer = stretch.layer;
    for (int n = 0; n < LAYERS; n++) {
      turn.start[n] = layer_start(piece, layer + NEWEST - n);
      turn.owns[n] = owns_layer(piece, layer + NEWEST - n);
    }
    turn.parity = layer & 1;
    turn.rz = turn.z_energy = (Doubles){0};
    for (int n = 0; n < piece->rows; n++) {
      const Row row = row_of(piece, scratch, n, stretch);
      if (row.is_owned && turn.owns[NEWEST] && turn.owns[OLDEST]) {
        FOR_EACH_VECTOR(piece, row, visit(&turn, piece, row, i, is_edge, true))
      } else {
        FOR_EACH_VECTOR(piece, row, visit(&turn, piece, row, i, is_edge, false))
      }
      if (KEEPS_Z(variant) && row.is_owned && turn.owns[BEHIND]) {
        store_slot(piece, row, HELD_NEW_Z, turn.streams, turn.fields.next_z + turn.start[BEHIND]);
        store_slot(piece, row, HELD_DIRECTIONS + turn.parity, turn.streams,
                   turn.fields.next_d + turn.start[BEHIND]);
      }
    }
    sums = sums_added(sums, sums_of(total_of(turn.rz), total_of(turn.z_energy), 0));
  }
  return sums;
}

SPECIALISED Sums pass_over(const Launch *launch, Band band, int variant) {
  const Cut cut = {.is_3d = variant & THREE_D,
                   .most_columns = variant & THREE_D ? MOST_COLUMNS_3D : MOST_COLUMNS,
                   .most_rows = MOST_ROWS,
                   .lanes = DOUBLE_LANES,
                   .before = 1,
                   .after = 2,
                   .slots = SLOTS,
                   .layers = 1};
  Sums sums;
  for (int n = 0; n <= SLABS; n++) {
    const Band part = part_of(band, fields_of(launch, variant).counted, n);
    sums = no_sums();
    for (Piece piece = {0}; next_piece(&piece, launch, part.box, cut);)
      sums = sums_added(sums, march(launch, part, &piece, variant));
  }
  return sums;
}

ONE_PASS_COPIES(DEFINE_COPY, pass_over)
