#include "io/log/json_emitter.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* libyaml has checked that the text is UTF-8. */
static void print_string(FILE *stream, const unsigned char *text) {
  fputc('"', stream);
  for (; *text; text++)
    if (*text < ' ' || *text == 0x7f)
      fprintf(stream, "\\u%04x", *text);
    else
      fprintf(stream, *text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
  fputc('"', stream);
}

/* Of the program's own words, those that JSON has too. */
static bool is_literal(const char *word) {
  if (!isdigit((unsigned char)word[*word == '-']))
    return strcmp(word, "true") == 0 || strcmp(word, "false") == 0 || strcmp(word, "null") == 0;
  char *end;
  strtod(word, &end);
  return *end == '\0';
}

static void break_line(const JsonEmitter *emitter) {
  fprintf(emitter->stream, "\n%*s", 2 * emitter->depth, "");
}

/* Prints what comes before an item, and returns whether that is a key. */
static bool begin_item(JsonEmitter *emitter) {
  if (emitter->depth == 0)
    return false;
  JsonCollection *holder = &emitter->open[emitter->depth - 1];
  const long number = holder->items++;
  if (holder->is_mapping && number % 2 == 1) {
    fputs(": ", emitter->stream);
    return false;
  }
  if (number > 0)
    fputs(holder->is_on_one_line ? ", " : ",", emitter->stream);
  if (!holder->is_on_one_line)
    break_line(emitter);
  return holder->is_mapping;
}

static void print_scalar(JsonEmitter *emitter, const yaml_event_t *event) {
  const unsigned char *text = event->data.scalar.value;
  const bool is_key = begin_item(emitter);
  if (!is_key && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && is_literal((char *)text))
    fputs((char *)text, emitter->stream);
  else
    print_string(emitter->stream, text);
}

static void begin_collection(JsonEmitter *emitter, bool is_mapping, bool is_on_one_line) {
  begin_item(emitter);
  fputc(is_mapping ? '{' : '[', emitter->stream);
  is_on_one_line |= emitter->depth > 0 && emitter->open[emitter->depth - 1].is_on_one_line;
  emitter->open[emitter->depth++] = (JsonCollection){is_mapping, is_on_one_line, 0};
}

static void end_collection(JsonEmitter *emitter) {
  const JsonCollection ended = emitter->open[--emitter->depth];
  if (ended.items > 0 && !ended.is_on_one_line)
    break_line(emitter);
  fputc(ended.is_mapping ? '}' : ']', emitter->stream);
}

void json_emit(JsonEmitter *emitter, yaml_event_t *event) {
  if (event->type == YAML_SCALAR_EVENT)
    print_scalar(emitter, event);
  else if (event->type == YAML_MAPPING_START_EVENT)
    begin_collection(emitter, true, event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE);
  else if (event->type == YAML_SEQUENCE_START_EVENT)
    begin_collection(emitter, false, event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE);
  else if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT)
    end_collection(emitter);
  else if (event->type == YAML_DOCUMENT_END_EVENT)
    fputc('\n', emitter->stream);
  yaml_event_delete(event);
}
