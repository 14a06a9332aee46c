#include "io/deck/boundary.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

static const char INSULATED[] = "insulated";

static const char *const NUMBER_NAMES[BOUNDARY_NUMBERS] = {"temperature", "transfer", "flux",
                                                           "emissivity"};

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
          "'%.60s' cannot be part of boundary %s, which takes temperature, transfer, flux and "
          "emissivity; "
          "any other setting needs a line of its own",
          word, side);
}

SideKind boundary_kind(const Boundary *boundary, unsigned given, Place place, const char *name) {
  const bool has_temperature = given >> BOUNDARY_TEMPERATURE & 1,
             has_flux = given >> BOUNDARY_FLUX & 1;
  const bool has_transfer = given >> BOUNDARY_TRANSFER & 1,
             radiates = given >> BOUNDARY_EMISSIVITY & 1;
  if (has_transfer && !has_temperature)
    fail_at(place, "%s has a transfer, and needs the temperature of the fluid", name);
  if (radiates && !has_temperature)
    fail_at(place, "%s has an emissivity, and needs the temperature of its surroundings, in kelvin",
            name);
  if (!has_transfer && !radiates) {
    if (has_flux && has_temperature)
      fail_at(place,
              "%s has both a flux and a temperature; give one, or add a transfer or an emissivity",
              name);
    return has_temperature ? SIDE_FIXED : has_flux ? SIDE_FLUX : SIDE_INSULATED;
  }
  if (property_is_zero(boundary->transfer) && property_is_zero(boundary->emissivity))
    fail_at(place, "%s must be greater than 0, not '0'",
            NUMBER_NAMES[has_transfer ? BOUNDARY_TRANSFER : BOUNDARY_EMISSIVITY]);
  if (boundary->transfer.number > 0 && !isnormal(boundary->transfer.number))
    fail_at(place, "the transfer of %s is beyond double precision", name);
  return SIDE_CONVECTIVE;
}

Boundary boundary_read(Place place, int side, const char *words) {
  BoundaryWords copy = {""};
  boundary_add_word(&copy, place, words ? words : "");
  Boundary boundary = {0};
  Property *const numbers[BOUNDARY_NUMBERS] = {&boundary.temperature, &boundary.transfer,
                                               &boundary.flux, &boundary.emissivity};
  unsigned given = 0;
  bool is_insulated = false;
  char *rest = copy.text;
  for (const char *word; (word = next_word(&rest));) {
    if (strcasecmp(word, INSULATED) == 0) {
      is_insulated = true;
      continue;
    }
    const int number = number_named(place, side_name(side), word);
    *numbers[number] = property_read(place, NUMBER_NAMES[number], next_word(&rest));
    given |= 1U << number;
  }
  char name[16];
  snprintf(name, sizeof name, "boundary %s", side_name(side));
  boundary.kind = boundary_kind(&boundary, given, place, name);
  if (is_insulated == (boundary.kind != SIDE_INSULATED))
    fail_at(place, "%s needs just one of a temperature, a flux and the word %s", name, INSULATED);
  return boundary;
}

void boundary_resolve(Boundary *boundary, Tables *tables, Place place) {
  const PropertyRule any = {{-DBL_MAX, DBL_MAX}, "finite", true};
  const PropertyRule kelvin = {
      {0, 1e9}, "in kelvin, and so 0 or more, on a surface that radiates", true};
  const bool radiates = !property_is_zero(boundary->emissivity);
  property_resolve(&boundary->temperature, tables, place, "temperature", radiates ? kelvin : any);
  property_resolve(
      &boundary->transfer, tables, place, "transfer",
      (PropertyRule){{0, DBL_MAX},
                     boundary->transfer.table || radiates ? "0 or more" : "greater than 0",
                     true});
  property_resolve(&boundary->flux, tables, place, "flux", any);
  property_resolve(&boundary->emissivity, tables, place, "emissivity",
                   (PropertyRule){{0, 1}, "from 0 to 1", true});
}

int boundary_numbers(const Boundary *boundary, BoundaryNumber numbers[BOUNDARY_NUMBERS]) {
  const Property values[BOUNDARY_NUMBERS] = {boundary->temperature, boundary->transfer,
                                             boundary->flux, boundary->emissivity};
  const bool is_needed[BOUNDARY_NUMBERS] = {[BOUNDARY_TEMPERATURE] =
                                                boundary_has_temperature(boundary),
                                            [BOUNDARY_FLUX] = boundary->kind == SIDE_FLUX};
  int count = 0;
  for (int number = 0; number < BOUNDARY_NUMBERS; number++)
    if (is_needed[number] || !property_is_zero(values[number]))
      numbers[count++] = (BoundaryNumber){NUMBER_NAMES[number], values[number]};
  return count;
}

Digits boundary_words(const Boundary *boundary) {
  Digits words;
  snprintf(words.text, sizeof words.text, "%s", INSULATED);
  BoundaryNumber numbers[BOUNDARY_NUMBERS];
  for (int n = 0, used = 0, count = boundary_numbers(boundary, numbers); n < count; n++)
    used += snprintf(words.text + used, sizeof words.text - (size_t)used, "%s%s=%.32s",
                     used ? " " : "", numbers[n].name, property_words(numbers[n].value).text);
  return words;
}
