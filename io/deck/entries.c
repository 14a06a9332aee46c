#include "io/deck/entries.h"

#include <stdlib.h>

#include "physics/brushes.h"
#include "src/base/list.h"

// clang-format off
#define SETTING(word, type, member, ...) \
  {.name = word, .kind = KEYWORD_##type, .offset = offsetof(Entry, member), __VA_ARGS__}

static const struct {
  const char *word, *settings;
  int most;
  Keyword keywords[4];
} KINDS[ENTRY_KINDS] = {
  {"zone", "to, cells and growth", 250000, {
    SETTING("to", REAL, zone.to, .sign = ANY_SIGN),
    SETTING("cells", INTEGER, zone.cells, .sign = POSITIVE),
    SETTING("growth", REAL, zone.growth, .sign = POSITIVE)}},
  {"contact", "a resistance", 10000, {
    SETTING("resistance", REAL, contact.resistance, .sign = NOT_NEGATIVE)}},
  {"probe", "x, y and z", 1000, {
    SETTING("x", REAL, probe.at[X], .sign = ANY_SIGN),
    SETTING("y", REAL, probe.at[Y], .sign = ANY_SIGN),
    SETTING("z", REAL, probe.at[Z], .sign = ANY_SIGN)}}};
// clang-format on

const char *entry_word(EntryKind kind) { return KINDS[kind].word; }

const Keyword *entry_keywords(EntryKind kind) { return KINDS[kind].keywords; }

Entry *entries_add(Entries *entries, EntryKind kind, Place place) {
  if (entries->counts[kind] == KINDS[kind].most)
    fail_at(place, "a deck may have at most %d %ss", KINDS[kind].most, entry_word(kind));
  const Entry added = {kind, place, .zone.growth = 1};
  LIST_APPEND(place.context, entries->of[kind], entries->counts[kind], added);
  return &entries->of[kind][entries->counts[kind] - 1];
}

void entry_set(Entry *entry, Place place, const char *word, const char *value) {
  const Keyword *keywords = entry_keywords(entry->kind), *setting = keyword_find(keywords, word);
  if (!setting) {
    refuse_stray_number(place, word);
    fail_at(
        place,
        "'%.60s' cannot be part of a %s, which takes %s; any other setting needs a line of its own",
        word, entry_word(entry->kind), KINDS[entry->kind].settings);
  }
  keyword_store(setting, entry, place, setting->name, value);
  entry->given |= 1U << (setting - keywords);
}

void entry_require(const Entry *entry, int settings) {
  for (int n = 0; n < settings; n++)
    if (!(entry->given >> n & 1))
      fail_at(entry->place, "this %s has no '%s'", entry_word(entry->kind),
              entry_keywords(entry->kind)[n].name);
}

int require_axis(Place place, const char *word) {
  const Keyword *coordinates = entry_keywords(ENTRY_PROBE),
                *found = word ? keyword_find(coordinates, word) : NULL;
  if (!found)
    fail_at(place, "a zone's axis must be x, y or z, not '%.60s'", word ? word : "");
  return (int)(found - coordinates);
}

/* ---- Contacts ---- */

static int by_number(const void *number, const void *state) {
  return *(const int *)number - ((const State *)state)->number;
}

static int place_of_state(const Problem *problem, Place place, int number) {
  if (number == 0)
    fail_at(place, "a contact needs the numbers of two states");
  const State *state = problem->states ? bsearch(&number, problem->states, problem->state_count,
                                                 sizeof *state, by_number)
                                       : NULL;
  if (!state)
    fail_at(place, "this contact names state %d, which the deck does not have", number);
  if (state->is_outside)
    fail_at(place,
            "state %d is outside, and can have no contact; give it a transfer of 1 / resistance",
            number);
  return (int)(state - problem->states);
}

static void add_contact(const Entry *entries, const Entry *entry, Problem *problem) {
  const int *numbers = entry->contact.states;
  const int first = place_of_state(problem, entry->place, numbers[0]),
            second = place_of_state(problem, entry->place, numbers[1]);
  entry_require(entry, 1);
  if (first == second)
    fail_at(entry->place, "a contact lies between two states, and this names state %d twice",
            numbers[0]);
  const Contact added = {{min_int(first, second), max_int(first, second)},
                         entry->contact.resistance};
  for (int n = 0; n < problem->contact_count; n++)
    if (memcmp(problem->contacts[n].states, added.states, sizeof added.states) == 0)
      fail_at(entry->place, "the contact of states %d and %d is given twice, here and on line %d",
              numbers[0], numbers[1], entries[n].place.line);
  LIST_APPEND(entry->place.context, problem->contacts, problem->contact_count, added);
}

/* ---- Probes ---- */

static bool touches_body(const Problem *problem, Box cells) {
  unsigned char is_outside[1 << AXES] = {0};
  if (problem_has_outside(problem))
    mark_outside(problem, cells, true, is_outside);
  return memchr(is_outside, false, box_cells(cells));
}

/* Along an axis with one cell, it may leave its place unsaid. */
static void add_probe(const Entry *entries, const Entry *entry, Problem *problem) {
  const Mesh *mesh = &problem->mesh;
  Probe added = entry->probe;
  for (int axis = 0; axis < AXES; axis++) {
    const bool is_given = entry->given >> axis & 1;
    if (is_given && axis >= mesh_axes(mesh))
      fail_at(entry->place, "probe %s has a z, which belongs to a 3D problem; give z_cells",
              added.name);
    if (!is_given && mesh_cells(mesh).hi[axis] > 1)
      fail_at(entry->place, "probe %s has no %c", added.name, 'x' + axis);
    if (!is_given && axis < mesh_axes(mesh))
      added.at[axis] = mesh_edge(mesh, axis, 0) + mesh_width(mesh, axis, 0) / 2;
  }
  for (int n = 0; n < problem->probe_count; n++)
    if (strcasecmp(problem->probes[n].name, added.name) == 0)
      fail_at(entry->place, "probe %s is defined twice, here and on line %d", added.name,
              entries[n].place.line);
  const Box cells = probe_cells(mesh, &added);
  if (box_is_empty(cells))
    fail_at(entry->place, "probe %s lies beyond the mesh", added.name);
  if (!touches_body(problem, cells))
    fail_at(entry->place,
            "probe %s lies in an outside state, and not in the body or on its surface", added.name);
  LIST_APPEND(entry->place.context, problem->probes, problem->probe_count, added);
}

void entries_finish(const Entries *entries, Problem *problem) {
  for (int n = 0; n < entries->counts[ENTRY_CONTACT]; n++)
    add_contact(entries->of[ENTRY_CONTACT], &entries->of[ENTRY_CONTACT][n], problem);
  for (int n = 0; n < entries->counts[ENTRY_PROBE]; n++)
    add_probe(entries->of[ENTRY_PROBE], &entries->of[ENTRY_PROBE][n], problem);
}
