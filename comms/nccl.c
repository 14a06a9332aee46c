/* The NCCL transport. Its calls are queued among the launches, so halos, sums and the stopping test
 * stay on the device. */
#include "comms/nccl_start.h"
#include "comms/ranks.h"
#include "comms/transport.h"
#include "src/base/memory.h"
#include "src/device/grid.h"
#include "src/device/profile.h"
#include "src/device/timing.h"

static const double SECONDS_BETWEEN_LOOKS = 0.05;

typedef struct {
  NcclLink link;
  double *totals; /* on the device, and followed by as many zeros */
  bool has_queued;
} Nccl;

static Nccl *nccl_of(const Context *context) { return context->transport->self; }

/* Unlike destroying, this waits for no other rank, and ends any kernel that does. */
static void close_link(void *nccl) {
  NcclLink *link = &((Nccl *)nccl)->link;
  if (link->comm)
    link->api.CommAbort(link->comm);
  link->comm = NULL;
}

static void abandon(Context *context) {
  context->queued = NULL;
  close_link(nccl_of(context));
}

static void alarm_others(Context *context) {
  for (int rank = 0; rank < context->ranks.size; rank++) {
    MPI_Request request;
    if (rank == context->ranks.rank)
      continue;
    MPI_Isend(NULL, 0, MPI_BYTE, rank, ALARM_TAG, context->ranks.comm, &request);
    MPI_Request_free(&request);
  }
}

/* A dead rank would never come to a meeting, so this one leaves without. */
static _Noreturn void give_up(Context *context, const char *reason) {
  abandon(context);
  context->all_have_failed = true;
  fail(context, TEALEAF_FAILED, "rank %d has lost the others: %s", context->ranks.rank, reason);
}

static void check(Context *context, int error) {
  if (error != NCCL_SUCCESS)
    give_up(context, nccl_of(context)->link.api.GetErrorString(error));
}

/* No sum would bring the others to a rank that kept in step after a fault. */
static void leave_if_failed(Context *context) {
  if (context->status != TEALEAF_OK)
    context->unwind(context);
}

static void look_for_trouble(Context *context) {
  const NcclLink *link = &nccl_of(context)->link;
  int is_alarmed = 0, error = NCCL_SUCCESS;
  if (context->ranks.size > 1)
    MPI_Iprobe(MPI_ANY_SOURCE, ALARM_TAG, context->ranks.comm, &is_alarmed, MPI_STATUS_IGNORE);
  if (is_alarmed)
    ranks_agree(context);
  check(context, link->api.CommGetAsyncError(link->comm, &error));
  check(context, error);
}

static void await(Context *context) {
  Nccl *nccl = nccl_of(context);
  for (double began = seconds_now(), looked = began;
       nccl->has_queued && !device_is_idle(context);) {
    if (seconds_now() - looked < SECONDS_BETWEEN_LOOKS)
      continue;
    looked = seconds_now();
    look_for_trouble(context);
    if (looked - began > nccl_patience())
      give_up(context, "NCCL has had no answer in time; TEALEAF_NCCL_TIMEOUT sets the seconds");
  }
  nccl->has_queued = false;
  leave_if_failed(context);
}

static void *stream_for_a_call(Context *context, Stream stream) {
  Backend *backend = &context->device->backend;
  leave_if_failed(context);
  nccl_of(context)->has_queued = true;
  return backend->model->streams->handle(backend, stream);
}

/* NCCL matches a pair's messages in their order. */
static void post(Transport *transport, Exchange exchange, Stream which) {
  Context *context = transport->context;
  const NcclLink *link = &nccl_of(context)->link;
  void *stream = stream_for_a_call(context, which);
  char *in = transport->in, *out = transport->out;
  link->api.GroupStart();
  for (int n = 0; n < exchange.in.count; n++) {
    const size_t bytes = exchange.in.messages[n].cells * exchange.cell_bytes;
    link->api.Recv(in, bytes, NCCL_BYTES, exchange.in.messages[n].rank, link->comm, stream);
    in += bytes;
  }
  for (int n = 0; n < exchange.out.count; n++) {
    const size_t bytes = exchange.out.messages[n].cells * exchange.cell_bytes;
    link->api.Send(out, bytes, NCCL_BYTES, exchange.out.messages[n].rank, link->comm, stream);
    out += bytes;
  }
  check(context, link->api.GroupEnd()); /* which reports any error in the group */
}

/* A first message blocks until its ranks connect, so it is sent when all are known to be well. */
static void prepare(Transport *transport, Exchange exchange) {
  ranks_agree(transport->context);
  exchange.cell_bytes = 1;
  if (exchange.out.count + exchange.in.count > 0)
    post(transport, exchange, LAUNCH_STREAM);
}

static void time_exchange(Context *context, Exchange exchange) {
  timing_starts(context, ACTIVITY_HALO, (double)(exchange.out.cells * exchange.cell_bytes));
}

static void start(Transport *transport, Exchange exchange) {
  Context *context = transport->context;
  if (exchange.is_overlapped) {
    device_follow(context, SIDE_STREAM);
    post(transport, exchange, SIDE_STREAM);
    return;
  }
  time_exchange(context, exchange);
  post(transport, exchange, LAUNCH_STREAM);
  timing_ends(context);
}

/* Only the part of an overlapped exchange that is waited for takes time. */
static void finish_exchange(Transport *transport, Exchange exchange) {
  Context *context = transport->context;
  if (!exchange.is_overlapped)
    return;
  time_exchange(context, exchange);
  device_follow(context, LAUNCH_STREAM);
  nccl_of(context)->has_queued = true;
  timing_ends(context);
}

static void sum(Transport *transport, bool has_sums, int flags) {
  Context *context = transport->context;
  const Nccl *nccl = transport->self;
  const char *own = (char *)context->device->solver_state + offsetof(SolverState, scalars.sums);
  timing_starts(context, ACTIVITY_GLOBAL_SUM, sizeof(Sums));
  check(context,
        nccl->link.api.AllReduce(has_sums ? (void *)own : nccl->totals + MOST_SUMS, nccl->totals,
                                 MOST_SUMS, NCCL_DOUBLES, NCCL_SUM, nccl->link.comm,
                                 stream_for_a_call(context, LAUNCH_STREAM)));
  timing_ends(context);
  const Grid cell = {.parameters = {.box = rectangle(0, 0, 1, 1), .finish = flags}};
  device_launch(context, LAUNCH(&cell, KERNEL_take_sums, TAKE_SUMS_TAKES, .totals = nccl->totals));
}

const char *nccl_open(Transport *transport, bool *is_installed) {
  static const Carrier NCCL = {"nccl", prepare, start, finish_exchange, NULL, sum, true};
  static const QueuedCalls QUEUED = {await, alarm_others, abandon};
  Context *context = transport->context;
  Nccl *nccl = allocate(context, 1, sizeof *nccl);
  on_release(nccl, close_link);
  const char *refusal = nccl_start(context, &nccl->link, is_installed);
  if (refusal) {
    release(nccl);
    return refusal;
  }
  const Sums zeros[2] = {no_sums(), no_sums()};
  nccl->totals = device_allocate(context, sizeof zeros);
  device_upload(context, nccl->totals, 0, zeros, sizeof zeros);
  ranks_agree(context);
  transport->carrier = &NCCL;
  transport->self = nccl;
  context->queued = &QUEUED;
  return NULL;
}
