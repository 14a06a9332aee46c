#include "io/fields/tile_reader.h"

#include <float.h>
#include <math.h>
#include <pthread.h>

#include "io/fields/field_arrays.h"
#include "src/base/bands.h"
#include "src/base/parallel_copy.h"

/* Three fields of a piece fit a core's cache. A thread with fewer pieces is not worth starting. */
enum { PIECE_CELLS = 1 << 14, LEAST_PIECES = 4 };

/* One thread's pieces of a box. */
typedef struct Share {
  const FieldReader *reader;
  Box box;
  void (*work)(struct Share *share, Box piece);
  unsigned spare_fields; /* for which it needs arrays of its own, of a piece's size */
  double *const *fields; /* for the whole box */
  TealeafField heat;

  bool is_direct, has_failed;
  int piece_cells, first, end;
  FieldArrays spare;
  Survey survey;
} Share;

static void fetch(Share *share, TealeafField field, Box piece, double *values) {
  if (!field_reader_has(share->reader, field))
    for (int64_t n = 0, cells = box_cells(piece); n < cells; n++)
      values[n] = field == TEALEAF_DENSITY;
  else if (share->is_direct)
    share->has_failed |= !field_reader_read_directly(share->reader, field, piece, values);
  else
    field_reader_read(share->reader, field, piece, values);
}

static void *work_on_share(void *given) {
  Share *share = given;
  for (int number = share->first; number < share->end && !share->has_failed; number++)
    share->work(share, piece_of(share->box, share->piece_cells, number));
  return NULL;
}

static void add_survey(Survey *sum, const Survey *part) {
  for (ChecksumKind kind = 0; kind < CHECKSUM_COUNT; kind++)
    sum->checksums.of[kind] += part->checksums.of[kind];
  sum->wrong |= part->wrong;
  sum->product_overflows |= part->product_overflows;
  sum->differs_as_doubles |= part->differs_as_doubles;
  sum->differs_as_singles |= part->differs_as_singles;
}

/* Returns false if a direct read failed. */
static bool share_out(Context *context, Share *whole, bool is_direct) {
  const int piece_cells = is_direct ? PIECE_CELLS : BAND_CELLS;
  const int64_t pieces = piece_count(whole->box, piece_cells);
  const int count =
      is_direct ? max_int(1, min_int(copier_count(), (int)(pieces / LEAST_PIECES))) : 1;
  Share shares[MOST_COPIERS];
  for (int n = 0; n < count; n++) {
    shares[n] = *whole;
    shares[n].is_direct = is_direct;
    shares[n].piece_cells = piece_cells;
    shares[n].first = (int)(pieces * n / count);
    shares[n].end = (int)(pieces * (n + 1) / count);
    shares[n].spare = field_arrays_create(context, whole->spare_fields, piece_cells);
  }
  pthread_t threads[MOST_COPIERS];
  bool has_thread[MOST_COPIERS] = {0}, has_failed = false;
  for (int n = 1; n < count; n++)
    has_thread[n] = pthread_create(&threads[n], NULL, work_on_share, &shares[n]) == 0;
  Survey sum = {0};
  for (int n = 0; n < count; n++) {
    if (has_thread[n])
      pthread_join(threads[n], NULL);
    else
      work_on_share(&shares[n]);
    has_failed |= shares[n].has_failed;
    add_survey(&sum, &shares[n].survey);
    field_arrays_destroy(&shares[n].spare);
  }
  if (!has_failed)
    whole->survey = sum;
  return !has_failed;
}

/* Only the calling thread may use HDF5 or fail, so it does again what the others could not. */
static void work_on_box(Context *context, Share *whole) {
  if (!field_reader_suits_direct_reads(whole->reader, whole->box) ||
      !share_out(context, whole, true))
    share_out(context, whole, false);
}

/* ---- Surveying. With no early returns, these are vector loops. ---- */

bool values_are_allowed(TealeafField field, const double *values, int64_t count) {
  const double least = allowed_in(field).least;
  int64_t inside = 0;
  for (int64_t n = 0; n < count; n++)
    inside += (values[n] >= least) & (values[n] <= DBL_MAX);
  return inside == count;
}

static bool products_are_finite(const double *density, const double *energy, int64_t count) {
  int64_t finite = 0;
  for (int64_t n = 0; n < count; n++)
    finite += fabs(density[n] * energy[n]) <= DBL_MAX;
  return finite == count;
}

static bool heat_fields_agree(double *const *of, int64_t count, double epsilon) {
  const double *density = of[TEALEAF_DENSITY], *energy = of[TEALEAF_ENERGY],
               *temperature = of[TEALEAF_TEMPERATURE];
  int64_t agreeing = 0;
  for (int64_t n = 0; n < count; n++)
    agreeing += fabs(density[n] * energy[n] - temperature[n]) <= 4 * epsilon * fabs(temperature[n]);
  return agreeing == count;
}

static bool are_single(const double *values, int64_t count) {
  int64_t single = 0;
  for (int64_t n = 0; n < count; n++)
    single += (float)values[n] == values[n];
  return single == count;
}

static void survey_piece(Share *share, Box piece) {
  const FieldReader *reader = share->reader;
  Survey *survey = &share->survey;
  double *const *of = share->spare.of;
  const int64_t cells = box_cells(piece);
  for (int field = 0; field < CELL_FIELDS; field++) {
    if (!of[field])
      continue;
    fetch(share, field, piece, of[field]);
    survey->wrong |= values_are_allowed(field, of[field], cells) ? 0 : 1U << field;
    if (field_reader_header(reader) && field_reader_has(reader, field))
      checksums_add(&survey->checksums, field, field_reader_shape(reader), piece, of[field]);
  }
  if (!of[TEALEAF_ENERGY])
    return;
  survey->product_overflows |= !products_are_finite(of[TEALEAF_DENSITY], of[TEALEAF_ENERGY], cells);
  if (!of[TEALEAF_TEMPERATURE])
    return;
  survey->differs_as_doubles |= !heat_fields_agree(of, cells, DBL_EPSILON);
  survey->differs_as_singles = survey->differs_as_singles ||
                               !are_single(of[TEALEAF_TEMPERATURE], cells) ||
                               !heat_fields_agree(of, cells, FLT_EPSILON);
}

Survey tile_survey(Context *context, const FieldReader *reader, Box tile) {
  Share whole = {.reader = reader,
                 .box = tile,
                 .work = survey_piece,
                 .spare_fields = field_reader_fields(reader) | 1U << TEALEAF_DENSITY};
  work_on_box(context, &whole);
  return whole.survey;
}

/* ---- Reading ---- */

static void read_piece(Share *share, Box piece) {
  const int64_t at = index_in(frame_of(share->box), piece.lo[X], piece.lo[Y], piece.lo[Z]);
  double *const *fields = share->fields;
  for (int field = 0; field < CELL_FIELDS; field++)
    if (fields[field])
      fetch(share, field == TEALEAF_TEMPERATURE ? (int)share->heat : field, piece,
            fields[field] + at);
  double *heat = fields[TEALEAF_TEMPERATURE];
  const double *density = fields[TEALEAF_DENSITY];
  if (heat && density && share->heat == TEALEAF_ENERGY)
    for (int64_t n = at, end = at + box_cells(piece); n < end; n++)
      heat[n] *= density[n];
}

void tile_read(Context *context, const FieldReader *reader, TealeafField heat, Box box,
               double *const *fields) {
  Share whole = {.reader = reader, .box = box, .work = read_piece, .fields = fields, .heat = heat};
  work_on_box(context, &whole);
}
