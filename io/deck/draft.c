#include "io/deck/draft.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "src/list.h"

enum { MOST_WARNINGS = 20 };

static const Keyword *setting_named(const char *name) { return keyword_find(DECK_KEYWORDS, name); }

static Place *place_of(Draft *draft, const char *name) {
  return &draft->given[setting_named(name) - DECK_KEYWORDS];
}

static void meet_unknown(Draft *draft, const Keyword *table, Place place, const char *word,
                         bool is_error) {
  double number;
  if (parse_real(word, &number))
    fail_at(place,
            "the number %.60s belongs to no keyword; is a decimal comma or a space splitting a "
            "value?",
            word);
  if (is_error)
    fail_at(place, "unknown word '%.60s'; the nearest keyword is %s", word,
            keyword_nearest(table, word));
  if (++draft->unknown_words <= MOST_WARNINGS)
    warn_at(place, "unknown word '%.60s' is ignored; the nearest keyword is %s", word,
            keyword_nearest(table, word));
}

static void refuse_other_problem(const Keyword *keyword, Place place) {
  if (keyword && keyword->kind == KEYWORD_OTHER_PROBLEM)
    fail_at(place, "%s %s", keyword->name, keyword->reason);
}

/* A shorthand that is switched off takes back its own value, and no other. */
static void apply_shorthand(Draft *draft, const Keyword *shorthand, Place place, bool is_on) {
  const Keyword *setting = setting_named(shorthand->setting);
  Place *given = place_of(draft, shorthand->setting);
  if (is_on) {
    keyword_store(setting, &draft->values, place, setting->name, shorthand->value);
    *given = place;
  } else if (strcmp(keyword_value(setting, &draft->values).text, shorthand->value) == 0) {
    *given = (Place){0};
  }
  if (is_on && shorthand->kind == KEYWORD_FOREIGN_SOLVER) {
    draft->foreign_solver = shorthand;
    draft->foreign_solver_place = place;
  }
}

static void list_without_effect(Draft *draft, const char *word) {
  size_t used = strlen(draft->without_effect);
  snprintf(draft->without_effect + used, sizeof draft->without_effect - used, "%s%.40s",
           used ? ", " : "", word);
}

static void apply(Draft *draft, const Keyword *keyword, Place place, const char *word,
                  const char *value) {
  refuse_other_problem(keyword, place);
  if (keyword_is_setting(keyword) || keyword->kind == KEYWORD_FILE) {
    keyword_store(keyword, &draft->values, place, word, value);
    draft->given[keyword - DECK_KEYWORDS] = place;
  } else if (keyword->kind == KEYWORD_NO_EFFECT) {
    list_without_effect(draft, word);
  } else {
    apply_shorthand(draft, keyword, place, require_switch(place, word, value));
  }
}

void draft_set(Draft *draft, Place place, const char *word, const char *value) {
  const Keyword *keyword = keyword_find(DECK_KEYWORDS, word);
  if (!keyword) {
    meet_unknown(draft, DECK_KEYWORDS, place, word, draft->strict);
    return;
  }
  apply(draft, keyword, place, word, value);
  if (keyword->is_ours)
    return;
  if (strncasecmp(word, "tl_", 3) == 0)
    draft->has_reference_word = true;
  else if (keyword->bristol_name)
    draft->has_bristol_word = true;
}

void draft_override(Draft *draft, Place place, const char *word, const char *value) {
  const Keyword *keyword = keyword_find(DECK_KEYWORDS, word);
  if (keyword)
    apply(draft, keyword, place, word, value);
  else
    meet_unknown(draft, DECK_KEYWORDS, place, word, true);
}

void draft_add_state(Draft *draft, Place place, int number) {
  if (draft->state_count == MOST_STATES)
    fail_at(place, "a deck may have at most %d states", MOST_STATES);
  StateDraft added = {.state.number = number, .place = place};
  LIST_APPEND(draft->deck.context, draft->states, draft->state_count, added);
}

void draft_set_state(Draft *draft, Place place, const char *word, const char *value) {
  StateDraft *last = &draft->states[draft->state_count - 1];
  const Keyword *keyword = keyword_find(STATE_KEYWORDS, word);
  if (!keyword) {
    /* Ignoring it would run another problem than the one that was meant. */
    if (keyword_find(DECK_KEYWORDS, word) || strcasecmp(word, "state") == 0)
      fail_at(place, "%.60s cannot be part of state %d; give it a line of its own", word,
              last->state.number);
    meet_unknown(draft, STATE_KEYWORDS, place, word, draft->strict);
    return;
  }
  refuse_other_problem(keyword, place);
  if (value)
    refuse_other_problem(keyword_find(STATE_KEYWORDS, value), place);
  keyword_store(keyword, &last->state, place, keyword->name, value);
  last->given |= 1U << (keyword - STATE_KEYWORDS);
}

static void fill_defaults(Draft *draft) {
  Problem *problem = &draft->values.problem;
  bool is_bristol = place_of(draft, "dialect")->source
                        ? problem->dialect == DIALECT_BRISTOL
                        : draft->has_bristol_word && !draft->has_reference_word;
  for (const Keyword *setting = DECK_KEYWORDS; keyword_is_setting(setting); setting++) {
    const char *fallback =
        is_bristol && setting->bristol_fallback ? setting->bristol_fallback : setting->fallback;
    if (!draft->given[setting - DECK_KEYWORDS].source)
      keyword_store(setting, &draft->values, draft->deck, setting->name, fallback);
  }

  if (is_bristol && problem->end_step != NO_END_STEP && !place_of(draft, "end_time")->source)
    problem->end_time = INFINITY;
  problem->solver.handover =
      problem->dialect == DIALECT_BRISTOL ? HANDOVER_BRISTOL : HANDOVER_REFERENCE;
  if (problem->solver.inner_steps == 0)
    problem->solver.inner_steps =
        4 * (int)sqrt(sqrt((double)problem->mesh.x_cells * problem->mesh.y_cells));
  if (draft->values.fixed_iterations) {
    problem->solver.fixed_iterations = true;
    problem->solver.max_iterations = draft->values.fixed_iterations;
  }
}

/* Where to point for a fault that two settings share. */
static Place blame(Draft *draft, const char *first, const char *second) {
  Place place = *place_of(draft, place_of(draft, first)->source ? first : second);
  return place.source ? place : draft->deck;
}

static void require_order(Place place, char axis, double least, double most) {
  if (most <= least)
    fail_at(place, "%cmax (%g) must be greater than %cmin (%g)", axis, most, axis, least);
}

static void check_settings(Draft *draft) {
  const Problem *problem = &draft->values.problem;
  const Mesh *mesh = &problem->mesh;
  require_order(blame(draft, "xmax", "xmin"), 'x', mesh->xmin, mesh->xmax);
  require_order(blame(draft, "ymax", "ymin"), 'y', mesh->ymin, mesh->ymax);

  double dx = mesh_dx(mesh), dy = mesh_dy(mesh), shorter = fmin(dx, dy);
  if (!isnormal(dx * dy) || !isfinite(mesh->timestep / (shorter * shorter)))
    fail_at(blame(draft, "xmax", "initial_timestep"),
            "cells of %g by %g with a time step of %g are beyond double precision", dx, dy,
            mesh->timestep);
  if (isinf(problem->end_time) && problem->end_step == NO_END_STEP)
    fail_at(blame(draft, "end_time", "end_step"), "the run needs an end_time or an end_step");
}

/* Keeps only the members that the state's geometry uses, so that equal states compare equal. */
static State checked_state(const StateDraft *draft) {
  const State *given = &draft->state;
  State state = {.number = given->number};
  for (const Keyword *setting = STATE_KEYWORDS; keyword_is_setting(setting); setting++) {
    if (!state_uses(given, setting))
      continue;
    if (!(draft->given >> (setting - STATE_KEYWORDS) & 1))
      fail_at(draft->place, "state %d has no %s", given->number, setting->name);
    memcpy((char *)&state + setting->offset, (const char *)given + setting->offset,
           setting->kind == KEYWORD_REAL ? sizeof(double) : sizeof(int));
  }

  if (state.number > 1 && state.geometry == GEOMETRY_RECTANGLE) {
    require_order(draft->place, 'x', state.xmin, state.xmax);
    require_order(draft->place, 'y', state.ymin, state.ymax);
  }
  if (!isfinite(1 / state.density) || !isfinite(state.density * state.energy))
    fail_at(draft->place, "the density and energy of state %d are beyond double precision",
            state.number);
  return state;
}

static int by_number_then_line(const void *first, const void *second) {
  const StateDraft *a = first, *b = second;
  return a->state.number != b->state.number ? a->state.number - b->state.number
                                            : a->place.line - b->place.line;
}

static void finish_states(Draft *draft) {
  StateDraft *drafts = draft->states;
  if (!drafts)
    fail_at(draft->deck, "there is no state 1, which fills the mesh");
  qsort(drafts, (size_t)draft->state_count, sizeof *drafts, by_number_then_line);
  if (drafts[0].state.number != 1)
    fail_at(drafts[0].place, "there is no state 1, which fills the mesh; the first is state %d",
            drafts[0].state.number);

  Problem *problem = &draft->values.problem;
  for (int n = 0; n < draft->state_count; n++) {
    if (n > 0 && drafts[n].state.number == drafts[n - 1].state.number)
      fail_at(drafts[n].place, "state %d is defined twice, here and on line %d",
              drafts[n].state.number, drafts[n - 1].place.line);
    State state = checked_state(&drafts[n]);
    LIST_APPEND(draft->deck.context, problem->states, problem->state_count, state);
  }
  release(drafts);
}

static void give_notices(const Draft *draft) {
  Context *context = draft->deck.context;
  const Problem *problem = &draft->values.problem;
  if (draft->unknown_words > MOST_WARNINGS)
    warn_at(draft->deck, "%d more unknown words are ignored", draft->unknown_words - MOST_WARNINGS);
  if (draft->foreign_solver)
    warn_at(draft->foreign_solver_place, "%s names a solver that this TeaLeaf lacks; %s %s",
            draft->foreign_solver->name, choice_word("tl_solver", (int)problem->solver.solver),
            problem->solver.solver == SOLVER_MULTIGRID
                ? "runs in its place"
                : "is chosen later, and runs rather than multigrid");
  if (*draft->without_effect)
    note(context, "these settings of other TeaLeaf ports have no effect: %s",
         draft->without_effect);

  for (int n = 0; n < problem->state_count; n++)
    if (problem->states[n].geometry == GEOMETRY_POINT) {
      note(context,
           "state %d is a point: its cell is painted, which other TeaLeaf codes document but do "
           "not do",
           problem->states[n].number);
      break;
    }
}

Problem draft_finish(Draft *draft, bool may_lack_states) {
  fill_defaults(draft);
  check_settings(draft);
  const Problem *problem = &draft->values.problem;
  if (draft->states || !(may_lack_states || problem->initial_file || problem->restart_file))
    finish_states(draft);
  give_notices(draft);
  return draft->values.problem;
}
