/* tealeaf_set(): the deck's keywords, and the options that say where and how it runs. */
#include <strings.h>

#include "comms/node.h"
#include "io/deck/keywords.h"
#include "library/run.h"
#include "src/base/list.h"
#include "src/base/text.h"
#include "src/device/model_files.h"

static bool is(const char *word, const char *expected) { return strcasecmp(word, expected) == 0; }

static void set_model(Tealeaf *run, Place place, const char *value) {
  if (strcmp(value, "auto") != 0 && !model_is_known(value))
    fail_at(place, "there is no model '%s'; `tealeaf --list-models` shows them", value);
  run->placement.model = text_format(place.context, "%s", value);
}

static void set_kernels(Tealeaf *run, Place place, const char *value) {
  if (!is(value, "tuned") && !is(value, "portable"))
    fail_at(place, "expected tuned or portable, not '%s'", value);
  run->placement.request.tuned = is(value, "tuned");
}

static void set_device(Tealeaf *run, Place place, const char *value) {
  DeviceRequest *request = &run->placement.request;
  double number;
  request->name = NULL;
  request->device = is(value, "cpu") ? DEVICE_CPU : DEVICE_BY_RANK;
  if (!*value || parse_real(value, &number))
    request->device = require_integer(place, "a device's number", value, 0, INT_MAX);
  else if (request->device != DEVICE_CPU)
    request->name = text_format(place.context, "%s", value);
}

static void set_staging(Tealeaf *run, Place place, const char *value) {
  if (is(value, "auto"))
    run->placement.transport.staging = STAGING_AUTO;
  else if (require_switch(place, "a value other than auto", value))
    run->placement.transport.staging = STAGING_ALWAYS;
  else
    run->placement.transport.staging = STAGING_NEVER;
}

static void set_transport(Tealeaf *run, Place place, const char *value) {
  if (!is(value, "auto") && !is(value, "mpi") && !is(value, "nccl"))
    fail_at(place, "expected auto, mpi or nccl, not '%s'", value);
  run->placement.transport.carrier = is(value, "mpi")    ? CARRIER_MPI
                                     : is(value, "nccl") ? CARRIER_NCCL
                                                         : CARRIER_AUTO;
}

static void set_loopback(Tealeaf *run, Place place, const char *value) {
  run->placement.transport.loops_back = require_switch(place, "its value", value);
}

static void set_decomposition(Tealeaf *run, Place place, const char *value) {
  static const char *const NAMES[] = {"PX", "PY", "PZ"};
  char counts[AXES][16] = {[Z] = "1"};
  int length = 0;
  sscanf(value, "%15[0-9]%*1[xX]%15[0-9]%n%*1[xX]%15[0-9]%n", counts[X], counts[Y], &length,
         counts[Z], &length);
  if (length == 0 || value[length])
    fail_at(place, "expected ranks along each axis, such as 4x2 or 4x2x3, not '%s'", value);
  for (int axis = 0; axis < AXES; axis++)
    run->placement.split.along[axis] =
        require_integer(place, NAMES[axis], counts[axis], 1, INT_MAX);
}

static void set_threads(Tealeaf *run, Place place, const char *value) {
  run->placement.request.threads = require_integer(place, "their number", value, 1, MOST_THREADS);
}

static void set_dry_run(Tealeaf *run, Place place, const char *value) {
  run->context.is_dry_run = require_switch(place, "its value", value);
}

static void set_strict(Tealeaf *run, Place place, const char *value) {
  run->deck_options.strict = require_switch(place, "its value", value);
}

static void set_cubes(Tealeaf *run, Place place, const char *value) {
  run->deck_options.has_cubes = require_switch(place, "its value", value);
}

static void set_flags(Tealeaf *run, Place place, const char *value) {
  run->context.names_flags = require_switch(place, "its value", value);
}

static void set_history(Tealeaf *run, Place place, const char *value) {
  run->simulation.observer.keeps_history = require_switch(place, "its value", value);
}

typedef enum { ANY_TIME, BEFORE_PLAN, BEFORE_OPENING, BEFORE_START } Deadline;

static const struct {
  const char *key, *spelling; /* the second is the command line's, and serves too */
  void (*set)(Tealeaf *run, Place place, const char *value);
  Deadline deadline;
} OPTIONS[] = {{"model", "--model", set_model, BEFORE_OPENING},
               {"kernels", "--kernels", set_kernels, BEFORE_OPENING},
               {"device", "--device", set_device, BEFORE_OPENING},
               {"threads", "threads", set_threads, BEFORE_OPENING},
               {"dry_run", "--dry-run", set_dry_run, BEFORE_START},
               {"staging_buffer", "--staging-buffer", set_staging, BEFORE_START},
               {"transport", "--transport", set_transport, BEFORE_START},
               {"loopback", "--loopback", set_loopback, BEFORE_START},
               {"decomposition", "--decomposition", set_decomposition, BEFORE_PLAN},
               {"strict", "--strict", set_strict, BEFORE_PLAN},
               {"cubes", "cubes", set_cubes, BEFORE_PLAN},
               {"flags", "flags", set_flags, ANY_TIME},
               {"history", "--history", set_history, ANY_TIME}};

static void require_in_time(Tealeaf *run, const char *key, Deadline deadline) {
  const bool has_passed[] = {false, run->is_planned, run->context.device, run->is_started};
  static const char *const CALLS[] = {NULL, "tealeaf_plan", "tealeaf_open", "tealeaf_start"};
  REQUIRE(run, !has_passed[deadline], "%.60s must be set before %s", key, CALLS[deadline]);
}

static void set(Tealeaf *run, const char *key, const char *value) {
  Context *context = &run->context;
  REQUIRE(run, key && value, "tealeaf_set needs a key and a value");
  for (size_t n = 0; n < sizeof OPTIONS / sizeof *OPTIONS; n++)
    if (is(key, OPTIONS[n].key) || is(key, OPTIONS[n].spelling)) {
      require_in_time(run, key, OPTIONS[n].deadline);
      OPTIONS[n].set(run, (Place){context, key, 0}, value);
      return;
    }
  if (!run->is_started || !deck_can_change(key))
    require_in_time(run, key, BEFORE_PLAN);
  Override added = {"a setting", text_format(context, "%s", key),
                    text_format(context, "%s", value)};
  if (run->is_started)
    LIST_APPEND(context, run->changes, run->change_count, added);
  else
    LIST_APPEND(context, run->deck_options.overrides, run->deck_options.override_count, added);
}

/* A refusal does not come back here, and so leaves the mark for the next update to find. */
void run_set(Tealeaf *run, const char *key, const char *value) {
  const bool had_bad_change = run->has_bad_change;
  run->has_bad_change = true;
  set(run, key, value);
  run->has_bad_change = had_bad_change;
}
