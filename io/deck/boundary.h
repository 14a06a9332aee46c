/* What holds at a side of the mesh or an outside state, as words: "temperature=100 transfer=5". */
#ifndef TEALEAF_IO_DECK_BOUNDARY_H
#define TEALEAF_IO_DECK_BOUNDARY_H

#include "io/deck/tables.h"
#include "physics/problem.h"

/* The readers gather a side's words in this. */
typedef struct {
  char text[1024];
} BoundaryWords;

void boundary_add_word(BoundaryWords *words, Place place, const char *word);

/* Fails the run unless the words describe one kind of side. */
Boundary boundary_read(Place place, int side, const char *words);

enum {
  BOUNDARY_TEMPERATURE,
  BOUNDARY_TRANSFER,
  BOUNDARY_FLUX,
  BOUNDARY_EMISSIVITY,
  BOUNDARY_NUMBERS
};

/* Of one that is `given` those numbers, a bit for each. Messages call it `name`. */
SideKind boundary_kind(const Boundary *boundary, unsigned given, Place place, const char *name);

/* Finds the tables that its numbers follow, and checks their values. */
void boundary_resolve(Boundary *boundary, Tables *tables, Place place);

typedef struct {
  const char *name;
  Property value;
} BoundaryNumber;

/* Lists the numbers that it has, and returns how many. */
int boundary_numbers(const Boundary *boundary, BoundaryNumber numbers[BOUNDARY_NUMBERS]);

/* As boundary_read() would read it. */
Digits boundary_words(const Boundary *boundary);

#endif
