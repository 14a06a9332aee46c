/* The words of a deck. One table serves both dialects, YAML, --set and the writers. */
#ifndef TEALEAF_IO_DECK_KEYWORDS_H
#define TEALEAF_IO_DECK_KEYWORDS_H

#include "io/deck/input_text.h"
#include "physics/problem.h"

typedef enum {
  /* Settings: each is stored in a record. */
  KEYWORD_REAL,
  KEYWORD_PROPERTY, /* a real, or a table */
  KEYWORD_INTEGER,
  KEYWORD_CHOICE,
  KEYWORD_SOLVER,   /* a name from solvers/list.c */
  KEYWORD_BOUNDARY, /* several words, which boundary.h describes */
  KEYWORD_SWITCH,

  KEYWORD_FILE,           /* a path, which keeps its letter case; an empty one is none */
  KEYWORD_SHORTHAND,      /* stands for one value of a setting */
  KEYWORD_USE_SOLVER,     /* tl_use_NAME and use_NAME, for each solver */
  KEYWORD_FOREIGN_SOLVER, /* a shorthand for multigrid, with a warning */
  KEYWORD_NO_EFFECT,      /* its name is a pattern for fnmatch() */
  KEYWORD_OTHER_PROBLEM
} KeywordKind;

typedef enum { ANY_SIGN, NOT_NEGATIVE, POSITIVE } Sign;

/* Whether a setting appears when the deck is written out. Plain 2D decks stay short this way. */
typedef enum { ALWAYS, IN_3D, IF_USED, UNLESS_ONE } Written;

/* Lists end with a NULL word. The first word with a value is the one that is written. */
typedef struct {
  const char *word;
  double value;
} Choice;

typedef struct {
  const char *name;
  KeywordKind kind;
  size_t offset;                           /* in the record */
  const char *fallback, *bristol_fallback; /* the defaults; the second if it differs */
  const char *bristol_name;                /* if it differs */
  bool is_ours;                            /* it says nothing of the dialect */
  Written written;
  Sign sign;
  int most;                    /* of an integer; 0 if any int will do */
  const Choice *choices;       /* for a number, the words that may replace it */
  const char *setting, *value; /* that a shorthand stands for */
  const char *reason;          /* why another problem is refused */
} Keyword;

/* The record that DECK_KEYWORDS describes. */
typedef struct {
  Problem problem;
  int fixed_iterations; /* 0 is off */
  int has_auto_zones;
} DeckValues;

/* Each table has its settings first, and ends with a NULL name. STATE_KEYWORDS describes a State,
 * and starts with its properties, in the order of their bits. */
extern const Keyword DECK_KEYWORDS[], STATE_KEYWORDS[];
enum { MOST_KEYWORDS = 112 };

/* In tea.in, each of these takes the rest of its line. The list ends with NULL. */
extern const char *const FIRST_WORDS[];

static inline bool keyword_is_setting(const Keyword *keyword) {
  return keyword->name && keyword->kind <= KEYWORD_SWITCH;
}

/* Letter case is ignored. Returns NULL for an unknown word. */
const Keyword *keyword_find(const Keyword *table, const char *word);

/* The setting boundary_SIDE. The second fails the run if there is no such side. */
const Keyword *side_setting(int side);
const Keyword *side_setting_named(Place place, const char *name);
int side_of(const Keyword *setting);

/* The solver that tl_use_NAME or use_NAME chooses, or NULL for any other word. */
const Solver *solver_used_by(const char *word);

/* Whether `word` is true, false or a synonym. */
bool is_switch_value(const char *word);

/* A missing value is true. Anything that is not a switch value fails the run. */
bool require_switch(Place place, const char *what, const char *value);

/* Checks a setting's value, which may be NULL, and stores it. Messages call the setting `what`. */
void keyword_store(const Keyword *setting, void *record, Place place, const char *what,
                   const char *value);

/* A setting's value: as a number, and as keyword_store() would read it. */
double keyword_number(const Keyword *setting, const void *record);
Digits keyword_value(const Keyword *setting, const void *record);

/* For a KEYWORD_FILE: its path, or NULL. */
const char *keyword_path(const Keyword *keyword, const void *record);

/* For one of STATE_KEYWORDS. */
void keyword_copy(const Keyword *setting, void *record, const void *from);

/* Whether one of DECK_KEYWORDS' settings is part of the deck that repeats these values. */
bool keyword_is_written(const Keyword *setting, const DeckValues *values);

/* Fails the run unless the limits along this axis are in order. */
void require_order(Place place, int axis, Limits limits);

/* The word for a value of the setting with this name: for tl_stop and STOP_ABSOLUTE, "absolute". */
const char *choice_word(const char *name, int value);

DeckValues deck_values_of(const Problem *problem);

#endif
