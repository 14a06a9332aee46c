/* The inside of a Tealeaf, and the bodies of the header's calls. tealeaf.c catches their failures.
 */
#ifndef TEALEAF_LIBRARY_RUN_H
#define TEALEAF_LIBRARY_RUN_H

#include <locale.h>
#include <setjmp.h>

#include "comms/transport_choice.h"
#include "io/deck/deck.h"
#include "physics/balance.h"
#include "physics/simulation.h"

/* What the caller may choose, beside the deck. */
typedef struct {
  const char *model;
  DeviceRequest request;
  TransportOptions transport;
  Triple split; /* zeros leave it to the library */
} Placement;

struct Tealeaf {
  Context context; /* first, so that a context leads back here */
  jmp_buf escape;
  bool call_is_collective;
  locale_t plain_locale, callers_locale;

  Text deck;
  bool has_deck_file;
  DeckOptions deck_options;
  Placement placement;
  Origin given[CELL_FIELDS];
  TealeafSource source; /* if there is one, `given` is not used */
  void *source_user;
  unsigned source_fields;
  TealeafArray labels;
  bool has_labels;
  Override *changes; /* to keywords, for the next update */
  int change_count;
  bool has_bad_change; /* a change was refused, which every rank must hear of */

  bool has_problem, is_planned, is_started;
  Problem problem;
  Origins origins; /* of the cells so far; the arrays themselves are gone */
  bool chooses_face_mean;
  Layout layout;
  Simulation simulation;
  Balance balance;

  /* What the caller has been handed. */
  Problem settled;
  TealeafInfo info;
  TealeafSummary summary;
  TealeafCosts costs;
  TealeafRank rank;
  Digits value;
  int notices_taken;
};

/* options.c */
void run_set(Tealeaf *run, const char *key, const char *value);

/* set_up.c */
void run_deck_file(Tealeaf *run, const char *path);
void run_deck_text(Tealeaf *run, const char *text);
void run_pose(Tealeaf *run, const Problem *problem);
void run_plan(Tealeaf *run);
void run_open(Tealeaf *run);
void run_start(Tealeaf *run);
void run_update(Tealeaf *run);
void run_forget_changes(Tealeaf *run);

/* cells.c */
void run_give_array(Tealeaf *run, TealeafField field, const TealeafArray *array);
void run_give_labels(Tealeaf *run, const TealeafArray *labels, const double *conductivities,
                     int count);
void run_give_uniform(Tealeaf *run, TealeafField field, double value);
void run_give_by(Tealeaf *run, TealeafSource source, void *user, unsigned fields);

/* results.c */
void run_step(Tealeaf *run);
void run_solve(Tealeaf *run, const double *b, double *x, bool is_guessed);
void run_apply(Tealeaf *run, const double *x, double *y);
void run_precondition(Tealeaf *run, const double *r, double *z);
void run_mean(Tealeaf *run, TealeafField field, double *mean);
void run_sensitivity(Tealeaf *run, double *values);
void run_resume_range(Tealeaf *run, const TealeafRange *range);
void run_resume(Tealeaf *run, const TealeafState *state);
void run_summarise(Tealeaf *run, const TealeafSummary **summary);
void run_readings(Tealeaf *run, const TealeafReadings **readings);
void run_edges(Tealeaf *run, int axis, double *edges);
void run_read(Tealeaf *run, TealeafField field, TealeafBox box, double *values);
void run_matrix(Tealeaf *run, TealeafBox box, int64_t *columns, double *values);
void run_view(Tealeaf *run, double **temperature, int64_t strides[3]);
void run_costs(Tealeaf *run, const TealeafCosts **costs);
void run_bandwidth(Tealeaf *run, double *bytes_per_second);
void run_rank(Tealeaf *run, const TealeafRank **rank);
void run_benchmark(Tealeaf *run, const TealeafPhase *phase, TealeafPhaseResult *result);

/* Bindings pass NULL for an array of the wrong shape, so that every rank hears of it. */
#define NO_ARRAY "an array is NULL, or does not have the tile's shape"

/* A caller's mistake is reported as bad input, and must not crash. */
#define REQUIRE(run, condition, ...)                                                               \
  ((condition) ? (void)0 : fail(&(run)->context, TEALEAF_BAD_INPUT, __VA_ARGS__))

#endif
