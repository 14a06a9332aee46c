/* The text files that a run reads. Rank 0 reads each once, and every rank parses the same bytes. */
#ifndef TEALEAF_DRIVERS_INPUTS_H
#define TEALEAF_DRIVERS_INPUTS_H

#include "drivers/options.h"
#include "io/log/known_answers.h"
#include "io/log/reference.h"

typedef struct {
  const Options *options;
  const char *deck; /* NULL if the built-in one is used */
  Problem problem;
  const char *answers_file; /* or NULL */
  AnswerTable answers;
  Reference reference;
} Inputs;

/* Collective. Also refuses a tea.out or a report that would overwrite one of these files. */
Inputs inputs_read(Context *context, const Options *options);

#endif
