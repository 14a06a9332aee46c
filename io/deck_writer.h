/* A problem written as a YAML deck that repeats it. */
#ifndef TEALEAF_IO_DECK_WRITER_H
#define TEALEAF_IO_DECK_WRITER_H

#include "src/problem.h"

/* The caller frees the text. */
char *deck_as_yaml(const Problem *problem);

#endif
