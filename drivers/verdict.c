#include "drivers/verdict.h"

#include <math.h>

#include "io/log/log.h"
#include "src/base/list.h"
#include "src/base/text.h"

/* 0.001%, as in both families. */
static const double STANDARD_TOLERANCE = 1e-5;

/* A NaN becomes infinity, which fails every tolerance. */
static double relative_difference(double value, double expected) {
  double difference = value == expected ? 0 : fabs(value - expected) / fabs(expected);
  return isnan(difference) ? INFINITY : difference;
}

/* The spread may decay to zero, so its difference is relative to the range of temperature. That has
 * a floor, below which rounding would dominate. */
static double difference_in_spread(double value, double expected, TealeafRange range) {
  const double least_range = 1e-8 * fmax(fabs(range.lowest), fabs(range.highest));
  return value == expected
             ? 0
             : fabs(value - expected) / fmax(range.highest - range.lowest, least_range);
}

/* Whether conduction has moved U by more than the tolerance, so that a run which got it wrong would
 * show. In a closed body, the part of U that is in proportion to the energy cannot move: that is
 * all of U if the density is uniform. */
static bool u_shows_conduction(const RunRecord *record) {
  const TealeafSummary *first = &record->first_summary.sums, *last = &record->last_summary.sums;
  bool is_closed = true;
  for (int side = 0; side < SIDES; side++)
    is_closed &= !boundary_has_temperature(&record->problem->mesh.boundaries[side]);
  for (int n = 0; n < record->problem->state_count; n++)
    is_closed &= !boundary_has_temperature(&record->problem->states[n].surface);
  const double conserved =
      is_closed ? (last->energy - first->energy) * last->mass / last->capacity : 0;
  return record->problem->mesh.is_steady ||
         fabs(last->u - first->u - conserved) > STANDARD_TOLERANCE * fabs(last->u);
}

bool judge_wants_summary(const Judge *judge, int step) {
  const ReferenceStep *theirs = reference_find(judge->inputs->reference, step);
  return theirs && !isnan(theirs->sums[SUM_U]);
}

void judge_watch(Judge *judge, const RunRecord *record) {
  int step = record->steps_taken ? record->last_step.step : record->last_summary.step;
  const ReferenceStep *theirs = reference_find(judge->inputs->reference, step);
  if (!theirs)
    return;
  const TealeafSummary *sums = &record->last_summary.sums;
  const TealeafResult *result = &record->last_step.result;
  int iterations = theirs->counts_all ? result->iterations : printed_iterations(result);
  const OwnStep own = {{step,
                        record->steps_taken ? iterations : NO_ITERATIONS,
                        {sums->volume, sums->mass, sums->energy, sums->u, sums->spread},
                        theirs->counts_all},
                       record->last_summary.range};
  LIST_APPEND(record->context, judge->own, judge->count, own);
}

static Digits table_entry(bool is_present, const char *format, double value) {
  Digits entry = {"-"};
  if (is_present)
    snprintf(entry.text, sizeof entry.text, format, value);
  return entry;
}

/* Returns the row's largest difference. Iterations are shown and not judged: solvers differ. */
static double compare_step(Log *output, const OwnStep *step, const ReferenceStep *theirs) {
  const ReferenceStep *own = &step->figures;
  double largest = 0;
  Digits entries[SUM_COUNT];
  for (int sum = 0; sum < SUM_COUNT; sum++) {
    bool is_present = !isnan(theirs->sums[sum]);
    double difference = 0;
    if (is_present)
      difference = sum == SUM_SPREAD
                       ? difference_in_spread(own->sums[sum], theirs->sums[sum], step->range)
                       : relative_difference(own->sums[sum], theirs->sums[sum]);
    entries[sum] = table_entry(is_present, "%.2e", difference);
    largest = fmax(largest, difference);
  }
  const Digits spread = isnan(theirs->sums[SUM_SPREAD]) ? (Digits){""} : entries[SUM_SPREAD];
  log_line(output, TO_BOTH, " %7d %11s %10s %10s %10s %10s %10s%*s", own->step,
           table_entry(own->iterations != NO_ITERATIONS, "%.0f", own->iterations).text,
           table_entry(theirs->iterations != NO_ITERATIONS, "%.0f", theirs->iterations).text,
           entries[SUM_VOLUME].text, entries[SUM_MASS].text, entries[SUM_ENERGY].text,
           entries[SUM_U].text, *spread.text ? 11 : 0, spread.text);
  return largest;
}

static Check check_reference(Log *output, const Judge *judge, int last_step) {
  Context *context = judge->context;
  const Options *options = judge->inputs->options;
  Reference reference = judge->inputs->reference;
  Check check = {VERDICT_FAILED, options->reference, NAN, 0};
  log_line(output, TO_BOTH, " Relative differences from the reference");
  log_line(output, TO_BOTH, " %7s %11s %10s %10s %10s %10s %10s%s", "At step", "Iterations",
           "(theirs)", "Volume", "Mass", "Energy", "U",
           isnan(reference.steps->sums[SUM_SPREAD]) ? "" : "     Spread");
  for (int n = 0; n < judge->count; n++) {
    const OwnStep *own = &judge->own[n];
    check.difference = fmax(
        check.difference, compare_step(output, own, reference_find(reference, own->figures.step)));
  }

  if (!judge_wants_summary(judge, last_step)) {
    warn(context, "the run ends at step %d, for which %s has no sums; its last step is %d",
         last_step, options->reference, reference.steps[reference.count - 1].step);
    return check;
  }
  check.expected_u = reference_find(reference, last_step)->sums[SUM_U];
  double tolerance = isnan(options->tolerance) ? STANDARD_TOLERANCE : options->tolerance;
  if (check.difference <= tolerance)
    check.verdict = VERDICT_PASSED;
  else
    warn(context, "the run differs from %s by %.2e, and %g is allowed", options->reference,
         check.difference, tolerance);
  return check;
}

/* The user's answers come before the published ones. Those from --problems apply to any problem. */
static Check check_known_answer(const Judge *judge, const SummaryRecord *last, bool follows_deck) {
  Context *context = judge->context;
  const Problem *problem = &judge->inputs->problem;
  const char *source = judge->inputs->answers_file;
  const KnownAnswer *answer = NULL;
  follows_deck &=
      !problem->mesh.periodic_x && !problem->mesh.periodic_y && !problem->mesh.periodic_z;
  if (judge->inputs->options->problems || follows_deck)
    answer = answers_find(judge->inputs->answers, &problem->mesh, last->step);
  if (!answer && follows_deck) {
    source = "published";
    answer = answers_find(published_answers(context, problem), &problem->mesh, last->step);
  }
  if (!answer)
    return (Check){VERDICT_UNCHECKED, NULL, NAN, NAN};

  double difference = relative_difference(last->sums.u, answer->u);
  if (difference <= STANDARD_TOLERANCE)
    return (Check){VERDICT_PASSED, source, answer->u, difference};
  warn(context, "U is %.10g, and the known answer is %.10g", last->sums.u, answer->u);
  return (Check){VERDICT_FAILED, source, answer->u, difference};
}

/* A pass that rests on sums which conduction does not change shows nothing, and is withdrawn. */
static void discard_if_uninformative(RunRecord *record, Check *check) {
  if (check->verdict != VERDICT_PASSED || u_shows_conduction(record))
    return;
  *check = (Check){VERDICT_UNCHECKED, NULL, NAN, NAN};
  record->why_unchecked =
      "the sums agree, but conduction hardly changes them here, so that shows nothing";
}

void judge_decide(Judge *judge, RunRecord *record, bool follows_deck) {
  if (record->failure) {
    record->verdict = VERDICT_FAILED;
    return;
  }
  if (record->stopped_by) {
    record->why_unchecked = text_format(judge->context, "%s stopped the run", record->stopped_by);
  } else if (record->solver.fixed_iterations) {
    record->why_unchecked = "the number of iterations was fixed";
  } else if (!record_is_plain(record)) {
    record->why_unchecked =
        "no known answer applies with materials, boundaries or the harmonic mean";
  } else {
    record->why_unchecked = "there is no known answer for this problem";
    record->known_answer = check_known_answer(judge, &record->last_summary, follows_deck);
    discard_if_uninformative(record, &record->known_answer);
  }
  if (judge->inputs->options->reference && !record->stopped_by) {
    const ReferenceStep *last = reference_find(judge->inputs->reference, record->last_summary.step);
    record->reference = check_reference(record->output, judge, record->last_summary.step);
    if (last && isnan(last->sums[SUM_SPREAD]))
      discard_if_uninformative(record, &record->reference);
  }

  /* One failure outweighs a pass, and a pass outweighs no check. */
  record->verdict = (Verdict)max_int(record->known_answer.verdict, record->reference.verdict);
}
