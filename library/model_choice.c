#include "library/model_choice.h"

#include <glob.h>
#include <string.h>

#include "comms/node.h"
#include "comms/ranks.h"
#include "src/base/regions.h"
#include "src/base/text.h"
#include "src/device/loader.h"
#include "src/device/model_files.h"

/* The models that `auto` tries, best first. */
typedef struct {
  char name[MODEL_NAME_BYTES];
  AutoOffer offer;
} Candidate;

typedef struct {
  int count;
  Candidate of[MOST_MODELS];
} Candidates;

/* Among equals, the earlier stays first. */
static void add_candidate(Candidates *candidates, const char *name, AutoOffer offer) {
  int n = candidates->count++;
  for (; n > 0 && candidates->of[n - 1].offer.preference < offer.preference; n--)
    candidates->of[n] = candidates->of[n - 1];
  candidates->of[n].offer = offer;
  snprintf(candidates->of[n].name, MODEL_NAME_BYTES, "%s", name);
}

/* A model from another build may have no offer that this one can read. It is tried just before the
 * last resort, so that a warning says why the run has come down to that. */
static void find_candidates(Candidates *candidates) {
  const ModelList list = model_list();
  for (int n = 0; n < list.count; n++) {
    const ModelFile file = model_file(list.names[n]);
    if (strcmp(list.names[n], BUILT_IN_MODEL) == 0)
      add_candidate(candidates, BUILT_IN_MODEL, (AutoOffer){.preference = INT_MIN});
    else if (file.has_offer || file.is_from_another_build)
      add_candidate(candidates, list.names[n], file.offer);
  }
}

static bool files_exist(const char *pattern) {
  glob_t found = {0};
  bool exist = glob(pattern, GLOB_BRACE, NULL, &found) == 0;
  globfree(&found);
  return exist;
}

/* A GPU's own model is far faster than the others, so a user should hear that it is missing. */
static bool gpu_lacks_own_model(const Candidates *candidates) {
  for (int n = 0; n < candidates->count; n++) {
    const AutoOffer *offer = &candidates->of[n].offer;
    if (offer->preference >= PREFER_OWN_GPU && files_exist(offer->gpu_files))
      return false;
  }
  return files_exist(NVIDIA_GPU_FILES) || files_exist(AMD_GPU_FILES);
}

/* What a rank made of a candidate. Of the ranks' answers, the greatest prevails. */
typedef enum { OPENED, ABSENT, UNUSABLE } Answer;

static Answer try_candidate(Context *context, const char *name, const AutoOffer *offer,
                            DeviceRequest request, Opening *opening) {
  const bool needs_gpu = *offer->gpu_files;
  const bool has_hardware = !needs_gpu || files_exist(offer->gpu_files);
  *opening = (Opening){.refusal = "it finds no GPU"};
  if ((needs_gpu && request.device == DEVICE_CPU) || (offer->starts_slowly && !has_hardware))
    return ABSENT;
  *opening = model_try(context, name, request);
  if (opening->device)
    return OPENED;
  return (opening->was_loaded ? opening->saw_gpu : has_hardware) ? UNUSABLE : ABSENT;
}

/* Ranks that were given a model by name take part, and go along with anything. */
static bool all_can_use(Context *context, const Candidate *candidate, bool is_auto,
                        DeviceRequest request, Opening *opening) {
  struct {
    int answer, rank;
  } worst = {OPENED, context->ranks.rank};
  if (is_auto) {
    const char *name = text_format(context, "%s", candidate->name); /* the device keeps it */
    worst.answer = try_candidate(context, name, &candidate->offer, request, opening);
  }
  bool any_opened = ranks_any(context, opening->device);
  ranks_reduce(context, &worst, 1, MPI_2INT, MPI_MAXLOC);
  if (worst.answer == OPENED)
    return true;

  release(opening->device);
  opening->device = NULL;
  ranks_broadcast(context, opening->refusal, sizeof opening->refusal, worst.rank);
  if (worst.answer == UNUSABLE || any_opened)
    warn(context, "rank %d cannot use the %s model, so no rank does: %s", worst.rank,
         candidate->name, opening->refusal);
  return false;
}

/* Rank 0 looks for the candidates, so that all try the same ones. */
static Opening open_best(Context *context, bool is_auto, DeviceRequest request) {
  Candidates candidates = {0};
  if (context->ranks.rank == 0)
    find_candidates(&candidates);
  ranks_broadcast(context, &candidates, sizeof candidates, 0);
  if (ranks_any(context,
                is_auto && request.device != DEVICE_CPU && gpu_lacks_own_model(&candidates)))
    warn(context, "there is a GPU, but its own model was not built (`make info` says why)");
  Opening opening = {0};
  for (int n = 0; n < candidates.count; n++)
    if (all_can_use(context, &candidates.of[n], is_auto, request, &opening))
      break;
  return opening;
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
  const int usual_threads = node_threads(context);
  request.threads = request.threads > 0 ? request.threads : usual_threads;
  bool is_auto = strcmp(name, "auto") == 0;
  Opening opening = {0};
  if (ranks_any(context, is_auto))
    opening = open_best(context, is_auto, request);
  if (!is_auto)
    opening = open_by_name(context, name, request);
  if (opening.lacks_name)
    fail(context, TEALEAF_BAD_INPUT,
         "%s: no device of the %s model has '%s' in its name; `tealeaf --list-models` shows them",
         worded(context, "--device", "device"), name, request.name);
  if (!opening.device)
    fail(context, TEALEAF_FAILED, "cannot use the %s model: %s", name, opening.refusal);
  device_attach(context, opening.device);
  regions_find_profilers(context);

  const DeviceInfo *info = device_info(context);
  if (ranks_differ(context, text_hash(TEXT_HASH_START, info->model) + info->is_gpu))
    note(context,
         "the ranks were given different models or kinds of device; those named here are rank 0's");
}
