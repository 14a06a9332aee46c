/* Text files as people save them: their lines, their numbers, and messages that point into them. */
#ifndef TEALEAF_IO_DECK_INPUT_TEXT_H
#define TEALEAF_IO_DECK_INPUT_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#include "src/base/context.h"

/* bytes[size] is a NUL. */
typedef struct {
  Context *context;
  const char *name;
  char *bytes;
  size_t size;
} Text;

/* Fails the run if the text is UTF-16, or is not text at all. */
void text_require_plain(Text text);

/* A line of a file or, with line 0, a whole file or an option. */
typedef struct {
  Context *context;
  const char *source;
  int line;
} Place;

static inline Place place_in(Text text, int line) { return (Place){text.context, text.name, line}; }

/* Both begin the message with the place. fail_at() gives TEALEAF_BAD_INPUT. */
_Noreturn void fail_at(Place place, const char *format, ...) PRINTF_LIKE(2, 3);
void warn_at(Place place, const char *format, ...) PRINTF_LIKE(2, 3);

/* A copy of a text in lower case, with every kind of blank made a space. */
typedef struct {
  const char *original; /* byte for byte beside the copy */
  char *copy, *rest;
  Place place; /* of the line last returned */
} Lines;

Lines lines_open(Text text);
void lines_close(Lines *lines);

/* Returns NULL after the last line. Lines may be changed, and last until lines_close(). */
char *lines_next(Lines *lines);

/* Cuts a line short at `!`, `;` or `#`. */
void remove_comment(char *line);

/* Cuts a line at its spaces into at most `most` words, and returns how many there are. */
int split_words(char *line, char **words, int most);

#define WORD_SEPARATORS " \t=,"

/* Of a word in a deck. A comma between digits stays in it, to be refused as a decimal comma. */
char *end_of_word(char *word);

/* Reads a whole word as a finite decimal number, whose exponent may be Fortran's `d`. */
bool parse_real(const char *word, double *value);

/* These fail the run if the word is not such a number, calling it `what`. */
double require_real(Place place, const char *what, const char *word);
int require_integer(Place place, const char *what, const char *word, int least, int most);

/* Of a table or a probe. Such a name is a word in any deck, report or CSV file. It returns a copy.
 */
enum { LONGEST_NAME = 31 };
char *require_name(Place place, const char *what, const char *word);

/* Fails the run if a word that should be a keyword is a number. */
void refuse_stray_number(Place place, const char *word);

typedef struct {
  char text[208]; /* a number, or a few */
} Digits;

/* The fewest digits that read back exactly, in a form that YAML 1.1 also takes for a real. */
Digits format_real(double value);

/* A count for each axis, with `joint` between them: "4 x 2". */
Digits format_counts(const int *counts, int axes, const char *joint);

#endif
