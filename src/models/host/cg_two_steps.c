/* Two iterations of CG in 2D, and the sums for two more, as a march (see piece.h). Each turn
 * recovers the old z on one layer. Each later product with A runs one layer behind the last, and
 * the A-weighted sums last of all. dz is finish.h's s: what the last step subtracted from z. */
#include "src/models/host/tuned.h"
#include "src/models/host/vector_operator.h"

enum { MOST_COLUMNS = 2048 };

/* Slots of scratch. Each holds an earlier layer, which a turn overwrites. Pairs alternate. */
enum { HELD_W, FIRST, SECOND = FIRST + 2, NEW_Z = SECOND + 2, DZ = NEW_Z + 2, SLOTS = DZ + 2 };
ASSERT_SCRATCH_HOLDS(1, SLOTS, MOST_COLUMNS, DOUBLE_LANES);

enum { LAYERS = 5 };

typedef struct {
  VectorOperator a;
  cg_two_steps_arguments fields;
  Scalars s;
  bool streams;
  Index ahead, start[LAYERS]; /* of the newest layer, and those behind it */
  bool owns[LAYERS];
  int parity;
  Doubles sums[MOST_SUMS];
} Turn;

INLINE double *held(const Piece *piece, Row row, int slot, Index i) {
  return (double *)slot_of(piece, row, slot) + i;
}

/* Stores a layer of v in a pair of slots, and returns the stencil's values on the layer before. */
INLINE VectorStar take(const Turn *t, const Piece *piece, Row row, Index i, int slots, Doubles v) {
  double *older = held(piece, row, slots + !t->parity, i);
  const VectorStar star = vector_star(t->a.variant, held(piece, row, slots + t->parity, i),
                                      scratch_pitch(piece), DOUBLES_AT(older), v);
  DOUBLES_AT(older) = v;
  return star;
}

INLINE void add_energies(Turn *t, Doubles weight, Doubles w, Doubles dz) {
  const Doubles weighted_w = weight * w;
  t->sums[SAS] += weight * dz * dz;
  t->sums[WAS] += weighted_w * dz;
  t->sums[WAW] += weighted_w * w;
}

INLINE void visit(Turn *t, const Piece *piece, Row row, Index i, bool is_edge, bool owns_all) {
  const cg_two_steps_arguments *f = &t->fields;
  const Scalars *s = &t->s;
  const int variant = t->a.variant;
  const Index ahead = t->ahead + i;
#define AT(n) (t->start[n] + i)
#define FACES_ON(n) vector_faces(&t->a, AT((n) + 1), AT(n), (n) > 0 ? AT((n) - ((n) > 0)) : ahead)
#define OWNS(n) (owns_all || t->owns[n])
#define OWN_PART(v) OWN(piece, i, is_edge, v)
  prefetch_faces(&t->a, row, AT(0), ahead);
  PREFETCH_NEXT_ROW(row, f->d + ahead);
  PREFETCH_NEXT_ROW(row, f->older_d + AT(0));
  const VectorStar last = vector_star(variant, f->d + AT(0), t->a.pitch, DOUBLES_AT(f->d + AT(1)),
                                      DOUBLES_AT(f->d + ahead));
  const Doubles old_z = (last.centre - s->older_beta * DOUBLES_AT(f->older_d + AT(0))) -
                        s->older_alpha * preconditioned_product(FACES_ON(0), last);

  const VectorStar first = take(t, piece, row, i, FIRST, old_z + s->previous_beta * last.centre);
  const Doubles middle_z = (first.centre - s->previous_beta * last.behind) -
                           s->previous_alpha * preconditioned_product(FACES_ON(1), first);

  const VectorStar second = take(t, piece, row, i, SECOND, middle_z + s->beta * first.centre);
  const Doubles newest_dz = s->alpha * preconditioned_product(FACES_ON(2), second);
  if (OWNS(1)) {
    store_doubles(piece, row, i, is_edge, t->streams, f->next_older_d + AT(1), first.centre);
    store_doubles(piece, row, i, is_edge, t->streams, f->next_d + AT(1), second.ahead);
  }
  if ((variant & UPDATES_X) && OWNS(1)) {
    const Doubles steps = s->oldest_alpha * DOUBLES_AT(f->older_d + AT(1)) +
                          s->older_alpha * last.behind + s->previous_alpha * first.centre +
                          s->alpha * second.ahead;
    PREFETCH_NEXT_ROW(row, f->x + AT(1));
    store_doubles(piece, row, i, is_edge, false, f->x + AT(1), DOUBLES_AT(f->x + AT(1)) + steps);
  }

  const VectorFaces faces = FACES_ON(3);
  const VectorStar z =
      take(t, piece, row, i, NEW_Z, (second.centre - s->beta * first.behind) - newest_dz);
  const Doubles w = s->w_scale * preconditioned_product(faces, z);
  const Doubles dz = DOUBLES_AT(held(piece, row, DZ + t->parity, i));
  if (OWNS(3)) {
    const Doubles weight = variant & SCALED ? vector_diagonal(faces) : (Doubles){0} + 1;
    const Doubles own_z = OWN_PART(z.centre), own_w = OWN_PART(w), own_dz = OWN_PART(dz);
    t->sums[ZZ] += weight * own_z * own_z;
    t->sums[ZS] += weight * own_z * own_dz;
    t->sums[ZW] += weight * own_z * own_w;
    t->sums[SS] += weight * own_dz * own_dz;
    t->sums[WS] += weight * own_w * own_dz;
    t->sums[WW] += weight * own_w * own_w;
    if (variant & (SCALED | STORED))
      add_energies(t, faces.mass, own_w, own_dz);
  }

  double *old_w = held(piece, row, HELD_W, i), *old_dz = held(piece, row, DZ + !t->parity, i);
  if (OWNS(4)) {
    /* v.Av does not use the layer behind, so any values will do for it. */
    const VectorFaces k = vector_faces(&t->a, AT(4), AT(4), AT(3));
    const VectorStar ws = vector_star(variant, old_w, scratch_pitch(piece), w, w);
    const VectorStar dzs = vector_star(variant, old_dz, scratch_pitch(piece), dz, dz);
#define ADD_FACE(side)                                                                             \
  add_energies(t, k.side, OWN_PART(ws.centre - ws.side), OWN_PART(dzs.centre - dzs.side))
    ADD_FACE(east);
    ADD_FACE(ahead);
  }
  DOUBLES_AT(old_w) = w;
  DOUBLES_AT(old_dz) = newest_dz;
}

INLINE Sums march(const Launch *launch, Band band, const Piece *piece, int variant) {
  ARGUMENTS_FROM(launch, cg_two_steps);
  Turn turn = {.a = VECTOR_OPERATOR(arguments, variant, piece->pitch),
               .fields = arguments,
               .s = *scalars_of(launch),
               .streams = outgrows_cache(band.box)};
  char *scratch = cleared_scratch(piece, band);
  Sums sums = no_sums();
  FOR_EACH_STRETCH(piece, stretch, piece->first_layer - 3, piece->end_layer + LAYERS - 1) {
    const int layer = stretch.layer;
    const Row row = row_of(piece, scratch, 0, stretch);
    turn.ahead = layer_start(piece, layer + 1);
    for (int n = 0; n < LAYERS; n++) {
      turn.start[n] = layer_start(piece, layer - n);
      turn.owns[n] = owns_layer(piece, layer - n);
    }
    turn.parity = layer & 1;
#define CLEAR(n) turn.sums[n] = (Doubles){0};
    EACH_SUM(9, CLEAR)
    if (turn.owns[1] && turn.owns[LAYERS - 1]) {
      FOR_EACH_VECTOR(piece, row, visit(&turn, piece, row, i, is_edge, true))
    } else {
      FOR_EACH_VECTOR(piece, row, visit(&turn, piece, row, i, is_edge, false))
    }
#define ADD_UP(n) sums.of[n] += total_of(turn.sums[n]);
    EACH_SUM(9, ADD_UP)
  }
  return variant & (SCALED | STORED) ? sums : with_unit_masses(sums);
}

SPECIALISED Sums pass_over(const Launch *launch, Band band, int variant) {
  const Cut cut = {.most_columns = MOST_COLUMNS,
                   .lanes = DOUBLE_LANES,
                   .before = 3,
                   .after = 4,
                   .slots = SLOTS,
                   .layers = 1};
  ARGUMENTS_FROM(launch, cg_two_steps);
  Sums sums;
  for (int n = 0; n <= SLABS; n++) {
    const Band part = part_of(band, arguments.counted, n);
    sums = no_sums();
    for (Piece piece = {0}; next_piece(&piece, launch, part.box, cut);)
      sums = sums_added(sums, march(launch, part, &piece, variant));
  }
  return sums;
}

CG_VARIANTS_IN_2D(DEFINE_COPY, cg_two_steps, 0, pass_over)
