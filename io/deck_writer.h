/* A problem written as a deck that repeats it, with every default spelt out. */
#ifndef TEALEAF_IO_DECK_WRITER_H
#define TEALEAF_IO_DECK_WRITER_H

#include <stdio.h>

#include "io/yaml_writer.h"
#include "src/problem.h"

/* The caller frees the text. */
char *deck_as_yaml(const Problem *problem);

/* The same keys, into a mapping that is open. */
void deck_put(YamlWriter *writer, const Problem *problem);

/* From *tea to *endtea. */
void deck_print(FILE *stream, const Problem *problem);

#endif
