/* The header's functions. A fail() beneath one jumps back to it, and becomes its status. */
#include <stdlib.h>

#include "comms/ranks.h"
#include "io/deck/keywords.h"
#include "library/run.h"
#include "src/base/build_info.h"
#include "src/base/memory.h"
#include "src/base/regions.h"
#include "src/device/model_files.h"

static void escape_to_entry(Context *context) {
  Tealeaf *run = (Tealeaf *)context;
  if (run->call_is_collective)
    ranks_share_failure(context);
  longjmp(run->escape, 1);
}

/* Numbers are read and written with a point, whatever the caller's locale. */
static void enter(Tealeaf *run, bool is_collective) {
  run->callers_locale = uselocale(run->plain_locale);
  run->call_is_collective = is_collective;
  if (run->context.status != TEALEAF_OK)
    escape_to_entry(&run->context);
  device_enter(&run->context);
}

static void succeed(Tealeaf *run) {
  if (run->call_is_collective)
    ranks_agree(&run->context);
}

static TealeafStatus leave(Tealeaf *run) {
  Context *context = &run->context;
  const TealeafStatus status = context->status;
  const bool ends_dry_run = context->is_dry_run && status == TEALEAF_INTERRUPTED;
  uselocale(run->callers_locale);
  forbid_interruption(context);
  regions_end_all(context);
  if (status != TEALEAF_FAILED && !context->is_broken && (run->is_started || ends_dry_run)) {
    context->status = TEALEAF_OK;
    context->all_have_failed = false;
  }
  if (status == TEALEAF_INTERRUPTED && run->is_started) {
    simulation_undo(&run->simulation);
    ranks_agree(context);
  }
  return ends_dry_run ? TEALEAF_OK : status;
}

enum { ALONE = false, TOGETHER = true };

#define GUARDED(manner, work)                                                                      \
  if (!run)                                                                                        \
    return TEALEAF_FAILED;                                                                         \
  if (setjmp(run->escape) == 0) {                                                                  \
    enter(run, manner);                                                                            \
    work;                                                                                          \
    succeed(run);                                                                                  \
  }                                                                                                \
  return leave(run)

const char *tealeaf_version(void) { return BUILD_VERSION; }

const char *tealeaf_model_name(int number) { return model_name(number); }

int tealeaf_find_model(int number, char *name, int size) {
  const ModelList list = model_list();
  if (number < 0 || number >= list.count || !name || size < 1)
    return 0;
  snprintf(name, size, "%s", list.names[number]);
  return 1;
}

static bool mpi_is_running(void) {
  int has_started, has_ended;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  return has_started && !has_ended;
}

static Tealeaf *create(MPI_Comm comm, const char *refusal) {
  Tealeaf *run = calloc(1, sizeof *run);
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  int all_have_room = run && plain;
  if (comm != MPI_COMM_NULL)
    MPI_Allreduce(MPI_IN_PLACE, &all_have_room, 1, MPI_INT, MPI_LAND, comm);
  if (!all_have_room || !run) {
    if (plain)
      freelocale(plain);
    free(run);
    return NULL;
  }
  run->plain_locale = plain;
  run->context.ranks = ranks_create(comm);
  run->context.unwind = escape_to_entry;
  run->placement =
      (Placement){.model = "auto", .request = {.device = DEVICE_BY_RANK, .tuned = true}};
  if (refusal) {
    run->context.status = TEALEAF_BAD_INPUT;
    snprintf(run->context.message, sizeof run->context.message, "%s", refusal);
  }
  return run;
}

static const char NO_MPI[] = "a communicator was given, but the MPI that TeaLeaf was built with is "
                             "not running. Start it first, and check that the caller uses the same";

Tealeaf *tealeaf_create(MPI_Comm comm) {
  return comm == MPI_COMM_NULL || mpi_is_running() ? create(comm, NULL)
                                                   : create(MPI_COMM_NULL, NO_MPI);
}

Tealeaf *tealeaf_create_from_handle(const int *comm) {
  return comm && mpi_is_running() ? create(MPI_Comm_f2c(*comm), NULL)
                                  : create(MPI_COMM_NULL, comm ? NO_MPI : NULL);
}

void tealeaf_destroy(Tealeaf *run) {
  if (!run)
    return;
  device_enter(&run->context);
  release_since(&run->context, NULL);
  forget_notices(&run->context);
  ranks_destroy(&run->context.ranks);
  freelocale(run->plain_locale);
  free(run);
}

const char *tealeaf_error(const Tealeaf *run) {
  return run ? run->context.message : "out of host memory";
}

/* Once all have been taken, their room is free for more. */
const char *tealeaf_next_notice(Tealeaf *run, bool *is_warning) {
  if (!run)
    return NULL;
  Context *context = &run->context;
  if (run->notices_taken == context->notice_count) {
    forget_notices(context);
    run->notices_taken = 0;
    return NULL;
  }
  const Notice notice = context->notices[run->notices_taken++];
  if (is_warning)
    *is_warning = notice.is_warning;
  return notice.message;
}

const Problem *tealeaf_problem(Tealeaf *run) {
  if (!run || !run->is_planned)
    return NULL;
  run->settled = run->problem;
  if (run->is_started)
    run->settled.solver = run->simulation.system.settings;
  return &run->settled;
}

const char *tealeaf_get(Tealeaf *run, const char *keyword) {
  const Keyword *setting = keyword ? keyword_find(DECK_KEYWORDS, keyword) : NULL;
  const Problem *problem = tealeaf_problem(run);
  if (!problem || !setting || !keyword_is_setting(setting))
    return NULL;
  const DeckValues values = deck_values_of(problem);
  const locale_t callers = uselocale(run->plain_locale);
  run->value = keyword_value(setting, &values);
  uselocale(callers);
  return run->value.text;
}

void tealeaf_watch(Tealeaf *run, TealeafWatcher watcher, void *user) {
  if (!run)
    return;
  run->simulation.observer.watcher = watcher;
  run->simulation.observer.user = user;
}

void tealeaf_interrupt_by(Tealeaf *run, bool (*should_stop)(void *user), void *user) {
  if (run)
    run->context.interruption = (Interruption){should_stop, user, 0};
}

/* After a failure there is nothing more to do, so a loop on this ends. */
bool tealeaf_is_over(const Tealeaf *run) {
  return !run || !run->is_started || run->context.all_have_failed || run->simulation.is_spoilt ||
         schedule_is_over(&run->problem, moment_of(&run->simulation.state));
}

const TealeafInfo *tealeaf_info(const Tealeaf *run) { return run ? &run->info : NULL; }
const TealeafResult *tealeaf_result(const Tealeaf *run) {
  return run ? &run->simulation.result : NULL;
}
const TealeafState *tealeaf_state(const Tealeaf *run) {
  return run ? &run->simulation.state : NULL;
}

const TealeafRange *tealeaf_range(const Tealeaf *run) {
  return run ? &run->simulation.range : NULL;
}

TealeafStatus tealeaf_deck_file(Tealeaf *run, const char *path) {
  GUARDED(TOGETHER, run_deck_file(run, path));
}

TealeafStatus tealeaf_deck_text(Tealeaf *run, const char *text) {
  GUARDED(ALONE, run_deck_text(run, text));
}

TealeafStatus tealeaf_pose(Tealeaf *run, const Problem *problem) {
  GUARDED(ALONE, run_pose(run, problem));
}

TealeafStatus tealeaf_set(Tealeaf *run, const char *key, const char *value) {
  GUARDED(ALONE, run_set(run, key, value));
}

TealeafStatus tealeaf_plan(Tealeaf *run) { GUARDED(TOGETHER, run_plan(run)); }

TealeafStatus tealeaf_open(Tealeaf *run) { GUARDED(TOGETHER, run_open(run)); }

TealeafStatus tealeaf_give(Tealeaf *run, TealeafField field, const double *values) {
  return tealeaf_give_array(run, field, &(TealeafArray){.values = values});
}

TealeafStatus tealeaf_give_array(Tealeaf *run, TealeafField field, const TealeafArray *array) {
  GUARDED(ALONE, run_give_array(run, field, array));
}

TealeafStatus tealeaf_give_labels(Tealeaf *run, const TealeafArray *labels,
                                  const double *conductivities, int count) {
  GUARDED(ALONE, run_give_labels(run, labels, conductivities, count));
}

TealeafStatus tealeaf_give_uniform(Tealeaf *run, TealeafField field, double value) {
  GUARDED(ALONE, run_give_uniform(run, field, value));
}

TealeafStatus tealeaf_give_by(Tealeaf *run, TealeafSource source, void *user, unsigned materials) {
  GUARDED(ALONE, run_give_by(run, source, user, NEEDED_FIELDS | materials));
}

TealeafStatus tealeaf_give_some_by(Tealeaf *run, TealeafSource source, void *user,
                                   unsigned fields) {
  GUARDED(ALONE, run_give_by(run, source, user, fields));
}

TealeafStatus tealeaf_start(Tealeaf *run) { GUARDED(TOGETHER, run_start(run)); }

static TealeafStatus update(Tealeaf *run) { GUARDED(TOGETHER, run_update(run)); }

/* Good or bad, the changes are then used up. */
TealeafStatus tealeaf_update(Tealeaf *run) {
  const TealeafStatus status = update(run);
  if (run && run->is_started)
    run_forget_changes(run);
  return status;
}

TealeafStatus tealeaf_step(Tealeaf *run) { GUARDED(TOGETHER, run_step(run)); }

TealeafStatus tealeaf_solve(Tealeaf *run, const double *b, double *x) {
  GUARDED(TOGETHER, run_solve(run, b, x, false));
}

TealeafStatus tealeaf_solve_from(Tealeaf *run, const double *b, double *x) {
  GUARDED(TOGETHER, run_solve(run, b, x, true));
}

TealeafStatus tealeaf_apply(Tealeaf *run, const double *x, double *y) {
  GUARDED(TOGETHER, run_apply(run, x, y));
}

TealeafStatus tealeaf_precondition(Tealeaf *run, const double *r, double *z) {
  GUARDED(TOGETHER, run_precondition(run, r, z));
}

TealeafStatus tealeaf_mean(Tealeaf *run, TealeafField field, double *mean) {
  GUARDED(TOGETHER, run_mean(run, field, mean));
}

TealeafStatus tealeaf_sensitivity(Tealeaf *run, double *values) {
  GUARDED(TOGETHER, run_sensitivity(run, values));
}

TealeafStatus tealeaf_resume_range(Tealeaf *run, const TealeafRange *range) {
  GUARDED(TOGETHER, run_resume_range(run, range));
}

TealeafStatus tealeaf_resume(Tealeaf *run, const TealeafState *state) {
  GUARDED(TOGETHER, run_resume(run, state));
}

TealeafStatus tealeaf_summarise(Tealeaf *run, const TealeafSummary **summary) {
  GUARDED(TOGETHER, run_summarise(run, summary));
}

TealeafStatus tealeaf_readings(Tealeaf *run, const TealeafReadings **readings) {
  GUARDED(TOGETHER, run_readings(run, readings));
}

TealeafStatus tealeaf_edges(Tealeaf *run, int axis, double *edges) {
  GUARDED(ALONE, run_edges(run, axis, edges));
}

TealeafStatus tealeaf_read(Tealeaf *run, TealeafField field, TealeafBox box, double *values) {
  GUARDED(ALONE, run_read(run, field, box, values));
}

TealeafStatus tealeaf_matrix(Tealeaf *run, TealeafBox box, int64_t *columns, double *values) {
  GUARDED(ALONE, run_matrix(run, box, columns, values));
}

TealeafStatus tealeaf_view(Tealeaf *run, double **temperature, int64_t strides[3]) {
  GUARDED(ALONE, run_view(run, temperature, strides));
}

TealeafStatus tealeaf_costs(Tealeaf *run, const TealeafCosts **costs) {
  GUARDED(TOGETHER, run_costs(run, costs));
}

TealeafStatus tealeaf_bandwidth(Tealeaf *run, double *bytes_per_second) {
  GUARDED(TOGETHER, run_bandwidth(run, bytes_per_second));
}

TealeafStatus tealeaf_rank(Tealeaf *run, const TealeafRank **rank) {
  GUARDED(TOGETHER, run_rank(run, rank));
}

TealeafStatus tealeaf_trace(Tealeaf *run, TealeafTrace *trace) {
  GUARDED(ALONE, regions_record(&run->context, trace));
}

TealeafStatus tealeaf_benchmark(Tealeaf *run, const TealeafPhase *phase,
                                TealeafPhaseResult *result) {
  GUARDED(TOGETHER, run_benchmark(run, phase, result));
}
