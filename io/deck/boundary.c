#include "io/deck/boundary.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char INSULATED[] = "insulated";

const Keyword *side_setting(int side) {
  return keyword_find(DECK_KEYWORDS, "boundary_xmin") + side;
}

int side_of(const Keyword *setting) { return (int)(setting - side_setting(0)); }

const char *side_name(int side) { return side_setting(side)->name + strlen("boundary_"); }

const Keyword *side_setting_named(Place place, const char *name) {
  for (int side = 0; side < SIDES; side++)
    if (strcasecmp(name, side_name(side)) == 0)
      return side_setting(side);
  fail_at(place, "a boundary's side must be xmin, xmax, ymin, ymax, zmin or zmax, not '%.60s'",
          name);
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
static const Keyword *require_keyword(Place place, const char *side, const char *word) {
  const Keyword *keyword = keyword_find(BOUNDARY_KEYWORDS, word);
  if (!keyword)
    refuse_stray_number(place, word);
  if (!keyword)
    fail_at(place,
            "'%.60s' cannot be part of boundary %s, which takes temperature, transfer and flux; "
            "any other setting needs a line of its own",
            word, side);
  return keyword;
}

/* A value that was not given is NaN. */
static SideKind kind_of(Boundary given, bool is_insulated, Place place, const char *side) {
  const bool has_temperature = !isnan(given.temperature), has_transfer = !isnan(given.transfer),
             has_flux = !isnan(given.flux);
  if (has_flux && has_temperature)
    fail_at(place, "boundary %s has both a flux and a temperature; give one", side);
  if (has_transfer && !has_temperature)
    fail_at(place, "boundary %s has a transfer, and needs the temperature of the fluid", side);
  if (has_transfer && !isnormal(given.transfer))
    fail_at(place, "the transfer of boundary %s is beyond double precision", side);
  if (is_insulated == (has_temperature || has_flux))
    fail_at(place, "boundary %s needs just one of a temperature, a flux and the word %s", side,
            INSULATED);
  if (has_temperature)
    return has_transfer ? SIDE_CONVECTIVE : SIDE_FIXED;
  return has_flux ? SIDE_FLUX : SIDE_INSULATED;
}

Boundary boundary_read(Place place, int side, const char *words) {
  BoundaryWords copy = {""};
  boundary_add_word(&copy, place, words ? words : "");
  Boundary given = {.temperature = NAN, .transfer = NAN, .flux = NAN};
  bool is_insulated = false;
  char *rest = copy.text;
  for (const char *word; (word = next_word(&rest));) {
    if (strcasecmp(word, INSULATED) == 0) {
      is_insulated = true;
      continue;
    }
    const Keyword *keyword = require_keyword(place, side_name(side), word);
    keyword_store(keyword, &given, place, keyword->name, next_word(&rest));
  }

  Boundary boundary = {.kind = kind_of(given, is_insulated, place, side_name(side))};
  for (const Keyword *setting = BOUNDARY_KEYWORDS; setting->name; setting++)
    if (boundary_uses(&boundary, setting))
      keyword_copy(setting, &boundary, &given);
  return boundary;
}

bool boundary_uses(const Boundary *boundary, const Keyword *setting) {
  switch (setting->offset) {
  case offsetof(Boundary, temperature):
    return boundary_has_temperature(boundary);
  case offsetof(Boundary, transfer):
    return boundary->kind == SIDE_CONVECTIVE;
  default:
    return boundary->kind == SIDE_FLUX;
  }
}

Digits boundary_words(const Boundary *boundary) {
  Digits words;
  snprintf(words.text, sizeof words.text, "%s", INSULATED);
  int used = 0;
  for (const Keyword *setting = BOUNDARY_KEYWORDS; setting->name; setting++)
    if (boundary_uses(boundary, setting))
      used += snprintf(words.text + used, sizeof words.text - (size_t)used, "%s%s=%.26s",
                       used ? " " : "", setting->name, keyword_value(setting, boundary).text);
  return words;
}
