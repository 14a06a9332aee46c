#include "io/deck/spelling.h"
#include "solvers/list.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* The letters to add, drop, change or swap with a neighbour, over the first letters of each. */
static int edit_distance(const char *word, const char *name) {
  enum { LETTERS = 40 };
  const int rows = (int)strnlen(word, LETTERS), columns = (int)strnlen(name, LETTERS);
  int edits[LETTERS + 1][LETTERS + 1];
  for (int i = 0; i <= rows; i++)
    for (int j = 0; j <= columns; j++) {
      edits[i][j] = i + j;
      if (i == 0 || j == 0)
        continue;
      const int letter = tolower((unsigned char)word[i - 1]);
      edits[i][j] = min_int(edits[i - 1][j - 1] + (letter != name[j - 1]),
                            min_int(edits[i - 1][j], edits[i][j - 1]) + 1);
      if (i > 1 && j > 1 && letter == name[j - 2] &&
          tolower((unsigned char)word[i - 2]) == name[j - 1])
        edits[i][j] = min_int(edits[i][j], edits[i - 2][j - 2] + 1);
    }
  return edits[rows][columns];
}

static const char *without_prefix(const char *word) {
  return strncasecmp(word, "tl_", 3) == 0 && word[3] ? word + 3 : word;
}

/* Parts are joined by underscores. */
static bool is_part_of(const char *part, const char *whole) {
  const size_t length = strlen(part);
  for (const char *at = whole; length > 0 && (at = strcasestr(at, part)); at++)
    if ((at == whole || at[-1] == '_') && (at[length] == '_' || at[length] == '\0'))
      return true;
  return false;
}

bool is_near_miss(const char *word, const char *name) {
  word = without_prefix(word);
  name = without_prefix(name);
  const size_t letters = strlen(name);
  const int most_edits = letters <= 4 ? 1 : letters <= 12 ? 2 : 3;
  return edit_distance(word, name) <= most_edits || is_part_of(word, name);
}

/* Keeps the better of the guess and `prefix` + `name`, if there is a name. */
static void consider(Guess *best, const char *word, const char *prefix, const char *name) {
  if (!name)
    return;
  Guess other;
  snprintf(other.name, sizeof other.name, "%s%s", prefix, name);
  other.is_near_miss = is_near_miss(word, other.name);
  other.edits = edit_distance(word, other.name);
  if (other.is_near_miss == best->is_near_miss ? other.edits < best->edits : other.is_near_miss)
    *best = other;
}

Guess guess_keyword(const Keyword *table, const char *word) {
  Guess best = {.edits = INT_MAX};
  for (const Keyword *keyword = table; keyword->name && keyword->kind <= KEYWORD_FOREIGN_SOLVER;
       keyword++) {
    if (keyword->kind != KEYWORD_USE_SOLVER) {
      consider(&best, word, "", keyword->name);
      consider(&best, word, "", keyword->bristol_name);
      continue;
    }
    for (const Solver *solver = SOLVERS; solver->name; solver++) {
      consider(&best, word, keyword->name, solver->name);
      consider(&best, word, keyword->bristol_name, solver->name);
      if (solver->traits & IN_OTHER_TEALEAFS)
        consider(&best, word, keyword->bristol_name, solver->alias);
    }
  }
  for (const char *const *first = FIRST_WORDS; *first && table == DECK_KEYWORDS; first++)
    consider(&best, word, "", *first);
  return best;
}

void refuse_unknown_word(const Keyword *table, Place place, const char *word) {
  refuse_stray_number(place, word);
  const Guess guess = guess_keyword(table, word);
  if (strcmp(guess.name, word) == 0)
    fail_at(place, "'%s' is no setting, but begins a line of its own in a deck", word);
  fail_at(place, "unknown word '%.60s'; the nearest keyword is %s", word, guess.name);
}
