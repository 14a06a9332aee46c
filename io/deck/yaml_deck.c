/* The syntax of a YAML deck: a mapping of keywords, with the states in a list. */
#include <string.h>
#include <yaml.h>

#include "io/deck/boundary.h"
#include "io/deck/syntax.h"
#include "src/base/memory.h"

enum { MOST_NESTING = 16, MOST_ALIASES = 10000, MOST_NODES = 500000 };

/* Enough for a report to spell out the most states that a deck may have. */
enum { MOST_REPORT_NODES = 28 * MOST_STATES };

typedef struct {
  Text text;
  Draft *draft;
  yaml_document_t *document;
  int visits;         /* aliases can make these many more than the nodes */
  bool is_merged;     /* the pair in hand came through `<<`, and so may be overruled */
  BoundaryWords side; /* of the one being read */
  Entry *entry;       /* likewise */
} Reader;

static Place place_at(Text text, yaml_mark_t mark) { return place_in(text, (int)mark.line + 1); }

static void delete_parser(void *parser) { yaml_parser_delete(parser); }
static void delete_document(void *document) { yaml_document_delete(document); }

static yaml_parser_t *start_parser(Text text) {
  yaml_parser_t *parser = allocate(text.context, 1, sizeof *parser);
  if (!yaml_parser_initialize(parser))
    fail(text.context, TEALEAF_FAILED, "out of host memory while reading %s", text.name);
  on_release(parser, delete_parser);
  yaml_parser_set_input_string(parser, (const unsigned char *)text.bytes, text.size);
  return parser;
}

static _Noreturn void refuse_syntax(const yaml_parser_t *parser, Text text) {
  Place place = place_at(text, parser->problem_mark);
  if (parser->error == YAML_READER_ERROR) /* it has an offset, and no mark */
    for (size_t n = 0; n < parser->problem_offset && n < text.size; n++)
      place.line += text.bytes[n] == '\n';
  fail_at(place, "not valid YAML: %s%s", parser->problem ? parser->problem : "out of memory",
          strstr(text.bytes, "\xc2\xa0")
              ? "; the file holds a no-break space, which YAML does not take for a space"
          : parser->problem_mark.index < text.size && text.bytes[parser->problem_mark.index] == '@'
              ? "; a table's name needs quotes, as in \"@wave\""
              : "");
}

static bool names_an_anchor(const yaml_event_t *event) {
  return event->type == YAML_ALIAS_EVENT ||
         (event->type == YAML_SCALAR_EVENT && event->data.scalar.anchor) ||
         (event->type == YAML_SEQUENCE_START_EVENT && event->data.sequence_start.anchor) ||
         (event->type == YAML_MAPPING_START_EVENT && event->data.mapping_start.anchor);
}

/* libyaml's loader has no limits of its own, so the events are counted before it runs. */
static void check_limits(Text text, int most_nodes) {
  yaml_parser_t *parser = start_parser(text);
  int depth = 0, aliases = 0, nodes = 0, documents = 0;
  for (yaml_event_type_t type = YAML_NO_EVENT; type != YAML_STREAM_END_EVENT;) {
    yaml_event_t event;
    if (!yaml_parser_parse(parser, &event))
      refuse_syntax(parser, text);
    type = event.type;
    Place place = place_at(text, event.start_mark);
    bool opens = type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
    documents += opens && depth == 0;
    depth += opens - (type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT);
    nodes += opens || type == YAML_SCALAR_EVENT;
    aliases += names_an_anchor(&event);
    yaml_event_delete(&event);

    if (depth > MOST_NESTING)
      fail_at(place, "YAML may be nested at most %d deep", MOST_NESTING);
    if (aliases > MOST_ALIASES)
      fail_at(place, "a deck may have at most %d anchors and aliases", MOST_ALIASES);
    if (nodes > most_nodes)
      fail_at(place, "a deck may have at most %d keys and values", most_nodes);
    if (documents > 1)
      fail_at(place, "a second YAML document starts here; a deck is one document");
  }
  release(parser);
}

static Place place_of(const Reader *reader, const yaml_node_t *node) {
  return place_at(reader->text, node->start_mark);
}

static yaml_node_t *visit(Reader *reader, int index) {
  yaml_node_t *node = yaml_document_get_node(reader->document, index);
  if (++reader->visits > MOST_REPORT_NODES)
    fail_at(place_of(reader, node), "the aliases expand to too many keys and values");
  return node;
}

static const char *text_of(const Reader *reader, const yaml_node_t *node, const char *what) {
  if (node->type != YAML_SCALAR_NODE)
    fail_at(place_of(reader, node), "%.60s must be one word or number", what);
  const char *text = (const char *)node->data.scalar.value;
  if (node->data.scalar.length > PATH_MAX || strlen(text) != node->data.scalar.length)
    fail_at(place_of(reader, node), "%.60s is too long, or holds a NUL", what);
  return text;
}

typedef void (*PairReader)(Reader *reader, Place place, const char *key, yaml_node_t *value);

/* Pairs that `<<` merges in come first, so that the mapping's own win. */
static void read_mapping(Reader *reader, yaml_node_t *mapping, PairReader read_pair, int depth) {
  if (mapping->type != YAML_MAPPING_NODE)
    fail_at(place_of(reader, mapping), "expected lines of the form 'keyword: value'");
  if (depth > MOST_NESTING)
    fail_at(place_of(reader, mapping), "merges may be nested at most %d deep", MOST_NESTING);

  for (int merging = 1; merging >= 0; merging--)
    for (yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++) {
      yaml_node_t *key = visit(reader, pair->key), *value = visit(reader, pair->value);
      const char *word = text_of(reader, key, "a keyword");
      if (merging != (strcmp(word, "<<") == 0))
        continue;
      reader->is_merged = depth > 0;
      if (!merging)
        read_pair(reader, place_of(reader, key), word, value);
      else if (value->type != YAML_SEQUENCE_NODE)
        read_mapping(reader, value, read_pair, depth + 1);
      else /* the first in a list wins */
        for (yaml_node_item_t *item = value->data.sequence.items.top;
             item > value->data.sequence.items.start; item--)
          read_mapping(reader, visit(reader, item[-1]), read_pair, depth + 1);
    }
}

/* NULL where the value plays no part, so that an unknown keyword may hold anything. */
static const char *value_for(const Reader *reader, const Keyword *table, const char *key,
                             const yaml_node_t *value) {
  const Keyword *keyword = keyword_find(table, key);
  return keyword && keyword->kind < KEYWORD_NO_EFFECT ? text_of(reader, value, key) : NULL;
}

static void read_state_pair(Reader *reader, Place place, const char *key, yaml_node_t *value) {
  Draft *draft = reader->draft;
  if (strcasecmp(key, "state") == 0)
    draft->states[draft->state_count - 1].state.number =
        require_integer(place, "a state's number", text_of(reader, value, key), 1, INT_MAX);
  else
    draft_set_state(draft, place, key, value_for(reader, STATE_KEYWORDS, key, value));
}

static void read_side_pair(Reader *reader, Place place, const char *key, yaml_node_t *value) {
  refuse_stray_number(place, key);
  boundary_add_word(&reader->side, place, key);
  const char *text = text_of(reader, value, key);
  if (!*text)
    fail_at(place, "%.60s needs a value", key);
  boundary_add_word(&reader->side, place, text);
}

static void read_side(Reader *reader, Place place, const char *name, yaml_node_t *value) {
  const Keyword *side = side_setting_named(place, name);
  const bool is_merged = reader->is_merged;
  reader->side = (BoundaryWords){""};
  if (value->type == YAML_SCALAR_NODE)
    boundary_add_word(&reader->side, place, text_of(reader, value, name));
  else
    read_mapping(reader, value, read_side_pair, 0);
  (is_merged ? draft_override : draft_set)(reader->draft, place, side->name, reader->side.text);
}

/* Fails unless it is a list, of `length` items if that is not 0. `form` shows how it should look.
 */
static int list_length(const Reader *reader, const yaml_node_t *node, int length,
                       const char *form) {
  const bool is_list = node->type == YAML_SEQUENCE_NODE;
  const int found =
      is_list ? (int)(node->data.sequence.items.top - node->data.sequence.items.start) : 0;
  if (!is_list || (length && found != length))
    fail_at(place_of(reader, node), "%s", form);
  return found;
}

static yaml_node_t *item_of(Reader *reader, const yaml_node_t *list, int number) {
  return visit(reader, list->data.sequence.items.start[number]);
}

static void read_states(Reader *reader, yaml_node_t *list) {
  const int count =
      list_length(reader, list, 0, "states must be a list, with '- ' before each state");
  for (int n = 0; n < count; n++) {
    yaml_node_t *state = item_of(reader, list, n);
    draft_add_state(reader->draft, place_of(reader, state), n + 1);
    read_mapping(reader, state, read_state_pair, 0);
  }
}

static void read_entry_pair(Reader *reader, Place place, const char *key, yaml_node_t *value) {
  Entry *entry = reader->entry;
  if (entry->kind != ENTRY_CONTACT || strcasecmp(key, "states") != 0) {
    entry_set(entry, place, key, text_of(reader, value, key));
    return;
  }
  list_length(reader, value, 2, "a contact's states are two numbers, as in [2, 3]");
  for (int n = 0; n < 2; n++)
    entry->contact.states[n] = require_integer(
        place, "a state's number", text_of(reader, item_of(reader, value, n), key), 1, INT_MAX);
}

static Entry *read_entry(Reader *reader, EntryKind kind, Place place, yaml_node_t *mapping) {
  reader->entry = entries_add(&reader->draft->entries, kind, place);
  read_mapping(reader, mapping, read_entry_pair, 0);
  return reader->entry;
}

static void read_zones(Reader *reader, Place place, const char *name, yaml_node_t *list) {
  const int axis = require_axis(place, name);
  const int count =
      list_length(reader, list, 0, "an axis has a list of zones, as in [{to: 1, cells: 8}]");
  for (int n = 0; n < count; n++) {
    yaml_node_t *zone = item_of(reader, list, n);
    read_entry(reader, ENTRY_ZONE, place_of(reader, zone), zone)->axis = axis;
  }
}

static void read_contacts(Reader *reader, yaml_node_t *list) {
  const int count = list_length(
      reader, list, 0, "contacts must be a list, as in [{states: [2, 3], resistance: 0.1}]");
  for (int n = 0; n < count; n++) {
    yaml_node_t *contact = item_of(reader, list, n);
    read_entry(reader, ENTRY_CONTACT, place_of(reader, contact), contact);
  }
}

static void read_probe(Reader *reader, Place place, const char *name, yaml_node_t *mapping) {
  read_entry(reader, ENTRY_PROBE, place, mapping)->probe.name = require_name(place, "probe", name);
}

static const char TABLE_FORM[] =
    "a table is a list of points, as in [[0, 0], [10, 5]], or {file: trace.csv}";

static void read_table_file(Reader *reader, Place place, const char *key, yaml_node_t *path) {
  if (strcasecmp(key, "file") != 0)
    fail_at(place, "%s", TABLE_FORM);
  tables_read_file(&reader->draft->tables, place, text_of(reader, path, key));
}

static void read_table(Reader *reader, Place place, const char *name, yaml_node_t *value) {
  Tables *tables = &reader->draft->tables;
  tables_begin(tables, place, name);
  const bool is_file = value->type == YAML_MAPPING_NODE;
  if (is_file)
    read_mapping(reader, value, read_table_file, 0);
  for (int n = 0, count = is_file ? 0 : list_length(reader, value, 0, TABLE_FORM); n < count; n++) {
    const yaml_node_t *point = item_of(reader, value, n);
    list_length(reader, point, 2, TABLE_FORM);
    tables_add_point(tables, place_of(reader, point),
                     text_of(reader, item_of(reader, point, 0), "a point"),
                     text_of(reader, item_of(reader, point, 1), "a point"));
  }
  tables_end(tables);
}

/* What tea.in has as lines that start with a word of their own. */
static const struct {
  const char *key, *first_word, *form;
  PairReader read_pair;                           /* of a mapping */
  void (*read_list)(Reader *, yaml_node_t *list); /* or else */
} SECTIONS[] = {{"states", "state", "[{density: 1, energy: 1}]", NULL, read_states},
                {"contacts", "contact", "[{states: [2, 3], resistance: 0.1}]", NULL, read_contacts},
                {"boundaries", "boundary", "{xmin: {temperature: 100}}", read_side, NULL},
                {"zones", "zone", "{x: [{to: 1, cells: 8}]}", read_zones, NULL},
                {"tables", "table", "{wave: [[0, 0], [10, 5]]}", read_table, NULL},
                {"probes", "probe", "{tip: {x: 1, y: 2}}", read_probe, NULL}};

static void read_deck_pair(Reader *reader, Place place, const char *key, yaml_node_t *value) {
  const bool is_setting = value->type == YAML_SCALAR_NODE && keyword_find(DECK_KEYWORDS, key);
  for (size_t n = 0; n < sizeof SECTIONS / sizeof *SECTIONS && !is_setting; n++) {
    const bool is_section = strcasecmp(key, SECTIONS[n].key) == 0;
    if (is_section && SECTIONS[n].read_list)
      SECTIONS[n].read_list(reader, value);
    else if (is_section && value->type == YAML_MAPPING_NODE)
      read_mapping(reader, value, SECTIONS[n].read_pair, 0);
    else if (is_section || strcasecmp(key, SECTIONS[n].first_word) == 0)
      fail_at(place, "in YAML these are written as %s: %s", SECTIONS[n].key, SECTIONS[n].form);
    if (is_section)
      return;
  }
  draft_set(reader->draft, place, key, value_for(reader, DECK_KEYWORDS, key, value));
}

/* NULL unless the document has this key, with a value of this type. */
static yaml_node_t *section(Reader *reader, yaml_node_t *root, const char *name,
                            yaml_node_type_t type) {
  if (root->type == YAML_MAPPING_NODE)
    for (yaml_node_pair_t *pair = root->data.mapping.pairs.start;
         pair < root->data.mapping.pairs.top; pair++) {
      yaml_node_t *key = visit(reader, pair->key), *value = visit(reader, pair->value);
      if (strcmp(text_of(reader, key, "a keyword"), name) == 0 && value->type == type)
        return value;
    }
  return NULL;
}

/* A report from version 1.0.0 names its initial file only in its command. */
static void read_initial_file(Reader *reader, yaml_node_t *command) {
  bool path_follows = false;
  for (yaml_node_item_t *item = command->data.sequence.items.start;
       item < command->data.sequence.items.top; item++) {
    yaml_node_t *node = visit(reader, *item);
    const char *word = text_of(reader, node, "a word of the command");
    size_t length = strcspn(word, "=");
    bool is_option = length >= strlen("--ini") && strncmp(word, "--initial", length) == 0;
    if (path_follows || (is_option && word[length]))
      draft_set(reader->draft, place_of(reader, node), "initial_file",
                path_follows ? word : word + length + 1);
    path_follows = is_option && !word[length];
  }
}

void read_yaml_deck(Text text, bool is_report, Draft *draft) {
  text_require_plain(text);
  check_limits(text, is_report ? MOST_REPORT_NODES : MOST_NODES);

  Reader reader = {
      .text = text, .draft = draft, .document = allocate(text.context, 1, sizeof(yaml_document_t))};
  yaml_parser_t *parser = start_parser(text);
  if (!yaml_parser_load(parser, reader.document))
    refuse_syntax(parser, text);
  on_release(reader.document, delete_document);
  release(parser);

  yaml_node_t *root = yaml_document_get_root_node(reader.document);
  if (!root)
    fail_at(place_in(text, 0), "the deck is empty");
  yaml_node_t *problem = section(&reader, root, "problem", YAML_MAPPING_NODE);
  yaml_node_t *command = section(&reader, root, "command", YAML_SEQUENCE_NODE);
  if (problem && command)
    read_initial_file(&reader, command);
  read_mapping(&reader, problem ? problem : root, read_deck_pair, 0);
  release(reader.document);
}
