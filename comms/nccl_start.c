#include "comms/nccl_start.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "comms/ranks.h"
#include "src/base/clock.h"
#include "src/base/text.h"
#include "src/device/device.h"

double nccl_timeout(void) {
  const char *text = getenv("TEALEAF_NCCL_TIMEOUT");
  const double seconds = text ? strtod(text, NULL) : 0;
  return seconds > 0 ? fmin(seconds, 1e8) : 300;
}

/* Like a model, it is never unloaded. */
static const char *load(Context *context, NcclApi *api) {
  void *library =
      dlopen(context->device->backend.model->streams->nccl_library, RTLD_NOW | RTLD_LOCAL);
#define FIND(result, name, parameters) &&(*(void **)&api->name = dlsym(library, "nccl" #name))
  return library NCCL_FUNCTIONS(FIND) ? NULL : text_format(context, "%s", dlerror());
}

/* In a group, 2.7 keeps only the last message for each rank, and loopback sends all to one. */
static const char *check_version(const Context *context, const NcclApi *api) {
  int version = 0;
  api->GetVersion(&version);
  return context->ranks.loops_back && version < NCCL_2_8 ? "loopback needs NCCL 2.8 or later"
                                                         : NULL;
}

/* The lowest rank's, or NULL if none has one. */
static const char *first_refusal(Context *context, const char *own) {
  int lowest = own ? context->ranks.rank : context->ranks.size;
  ranks_reduce(context, &lowest, 1, MPI_INT, MPI_MIN);
  if (lowest == context->ranks.size)
    return NULL;
  char reason[1024];
  snprintf(reason, sizeof reason, "%s", own ? own : "");
  ranks_broadcast(context, reason, sizeof reason, lowest);
  return text_format(context, "on rank %d, %s", lowest, reason);
}

/* Each rank sends its number to the next, and all add them up. */
enum { OWN_NUMBER, PREVIOUS_NUMBER, SUM_OF_NUMBERS, NUMBERS };

/* Joining blocks for as long as any rank is missing, so a thread does it, and can be left behind.
 */
typedef struct {
  NcclLink link;
  NcclId id;
  Backend backend;
  Ranks ranks;
  double *numbers;
  void *stream;
  int error;
  atomic_bool is_abandoned;
} Attempt;

static void *join_and_exchange(void *given) {
  Attempt *attempt = given;
  const NcclApi *api = &attempt->link.api;
  const int rank = attempt->ranks.rank, size = attempt->ranks.size;
  if (attempt->backend.model->enter)
    attempt->backend.model->enter(&attempt->backend);
  attempt->error = api->CommInitRank(&attempt->link.comm, size, attempt->id, rank);
  if (attempt->error || attempt->is_abandoned)
    return NULL;
  void *comm = attempt->link.comm, *stream = attempt->stream;
  double *numbers = attempt->numbers;
  api->GroupStart();
  api->Recv(numbers + PREVIOUS_NUMBER, 1, NCCL_DOUBLES, (rank + size - 1) % size, comm, stream);
  api->Send(numbers, 1, NCCL_DOUBLES, (rank + 1) % size, comm, stream);
  attempt->error = api->GroupEnd();
  if (!attempt->error)
    attempt->error =
        api->AllReduce(numbers, numbers + SUM_OF_NUMBERS, 1, NCCL_DOUBLES, NCCL_SUM, comm, stream);
  return NULL;
}

static const char TOO_SLOW[] = "NCCL did not start in time; TEALEAF_NCCL_TIMEOUT sets the seconds";

static const char *attempt_in_time(Context *context, NcclLink *link, NcclId id, double *numbers) {
  Backend *backend = &context->device->backend;
  Attempt *attempt = calloc(1, sizeof *attempt);
  pthread_t thread;
  if (attempt)
    *attempt = (Attempt){*link,    id,
                         *backend, context->ranks,
                         numbers,  backend->model->streams->handle(backend, LAUNCH_STREAM),
                         0,        false};
  if (!attempt || pthread_create(&thread, NULL, join_and_exchange, attempt) != 0) {
    free(attempt);
    return "there is no room for a thread";
  }
  const double deadline = seconds_now() + nccl_timeout();
  const struct timespec latest = {.tv_sec = time(NULL) + 1 + (time_t)nccl_timeout()};
  if (pthread_timedjoin_np(thread, NULL, &latest) != 0) {
    attempt->is_abandoned = true;
    pthread_detach(thread);
    return TOO_SLOW;
  }
  int error = attempt->error;
  link->comm = attempt->link.comm;
  free(attempt);
  while (!error && !device_is_idle(context)) {
    if (seconds_now() > deadline)
      return TOO_SLOW;
    link->api.CommGetAsyncError(link->comm, &error);
  }
  return error ? text_format(context, "NCCL says: %s", link->api.GetErrorString(error)) : NULL;
}

static const char *check_exchange(Context *context, NcclLink *link, NcclId id) {
  const double rank = context->ranks.rank, size = context->ranks.size;
  double numbers[NUMBERS] = {[OWN_NUMBER] = rank + 1};
  double *buffer = device_allocate(context, sizeof numbers);
  device_upload(context, buffer, 0, numbers, sizeof numbers);
  device_wait(context);
  ranks_agree(context);
  const char *refusal = attempt_in_time(context, link, id, buffer);
  if (refusal)
    return refusal;
  device_download(context, numbers, buffer, 0, sizeof numbers);
  const bool is_right = numbers[PREVIOUS_NUMBER] == (rank > 0 ? rank : size) &&
                        numbers[SUM_OF_NUMBERS] == size * (size + 1) / 2;
  return is_right ? NULL : "a trial exchange through NCCL gave wrong numbers";
}

const char *nccl_start(Context *context, NcclLink *link, bool *is_installed) {
  const char *refusal = load(context, &link->api);
  *is_installed = ranks_any(context, !refusal);
  refusal = refusal ? refusal : check_version(context, &link->api);
  NcclId id = {{0}};
  const int error = !refusal && context->ranks.rank == 0 ? link->api.GetUniqueId(&id) : 0;
  refusal = first_refusal(context, error ? link->api.GetErrorString(error) : refusal);
  if (refusal)
    return refusal;
  ranks_broadcast(context, &id, sizeof id, 0);
  return first_refusal(context, check_exchange(context, link, id));
}
