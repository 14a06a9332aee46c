/* Rank 0 reads a text file once, and every rank gets the same bytes. */
#ifndef TEALEAF_IO_DECK_TEXT_FILE_H
#define TEALEAF_IO_DECK_TEXT_FILE_H

#include "io/deck/input_text.h"

typedef struct {
  const char *role; /* for messages */
  size_t most_mebibytes;
  bool may_be_cut; /* the start of a larger file will do */
} TextKind;

/* Collective. `path` must outlive the text. */
Text text_file_load(Context *context, const char *path, TextKind kind);

#endif
