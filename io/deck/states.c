#include "io/deck/states.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "io/deck/boundary.h"
#include "src/base/list.h"

static const char *const SOLIDS[] = {
    [GEOMETRY_RECTANGLE] = "cuboid", [GEOMETRY_CIRCLE] = "sphere", [GEOMETRY_POINT] = "point"};

static unsigned bit_of(const Keyword *setting) { return 1U << (setting - STATE_KEYWORDS); }

static bool is_property(const Keyword *setting) {
  return setting - STATE_KEYWORDS < STATE_PROPERTIES;
}

void state_draft_set(StateDraft *draft, const Keyword *setting, Place place, const char *value) {
  keyword_store(setting, &draft->state, place, setting->name, value);
  draft->given |= bit_of(setting);
  if (is_property(setting))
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
  if (setting->written == IN_3D && axes < 3)
    return false;
  if (is_property(setting))
    return state->given & bit_of(setting);
  if (state->number == 1)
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

static void refuse_properties(const State *state, Place place, unsigned refused, const char *why) {
  for (int property = 0; property < STATE_PROPERTIES; property++)
    if (state_gives(state, property) && refused >> property & 1)
      fail_at(place, "state %d cannot have a %s, %s", state->number, STATE_KEYWORDS[property].name,
              why);
}

enum { OF_A_SURFACE = 1 << STATE_TRANSFER | 1 << STATE_FLUX | 1 << STATE_EMISSIVITY };

static void finish_outside(State *state, Place place, Tables *tables) {
  refuse_properties(state, place, ~(OF_A_SURFACE | 1U << TEALEAF_TEMPERATURE | 1U << STATE_OUTSIDE),
                    "since it is outside the body");
  const unsigned given = state_gives(state, TEALEAF_TEMPERATURE) << BOUNDARY_TEMPERATURE |
                         state_gives(state, STATE_TRANSFER) << BOUNDARY_TRANSFER |
                         state_gives(state, STATE_FLUX) << BOUNDARY_FLUX |
                         state_gives(state, STATE_EMISSIVITY) << BOUNDARY_EMISSIVITY;
  char name[24];
  snprintf(name, sizeof name, "state %d", state->number);
  state->surface.kind = boundary_kind(&state->surface, given, place, name);
  boundary_resolve(&state->surface, tables, place);
  state->density = 1;
}

static void resolve_material(State *state, Place place, Tables *tables, const Mesh *mesh) {
  for (int property = TEALEAF_CONDUCTIVITY; property < STATE_OUTSIDE; property++) {
    const Keyword *setting = &STATE_KEYWORDS[property];
    Property *value = (Property *)((char *)state + setting->offset);
    if (!state_gives(state, property))
      continue;
    if (property != TEALEAF_SOURCE && value->number != 0 && !isnormal(value->number))
      fail_at(place, "the %s of state %d is beyond double precision", setting->name, state->number);
    /* Which parts a steady run's temperatures reach must not depend on the answer. */
    PropertyRule rule = {{DBL_MIN, DBL_MAX}, "greater than 0", false};
    if (property == TEALEAF_SOURCE)
      rule = (PropertyRule){{-DBL_MAX, DBL_MAX}, "finite", true};
    else if (property != TEALEAF_CAPACITY && !(value->table && mesh->is_steady))
      rule = (PropertyRule){{0, DBL_MAX}, "0 or more", false};
    property_resolve(value, tables, place, setting->name, rule);
  }
}

static void finish_material(State *state, Place place, Tables *tables, const Mesh *mesh) {
  const bool has_energy = state_gives(state, TEALEAF_ENERGY),
             has_temperature = state_gives(state, TEALEAF_TEMPERATURE);
  refuse_properties(state, place, OF_A_SURFACE, "unless it is outside");
  int axes_given = 0;
  for (int axis = 0; axis < mesh_axes(mesh); axis++)
    axes_given += state_gives(state, STATE_CONDUCTIVITY_X + axis);
  const bool has_conductivity = state_gives(state, TEALEAF_CONDUCTIVITY);
  if (!has_conductivity && axes_given > 0 && axes_given < mesh_axes(mesh))
    fail_at(place,
            "state %d has a conductivity along only some axes; add a conductivity for the rest",
            state->number);
  if (state->density == 0 && !has_conductivity && axes_given == 0)
    fail_at(place, "state %d has no density or conductivity", state->number);
  if (has_energy && has_temperature)
    fail_at(place, "state %d has both an energy and a temperature; give one", state->number);
  if (!has_energy && !has_temperature && !mesh->is_steady)
    fail_at(place, "state %d has no energy or temperature", state->number);
  if (state->surface.temperature.table)
    fail_at(place,
            "state %d starts at one temperature, which cannot follow a table unless the state is "
            "outside",
            state->number);

  state->density = state->density > 0 ? state->density : 1;
  if (!isfinite(1 / state->density) || !isfinite(state->density * state->energy) ||
      !isfinite(state->surface.temperature.number / state->density))
    fail_at(place, "the density and %s of state %d are beyond double precision",
            has_temperature ? "temperature" : "energy", state->number);
  resolve_material(state, place, tables, mesh);
}

/* Keeps only the members that the state's geometry uses, so that equal states compare equal. */
static State checked_state(const StateDraft *draft, const Mesh *mesh, Tables *tables) {
  const State *given = &draft->state;
  const int axes = mesh_axes(mesh);
  if (draft->solid && axes < 3)
    fail_at(draft->place, "%s belongs to a 3D problem; give z_cells", draft->solid);

  State state = {.number = given->number};
  for (const Keyword *setting = STATE_KEYWORDS; keyword_is_setting(setting); setting++) {
    if (!state_uses(given, setting, axes))
      continue;
    if (!(draft->given & bit_of(setting)))
      fail_at(draft->place, "state %d has no %s%s", given->number, setting->name,
              setting->written == IN_3D ? ", which it needs on a 3D mesh" : "");
    keyword_copy(setting, &state, given);
    state.given |= is_property(setting) ? bit_of(setting) : 0;
  }

  if (state.is_outside)
    finish_outside(&state, draft->place, tables);
  else {
    state.given &= ~(1U << STATE_OUTSIDE);
    finish_material(&state, draft->place, tables, mesh);
  }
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

void states_finish(StateDraft *drafts, int count, Tables *tables, Problem *problem) {
  qsort(drafts, (size_t)count, sizeof *drafts, by_number_then_line);
  if (drafts[0].state.number != 1)
    fail_at(drafts[0].place, "there is no state 1, which fills the mesh; the first is state %d",
            drafts[0].state.number);

  for (int n = 0; n < count; n++) {
    if (n > 0 && drafts[n].state.number == drafts[n - 1].state.number)
      fail_at(drafts[n].place, "state %d is defined twice, here and on line %d",
              drafts[n].state.number, drafts[n - 1].place.line);
    State state = checked_state(&drafts[n], &problem->mesh, tables);
    LIST_APPEND(drafts[n].place.context, problem->states, problem->state_count, state);
  }
}
