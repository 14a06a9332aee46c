#include "library/cells.h"

#include "comms/ranks.h"
#include "src/base/memory.h"

static void give(Tealeaf *run, TealeafField field, Origin origin) {
  run->has_bad_change |= (unsigned)field >= CELL_FIELDS;
  REQUIRE(run, (unsigned)field < CELL_FIELDS, "there is no field number %d to give", (int)field);
  run->given[field] = origin;
}

static void check_array(Tealeaf *run, const TealeafArray *array) {
  const bool has_values = array && array->values;
  const bool is_sound = has_values
                            ? (unsigned)array->type <= TEALEAF_INT64
                            : array && run->is_planned && box_is_empty(box_from(run->info.tile));
  run->has_bad_change |= !is_sound;
  REQUIRE(run, is_sound, has_values ? "an array's type is not a TealeafType" : NO_ARRAY);
}

void run_give_array(Tealeaf *run, TealeafField field, const TealeafArray *array) {
  check_array(run, array);
  give(run, field, (Origin){array->values ? FROM_ARRAY : FROM_NOWHERE, .array = *array});
}

/* Each label becomes a state, which paints nothing. */
void run_give_labels(Tealeaf *run, const TealeafArray *labels, const double *conductivities,
                     int count) {
  enum { MOST_LABELS = 1 << 16 };
  Problem *problem = &run->problem;
  REQUIRE(run, run->is_planned && !run->is_started,
          "labels are given between tealeaf_plan and tealeaf_start");
  REQUIRE(run, !problem_has_cells(problem),
          "labels take the place of the deck's states, so it must have none");
  check_array(run, labels);
  REQUIRE(run, labels->type != TEALEAF_DOUBLES && labels->type != TEALEAF_FLOATS,
          "labels must be whole numbers");
  REQUIRE(run, conductivities && count > 0 && count <= MOST_LABELS,
          "labels need from 1 to %d conductivities", MOST_LABELS);
  State *states = allocate(&run->context, count, sizeof *states);
  for (int label = 0; label < count; label++) {
    const double c = conductivities[label];
    REQUIRE(run, isnan(c) || c == 0 || (c > 0 && isnormal(c)),
            "the conductivity of label %d is %g; it must be %s", label, c,
            allowed_in(TEALEAF_CONDUCTIVITY).words);
    states[label] = (State){.number = label + 1,
                            .given = 1U << TEALEAF_CONDUCTIVITY,
                            .density = 1,
                            .conductivity.number = isnan(c) ? -1 - label : c};
  }
  problem->states = states;
  problem->state_count = count;
  problem->is_family = false;
  run->labels = *labels;
  run->has_labels = true;
}

void run_give_uniform(Tealeaf *run, TealeafField field, double value) {
  give(run, field, (Origin){FROM_NUMBER, .number = value});
}

void run_give_by(Tealeaf *run, TealeafSource source, void *user, unsigned fields) {
  run->source = source;
  run->source_user = user;
  run->source_fields = fields & (NEEDED_FIELDS | MATERIAL_FIELDS);
}

static void read_from_source(void *self, Box box, double *const *fields) {
  const Tealeaf *run = self;
  run->source(run->source_user, box_for_caller(box), fields);
}

/* What the caller gives on this rank. */
static Origins given_origins(Tealeaf *run) {
  Origins origins = {.deck = &run->problem, .source = {read_from_source, run, 0}};
  const DeviceInfo *device = device_info(&run->context);
  bool is_on_gpu = run->labels.is_on_gpu;
  for (int field = 0; field < CELL_FIELDS; field++)
    is_on_gpu |= run->given[field].array.is_on_gpu;
  REQUIRE(run, !is_on_gpu || (device->is_gpu && !device->buffers_are_handles),
          "an array is on a GPU, where the %s model cannot read it", device->model);
  for (int field = 0; field < CELL_FIELDS; field++)
    if (!run->source)
      origins.of[field] = run->given[field];
    else if (has_field(run->source_fields, field))
      origins.of[field].kind = FROM_SOURCE;
  return origins;
}

/* Those that the caller leaves to the deck. */
static unsigned painted_fields(const Tealeaf *run, unsigned given) {
  if (has_field(given, TEALEAF_CONDUCTIVITY) && !run->source)
    given |= 1U << TEALEAF_DENSITY;
  if (has_field(given, TEALEAF_ENERGY))
    given |= 1U << TEALEAF_TEMPERATURE;
  if (run->has_labels)
    return 1U << TEALEAF_CONDUCTIVITY;
  const unsigned in_deck = NEEDED_FIELDS | problem_materials(&run->problem);
  return problem_has_cells(&run->problem) ? in_deck & ~given : 0;
}

static void require_enough(Tealeaf *run, unsigned given) {
  const Problem *problem = &run->problem;
  const bool has_heat = has_field(given, TEALEAF_ENERGY) || has_field(given, TEALEAF_TEMPERATURE);
  const bool has_body = has_field(given, TEALEAF_DENSITY) ||
                        has_field(given, TEALEAF_CONDUCTIVITY) || run->has_labels;
  REQUIRE(run, !run->has_labels || !has_field(given, TEALEAF_CONDUCTIVITY),
          "give labels or a conductivity, not both");
  REQUIRE(run,
          (has_heat && (has_body || run->source)) ||
              !(problem->initial_file || problem->restart_file),
          "the deck takes its cells from %s, and the library reads no field files; give the cells "
          "as arrays",
          problem->restart_file ? problem->restart_file : problem->initial_file);
  if (problem_has_cells(problem) && !run->has_labels)
    return;
  REQUIRE(run, given || run->has_labels, "there are no cells: give a deck with states, or arrays");
  REQUIRE(
      run, has_body && (has_heat || problem->mesh.is_steady),
      "every rank must give the density or the conductivity, and, unless the run is steady, the "
      "energy or the temperature");
}

/* A rank without cells learns from the others which fields there are. */
Origins origins_given(Tealeaf *run) {
  Origins origins = given_origins(run);
  const unsigned own = origins_fields(&origins);
  unsigned given = own;
  ranks_reduce(&run->context, &given, 1, MPI_UNSIGNED, MPI_BOR);
  REQUIRE(run, !(has_field(given, TEALEAF_ENERGY) && has_field(given, TEALEAF_TEMPERATURE)),
          "give the energy or the temperature, not both");
  if (!run->is_started && !box_is_empty(box_from(run->info.tile)))
    require_enough(run, own);
  REQUIRE(run, own == given || box_is_empty(box_from(run->info.tile)),
          "the ranks gave different fields");
  for (int field = 0; field < CELL_FIELDS; field++)
    if (has_field(given & ~own, field))
      origins.of[field].kind = FROM_ARRAY;
  return origins;
}

Origins origins_at_start(Tealeaf *run) {
  Origins origins = origins_given(run);
  const unsigned given = origins_fields(&origins);
  const bool gives_temperature = ranks_any(&run->context, run->given[TEALEAF_TEMPERATURE].kind);
  run->problem.is_family &= !(given & MATERIAL_FIELDS) && !gives_temperature;
  for (int field = 0; field < CELL_FIELDS; field++)
    if (has_field(painted_fields(run, given), field))
      origins.of[field].kind = FROM_DECK;
  origins.labels = run->has_labels ? &run->labels : NULL;
  return origins;
}

void forget_given(Tealeaf *run) {
  memset(run->given, 0, sizeof run->given);
  run->source = NULL;
  run->labels = (TealeafArray){0};
  run->has_bad_change = false;
}
