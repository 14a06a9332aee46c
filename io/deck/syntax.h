/* The two ways in which a deck can be written. Each reader feeds a draft. */
#ifndef TEALEAF_IO_DECK_SYNTAX_H
#define TEALEAF_IO_DECK_SYNTAX_H

#include "io/deck/draft.h"

/* Returns false, having read nothing, if no line starts with `*tea`. */
bool read_tea_block(Text text, Draft *draft);

/* Reads a YAML deck, or the `problem` section of a report. */
void read_yaml_deck(Text text, bool is_report, Draft *draft);

#endif
