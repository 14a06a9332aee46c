#include "io/deck/tables.h"

#include <stdio.h>

#include "io/deck/text_file.h"
#include "src/base/list.h"
#include "src/base/text.h"

enum { MOST_TABLE_MEBIBYTES = 32 };

static Table *table_named(const Tables *tables, const char *name) {
  for (int n = 0; n < tables->count; n++)
    if (strcasecmp(tables->of[n].name, name) == 0)
      return &tables->of[n];
  return NULL;
}

void tables_begin(Tables *tables, Place place, const char *name) {
  const Table added = {require_name(place, "table", name), .range = EMPTY_RANGE};
  const Table *earlier = table_named(tables, name);
  if (earlier)
    fail_at(place, "table %s is defined twice, here and on line %d", name,
            tables->places[earlier - tables->of].line);
  if (tables->count == MOST_TABLES)
    fail_at(place, "a deck may have at most %d tables", MOST_TABLES);
  LIST_APPEND(place.context, tables->of, tables->count, added);
  LIST_APPEND(place.context, tables->places, tables->place_count, place);
}

void tables_add_point(Tables *tables, Place place, const char *at, const char *value) {
  Table *table = &tables->of[tables->count - 1];
  char what[64];
  snprintf(what, sizeof what, "a point of table %s", table->name);
  Knot knot = {require_real(place, what, at), 0, 0};
  if (!value)
    fail_at(place, "table %s has a point at %g with no value; its numbers come in pairs",
            table->name, knot.at);
  knot.value = require_real(place, what, value);
  const Knot *last = table->count > 0 ? &table->knots[table->count - 1] : NULL;
  if (last && knot.at < last->at)
    fail_at(place, "table %s goes back from %g to %g; its points must be in rising order",
            table->name, last->at, knot.at);
  if (last && table->count > 1 && knot.at == last[-1].at)
    fail_at(place, "table %s has three points at %g; a jump has two", table->name, knot.at);
  if (++tables->points > MOST_POINTS)
    fail_at(place, "a deck's tables may have at most %d points in all", MOST_POINTS);
  if (last)
    knot.integral = last->integral + (knot.at - last->at) * (knot.value + last->value) / 2;
  if (!isfinite(knot.integral))
    fail_at(place, "table %s is beyond double precision", table->name);
  table->range = range_joined(table->range, (TealeafRange){knot.value, knot.value});
  LIST_APPEND(place.context, table->knots, table->count, knot);
}

void tables_end(Tables *tables) {
  Table *table = &tables->of[tables->count - 1];
  if (table->count == 0)
    fail_at(tables->places[tables->count - 1], "table %s has no points", table->name);
  const double at_zero = knot_at(table->knots, table->count, 0).integral;
  for (int n = 0; n < table->count; n++)
    table->knots[n].integral -= at_zero;
}

/* ---- CSV files ---- */

static char *trimmed(char *field) {
  field += strspn(field, " \"");
  for (char *end = field + strlen(field); end > field && strchr(" \"", end[-1]);)
    *--end = '\0';
  return field;
}

/* Semicolons part the columns where commas may be decimal ones. So do tabs, which are spaces by
 * now. Returns how many columns are not empty, and keeps the first two. */
static int split_row(char *line, char **columns) {
  const char *comma = strchr(line, ','), *start = line + strspn(line, " ");
  const char *gap = start + strcspn(start, " ");
  const bool has_gaps = *gap && gap[-1] != ',' && !strchr(",", gap[strspn(gap, " ")]);
  const char *separator = strchr(line, ';') ? ";" : comma && !has_gaps ? "," : " ";
  int count = 0;
  for (char *field; (field = strsep(&line, separator));) {
    field = trimmed(field);
    if (*field && count < 2)
      columns[count] = field;
    count += *field != '\0';
  }
  return count;
}

/* A row with a number in its second column is data, whatever has gone wrong in its first. */
static bool is_heading(char *const *columns, int count) {
  double value;
  return !strchr("0123456789+-.", *columns[0]) && !(count == 2 && parse_real(columns[1], &value));
}

/* A spreadsheet's errors, such as #N/A and #DIV/0!, begin no comment. */
static void remove_csv_comment(char *line) {
  char *mark = line + strcspn(line, "#");
  const size_t word = strcspn(mark, " ,;\"");
  if (*mark && !strchr("!?", mark[word - 1]) && strncmp(mark, "#n/a", 4) != 0)
    *mark = '\0';
}

void tables_read_file(Tables *tables, Place place, const char *path) {
  Table *table = &tables->of[tables->count - 1];
  const char *slash = *path == '/' ? NULL : strrchr(place.source, '/');
  table->path = text_format(place.context, "%.*s%s", slash ? (int)(slash + 1 - place.source) : 0,
                            place.source, path);
  const char *role = text_format(place.context, "table %s, on line %d of %s, from", table->name,
                                 place.line, place.source);
  const Text text =
      text_file_load(place.context, table->path, (TextKind){role, MOST_TABLE_MEBIBYTES, false});
  Lines lines = lines_open(text);
  for (char *line; (line = lines_next(&lines));) {
    remove_csv_comment(line);
    char *columns[2] = {"", ""};
    const int count = split_row(line, columns);
    if (count == 0 || (table->count == 0 && is_heading(columns, count)))
      continue;
    if (count != 2)
      fail_at(lines.place, "table %s needs two columns, and this row has %d%s", table->name, count,
              count > 2 ? "; remove the others, or write decimal commas as points" : "");
    tables_add_point(tables, lines.place, columns[0], columns[1]);
  }
  lines_close(&lines);
  release(text.bytes);
}

/* ---- Properties ---- */

Property property_read(Place place, const char *what, const char *word) {
  if (!word || !*word)
    fail_at(place, "%s needs a value", what);
  if (*word != '@')
    return (Property){require_real(place, what, word), NULL};
  Table *named = allocate(place.context, 1, sizeof *named);
  named->name = require_name(place, "table", word + 1);
  return (Property){0, named};
}

Digits property_words(Property property) {
  Digits words = format_real(property.number);
  if (property.table)
    snprintf(words.text, sizeof words.text, "@%s", property.table->name);
  return words;
}

void property_resolve(Property *property, Tables *tables, Place place, const char *what,
                      PropertyRule rule) {
  if (property->table) {
    Table *table = table_named(tables, property->table->name);
    if (!table)
      fail_at(place, "%s follows table %s, which the deck does not define", what,
              property->table->name);
    table->is_in_time |= rule.is_in_time;
    property->table = table;
  }
  const TealeafRange range = property_range(*property);
  const double worst = range.lowest < rule.range.lowest ? range.lowest : range.highest;
  if (worst >= rule.range.lowest && worst <= rule.range.highest)
    return;
  if (property->table && tables->places)
    fail_at(place, "%s must be %s, but table %s, on line %d, has %g", what, rule.words,
            property->table->name, tables->places[property->table - tables->of].line, worst);
  fail_at(place, "%s must be %s, not %g", what, rule.words, worst);
}
