/* The serial model, and, compiled with OpenMP, the omp model. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

#include "src/models/common/host_memory.h"
#include "src/models/host/bands.h"
#include "src/models/processor.h"

/* A thread is not worth waking for fewer cells. */
enum { LEAST_BAND_CELLS = 4096 };
enum { ALIGNMENT = 128 };

typedef struct {
  _Alignas(ALIGNMENT) Sums sums;
  _Alignas(ALIGNMENT) char scratch[SCRATCH_BYTES];
} Worker;

typedef struct {
  Worker *workers;
  size_t stagger;
} State;

/* Residuals far from the heat decay into subnormal numbers, which x86 handles very slowly. */
static Sums run_without_subnormals(const Launch *launch, BandKernel kernel, Band band) {
#ifdef __SSE2__
  enum { FLUSH_TO_ZERO = 0x8000, DENORMALS_ARE_ZERO = 0x40 };
  unsigned modes = _mm_getcsr();
  _mm_setcsr(modes | FLUSH_TO_ZERO | DENORMALS_ARE_ZERO);
  Sums sums = kernel(launch, band);
  _mm_setcsr(modes);
  _mm_sfence(); /* for streaming stores */
  return sums;
#else
  return kernel(launch, band);
#endif
}

static int band_start(Box box, int axis, int band, int bands) {
  int start = box.lo[axis] + (int)((int64_t)box_side(box, axis) * band / bands);
  return band == 0 ? box.lo[axis] : min_int(round_up(start, 2), box.hi[axis]);
}

/* A tuned kernel works on a margin around its band, so the squarest bands waste least. */
static int bands_along_z(Box box, int bands) {
  int best = 1;
  double least_outline = INFINITY;
  for (int count = 1; count <= min_int(bands, box_side(box, Z)); count++) {
    const double outline =
        (double)box_height(box) * count / bands + (double)box_side(box, Z) / count;
    if (bands % count == 0 && outline < least_outline) {
      best = count;
      least_outline = outline;
    }
  }
  return best;
}

static void run_band(const Launch *launch, BandKernel kernel, Worker *worker, int n, int bands) {
  const Box box = launch->parameters.box;
  const int along_z = bands_along_z(box, bands), along_y = bands / along_z;
  const int y = n % along_y, z = n / along_y;
  const Band band = {
      {{box.lo[X], band_start(box, Y, y, along_y), band_start(box, Z, z, along_z)},
       {box.hi[X], band_start(box, Y, y + 1, along_y), band_start(box, Z, z + 1, along_z)}},
      worker->scratch};
  worker->sums = box_is_empty(band.box) ? no_sums() : run_without_subnormals(launch, kernel, band);
}

void run_in_bands(Backend *backend, const Launch *launch, BandKernel kernel) {
  SolverState *state = launch->solver_state;
  if (state->scalars.progress != RUNNING)
    return;
  Worker *workers = ((State *)backend->state)->workers;
  const int threads = backend->info.threads;
  int64_t most_bands = 1 + launch->cells / LEAST_BAND_CELLS;
  int bands = most_bands < threads ? (int)most_bands : threads;
#ifdef _OPENMP
#pragma omp parallel for num_threads(threads) schedule(static, 1) if (bands > 1)
#endif
  for (int n = 0; n < bands; n++)
    run_band(launch, kernel, &workers[n], n, bands);
  if (launch->sum_count == 0)
    return;
  Sums sums = no_sums();
  for (int n = 0; n < bands; n++)
    sums = sums_added(sums, workers[n].sums);
  finish_if_running(launch->parameters.finish, state, sums);
}

static const char *open_host(Backend *backend, DeviceRequest request) {
  State *state = backend->state;
  DeviceInfo *info = &backend->info;
  if (request.device > 0)
    return "its only device is number 0, the host";
#ifdef _OPENMP
  info->threads = request.threads;
#else
  info->threads = 1;
#endif
  state->workers = aligned_alloc(ALIGNMENT, info->threads * sizeof(Worker));
  if (!state->workers)
    return "out of host memory";
  name_processor(info->name, sizeof info->name);
  snprintf(info->compiler, sizeof info->compiler, "%s", COMPILER_NAME);
  info->device_count = 1;
  info->shares_host_memory = true;
  return NULL;
}

static void close_host(Backend *backend) { free(((State *)backend->state)->workers); }

static Buffer allocate(Backend *backend, size_t bytes) {
  return allocate_on_host(&((State *)backend->state)->stagger, bytes);
}

static void release(MAYBE_UNUSED Backend *backend, Buffer buffer) { release_on_host(buffer); }

static void upload(MAYBE_UNUSED Backend *backend, Buffer to, size_t offset, const void *from,
                   size_t bytes) {
  memcpy((char *)to + offset, from, bytes);
}

static void download(MAYBE_UNUSED Backend *backend, void *to, Buffer from, size_t offset,
                     size_t bytes) {
  memcpy(to, (char *)from + offset, bytes);
}

static void wait_for_nothing(MAYBE_UNUSED Backend *backend) {}

#ifdef _OPENMP
const AutoOffer tealeaf_auto_offer = {.preference = PREFER_HOST_THREADS};
#endif

const Model tealeaf_model = {.state_bytes = sizeof(State),
                             .open = open_host,
                             .close = close_host,
                             .allocate = allocate,
                             .release = release,
                             .upload = upload,
                             .download = download,
                             .launch = host_launch_portable,
                             .wait = wait_for_nothing,
                             .tuned = host_tuned_launcher};
