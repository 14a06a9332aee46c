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

static const char *as_typed(const Scanner *scanner, const char *word) {
  return scanner->lines.original + (word - scanner->lines.copy);
}

/* Takes a keyword, and returns the path after it, as it was typed. In quotes, it may hold anything,
 * and ends its line. */
static char *take_path(Scanner *scanner) {
  Place place = scanner->lines.place;
  const char *keyword = take(scanner), *word = scanner->word;
  if (!word)
    fail_at(place, "%s needs a value", keyword);
  const char *typed = as_typed(scanner, word);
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
  char *path = text_format(place.context, "%.*s", length, typed);
  if (is_quoted)
    unescape(path);
  return path;
}

static void read_path(Scanner *scanner, Draft *draft) {
  const Place place = scanner->lines.place;
  const char *keyword = scanner->word;
  char *path = take_path(scanner);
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

/* With its letter case. The caller releases it. */
static char *take_name(Scanner *scanner, const char *what) {
  const Place place = scanner->lines.place;
  if (!line_goes_on(scanner) || scanner->after_equals_sign)
    fail_at(place, "%s needs a name", what);
  const char *word = take(scanner);
  return text_format(place.context, "%.*s", (int)strlen(word), as_typed(scanner, word));
}

static void read_table(Scanner *scanner, Tables *tables) {
  const Place place = scanner->lines.place;
  advance(scanner);
  char *name = take_name(scanner, "table");
  tables_begin(tables, place, name);
  release(name);
  if (next_is(scanner, "file")) {
    tables_read_file(tables, place, take_path(scanner));
    if (line_goes_on(scanner))
      fail_at(place, "a table from a file takes nothing more, but '%.60s' follows", scanner->word);
  }
  while (line_goes_on(scanner)) {
    const Place point = scanner->lines.place;
    const char *at = take(scanner);
    tables_add_point(tables, point, at, line_goes_on(scanner) ? take(scanner) : NULL);
  }
  tables_end(tables);
}

static void read_entry(Scanner *scanner, Entries *entries, EntryKind kind) {
  const Place place = scanner->lines.place;
  Entry *entry = entries_add(entries, kind, place);
  advance(scanner);
  if (kind == ENTRY_ZONE)
    entry->axis = require_axis(place, take(scanner));
  if (kind == ENTRY_PROBE)
    entry->probe.name = require_name(place, "probe", take_name(scanner, "probe"));
  for (int n = 0; kind == ENTRY_CONTACT && n < 2 && scanner->word && starts_a_number(scanner->word);
       n++)
    entry->contact.states[n] =
        require_integer(place, "a state's number", take(scanner), 1, INT_MAX);
  while (line_goes_on(scanner)) {
    const Place setting = scanner->lines.place;
    const char *word = take(scanner);
    entry_set(entry, setting, word, line_goes_on(scanner) ? take(scanner) : NULL);
  }
}

static void read_next(Scanner *scanner, Draft *draft) {
  for (EntryKind kind = 0; kind < ENTRY_KINDS; kind++)
    if (next_is(scanner, entry_word(kind))) {
      read_entry(scanner, &draft->entries, kind);
      return;
    }
  if (next_is(scanner, "state"))
    read_state(scanner, draft);
  else if (next_is(scanner, "boundary"))
    read_boundary(scanner, draft);
  else if (next_is(scanner, "table"))
    read_table(scanner, &draft->tables);
  else
    read_setting(scanner, draft, DECK_KEYWORDS, draft_set);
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
      if (line_goes_on(scanner))
        read_next(scanner, draft);
      else if (closes_block(scanner))
        return true;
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
