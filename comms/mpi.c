#include "comms/mpi.h"

#include <stdlib.h>
#include <string.h>

#include "comms/messages.h"
#include "comms/ranks.h"
#include "src/base/memory.h"
#include "src/device/exact_sums.h"
#include "src/device/profile.h"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

typedef struct {
  char *out, *in; /* what MPI is given */
  size_t room;
} Mpi;

static void prepare(Transport *transport, Exchange exchange) {
  Context *context = transport->context;
  Mpi *mpi = transport->self;
  if (mpi->room < transport->room) {
    const size_t room = mpi->room = transport->room;
    mpi->out = transport->is_staged ? device_allocate_staging(context, room) : transport->out;
    mpi->in = transport->is_staged ? device_allocate_staging(context, room) : transport->in;
  }
  messages_reserve(context, exchange.out.count + exchange.in.count, mpi->in, mpi->room);
  ranks_agree(context);
  for (int n = 0; n < exchange.in.count; n++)
    messages_add_peer(context, exchange.in.messages[n].rank);
  for (int n = 0; n < exchange.out.count; n++)
    messages_add_peer(context, exchange.out.messages[n].rank);
}

static void post(Transport *transport, Exchange exchange) {
  const Mpi *mpi = transport->self;
  const int floats = (int)(exchange.cell_bytes / sizeof(float));
  char *in = mpi->in, *out = mpi->out;
  for (int n = 0; n < exchange.in.count; n++) {
    const Message message = exchange.in.messages[n];
    messages_receive(transport->context, in, (int)message.cells * floats, message.rank);
    in += message.cells * exchange.cell_bytes;
  }
  for (int n = 0; n < exchange.out.count; n++) {
    const Message message = exchange.out.messages[n];
    messages_send(transport->context, out, (int)message.cells * floats, message.rank);
    out += message.cells * exchange.cell_bytes;
  }
}

/* On an asynchronous device, the interior is launched first, and the copies and messages overlap
 * it. */
static bool runs_aside(const Transport *transport, Exchange exchange) {
  const Backend *backend = &transport->context->device->backend;
  return exchange.is_overlapped && backend->info.is_asynchronous && backend->model->copy_aside;
}

/* The wait is for the packing, and for the last unpacking from the buffer that MPI will fill. */
static void start(Transport *transport, Exchange exchange) {
  Context *context = transport->context;
  const Mpi *mpi = transport->self;
  const size_t bytes = exchange.out.cells * exchange.cell_bytes;
  const bool is_aside = runs_aside(transport, exchange);
  const bool downloads = transport->is_staged && !is_aside && bytes > 0;
  if (is_aside && transport->is_staged && context->device->backend.model->streams)
    device_follow(context, SIDE_STREAM);
  else if (!downloads || context->profile->is_timing)
    device_wait(context);
  const double began = seconds_now();
  if (downloads)
    device_download(context, mpi->out, transport->out, 0, bytes);
  if (!is_aside)
    post(transport, exchange);
  profile_add(context->profile, ACTIVITY_HALO, 1, (double)bytes, seconds_now() - began);
}

static void progress(Transport *transport) { messages_progress(transport->context); }

static void finish_exchange(Transport *transport, Exchange exchange) {
  Context *context = transport->context;
  Mpi *mpi = transport->self;
  const size_t bytes = exchange.in.cells * exchange.cell_bytes;
  const bool is_aside = runs_aside(transport, exchange);
  const double began = seconds_now();
  if (is_aside && transport->is_staged)
    device_copy_aside(context, transport->out, mpi->out, exchange.out.cells * exchange.cell_bytes,
                      false);
  if (is_aside)
    post(transport, exchange);
  if (!messages_wait(context))
    ranks_answer_alarm(context);
  if (transport->is_staged && is_aside)
    device_copy_aside(context, transport->in, mpi->in, bytes, true);
  else if (transport->is_staged)
    device_upload(context, transport->in, 0, mpi->in, bytes);
  profile_add(context->profile, ACTIVITY_HALO, 0, 0, seconds_now() - began);
}

/* The ranks first agree on each sum's exponent. The sums are then integers, which add in any order.
 */
static Sums sum_exactly(Context *context, ExactSum totals[MOST_SUMS]) {
  int64_t tops[MOST_SUMS];
  for (int n = 0; n < MOST_SUMS; n++)
    tops[n] = totals[n].top;
  ranks_reduce(context, tops, MOST_SUMS, MPI_INT64_T, MPI_MAX);
  for (int n = 0; n < MOST_SUMS; n++)
    totals[n] = exact_added(totals[n], (ExactSum){.top = tops[n]});
  MPI_Allreduce(MPI_IN_PLACE, totals, MOST_SUMS * sizeof *totals / sizeof(int64_t), MPI_INT64_T,
                MPI_SUM, context->ranks.comm);
  Sums sums;
  for (int n = 0; n < MOST_SUMS; n++) {
    totals[n].top = tops[n];
    sums.of[n] = exact_rounded(totals[n]);
  }
  return sums;
}

void mpi_sum(Transport *transport, bool has_sums, int flags) {
  Context *context = transport->context;
  Sums sums = has_sums ? device_scalars(context).sums : no_sums();
  ExactSum totals[MOST_SUMS] = {{0}};
  if (context->device->exact && has_sums)
    exact_sums_read(context, totals);
  const double began = seconds_now();
  if (context->device->exact)
    sums = sum_exactly(context, totals);
  else
    ranks_sum(context, sums.of, MOST_SUMS);
  profile_add(context->profile, ACTIVITY_GLOBAL_SUM, 1, 0, seconds_now() - began);
  finish_on_host(context, flags, sums);
}

typedef enum { NO, YES, UNKNOWN } Answer;

/* Sites export MPICH_GPU_SUPPORT_ENABLED to every job, but it means something only to Cray's MPI,
 * which may also stand in at run time for another MPICH. */
static bool mpi_is_from_cray(void) {
  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length;
  MPI_Get_library_version(version, &length);
  return strstr(version, "CRAY MPICH");
}

/* Only these models' memory is known to be of a kind that MPI can be asked about. */
static Answer mpi_reads_device_memory(const Context *context) {
  const char *model = device_info(context)->model;
  if (context->ranks.comm == MPI_COMM_NULL)
    return UNKNOWN;
  if (strcmp(model, "cuda") != 0 && strcmp(model, "hip") != 0)
    return UNKNOWN;
  if (mpi_is_from_cray()) {
    const char *enabled = getenv("MPICH_GPU_SUPPORT_ENABLED");
    return enabled && strcmp(enabled, "1") == 0 ? YES : UNKNOWN;
  }
#ifdef MPIX_GPU_SUPPORT_HIP /* MPICH 4 */
  int is_supported = 0;
  MPIX_GPU_query_support(strcmp(model, "cuda") == 0 ? MPIX_GPU_SUPPORT_CUDA : MPIX_GPU_SUPPORT_HIP,
                         &is_supported);
  if (is_supported)
    return YES;
#endif
#if defined(OPEN_MPI) && defined(MPIX_CUDA_AWARE_SUPPORT)
  if (strcmp(model, "cuda") == 0)
    return MPIX_Query_cuda_support() ? YES : NO;
#endif
#if defined(OPEN_MPI) && defined(MPIX_ROCM_AWARE_SUPPORT)
  if (strcmp(model, "hip") == 0 && MPIX_Query_rocm_support())
    return YES;
#endif
  return UNKNOWN;
}

static bool needs_staging(Context *context, Staging wanted) {
  const DeviceInfo *info = device_info(context);
  if (wanted == STAGING_ALWAYS || info->shares_host_memory)
    return wanted == STAGING_ALWAYS;
  if (wanted == STAGING_AUTO) /* Open MPI can crash on device memory that a rank sends to itself */
    return context->ranks.loops_back || mpi_reads_device_memory(context) != YES;
  const char *option = worded(context, "--staging-buffer false", "staging_buffer=false");
  if (info->buffers_are_handles)
    fail(context, TEALEAF_BAD_INPUT, "%s: the %s model has no addresses to give to MPI", option,
         info->model);
  if (mpi_reads_device_memory(context) == NO)
    fail(context, TEALEAF_BAD_INPUT, "%s: this MPI says that it is not CUDA-aware", option);
  return false;
}

void mpi_open(Transport *transport, Staging staging) {
  static const Carrier MPI = {"mpi", prepare, start, finish_exchange, progress, mpi_sum, false};
  transport->carrier = &MPI;
  transport->self = allocate(transport->context, 1, sizeof(Mpi));
  transport->is_staged = needs_staging(transport->context, staging);
}
