/* The syntax of tea.in: words between *tea and *endtea. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/deck/boundary.h"
#include "io/deck/syntax.h"
#include "src/base/text.h"

typedef struct {
  Lines lines;
  char *rest;     /* of the line */
  bool continues; /* the line ends with a backslash */
  bool after_equals_sign;
  bool has_endtea; /* somewhere in the text */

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

static void advance(Scanner *scanner) {
  scanner->word = NULL;
  scanner->word_is_assigned = scanner->after_equals_sign;
  scanner->after_equals_sign = false;
  do {
    for (; *scanner->rest && strchr(WORD_SEPARATORS, *scanner->rest); scanner->rest++)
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

static bool starts_a_number(const char *word) { return strchr("0123456789+-.", *word); }

static bool next_is(const Scanner *scanner, const char *word) {
  return scanner->word && strcmp(scanner->word, word) == 0;
}

/* Whether the next word is the value of `keyword`, which is NULL if it is unknown. */
static bool value_follows(const Scanner *scanner, const Keyword *keyword) {
  const char *next = scanner->word;
  if (!next || next_is(scanner, "*endtea"))
    return false;
  if (!keyword)
    return scanner->word_is_assigned || starts_a_number(next);
  if (keyword->kind == KEYWORD_NO_EFFECT)
    return !is_deck_word(next);
  return keyword->kind < KEYWORD_SWITCH || scanner->word_is_assigned || is_switch_value(next);
}

typedef void (*Setter)(Draft *draft, Place place, const char *word, const char *value);

/* Replaces each \xHH by its byte. */
static void unescape(char *text) {
  for (const char *from = text; (*text = *from); text++, from++)
    if (from[0] == '\\' && from[1] == 'x' && isxdigit((unsigned char)from[2]) &&
        isxdigit((unsigned char)from[3])) {
      *text = (char)strtol((char[]){from[2], from[3], '\0'}, NULL, 16);
      from += 3;
    }
}

/* A path is taken as it was typed. In quotes, it may hold anything, and ends its line. */
static void read_path(Scanner *scanner, Draft *draft) {
  Place place = scanner->lines.place;
  const char *keyword = take(scanner), *word = scanner->word;
  if (!word)
    fail_at(place, "%s needs a value", keyword);
  const char *typed = scanner->lines.original + (word - scanner->lines.copy);
  bool is_quoted = *typed == '"';
  int length = (int)(is_quoted ? strcspn(++typed, "\"\r\n") : strlen(word));
  if (is_quoted) {
    if (typed[length] != '"' ||
        !strchr("!;#\r\n", typed[length + 1 + strspn(typed + length + 1, " \t")]))
      fail_at(place, "the path after %s needs a closing quote, which ends its line", keyword);
    scanner->rest += strlen(scanner->rest);
    scanner->continues = false;
  }
  advance(scanner);
  char *path = text_format(draft->deck.context, "%.*s", length, typed);
  if (is_quoted)
    unescape(path);
  draft_set(draft, place, keyword, path);
  release(path);
}

static bool line_goes_on(const Scanner *scanner) {
  return scanner->word && !next_is(scanner, "*endtea") &&
         !(next_is(scanner, "*tea") && !scanner->has_endtea);
}

/* From the word that names the side to the end of the line. */
static void read_side(Scanner *scanner, Draft *draft, const Keyword *side) {
  const Place place = scanner->lines.place;
  BoundaryWords words = {""};
  for (advance(scanner); line_goes_on(scanner);)
    boundary_add_word(&words, place, take(scanner));
  draft_set(draft, place, side->name, words.text);
}

static void read_boundary(Scanner *scanner, Draft *draft) {
  const Place place = scanner->lines.place;
  advance(scanner);
  if (!line_goes_on(scanner))
    fail_at(place, "boundary needs a side, such as xmin");
  read_side(scanner, draft, side_setting_named(place, scanner->word));
}

/* A list holds numbers or plain words, and nothing that looks like a misspelt keyword. */
static bool list_goes_on(const Scanner *scanner, const Keyword *keyword, const char *first) {
  return value_follows(scanner, keyword) && !scanner->after_equals_sign &&
         !strchr(scanner->word, '_') && starts_a_number(scanner->word) == starts_a_number(first);
}

static void read_setting(Scanner *scanner, Draft *draft, const Keyword *table, Setter set) {
  const Keyword *keyword = keyword_find(table, scanner->word);
  if (keyword && keyword->kind == KEYWORD_FILE) {
    read_path(scanner, draft);
    return;
  }
  if (keyword && keyword->kind == KEYWORD_BOUNDARY) {
    read_side(scanner, draft, keyword);
    return;
  }
  Place place = scanner->lines.place;
  const char *word = take(scanner), *value = value_follows(scanner, keyword) ? take(scanner) : NULL;
  while (value && keyword && keyword->kind == KEYWORD_NO_EFFECT &&
         list_goes_on(scanner, keyword, value))
    advance(scanner);
  set(draft, place, word, value);
}

static void read_state(Scanner *scanner, Draft *draft) {
  Place place = scanner->lines.place;
  advance(scanner);
  if (!scanner->word)
    fail_at(place, "state needs a number");
  draft_add_state(draft, place,
                  require_integer(place, "a state's number", take(scanner), 1, INT_MAX));
  while (line_goes_on(scanner))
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

/* TeaLeaf3D_ref's decks close with a second *tea. One that more settings follow closes nothing. */
static bool closes_block(Scanner *scanner) {
  advance(scanner);
  while (!scanner->word && load_line(scanner))
    advance(scanner);
  return !scanner->word || !(is_deck_word(scanner->word) || next_is(scanner, "*tea"));
}

/* Returns whether the end of the block was reached. */
static bool read_settings(Scanner *scanner, Draft *draft) {
  do {
    advance(scanner);
    while (scanner->word) {
      if (next_is(scanner, "*endtea"))
        return true;
      if (!line_goes_on(scanner)) {
        if (closes_block(scanner))
          return true;
      } else if (next_is(scanner, "state"))
        read_state(scanner, draft);
      else if (next_is(scanner, "boundary"))
        read_boundary(scanner, draft);
      else
        read_setting(scanner, draft, DECK_KEYWORDS, draft_set);
    }
  } while (load_line(scanner));
  return false;
}

bool read_tea_block(Text text, Draft *draft) {
  Scanner scanner = {.lines = lines_open(text)};
  scanner.has_endtea = strstr(scanner.lines.copy, "*endtea");
  bool has_block = find_block(&scanner);
  if (has_block && !read_settings(&scanner, draft))
    (draft->strict ? fail_at : warn_at)(scanner.lines.place,
                                        "the deck ends without *endtea; is it complete?");
  lines_close(&scanner.lines);
  return has_block;
}
