/* Prints libyaml's events as JSON, so that one writer serves both formats. */
#ifndef TEALEAF_IO_LOG_JSON_EMITTER_H
#define TEALEAF_IO_LOG_JSON_EMITTER_H

#include <stdbool.h>
#include <stdio.h>
#include <yaml.h>

enum { MOST_JSON_DEPTH = 16 };

typedef struct {
  bool is_mapping, is_on_one_line;
  long items; /* so far; a key and its value are two */
} JsonCollection;

/* Starts as zeros, but for `stream`. */
typedef struct {
  FILE *stream;
  int depth;
  JsonCollection open[MOST_JSON_DEPTH];
} JsonEmitter;

/* Deletes the event, as libyaml's emitter does. */
void json_emit(JsonEmitter *emitter, yaml_event_t *event);

#endif
