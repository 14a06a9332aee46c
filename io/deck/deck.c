#include "io/deck/deck.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "io/deck/draft_finish.h"
#include "io/deck/syntax.h"
#include "src/base/text.h"

static bool has_yaml_name(const char *name) {
  const char *extension = strrchr(name, '.');
  return extension && (strcasecmp(extension, ".yaml") == 0 || strcasecmp(extension, ".yml") == 0);
}

/* The bytes of a tea.out or a report up to the end of the deck that it repeats, or else 0. */
static size_t length_of_echo(const char *text) {
  const char *heading = strstr(text, "\n Tea will run from the following input:-");
  const char *end = heading ? strstr(heading, "\n*endtea") : NULL;
  if (end)
    return end - text + strlen("\n*endtea");
  const char *line = strstr(text, "\nproblem:"), *command = strstr(text, "\ncommand:");
  if (!line || !command || command > line)
    return 0;
  while ((line = strchr(line + 1, '\n')))
    if (isalpha((unsigned char)line[1]))
      return line + 1 - text;
  return 0;
}

/* As the heading of a tea.out, or the program section of a report, gives it. */
static bool is_echo_by_version_1(const char *echo) {
  return strstr(echo, "Tea Version    1.") || strstr(echo, "\n  version: \"1.");
}

static void read_either_syntax(Text text, Draft *draft) {
  Context *context = draft->deck.context;
  size_t echo = length_of_echo(text.bytes);
  if (!echo && text.size > (size_t)MOST_DECK_MEBIBYTES << 20)
    fail(context, TEALEAF_BAD_INPUT, "the deck %s is larger than the limit of %d MiB", text.name,
         MOST_DECK_MEBIBYTES);
  char *head = echo ? text_format(context, "%.*s", (int)echo, text.bytes) : NULL;
  if (head)
    text = (Text){text.context, text.name, head, echo};
  draft->only_warns_of_states = head && is_echo_by_version_1(head);
  if (!read_tea_block(text, draft)) {
    if (!has_yaml_name(text.name) && !strcasestr(text.bytes, "states"))
      fail_at(place_in(text, 0), "%s",
              text.size ? "not a deck: no line starts with *tea, and it has no YAML list of states"
                        : "the deck is empty");
    read_yaml_deck(text, head != NULL, draft);
  }
  release(head);
}

Problem deck_read(Text text, DeckOptions options) {
  Draft draft = {.deck = place_in(text, 0), .strict = options.strict};
  read_either_syntax(text, &draft);
  for (int n = 0; n < options.override_count; n++) {
    const Override *override = &options.overrides[n];
    draft_override(&draft, (Place){text.context, override->option, 0}, override->keyword,
                   override->value);
  }
  if (options.initial_file)
    draft_override(&draft, (Place){text.context, "--initial", 0}, "initial_file",
                   options.initial_file);
  if (options.initial_file || options.restart_file)
    draft_override(&draft, (Place){text.context, "--restart", 0}, "restart_file",
                   options.restart_file ? options.restart_file : "");
  return draft_finish(&draft, &options);
}

bool deck_can_change(const char *keyword) {
  static const char *const NAMES[] = {"initial_timestep", "end_time",  "end_step",
                                      "tl_drop_x",        "tl_drop_y", "tl_drop_z"};
  const Keyword *setting = keyword_find(DECK_KEYWORDS, keyword);
  bool can = setting && setting->kind == KEYWORD_BOUNDARY;
  for (size_t n = 0; n < sizeof NAMES / sizeof *NAMES; n++)
    can |= strcasecmp(keyword, NAMES[n]) == 0;
  return can;
}

Problem deck_changed(Context *context, const Problem *problem, const Override *changes, int count) {
  const Place place = {context, "an update", 0};
  Draft draft = {.deck = place,
                 .values = deck_values_of(problem),
                 .tables = {.of = problem->tables, .count = problem->table_count}};
  for (int n = 0; n < MOST_KEYWORDS; n++)
    draft.given[n] = place;
  for (int n = 0; n < count; n++)
    draft_override(&draft, place, changes[n].keyword, changes[n].value);
  draft_finish_changes(&draft);
  return draft.values.problem;
}
