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
      put_word(writer, numbers[n].name, format_real(numbers[n].value).text);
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
