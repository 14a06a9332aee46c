#include "io/deck/draft.h"

#include <stdio.h>
#include <stdlib.h>

#include "io/deck/boundary.h"
#include "io/deck/spelling.h"
#include "src/base/list.h"

static const Keyword *setting_named(const char *name) { return keyword_find(DECK_KEYWORDS, name); }

Place *draft_place(Draft *draft, const char *name) {
  return &draft->given[setting_named(name) - DECK_KEYWORDS];
}

static void refuse_other_problem(const Keyword *keyword, Place place) {
  if (keyword && keyword->kind == KEYWORD_OTHER_PROBLEM)
    fail_at(place, "%s %s", keyword->name, keyword->reason);
}

/* Switching a shorthand off restores the default, but only if the setting has that shorthand's
 * value. */
static void apply_shorthand(Draft *draft, const Keyword *shorthand, Place place, const char *word,
                            bool is_on) {
  const char *value = shorthand->value ? shorthand->value : solver_used_by(word)->name;
  const Keyword *setting = setting_named(shorthand->setting);
  Place *given = draft_place(draft, shorthand->setting);
  if (is_on) {
    keyword_store(setting, &draft->values, place, setting->name, value);
    *given = place;
  } else if (strcmp(keyword_value(setting, &draft->values).text, value) == 0) {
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
    apply_shorthand(draft, keyword, place, word, require_switch(place, word, value));
  }
}

static void require_new_side(Draft *draft, Place place, int side) {
  if (draft->side_lines[side])
    fail_at(place, "boundary %s is given twice, here and on line %d", side_name(side),
            draft->side_lines[side]);
  draft->side_lines[side] = place.line;
}

/* A word that may be another port's is kept, to be judged once the whole deck has been read. */
static void keep_unknown_word(Draft *draft, Place place, const char *word) {
  refuse_stray_number(place, word);
  if (guess_keyword(DECK_KEYWORDS, word).is_near_miss)
    refuse_unknown_word(DECK_KEYWORDS, place, word);
  const Guess of_state = guess_keyword(STATE_KEYWORDS, word);
  if (of_state.is_near_miss)
    fail_at(place,
            "unknown word '%.60s'; the nearest keyword is %s, which belongs on a state's line",
            word, of_state.name);
  if (draft->unknown_word_count < MOST_WARNINGS) {
    UnknownWord *kept = &draft->unknown_words[draft->unknown_word_count];
    kept->place = place;
    snprintf(kept->word, sizeof kept->word, "%s", word);
  }
  draft->unknown_word_count += 1;
}

void draft_set(Draft *draft, Place place, const char *word, const char *value) {
  const Keyword *keyword = keyword_find(DECK_KEYWORDS, word);
  if (!keyword) {
    keep_unknown_word(draft, place, word);
    return;
  }
  if (keyword->kind == KEYWORD_BOUNDARY)
    require_new_side(draft, place, side_of(keyword));
  apply(draft, keyword, place, word, value);
  const Solver *solver = solver_used_by(word);
  if (keyword->is_ours || (solver && !(solver->traits & IN_OTHER_TEALEAFS)))
    return;
  if (strncasecmp(word, "tl_", 3) == 0)
    draft->has_reference_word = true;
  else if (keyword->bristol_name)
    draft->has_bristol_word = true;
}

void draft_override(Draft *draft, Place place, const char *word, const char *value) {
  const Keyword *keyword = keyword_find(DECK_KEYWORDS, word);
  if (!keyword)
    refuse_unknown_word(DECK_KEYWORDS, place, word);
  apply(draft, keyword, place, word, value);
  /* A deck copied from tea.out marks its default limit as soft. An override of the limit is firm.
   */
  Place *soft_limit = draft_place(draft, "tl_soft_limit");
  if (keyword == setting_named("tl_max_iters") && soft_limit->line > 0)
    *soft_limit = (Place){0};
}

bool is_deck_word(const char *word) {
  for (const char *const *first = FIRST_WORDS; *first; first++)
    if (strcasecmp(word, *first) == 0)
      return true;
  return keyword_find(DECK_KEYWORDS, word);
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
  if (!keyword && is_deck_word(word))
    fail_at(place, "%.60s cannot be part of state %d; give it a line of its own", word,
            last->state.number);
  if (!keyword)
    refuse_unknown_word(STATE_KEYWORDS, place, word);
  refuse_other_problem(keyword, place);
  if (value)
    refuse_other_problem(keyword_find(STATE_KEYWORDS, value), place);
  state_draft_set(last, keyword, place, value);
}
