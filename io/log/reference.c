#include "io/log/reference.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "src/base/list.h"

enum { MOST_WORDS = 8 };

static ReferenceStep *enter_step(Reference *reference, Place place, const char *number) {
  int step = require_integer(place, "the step", number, 0, INT_MAX);
  int last = reference->count ? reference->steps[reference->count - 1].step : -1;
  if (step < last)
    fail_at(place, "step %d follows step %d; does the file hold more than one run?", step, last);
  if (step > last) {
    ReferenceStep added = {step, NO_ITERATIONS, {NAN, NAN, NAN, NAN, NAN}, false};
    LIST_APPEND(place.context, reference->steps, reference->count, added);
  }
  return &reference->steps[reference->count - 1];
}

/* Fortran drops the E from an exponent of three digits: 0.5-100. */
static double read_sum(Place place, const char *word) {
  size_t length = strlen(word);
  char mended[64];
  if (length > 4 && length < sizeof mended - 1 && strchr("+-", word[length - 4]) &&
      !strpbrk(word, "ed")) {
    memcpy(mended, word, length - 4);
    mended[length - 4] = 'e';
    memcpy(mended + length - 3, word + length - 4, 5);
    word = mended;
  }
  return require_real(place, "a sum", word);
}

/* step: N volume mass density energy U. Old versions have a pressure column too, and are refused.
 */
static void read_summary(Reference *reference, Place place, char **words, int count) {
  if (count != 7)
    fail_at(place, "expected a step, then its volume, mass, density, energy and U");
  ReferenceStep *step = enter_step(reference, place, words[1]);
  static const int COLUMNS[] = {2, 3, 5, 6};
  for (int sum = 0; sum <= SUM_U; sum++)
    step->sums[sum] = read_sum(place, words[COLUMNS[sum]]);
}

static bool is(const char *word, const char *expected) { return strcmp(word, expected) == 0; }

/* Chebyshev's or PPCG's count follows CG's, and has a remark in brackets. */
static void read_bristol_count(ReferenceStep *step, Place place, char **words, int count) {
  int given = require_integer(place, "the iteration count", words[1], 0, INT_MAX);
  step->counts_all = count > 3 && step->iterations != NO_ITERATIONS;
  step->iterations = step->counts_all ? (int)fmin(1.0 * step->iterations + given, INT_MAX) : given;
}

/* Each test has the reference code's line first, and then Bristol's. */
static void read_line(Reference *reference, Place place, char *line) {
  char *words[MOST_WORDS];
  int count = split_words(line, words, MOST_WORDS);
  if (count < 2)
    return;
  if (is(words[0], "step:")) {
    read_summary(reference, place, words, count);
    return;
  }
  if ((count > 2 && is(words[0], "step") && is(words[2], "time")) ||
      (count == 2 && is(words[0], "timestep"))) {
    enter_step(reference, place, words[1]);
    return;
  }
  if (reference->count == 0)
    return;

  ReferenceStep *step = &reference->steps[reference->count - 1];
  if (count == 3 && is(words[0], "iteration") && is(words[1], "count"))
    step->iterations = require_integer(place, "the iteration count", words[2], 0, INT_MAX);
  else if (count >= 3 && strchr(words[0], ':') && is(words[2], "iterations"))
    read_bristol_count(step, place, words, count);
  else if (count == 2 && is(words[0], "actual") && isnan(step->sums[SUM_U]))
    step->sums[SUM_U] = read_sum(place, words[1]);
  else if (count == 4 && is(words[0], "spread") && is(words[2], "temperature"))
    step->sums[SUM_SPREAD] = read_sum(place, words[3]);
}

Reference reference_read(Text text) {
  Reference reference = {0};
  Lines lines = lines_open(text);
  for (char *line; (line = lines_next(&lines));)
    read_line(&reference, lines.place, line);
  lines_close(&lines);

  for (int n = 0; n < reference.count; n++)
    if (reference.steps[n].step > 0 && !isnan(reference.steps[n].sums[SUM_U]))
      return reference;
  fail_at(place_in(text, 0),
          "not the tea.out of a finished run: no 'step:' or 'Actual' line gives U after a step");
}

static int by_step(const void *step, const void *row) {
  return *(const int *)step - ((const ReferenceStep *)row)->step;
}

const ReferenceStep *reference_find(Reference reference, int step) {
  if (reference.count == 0)
    return NULL;
  return bsearch(&step, reference.steps, (size_t)reference.count, sizeof(ReferenceStep), by_step);
}
