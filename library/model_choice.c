#include "library/model_choice.h"

#include <glob.h>
#include <string.h>

#include "comms/node.h"
#include "comms/ranks.h"
#include "src/base/text.h"
#include "src/device/loader.h"

#define ANY_GPU "/dev/{nvidiactl,kfd,dri/renderD*}"

static const struct {
  const char *name;
  const char *device_files; /* that show a GPU for which this is the model */
  bool needs_gpu;
  bool is_slow_to_start; /* and so tried only where there is a GPU's driver */
} CANDIDATES[] = {{"cuda", "/dev/nvidia[0-9]*", true, false},
                  {"hip", "/dev/kfd", true, false},
                  {"sycl", NULL, true, true},
                  {"opencl", NULL, true, true},
                  {"omp", NULL, false, false},
                  {"serial", NULL, false, false}};
enum { CANDIDATE_COUNT = sizeof CANDIDATES / sizeof *CANDIDATES };

static bool files_exist(const char *pattern) {
  glob_t found = {0};
  bool exist = pattern && glob(pattern, GLOB_BRACE, NULL, &found) == 0;
  globfree(&found);
  return exist;
}

/* What a rank made of a candidate. Of the ranks' answers, the greatest prevails. */
typedef enum { OPENED, ABSENT, UNUSABLE } Answer;

static Answer try_candidate(Context *context, int n, DeviceRequest request, Opening *opening) {
  *opening = (Opening){.refusal = "it finds no GPU"};
  if ((CANDIDATES[n].needs_gpu && request.device == DEVICE_CPU) ||
      (CANDIDATES[n].is_slow_to_start && !files_exist(ANY_GPU)))
    return ABSENT;
  *opening = model_try(context, CANDIDATES[n].name, request);
  if (opening->device)
    return OPENED;
  if (opening->is_from_another_build && !CANDIDATES[n].device_files)
    return UNUSABLE;
  bool has_gpu = opening->was_loaded ? opening->saw_gpu : files_exist(CANDIDATES[n].device_files);
  return has_gpu ? UNUSABLE : ABSENT;
}

/* Ranks that were given a model by name take part, and go along with anything. */
static bool all_can_use(Context *context, int n, bool is_auto, DeviceRequest request,
                        Opening *opening) {
  struct {
    int answer, rank;
  } worst = {is_auto ? (int)try_candidate(context, n, request, opening) : OPENED,
             context->ranks.rank};
  bool any_opened = ranks_any(context, opening->device);
  ranks_reduce(context, &worst, 1, MPI_2INT, MPI_MAXLOC);
  if (worst.answer == OPENED)
    return true;

  release(opening->device);
  opening->device = NULL;
  ranks_broadcast(context, opening->refusal, sizeof opening->refusal, worst.rank);
  if (worst.answer == UNUSABLE || any_opened)
    warn(context, "rank %d cannot use the %s model, so no rank does: %s", worst.rank,
         CANDIDATES[n].name, opening->refusal);
  return false;
}

/* A device's name may be the CPU's. */
static Opening open_by_name(Context *context, const char *name, DeviceRequest request) {
  Opening first = model_try(context, name, request);
  if (first.device || !request.name)
    return first;
  request.device = DEVICE_CPU;
  Opening second = model_try(context, name, request);
  return second.device || second.lacks_name ? second : first;
}

void model_choose(Context *context, const char *name, DeviceRequest request) {
  request.node_rank = context->ranks.node_rank;
  request.threads = node_threads(context);
  bool is_auto = strcmp(name, "auto") == 0;
  Opening opening = {0};
  for (int n = 0; n < CANDIDATE_COUNT && !all_can_use(context, n, is_auto, request, &opening);)
    n++;
  if (!is_auto)
    opening = open_by_name(context, name, request);
  if (opening.lacks_name)
    fail(context, TEALEAF_BAD_INPUT,
         "%s: no device of the %s model has '%s' in its name; `tealeaf --list-models` shows them",
         worded(context, "--device", "device"), name, request.name);
  if (!opening.device)
    fail(context, TEALEAF_FAILED, "cannot use the %s model: %s", name, opening.refusal);
  device_attach(context, opening.device);

  const DeviceInfo *info = device_info(context);
  if (ranks_differ(context, text_hash(TEXT_HASH_START, info->model) + info->is_gpu))
    note(context,
         "the ranks were given different models or kinds of device; those named here are rank 0's");
}
