#include "io/log/yaml_writer.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <yaml.h>

#include "io/deck/input_text.h"
#include "io/fields/replacement.h"
#include "io/log/json_emitter.h"
#include "src/base/text.h"

struct YamlWriter {
  Context *context;
  yaml_emitter_t emitter;
  JsonEmitter json; /* which takes its place, if it has a stream */
  yaml_event_t event;
  FILE *stream;
  char *document;
  size_t size;
};

static void require(const YamlWriter *writer, bool succeeded) {
  if (!succeeded)
    fail(writer->context, TEALEAF_FAILED, "out of host memory while writing YAML");
}

static void emit(YamlWriter *writer, int event_was_made) {
  require(writer, event_was_made);
  if (writer->json.stream)
    json_emit(&writer->json, &writer->event);
  else
    require(writer, yaml_emitter_emit(&writer->emitter, &writer->event));
}

static YamlWriter *open_as(Context *context, bool is_json) {
  YamlWriter *writer = allocate(context, 1, sizeof *writer);
  writer->context = context;
  writer->stream = open_memstream(&writer->document, &writer->size);
  require(writer, writer->stream && yaml_emitter_initialize(&writer->emitter));
  writer->json.stream = is_json ? writer->stream : NULL;
  yaml_emitter_set_output_file(&writer->emitter, writer->stream);
  yaml_emitter_set_width(&writer->emitter, -1);
  yaml_emitter_set_unicode(&writer->emitter, true);
  emit(writer, yaml_stream_start_event_initialize(&writer->event, YAML_UTF8_ENCODING));
  emit(writer, yaml_document_start_event_initialize(&writer->event, NULL, NULL, NULL, true));
  begin_mapping(writer, NULL);
  return writer;
}

YamlWriter *writer_open(Context *context) { return open_as(context, false); }

YamlWriter *writer_open_json(Context *context) { return open_as(context, true); }

char *writer_close(YamlWriter *writer) {
  end_mapping(writer);
  emit(writer, yaml_document_end_event_initialize(&writer->event, true));
  emit(writer, yaml_stream_end_event_initialize(&writer->event));
  yaml_emitter_delete(&writer->emitter);
  require(writer, fclose(writer->stream) == 0);
  char *document = text_format(writer->context, "%s", writer->document);
  free(writer->document);
  release(writer);
  return document;
}

static void print_text(FILE *stream, const void *text) { fputs(text, stream); }

void writer_save(YamlWriter *writer, const char *path) {
  Context *context = writer->context;
  char *document = writer_close(writer);
  if (path)
    replace_text_file(context, path, print_text, document);
  else if (fputs(document, stdout) == EOF || fflush(stdout) != 0)
    fail(context, TEALEAF_FAILED, "cannot write to stdout: %s", strerror(errno));
  release(document);
}

static int make_scalar(YamlWriter *writer, const char *text, yaml_scalar_style_t style) {
  return yaml_scalar_event_initialize(&writer->event, NULL, NULL, (yaml_char_t *)text,
                                      (int)strlen(text), true, true, style);
}

/* A user's name for a probe or a table might be read back as a number, a switch or a null. */
static bool needs_quotes(const char *key) {
  static const char *const WORDS[] = {"yes", "no", "on", "off", "true", "false", "null"};
  for (size_t n = 0; n < sizeof WORDS / sizeof *WORDS; n++)
    if (strcasecmp(key, WORDS[n]) == 0)
      return true;
  return isdigit((unsigned char)*key);
}

static void put_key(YamlWriter *writer, const char *key) {
  if (key)
    emit(writer, make_scalar(writer, key,
                             needs_quotes(key) ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                               : YAML_PLAIN_SCALAR_STYLE));
}

static void begin_styled(YamlWriter *writer, const char *key, yaml_mapping_style_t style) {
  put_key(writer, key);
  emit(writer, yaml_mapping_start_event_initialize(&writer->event, NULL, NULL, true, style));
}

void begin_mapping(YamlWriter *writer, const char *key) {
  begin_styled(writer, key, YAML_BLOCK_MAPPING_STYLE);
}

void begin_row(YamlWriter *writer, const char *key) {
  begin_styled(writer, key, YAML_FLOW_MAPPING_STYLE);
}

void end_mapping(YamlWriter *writer) {
  emit(writer, yaml_mapping_end_event_initialize(&writer->event));
}

void begin_list(YamlWriter *writer, const char *key) {
  put_key(writer, key);
  emit(writer, yaml_sequence_start_event_initialize(&writer->event, NULL, NULL, true,
                                                    YAML_BLOCK_SEQUENCE_STYLE));
}

void end_list(YamlWriter *writer) {
  emit(writer, yaml_sequence_end_event_initialize(&writer->event));
}

void put_word(YamlWriter *writer, const char *key, const char *word) {
  put_key(writer, key);
  emit(writer, make_scalar(writer, word, YAML_PLAIN_SCALAR_STYLE));
}

void put_text(YamlWriter *writer, const char *key, const char *text) {
  if (!text) {
    put_word(writer, key, "null");
    return;
  }
  put_key(writer, key);
  if (make_scalar(writer, text, YAML_DOUBLE_QUOTED_SCALAR_STYLE)) {
    emit(writer, true);
    return;
  }

  /* YAML holds only Unicode, and a file's name need not be. */
  char *ascii = allocate(writer->context, strlen(text) + 1, 1);
  for (size_t n = 0; text[n]; n++)
    ascii[n] = (char)(text[n] & 0x80 ? '?' : text[n]);
  emit(writer, make_scalar(writer, ascii, YAML_DOUBLE_QUOTED_SCALAR_STYLE));
  release(ascii);
}

void put_integer(YamlWriter *writer, const char *key, int64_t value) {
  Digits digits;
  snprintf(digits.text, sizeof digits.text, "%" PRId64, value);
  put_word(writer, key, digits.text);
}

void put_boolean(YamlWriter *writer, const char *key, bool value) {
  put_word(writer, key, value ? "true" : "false");
}

void put_real(YamlWriter *writer, const char *key, double value) {
  put_word(writer, key, isfinite(value) ? format_real(value).text : "null");
}
