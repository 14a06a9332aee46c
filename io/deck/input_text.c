#include "io/deck/input_text.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/text.h"

enum { LINE_BYTES = 2048, LONGEST_NUMBER = 400 };

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

void text_require_plain(Text text) {
  const char *bytes = text.bytes;
  bool has_wide_mark = starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff");
  bool has_wide_letters =
      text.size >= 4 && !bytes[0] == !bytes[2] && !bytes[1] == !bytes[3] && !bytes[0] != !bytes[1];
  Place file = place_in(text, 0);
  if (has_wide_mark || has_wide_letters)
    fail_at(file, "the file is saved as UTF-16; save it as UTF-8 or ASCII");
  if (strlen(bytes) < text.size)
    fail_at(file, "not a text file: it holds a NUL byte");
}

static void compose(char message[LINE_BYTES], Place place, const char *format, va_list details) {
  int used = place.line
                 ? snprintf(message, LINE_BYTES, "%.1024s: line %d: ", place.source, place.line)
                 : snprintf(message, LINE_BYTES, "%.1024s: ", place.source);
  vsnprintf(message + used, (size_t)(LINE_BYTES - used), format, details);

  /* Messages quote the file, and must stay one harmless line. */
  for (char *c = message; *c; c++)
    if (iscntrl((unsigned char)*c))
      *c = '?';
}

void fail_at(Place place, const char *format, ...) {
  char message[LINE_BYTES];
  va_list details;
  va_start(details, format);
  compose(message, place, format, details);
  va_end(details);
  fail(place.context, TEALEAF_BAD_INPUT, "%s", message);
}

void warn_at(Place place, const char *format, ...) {
  char message[LINE_BYTES];
  va_list details;
  va_start(details, format);
  compose(message, place, format, details);
  va_end(details);
  warn(place.context, "%s", message);
}

/* The bytes in the blank that starts here, or 0. */
static size_t blank_length(const char *text) {
  static const char *const BLANKS[] = {
      "\t",           "\v",           "\f", "\x1a" /* DOS's end of file */,
      "\xc2\xa0",     "\xe2\x80\xaf", /* no-break spaces, as pasted from the web */
      "\xe2\x80\x8b", "\xef\xbb\xbf", /* zero-width space, byte-order mark */
  };
  for (size_t n = 0; n < sizeof BLANKS / sizeof *BLANKS; n++)
    if (*text == *BLANKS[n] && starts_with(text, BLANKS[n]))
      return strlen(BLANKS[n]);
  return 0;
}

Lines lines_open(Text text) {
  text_require_plain(text);
  char *copy = allocate(text.context, text.size + 1, 1);
  for (size_t n = 0; n < text.size;) {
    size_t blank = blank_length(text.bytes + n);
    copy[n] = (char)tolower((unsigned char)text.bytes[n]);
    memset(copy + n, ' ', blank);
    n += blank ? blank : 1;
  }
  return (Lines){text.bytes, copy, copy, place_in(text, 0)};
}

void lines_close(Lines *lines) { release(lines->copy); }

char *lines_next(Lines *lines) {
  char *line = lines->rest, *end = line + strcspn(line, "\r\n");
  if (!*line)
    return NULL;
  lines->rest = end + (starts_with(end, "\r\n") ? 2 : *end != '\0');
  *end = '\0';
  lines->place.line++;
  return line;
}

void remove_comment(char *line) { line[strcspn(line, "!;#")] = '\0'; }

int split_words(char *line, char **words, int most) {
  int count = 0;
  char *rest;
  while (count < most && (words[count] = strtok_r(count ? NULL : line, " ", &rest)))
    count++;
  return count;
}

char *end_of_word(char *word) {
  char *end = word + strcspn(word, WORD_SEPARATORS);
  while (*end == ',' && isdigit((unsigned char)end[-1]) && isdigit((unsigned char)end[1]))
    end += 1 + strcspn(end + 1, WORD_SEPARATORS);
  return end;
}

bool parse_real(const char *word, double *value) {
  size_t length = strlen(word);
  if (length == 0 || length > LONGEST_NUMBER || word[strspn(word, "0123456789+-.eEdD")])
    return false;
  char number[LONGEST_NUMBER + 1], *end;
  memcpy(number, word, length + 1);
  char *exponent = strpbrk(number, "dD");
  if (exponent)
    *exponent = 'e';
  *value = strtod(number, &end);
  return !*end && isfinite(*value);
}

double require_real(Place place, const char *what, const char *word) {
  double value;
  if (parse_real(word, &value))
    return value;
  if (strchr(word, ',') && !word[strspn(word, "0123456789+-.,eEdD")])
    fail_at(place,
            "%s is '%.60s', with a decimal comma or a thousands separator; write numbers like "
            "0.5 and 4000",
            what, word);
  fail_at(place, "%s must be a finite number, not '%.60s'", what, word);
}

int require_integer(Place place, const char *what, const char *word, int least, int most) {
  double value = require_real(place, what, word);
  const char *point = strchr(word, '.');
  if (point && strcmp(point, ".000") == 0)
    fail_at(place, "%s is '%.60s', where the point may be a thousands separator; leave it out",
            what, word);
  if (value != floor(value) || value < least || value > most)
    fail_at(place, "%s must be a whole number from %d to %d, not '%.60s'", what, least, most, word);
  return (int)value;
}

char *require_name(Place place, const char *what, const char *word) {
  bool is_name = isalnum((unsigned char)*word) && strlen(word) <= LONGEST_NAME;
  for (const char *c = word; *c; c++)
    is_name &= isascii((unsigned char)*c) && (isalnum((unsigned char)*c) || strchr("_-.", *c));
  if (!is_name)
    fail_at(
        place,
        "'%.60s' cannot name a %s. A name starts with a letter or a digit, and has at most %d of "
        "those, '_', '-' and '.'",
        word, what, LONGEST_NAME);
  return text_format(place.context, "%s", word);
}

void refuse_stray_number(Place place, const char *word) {
  double number;
  if (parse_real(word, &number))
    fail_at(place,
            "the number %.60s belongs to no keyword; is a decimal comma or a space splitting a "
            "value?",
            word);
}

Digits format_real(double value) {
  char plain[28];
  for (int digits = 15; digits <= 17; digits++) {
    snprintf(plain, sizeof plain, "%.*g", digits, value);
    if (strtod(plain, NULL) == value)
      break;
  }
  Digits result;
  int mantissa = (int)strcspn(plain, "e");
  snprintf(result.text, sizeof result.text, "%.*s%s%.5s", mantissa, plain,
           strchr(plain, '.') ? "" : ".0", plain + mantissa);
  return result;
}

Digits format_counts(const int *counts, int axes, const char *joint) {
  Digits result = {""};
  for (int axis = 0, used = 0; axis < axes; axis++)
    used += snprintf(result.text + used, sizeof result.text - (size_t)used, "%.8s%d",
                     axis ? joint : "", counts[axis]);
  return result;
}
