/* The serial model, and, compiled with OpenMP, the omp model. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

#include "src/models/host/bands.h"
#include "src/models/processor.h"

/* A thread is not worth waking for fewer cells. */
enum { LEAST_BAND_CELLS = 4096 };
enum { ALIGNMENT = 128, PAGE_BYTES = 4096, HUGE_PAGE_BYTES = 2 << 20 };

typedef struct {
  _Alignas(ALIGNMENT) Sums sums;
  void *scratch;
  size_t scratch_bytes;
} Worker;

static ModelFailure fail;
static int thread_count;
static Worker *workers;
static _Thread_local Worker *this_worker;

void *band_scratch(size_t bytes) {
  if (bytes > this_worker->scratch_bytes) {
    free(this_worker->scratch);
    if (posix_memalign(&this_worker->scratch, ALIGNMENT, bytes) != 0)
      fail("out of host memory");
    this_worker->scratch_bytes = bytes;
  }
  return this_worker->scratch;
}

/* Residuals far from the heat decay into subnormal numbers, which x86 handles very slowly. */
static Sums run_without_subnormals(const Launch *launch, BandKernel kernel, Box band) {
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

static int band_start(Box box, int band, int bands) {
  int row = box.y0 + (int)((int64_t)box_height(box) * band / bands);
  return band == 0 ? box.y0 : min_int(round_up(row, 2), box.y1);
}

void run_in_bands(const Launch *launch, BandKernel kernel, bool has_sums) {
  Scalars *scalars = launch->scalars;
  if (scalars->progress != RUNNING)
    return;
  Box box = launch->parameters.box;
  int64_t most_bands = 1 + box_cells(box) / LEAST_BAND_CELLS;
  int bands = most_bands < thread_count ? (int)most_bands : thread_count;
#ifdef _OPENMP
#pragma omp parallel for num_threads(thread_count) schedule(static, 1) if (bands > 1)
#endif
  for (int n = 0; n < bands; n++) {
    Box band = {box.x0, band_start(box, n, bands), box.x1, band_start(box, n + 1, bands)};
    this_worker = &workers[n];
    workers[n].sums = box_is_empty(band) ? no_sums() : run_without_subnormals(launch, kernel, band);
  }
  if (!has_sums)
    return;
  Sums sums = no_sums();
  for (int n = 0; n < bands; n++)
    sums = sums_added(sums, workers[n].sums);
  finish(launch->parameters.finish, scalars, sums);
}

/* Summing each row apart keeps the rounding error of large meshes small. */
#define FIELD(n) copy.fields[n]
#define PORTABLE_KERNEL(name, sum_count, bytes, call)                                              \
  static Sums portable_##name(const Launch *launch, Box band) {                                    \
    const Launch copy = *launch;                                                                   \
    const Parameters *p = &copy.parameters;                                                        \
    const Scalars scalars = *(const Scalars *)launch->scalars, *s = &scalars;                      \
    Sums sums = no_sums();                                                                         \
    for (int j = band.y0; j < band.y1; j++) {                                                      \
      double first = 0, second = 0, third = 0;                                                     \
      _Pragma("omp simd reduction(+ : first, second, third)") for (int i = band.x0; i < band.x1;   \
                                                                   i++) {                          \
        const Sums cell = call;                                                                    \
        first += cell.of[0];                                                                       \
        second += cell.of[1];                                                                      \
        third += cell.of[2];                                                                       \
      }                                                                                            \
      sums = sums_added(sums, sums_of(first, second, third));                                      \
    }                                                                                              \
    return sum_count ? sums : no_sums();                                                           \
  }
KERNELS(PORTABLE_KERNEL)

#define PORTABLE_ENTRY(name, sums, bytes, call) {portable_##name, sums > 0},
static const struct {
  BandKernel kernel;
  bool has_sums;
} PORTABLE[] = {KERNELS(PORTABLE_ENTRY)};

static void launch_portable(const Launch *launch) {
  run_in_bands(launch, PORTABLE[launch->kernel].kernel, PORTABLE[launch->kernel].has_sums);
}

static const char *open_host(DeviceRequest request, DeviceInfo *info, ModelFailure on_failure) {
  fail = on_failure;
  if (request.device > 0)
    return "its only device is number 0, the host";
#ifdef _OPENMP
  thread_count = request.threads;
#else
  thread_count = 1;
#endif
  workers = aligned_alloc(ALIGNMENT, thread_count * sizeof *workers);
  if (!workers)
    return "out of host memory";
  memset(workers, 0, thread_count * sizeof *workers);
  name_processor(info->name, sizeof info->name);
  snprintf(info->compiler, sizeof info->compiler, "%s", COMPILER_NAME);
  info->device_count = 1;
  info->threads = thread_count;
  info->shares_host_memory = true;
  return NULL;
}

static void close_host(void) {
  for (int n = 0; n < thread_count; n++)
    free(workers[n].scratch);
  free(workers);
}

/* Each buffer starts at another place in its page, or the same cell of every field would compete
 * for one cache set. */
static Buffer allocate(size_t bytes) {
  static size_t stagger;
  stagger = (stagger + (size_t)5 * ALIGNMENT) % PAGE_BYTES;
  bool is_large = bytes >= HUGE_PAGE_BYTES;
  void *memory = NULL;
  if (posix_memalign(&memory, is_large ? HUGE_PAGE_BYTES : PAGE_BYTES, stagger + bytes) != 0)
    return NULL;
  if (is_large)
    madvise(memory, stagger + bytes, MADV_HUGEPAGE);
  return (char *)memory + stagger;
}

static void release(Buffer buffer) { free((char *)buffer - (uintptr_t)buffer % PAGE_BYTES); }

static void upload(Buffer to, size_t offset, const void *from, size_t bytes) {
  memcpy((char *)to + offset, from, bytes);
}

static void download(void *to, Buffer from, size_t offset, size_t bytes) {
  memcpy(to, (char *)from + offset, bytes);
}

static void wait_for_nothing(void) {}

static void *address(Buffer buffer) { return buffer; }

const Model tealeaf_model = {.open = open_host,
                             .close = close_host,
                             .allocate = allocate,
                             .release = release,
                             .upload = upload,
                             .download = download,
                             .launch = launch_portable,
                             .wait = wait_for_nothing,
                             .address = address,
                             .tuned = host_tuned_launcher};
