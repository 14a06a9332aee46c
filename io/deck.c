#include "io/deck.h"

#include <string.h>

#include "io/deck_syntax.h"

static bool has_yaml_name(const char *name) {
  const char *extension = strrchr(name, '.');
  return extension && (strcasecmp(extension, ".yaml") == 0 || strcasecmp(extension, ".yml") == 0);
}

Problem deck_read(Text text, DeckOptions options) {
  Draft draft = {.deck = text.name, .strict = options.strict};
  if (!read_tea_block(text, &draft)) {
    if (!has_yaml_name(text.name) && !strcasestr(text.bytes, "states"))
      fail_at((Place){text.name, 0}, "%s",
              text.size ? "not a deck: no line starts with *tea, and it has no YAML list of states"
                        : "the deck is empty");
    read_yaml_deck(text, &draft);
  }
  for (int n = 0; n < options.override_count; n++) {
    const Override *override = &options.overrides[n];
    draft_override(&draft, (Place){override->option, 0}, override->keyword, override->value);
  }
  return draft_finish(&draft, !options.cells_from_file);
}
