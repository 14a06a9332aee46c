#include "comms/model_choice.h"

#include <glob.h>
#include <string.h>

#include "comms/world.h"
#include "src/device.h"
#include "src/models/loader.h"
#include "src/text.h"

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

static Answer try_candidate(int n, DeviceRequest request, Opening *opening) {
  *opening = (Opening){.refusal = "it finds no GPU"};
  if ((CANDIDATES[n].needs_gpu && request.device == DEVICE_CPU) ||
      (CANDIDATES[n].is_slow_to_start && !files_exist(ANY_GPU)))
    return ABSENT;
  *opening = model_try(CANDIDATES[n].name, request);
  if (!opening->refusal)
    return OPENED;
  bool has_gpu = opening->model ? opening->saw_gpu : files_exist(CANDIDATES[n].device_files);
  return has_gpu ? UNUSABLE : ABSENT;
}

/* Ranks that were given a model by name take part, and go along with anything. */
static bool all_can_use(int n, bool is_auto, DeviceRequest request, Opening *opening) {
  struct {
    int answer, rank;
  } worst = {is_auto ? (int)try_candidate(n, request, opening) : OPENED, world_rank()};
  double any_opened = is_auto && worst.answer == OPENED;
  world_max(&any_opened, 1);
  MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_2INT, MPI_MAXLOC, world_comm());
  if (worst.answer == OPENED)
    return true;

  char reason[1024] = "";
  if (is_auto && opening->refusal)
    snprintf(reason, sizeof reason, "%s", opening->refusal);
  else if (is_auto)
    opening->model->close();
  MPI_Bcast(reason, sizeof reason, MPI_CHAR, worst.rank, world_comm());
  if (worst.answer == UNUSABLE || any_opened > 0)
    warn("rank %d cannot use the %s model, so no rank does: %s", worst.rank, CANDIDATES[n].name,
         reason);
  return false;
}

static void note_mixed_models(const DeviceInfo *info) {
  double id = (double)(text_hash(TEXT_HASH_START, info->model) >> 32) + 0.5 * info->is_gpu;
  double extremes[] = {id, -id};
  world_max(extremes, 2);
  if (extremes[0] != -extremes[1])
    note("the ranks were given different models or kinds of device; those named here are rank 0's");
}

const DeviceInfo *model_choose(const char *name, DeviceRequest request) {
  bool is_auto = strcmp(name, "auto") == 0;
  Opening opening = {0};
  int n = 0;
  while (n < CANDIDATE_COUNT && !all_can_use(n, is_auto, request, &opening))
    n++;
  if (!is_auto)
    opening = model_try(name, request);
  if (!is_auto && request.name && opening.refusal) { /* the name may be the CPU's */
    char refusal[1024];
    snprintf(refusal, sizeof refusal, "%s", opening.refusal);
    bool lacks_name = opening.lacks_name;
    request.device = DEVICE_CPU;
    opening = model_try(name, request);
    opening.lacks_name |= lacks_name;
    if (opening.refusal && !opening.lacks_name)
      fail(STATUS_RUN_FAILED, "cannot use the %s model: %s", name, refusal);
  }
  if (opening.refusal && opening.lacks_name)
    fail(STATUS_BAD_INPUT,
         "--device: no device of the %s model has '%s' in its name; --list-models shows them", name,
         request.name);
  if (opening.refusal)
    fail(STATUS_RUN_FAILED, "cannot use the %s model: %s", name, opening.refusal);
  device_attach(opening.model, opening.info);
  note_mixed_models(opening.info);
  return opening.info;
}
