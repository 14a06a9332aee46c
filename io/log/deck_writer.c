#include "io/log/deck_writer.h"

#include <ctype.h>
#include <string.h>

#include "io/deck/boundary.h"
#include "io/deck/states.h"

static void put_boundaries(YamlWriter *writer, const Mesh *mesh) {
  begin_mapping(writer, "boundaries");
  for (int side = 0; side < SIDES; side++) {
    const Boundary *boundary = &mesh->boundaries[side];
    if (boundary->kind == SIDE_INSULATED)
      continue;
    begin_row(writer, side_name(side));
    BoundaryNumber numbers[BOUNDARY_NUMBERS];
    for (int n = 0, count = boundary_numbers(boundary, numbers); n < count; n++)
      put_word(writer, numbers[n].name, property_words(numbers[n].value).text);
    end_mapping(writer);
  }
  end_mapping(writer);
}

static void put_zones(YamlWriter *writer, const Problem *problem) {
  begin_mapping(writer, "zones");
  for (int axis = 0; axis < AXES; axis++) {
    if (problem->zone_counts[axis] == 0)
      continue;
    begin_list(writer, (char[]){(char)('x' + axis), '\0'});
    for (int n = 0; n < problem->zone_counts[axis]; n++) {
      begin_row(writer, NULL);
      put_real(writer, "to", problem->zones[axis][n].to);
      put_integer(writer, "cells", problem->zones[axis][n].cells);
      put_real(writer, "growth", problem->zones[axis][n].growth);
      end_mapping(writer);
    }
    end_list(writer);
  }
  end_mapping(writer);
}

static void put_contacts(YamlWriter *writer, const Problem *problem) {
  begin_list(writer, "contacts");
  for (int n = 0; n < problem->contact_count; n++) {
    begin_row(writer, NULL);
    begin_list(writer, "states");
    for (int end = 0; end < 2; end++)
      put_integer(writer, NULL, problem->states[problem->contacts[n].states[end]].number);
    end_list(writer);
    put_real(writer, "resistance", problem->contacts[n].resistance);
    end_mapping(writer);
  }
  end_list(writer);
}

/* A table from a file is written out too, so that the run can be repeated without it. */
static void put_tables(YamlWriter *writer, const Problem *problem) {
  begin_row(writer, "tables");
  for (const Table *table = problem->tables; table < problem->tables + problem->table_count;
       table++) {
    begin_list(writer, table->name);
    for (int n = 0; n < table->count; n++) {
      begin_list(writer, NULL);
      put_real(writer, NULL, table->knots[n].at);
      put_real(writer, NULL, table->knots[n].value);
      end_list(writer);
    }
    end_list(writer);
  }
  end_mapping(writer);
}

static void put_probes(YamlWriter *writer, const Problem *problem) {
  begin_mapping(writer, "probes");
  for (int n = 0; n < problem->probe_count; n++) {
    begin_row(writer, problem->probes[n].name);
    for (int axis = 0; axis < AXES && axis < mesh_axes(&problem->mesh); axis++)
      put_real(writer, (char[]){(char)('x' + axis), '\0'}, problem->probes[n].at[axis]);
    end_mapping(writer);
  }
  end_mapping(writer);
}

void deck_put(YamlWriter *writer, const Problem *problem) {
  const int axes = mesh_axes(&problem->mesh);
  DeckValues values = deck_values_of(problem);
  for (const Keyword *setting = DECK_KEYWORDS; keyword_is_setting(setting); setting++)
    if (keyword_is_written(setting, &values) && setting->kind != KEYWORD_BOUNDARY)
      put_word(writer, setting->name, keyword_value(setting, &values).text);
  if (mesh_has_open_side(&problem->mesh))
    put_boundaries(writer, &problem->mesh);
  if (problem_has_zones(problem))
    put_zones(writer, problem);
  if (problem->contact_count)
    put_contacts(writer, problem);
  if (problem->table_count)
    put_tables(writer, problem);
  if (problem->probe_count)
    put_probes(writer, problem);
  for (const Keyword *file = DECK_KEYWORDS; file->name; file++)
    if (file->kind == KEYWORD_FILE && keyword_path(file, &values))
      put_text(writer, file->name, keyword_path(file, &values));

  begin_list(writer, "states");
  for (int n = 0; n < problem->state_count; n++) {
    const State *state = &problem->states[n];
    begin_row(writer, NULL);
    put_integer(writer, "state", state->number);
    for (const Keyword *setting = STATE_KEYWORDS; keyword_is_setting(setting); setting++)
      if (state_uses(state, setting, axes))
        put_word(writer, setting->name, state_value(state, setting, axes).text);
    end_mapping(writer);
  }
  end_list(writer);
}

char *deck_as_yaml(Context *context, const Problem *problem) {
  YamlWriter *writer = writer_open(context);
  deck_put(writer, problem);
  return writer_close(writer);
}

/* Only a run that passed may print the word PASSED. */
static void print_path(FILE *stream, const char *keyword, const char *path) {
  fprintf(stream, "%s=\"", keyword);
  for (; *path; path++)
    if (iscntrl((unsigned char)*path) || strchr("\"\\", *path) || strncmp(path, "PASSED", 6) == 0)
      fprintf(stream, "\\x%02x", *path);
    else
      fputc(*path, stream);
  fputs("\"\n", stream);
}

static void print_entries(FILE *stream, const Problem *problem) {
  for (int axis = 0; axis < AXES; axis++)
    for (int n = 0; n < problem->zone_counts[axis]; n++) {
      const Zone zone = problem->zones[axis][n];
      fprintf(stream, "zone %c to=%s cells=%d growth=%s\n", 'x' + axis, format_real(zone.to).text,
              zone.cells, format_real(zone.growth).text);
    }
  for (int n = 0; n < problem->contact_count; n++) {
    const Contact contact = problem->contacts[n];
    fprintf(stream, "contact %d %d resistance=%s\n", problem->states[contact.states[0]].number,
            problem->states[contact.states[1]].number, format_real(contact.resistance).text);
  }
  for (int n = 0; n < problem->probe_count; n++) {
    fprintf(stream, "probe %s", problem->probes[n].name);
    for (int axis = 0; axis < AXES && axis < mesh_axes(&problem->mesh); axis++)
      fprintf(stream, " %c=%s", 'x' + axis, format_real(problem->probes[n].at[axis]).text);
    fputc('\n', stream);
  }
}

static void print_table(FILE *stream, const Table *table) {
  enum { POINTS_ON_A_LINE = 4 };
  fprintf(stream, "table %s", table->name);
  for (int n = 0; n < table->count; n++)
    fprintf(stream, "%s  %s %s", n > 0 && n % POINTS_ON_A_LINE == 0 ? " \\\n" : "",
            format_real(table->knots[n].at).text, format_real(table->knots[n].value).text);
  fputc('\n', stream);
}

void deck_print(FILE *stream, const Problem *problem) {
  const int axes = mesh_axes(&problem->mesh);
  fputs("*tea\n", stream);
  for (int n = 0; n < problem->state_count; n++) {
    const State *state = &problem->states[n];
    fprintf(stream, "state %d", state->number);
    for (const Keyword *setting = STATE_KEYWORDS; keyword_is_setting(setting); setting++)
      if (state_uses(state, setting, axes))
        fprintf(stream, " %s=%s", setting->name, state_value(state, setting, axes).text);
    fputc('\n', stream);
  }
  print_entries(stream, problem);
  for (int n = 0; n < problem->table_count; n++)
    print_table(stream, &problem->tables[n]);
  DeckValues values = deck_values_of(problem);
  for (const Keyword *setting = DECK_KEYWORDS; keyword_is_setting(setting); setting++) {
    if (!keyword_is_written(setting, &values))
      continue;
    if (setting->kind == KEYWORD_BOUNDARY)
      fprintf(stream, "boundary %s ", side_name(side_of(setting)));
    else
      fprintf(stream, "%s=", setting->name);
    fprintf(stream, "%s\n", keyword_value(setting, &values).text);
  }
  for (const Keyword *file = DECK_KEYWORDS; file->name; file++)
    if (file->kind == KEYWORD_FILE && keyword_path(file, &values))
      print_path(stream, file->name, keyword_path(file, &values));
  fputs("*endtea\n", stream);
}
