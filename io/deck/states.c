#include "io/deck/states.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "src/base/list.h"

static const char *const SOLIDS[] = {
    [GEOMETRY_RECTANGLE] = "cuboid", [GEOMETRY_CIRCLE] = "sphere", [GEOMETRY_POINT] = "point"};

static unsigned bit_of(const Keyword *setting) { return 1U << (setting - STATE_KEYWORDS); }

static bool is_field(const Keyword *setting) { return setting - STATE_KEYWORDS < CELL_FIELDS; }

void state_draft_set(StateDraft *draft, const Keyword *setting, Place place, const char *value) {
  keyword_store(setting, &draft->state, place, setting->name, value);
  draft->given |= bit_of(setting);
  if (is_field(setting))
    draft->state.given |= bit_of(setting);
  if (setting->kind == KEYWORD_CHOICE) {
    const Geometry geometry = draft->state.geometry;
    const bool is_solid = geometry != GEOMETRY_POINT && strcasecmp(value, SOLIDS[geometry]) == 0;
    draft->solid = is_solid ? SOLIDS[geometry] : NULL;
  }
}

bool state_draft_has_z(const StateDraft *draft) {
  for (const Keyword *setting = STATE_KEYWORDS; keyword_is_setting(setting); setting++)
    if (setting->written == IN_3D && draft->given & bit_of(setting))
      return true;
  return false;
}

bool state_uses(const State *state, const Keyword *setting, int axes) {
  if (is_field(setting))
    return state->given & bit_of(setting);
  if (state->number == 1 || (setting->written == IN_3D && axes < 3))
    return false;
  switch (setting->offset) {
  case offsetof(State, xmax):
  case offsetof(State, ymax):
  case offsetof(State, zmax):
    return state->geometry == GEOMETRY_RECTANGLE;
  case offsetof(State, radius):
    return state->geometry == GEOMETRY_CIRCLE;
  default:
    return true;
  }
}

Digits state_value(const State *state, const Keyword *setting, int axes) {
  Digits value = keyword_value(setting, state);
  if (setting->kind == KEYWORD_CHOICE && axes == 3)
    snprintf(value.text, sizeof value.text, "%s", SOLIDS[state->geometry]);
  return value;
}

static void check_material(const State *state, Place place, bool is_steady) {
  const bool has_energy = has_field(state->given, TEALEAF_ENERGY),
             has_temperature = has_field(state->given, TEALEAF_TEMPERATURE);
  if (state->density == 0)
    fail_at(place, "state %d has no density or conductivity", state->number);
  if (has_energy && has_temperature)
    fail_at(place, "state %d has both an energy and a temperature; give one", state->number);
  if (!has_energy && !has_temperature && !is_steady)
    fail_at(place, "state %d has no energy or temperature", state->number);

  if (!isfinite(1 / state->density) || !isfinite(state->density * state->energy) ||
      !isfinite(state->temperature / state->density))
    fail_at(place, "the density and %s of state %d are beyond double precision",
            has_temperature ? "temperature" : "energy", state->number);
  for (TealeafField field = TEALEAF_CONDUCTIVITY; field <= TEALEAF_CAPACITY; field++)
    if (has_field(state->given, field) && !isnormal(keyword_number(&STATE_KEYWORDS[field], state)))
      fail_at(place, "the %s of state %d is beyond double precision", STATE_KEYWORDS[field].name,
              state->number);
}

/* Keeps only the members that the state's geometry uses, so that equal states compare equal. */
static State checked_state(const StateDraft *draft, const Mesh *mesh) {
  const State *given = &draft->state;
  const int axes = mesh_axes(mesh);
  if (draft->solid && axes < 3)
    fail_at(draft->place, "%s belongs to a 3D problem; give z_cells", draft->solid);

  State state = {.number = given->number,
                 .given = given->given,
                 .density = has_field(given->given, TEALEAF_CONDUCTIVITY) ? 1 : 0};
  for (const Keyword *setting = STATE_KEYWORDS; keyword_is_setting(setting); setting++) {
    if (!state_uses(given, setting, axes))
      continue;
    if (!(draft->given & bit_of(setting)))
      fail_at(draft->place, "state %d has no %s%s", given->number, setting->name,
              setting->written == IN_3D ? ", which it needs on a 3D mesh" : "");
    keyword_copy(setting, &state, given);
  }

  check_material(&state, draft->place, mesh->is_steady);
  for (int axis = 0; axis < axes && state.number > 1; axis++)
    if (state.geometry == GEOMETRY_RECTANGLE)
      require_order(draft->place, axis, state_limits(&state, axis));
  return state;
}

static int by_number_then_line(const void *first, const void *second) {
  const StateDraft *a = first, *b = second;
  return a->state.number != b->state.number ? a->state.number - b->state.number
                                            : a->place.line - b->place.line;
}

void states_finish(StateDraft *drafts, int count, Problem *problem) {
  qsort(drafts, (size_t)count, sizeof *drafts, by_number_then_line);
  if (drafts[0].state.number != 1)
    fail_at(drafts[0].place, "there is no state 1, which fills the mesh; the first is state %d",
            drafts[0].state.number);

  for (int n = 0; n < count; n++) {
    if (n > 0 && drafts[n].state.number == drafts[n - 1].state.number)
      fail_at(drafts[n].place, "state %d is defined twice, here and on line %d",
              drafts[n].state.number, drafts[n - 1].place.line);
    State state = checked_state(&drafts[n], &problem->mesh);
    LIST_APPEND(drafts[n].place.context, problem->states, problem->state_count, state);
  }
}
