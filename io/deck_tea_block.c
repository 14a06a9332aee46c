/* The syntax of tea.in: words between *tea and *endtea. */
#include <ctype.h>
#include <string.h>

#include "io/deck_syntax.h"

static const char SEPARATORS[] = " =,";

typedef struct {
  Lines lines;
  char *rest;     /* of the line */
  bool continues; /* the line ends with a backslash */
  bool after_equals_sign;

  /* The next word, or NULL at the end of a line that does not continue. */
  const char *word;
  bool word_is_assigned; /* an equals sign comes before it */
} Scanner;

static bool load_line(Scanner *scanner) {
  char *line = lines_next(&scanner->lines);
  if (!line)
    return false;
  remove_comment(line);
  char *backslash = strrchr(line, '\\');
  scanner->continues = backslash && !backslash[1 + strspn(backslash + 1, " ")];
  if (scanner->continues)
    *backslash = '\0';
  scanner->rest = line;
  return true;
}

/* A comma before a digit and after one stays in the word, to be refused as a decimal comma. */
static char *end_of_word(char *word) {
  char *end = word + strcspn(word, SEPARATORS);
  while (*end == ',' && isdigit((unsigned char)end[-1]) && isdigit((unsigned char)end[1]))
    end += 1 + strcspn(end + 1, SEPARATORS);
  return end;
}

static void advance(Scanner *scanner) {
  scanner->word = NULL;
  scanner->word_is_assigned = scanner->after_equals_sign;
  scanner->after_equals_sign = false;
  do {
    for (; *scanner->rest && strchr(SEPARATORS, *scanner->rest); scanner->rest++)
      scanner->word_is_assigned |= *scanner->rest == '=';
  } while (!*scanner->rest && scanner->continues && load_line(scanner));
  if (!*scanner->rest)
    return;

  char *end = end_of_word(scanner->rest);
  scanner->word = scanner->rest;
  scanner->after_equals_sign = *end == '=';
  scanner->rest = end + (*end != '\0');
  *end = '\0';
}

static const char *take(Scanner *scanner) {
  const char *word = scanner->word;
  advance(scanner);
  return word;
}

static bool next_is(const Scanner *scanner, const char *word) {
  return scanner->word && strcmp(scanner->word, word) == 0;
}

/* Whether the next word is the value of `keyword`, which is NULL if it is unknown. */
static bool value_follows(const Scanner *scanner, const Keyword *keyword) {
  const char *next = scanner->word;
  if (!next || next_is(scanner, "*endtea"))
    return false;
  if (!keyword)
    return scanner->word_is_assigned || strchr("0123456789+-.", *next);
  if (keyword->kind == KEYWORD_NO_EFFECT)
    return !keyword_find(DECK_KEYWORDS, next) && !next_is(scanner, "state");
  return keyword->kind < KEYWORD_SWITCH || scanner->word_is_assigned || is_switch_value(next);
}

typedef void (*Setter)(Draft *draft, Place place, const char *word, const char *value);

static void read_setting(Scanner *scanner, Draft *draft, const Keyword *table, Setter set) {
  Place place = scanner->lines.place;
  const char *word = take(scanner);
  set(draft, place, word, value_follows(scanner, keyword_find(table, word)) ? take(scanner) : NULL);
}

static void read_state(Scanner *scanner, Draft *draft) {
  Place place = scanner->lines.place;
  advance(scanner);
  if (!scanner->word)
    fail_at(place, "state needs a number");
  draft_add_state(draft, place,
                  require_integer(place, "a state's number", take(scanner), 1, INT_MAX));
  while (scanner->word && !next_is(scanner, "*endtea"))
    read_setting(scanner, draft, STATE_KEYWORDS, draft_set_state);
}

static bool find_block(Scanner *scanner) {
  while (load_line(scanner)) {
    scanner->continues = false;
    advance(scanner);
    if (next_is(scanner, "*tea"))
      return true;
  }
  return false;
}

/* Returns whether *endtea was reached. */
static bool read_settings(Scanner *scanner, Draft *draft) {
  do {
    advance(scanner);
    while (scanner->word) {
      if (next_is(scanner, "*endtea"))
        return true;
      if (next_is(scanner, "state"))
        read_state(scanner, draft);
      else
        read_setting(scanner, draft, DECK_KEYWORDS, draft_set);
    }
  } while (load_line(scanner));
  return false;
}

bool read_tea_block(Text text, Draft *draft) {
  Scanner scanner = {.lines = lines_open(text)};
  bool has_block = find_block(&scanner);
  if (has_block && !read_settings(&scanner, draft))
    warn_at(scanner.lines.place, "the deck ends without *endtea; is it complete?");
  lines_close(&scanner.lines);
  return has_block;
}
