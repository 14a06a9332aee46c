/* Final values of U that a run can be held against. */
#ifndef TEALEAF_IO_LOG_KNOWN_ANSWERS_H
#define TEALEAF_IO_LOG_KNOWN_ANSWERS_H

#include "io/deck/input_text.h"
#include "physics/problem.h"

typedef struct {
  int x_cells, y_cells, z_cells; /* the last is 0 in 2D */
  int steps;
  double u;
} KnownAnswer;

typedef struct {
  KnownAnswer *rows;
  int count;
} AnswerTable;

/* The standard pipe problem on 10 by 10 cells. The bytes must not be changed or freed. */
Text test_problem_1(Context *context);

/* The published answers if `problem` is a standard one on some mesh, and otherwise none. */
AnswerTable published_answers(Context *context, const Problem *problem);

/* Reads `x_cells y_cells [z_cells] steps U` from each line, or fails the run. The caller releases
 * the rows. */
AnswerTable answers_read(Text text);

/* The last row that fits, or NULL. */
const KnownAnswer *answers_find(AnswerTable table, const Mesh *mesh, int steps);

#endif
