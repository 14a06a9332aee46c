/* The omp model in the guise of a GPU's. A rank finds its GPU in PRETEND_GPUS, one letter for each
 * rank. Any letter names one of a few megabytes, `!` is one that cannot be used, and `-` is none.
 * After PRETEND_LAUNCHES, `*` reports a fault, and `~` freezes its process. Rank 1's kernels fuse
 * no more than PRETEND_FUSED_STEPS. PRETEND_SLOW_STAGING delays every download but that of the
 * solver's state. The kernels of GPU `s` are slow. GPU `f` flips a bit as PRETEND_FLIP says: the
 * kernel, which of its launches, the cell's i and j, and the bit. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/models/model.h"
#include "tests/pretend/queue.h"

/* PRETEND_SYMBOL is the name that this build's models export. */
#ifndef PRETEND_SYMBOL
#define PRETEND_SYMBOL "tealeaf_model"
#endif
Model disguised __asm__(PRETEND_SYMBOL);
const AutoOffer tealeaf_auto_offer = {PREFER_OWN_GPU, false, NVIDIA_GPU_FILES};
static const Model *host;
static char gpu;
static Buffer solver_state;
static int launches_left = -1, fused_steps = MOST_FUSED_STEPS;

enum { QUEUE_LENGTH = 1024 };
static struct {
  bool (*try)(void *task);
  void *task;
} queue[QUEUE_LENGTH];
static unsigned done, queued, followed;

static bool advance_to(unsigned end) {
  while (done < end && queue[done % QUEUE_LENGTH].try(queue[done % QUEUE_LENGTH].task))
    free(queue[done++ % QUEUE_LENGTH].task);
  return done >= end;
}

bool queue_advance(void) { return advance_to(queued); }

/* As on a GPU, it blocks while the queue is full. */
void queue_task(bool (*try)(void *task), const void *task, size_t bytes) {
  while (queued - done == QUEUE_LENGTH)
    queue_advance();
  void *copy = malloc(bytes);
  if (!copy)
    abort();
  queue[queued % QUEUE_LENGTH].try = try;
  queue[queued++ % QUEUE_LENGTH].task = memcpy(copy, task, bytes);
}

static const char *open_gpu(Backend *backend, DeviceRequest request) {
  DeviceInfo *info = &backend->info;
  const char *gpus = getenv("PRETEND_GPUS"), *launches = getenv("PRETEND_LAUNCHES");
  if (!gpus)
    return "PRETEND_GPUS is not set";
  gpu = gpus[request.node_rank];
  info->is_gpu = gpu != '-';
  if (gpu == '-' || gpu == '!')
    return gpu == '!' ? "it has fallen off the bus" : "there is no GPU";
  const char *refusal = host->open(backend, request);
  snprintf(info->name, sizeof info->name, "Pretend GPU %c", gpu);
  info->identity[0] = gpu;
  info->free_bytes = 30000000;
  info->is_asynchronous = true;
  info->shares_host_memory = false;
  launches_left = strchr("*~", gpu) && launches ? atoi(launches) : -1;
  const char *steps = getenv("PRETEND_FUSED_STEPS");
  if (steps && request.node_rank == 1)
    fused_steps = atoi(steps);
  return refusal;
}

typedef struct {
  Launcher launcher;
  Backend *backend;
  Launch launch;
} Kernel;

/* In the residual of the original CG, or in an answer that is about to be checked. */
static void flip_bit(const Launch *launch) {
  static int launches;
  const char *flip = getenv("PRETEND_FLIP");
  char kernel[32];
  int number, i, j, bit;
  // NOLINTNEXTLINE(cert-err34-c)
  if (!flip || sscanf(flip, "%31s %d %d %d %d", kernel, &number, &i, &j, &bit) != 5)
    return;
  const bool is_in_cg = strcmp(kernel, "cg_calc_ur") == 0;
  if (launch->kernel != (is_in_cg ? KERNEL_cg_calc_ur : KERNEL_subtract_pattern) ||
      ++launches != number)
    return;
  AnyArguments arguments;
  memcpy(&arguments, launch->arguments, sizeof arguments);
  double *field = is_in_cg ? arguments.cg_calc_ur.r : arguments.subtract_pattern.v;
  ((unsigned char *)&field[index_in(launch->parameters.frame, i, j, 0)])[bit / 8] ^= 1U << bit % 8;
}

static bool run_kernel(void *task) {
  const Kernel *kernel = task;
  if (gpu == 'f')
    flip_bit(&kernel->launch);
  if (gpu == 's')
    usleep(SLOW_MICROSECONDS);
  kernel->launcher(kernel->backend, &kernel->launch);
  return true;
}

static void launch_by(Launcher launcher, Backend *backend, const Launch *launch) {
  solver_state = launch->solver_state;
  if (launches_left-- != 0)
    queue_task(run_kernel, &(Kernel){launcher, backend, *launch}, sizeof(Kernel));
  else if (gpu == '*')
    REPORT_FAULT(backend, "it has stopped answering");
  else
    sleep(100);
}

static void launch_portable(Backend *backend, const Launch *launch) {
  launch_by(host->launch, backend, launch);
}

static int most_fused_steps(MAYBE_UNUSED Backend *backend, MAYBE_UNUSED CopyId copy) {
  return fused_steps;
}

static void launch_tuned(Backend *backend, const Launch *launch) {
  launch_by(host->tuned(launch->copy), backend, launch);
}

static Launcher tuned(CopyId copy) { return host->tuned(copy) ? launch_tuned : NULL; }

static bool is_idle(MAYBE_UNUSED Backend *backend) { return queue_advance(); }

static void wait_for_queue(Backend *backend) {
  while (!is_idle(backend))
    continue;
}

static void upload(Backend *backend, Buffer to, size_t offset, const void *from, size_t bytes) {
  wait_for_queue(backend);
  host->upload(backend, to, offset, from, bytes);
}

static void download(Backend *backend, void *to, Buffer from, size_t offset, size_t bytes) {
  wait_for_queue(backend);
  if (getenv("PRETEND_SLOW_STAGING") && from != solver_state)
    usleep(SLOW_MICROSECONDS);
  host->download(backend, to, from, offset, bytes);
}

static void copy_aside(MAYBE_UNUSED Backend *backend, Buffer buffer, void *memory, size_t bytes,
                       bool uploads) {
  advance_to(followed);
  memcpy(uploads ? buffer : memory, uploads ? memory : buffer, bytes);
}

static void *one_stream(MAYBE_UNUSED Backend *backend, MAYBE_UNUSED Stream stream) { return NULL; }
static void follow(MAYBE_UNUSED Backend *backend, MAYBE_UNUSED Stream stream) { followed = queued; }

__attribute__((constructor)) static void borrow_the_host_model(void) {
  static Streams streams = {NULL, one_stream, follow, is_idle};
  streams.nccl_library = getenv("PRETEND_NCCL_LIBRARY");
  host = dlsym(dlopen(getenv("PRETEND_WITH"), RTLD_NOW), PRETEND_SYMBOL);
  disguised = *host;
  disguised.open = open_gpu;
  disguised.launch = launch_portable;
  disguised.tuned = tuned;
  disguised.most_fused_steps = most_fused_steps;
  disguised.wait = wait_for_queue;
  disguised.upload = upload;
  disguised.download = download;
  disguised.copy_aside = copy_aside;
  disguised.streams = streams.nccl_library ? &streams : NULL;
}
