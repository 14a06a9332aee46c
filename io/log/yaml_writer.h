/* Builds a YAML mapping in memory with libyaml, or the same as JSON. `key` is NULL for an item of a
 * list. */
#ifndef TEALEAF_IO_LOG_YAML_WRITER_H
#define TEALEAF_IO_LOG_YAML_WRITER_H

#include "src/base/context.h"

typedef struct YamlWriter YamlWriter;

YamlWriter *writer_open(Context *context);
YamlWriter *writer_open_json(Context *context);

/* Returns the document, which the caller releases. */
char *writer_close(YamlWriter *writer);

/* Closes it, and puts the document in a file or, if `path` is NULL, on stdout. */
void writer_save(YamlWriter *writer, const char *path);

/* A row is a mapping on one line; end_mapping() ends either. */
void begin_mapping(YamlWriter *writer, const char *key);
void begin_row(YamlWriter *writer, const char *key);
void end_mapping(YamlWriter *writer);
void begin_list(YamlWriter *writer, const char *key);
void end_list(YamlWriter *writer);

/* Quoted, so that it reads back as text whatever it looks like. NULL is written as null. */
void put_text(YamlWriter *writer, const char *key, const char *text);

/* Not quoted: for the program's own words and numbers. */
void put_word(YamlWriter *writer, const char *key, const char *word);

void put_integer(YamlWriter *writer, const char *key, int64_t value);
void put_boolean(YamlWriter *writer, const char *key, bool value);

/* Reads back exactly. A value that is not finite is written as null. */
void put_real(YamlWriter *writer, const char *key, double value);

#endif
