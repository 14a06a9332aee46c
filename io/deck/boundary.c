#include "io/deck/boundary.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char INSULATED[] = "insulated";

enum { TEMPERATURE, TRANSFER, FLUX };
static const char *const NUMBER_NAMES[BOUNDARY_NUMBERS] = {"temperature", "transfer", "flux"};

const char *side_name(int side) {
  static const char *const NAMES[SIDES] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
  return NAMES[side];
}

void boundary_add_word(BoundaryWords *words, Place place, const char *word) {
  const size_t used = strlen(words->text), room = sizeof words->text - used;
  if ((size_t)snprintf(words->text + used, room, " %s", word) >= room)
    fail_at(place, "a boundary may have at most %zu characters", sizeof words->text - 2);
}

/* NULL after the last. */
static const char *next_word(char **rest) {
  char *word = *rest + strspn(*rest, WORD_SEPARATORS);
  if (!*word)
    return NULL;
  char *end = end_of_word(word);
  *rest = end + (*end != '\0');
  *end = '\0';
  return word;
}

/* An unknown word is never a mere warning here: the side would quietly be of another kind. */
static int number_named(Place place, const char *side, const char *word) {
  for (int number = 0; number < BOUNDARY_NUMBERS; number++)
    if (strcasecmp(word, NUMBER_NAMES[number]) == 0)
      return number;
  refuse_stray_number(place, word);
  fail_at(place,
          "'%.60s' cannot be part of boundary %s, which takes temperature, transfer and flux; "
          "any other setting needs a line of its own",
          word, side);
}

static double checked_number(Place place, int number, const char *word) {
  if (!word)
    fail_at(place, "%s needs a value", NUMBER_NAMES[number]);
  const double value = require_real(place, NUMBER_NAMES[number], word);
  if (number == TRANSFER && value <= 0)
    fail_at(place, "transfer must be greater than 0, not '%.60s'", word);
  return value;
}

/* A value that was not given is NaN. */
static SideKind kind_of(const double *given, bool is_insulated, Place place, const char *side) {
  const bool has_temperature = !isnan(given[TEMPERATURE]), has_transfer = !isnan(given[TRANSFER]),
             has_flux = !isnan(given[FLUX]);
  if (has_flux && has_temperature)
    fail_at(place, "boundary %s has both a flux and a temperature; give one", side);
  if (has_transfer && !has_temperature)
    fail_at(place, "boundary %s has a transfer, and needs the temperature of the fluid", side);
  if (has_transfer && !isnormal(given[TRANSFER]))
    fail_at(place, "the transfer of boundary %s is beyond double precision", side);
  if (is_insulated == (has_temperature || has_flux))
    fail_at(place, "boundary %s needs just one of a temperature, a flux and the word %s", side,
            INSULATED);
  if (has_temperature)
    return has_transfer ? SIDE_CONVECTIVE : SIDE_FIXED;
  return has_flux ? SIDE_FLUX : SIDE_INSULATED;
}

static double or_zero(double value) { return isnan(value) ? 0 : value; }

Boundary boundary_read(Place place, int side, const char *words) {
  BoundaryWords copy = {""};
  boundary_add_word(&copy, place, words ? words : "");
  double given[BOUNDARY_NUMBERS] = {NAN, NAN, NAN};
  bool is_insulated = false;
  char *rest = copy.text;
  for (const char *word; (word = next_word(&rest));) {
    if (strcasecmp(word, INSULATED) == 0) {
      is_insulated = true;
      continue;
    }
    const int number = number_named(place, side_name(side), word);
    given[number] = checked_number(place, number, next_word(&rest));
  }
  return (Boundary){.kind = kind_of(given, is_insulated, place, side_name(side)),
                    .temperature = or_zero(given[TEMPERATURE]),
                    .transfer = or_zero(given[TRANSFER]),
                    .flux = or_zero(given[FLUX])};
}

int boundary_numbers(const Boundary *boundary, BoundaryNumber numbers[BOUNDARY_NUMBERS]) {
  int count = 0;
  if (boundary_has_temperature(boundary))
    numbers[count++] = (BoundaryNumber){NUMBER_NAMES[TEMPERATURE], boundary->temperature};
  if (boundary->kind == SIDE_CONVECTIVE)
    numbers[count++] = (BoundaryNumber){NUMBER_NAMES[TRANSFER], boundary->transfer};
  if (boundary->kind == SIDE_FLUX)
    numbers[count++] = (BoundaryNumber){NUMBER_NAMES[FLUX], boundary->flux};
  return count;
}

Digits boundary_words(const Boundary *boundary) {
  Digits words;
  snprintf(words.text, sizeof words.text, "%s", INSULATED);
  BoundaryNumber numbers[BOUNDARY_NUMBERS];
  for (int n = 0, used = 0, count = boundary_numbers(boundary, numbers); n < count; n++)
    used += snprintf(words.text + used, sizeof words.text - (size_t)used, "%s%s=%.26s",
                     used ? " " : "", numbers[n].name, format_real(numbers[n].value).text);
  return words;
}
