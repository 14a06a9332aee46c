/* What holds at one side of the mesh, as words: "temperature=100 transfer=5". */
#ifndef TEALEAF_IO_DECK_BOUNDARY_H
#define TEALEAF_IO_DECK_BOUNDARY_H

#include "io/deck/input_text.h"
#include "physics/mesh.h"

/* From "xmin" to "zmax". */
const char *side_name(int side);

/* The readers gather a side's words in this. */
typedef struct {
  char text[1024];
} BoundaryWords;

void boundary_add_word(BoundaryWords *words, Place place, const char *word);

/* Fails the run unless the words describe one kind of side. */
Boundary boundary_read(Place place, int side, const char *words);

enum { BOUNDARY_NUMBERS = 3 };

typedef struct {
  const char *name;
  double value;
} BoundaryNumber;

/* Lists those of the temperature, transfer and flux that the side has, and returns how many. */
int boundary_numbers(const Boundary *boundary, BoundaryNumber numbers[BOUNDARY_NUMBERS]);

/* As boundary_read() would read it. */
Digits boundary_words(const Boundary *boundary);

#endif
