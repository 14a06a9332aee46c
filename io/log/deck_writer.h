/* A problem written as a deck that repeats it, with every default spelt out. */
#ifndef TEALEAF_IO_LOG_DECK_WRITER_H
#define TEALEAF_IO_LOG_DECK_WRITER_H

#include <stdio.h>

#include "io/log/yaml_writer.h"
#include "physics/problem.h"

/* The caller releases the text. */
char *deck_as_yaml(Context *context, const Problem *problem);

/* The same keys, into a mapping that is open. */
void deck_put(YamlWriter *writer, const Problem *problem);

/* From *tea to *endtea. */
void deck_print(FILE *stream, const Problem *problem);

#endif
