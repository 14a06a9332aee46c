#include "comms/nccl.h"

#include "comms/messages.h"
#include "comms/nccl_start.h"
#include "comms/ranks.h"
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

/* Unlike ncclCommDestroy, aborting waits for no other rank, and stops any kernel that is waiting.
 */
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

/* A dead rank would never learn of the failure, so this one does not try to share it. */
static _Noreturn void fail_alone(Context *context, const char *reason) {
  abandon(context);
  context->all_have_failed = true;
  fail(context, TEALEAF_FAILED, "rank %d has lost the others: %s", context->ranks.rank, reason);
}

static void check(Context *context, int error) {
  if (error != NCCL_SUCCESS)
    fail_alone(context, nccl_of(context)->link.api.GetErrorString(error));
}

/* Polls, since a blocking wait could not be left if another rank failed. An alarm may overtake a
 * call that is about to finish, so it counts only if the call is still unfinished at the next look.
 */
static void await(Context *context) {
  Nccl *nccl = nccl_of(context);
  bool has_alarm = false;
  for (double began = seconds_now(), looked = began;
       nccl->has_queued && !device_is_idle(context);) {
    if (seconds_now() - looked < SECONDS_BETWEEN_LOOKS)
      continue;
    looked = seconds_now();
    if (has_alarm)
      ranks_answer_alarm(context);
    has_alarm = messages_have_alarm(context);
    if (has_alarm)
      continue;
    int error = NCCL_SUCCESS;
    check(context, nccl->link.api.CommGetAsyncError(nccl->link.comm, &error));
    check(context, error);
    if (looked - began > nccl_timeout())
      fail_alone(context, "NCCL has had no answer in time; TEALEAF_NCCL_TIMEOUT sets the seconds");
  }
  nccl->has_queued = false;
}

static void *stream_for_a_call(Context *context, Stream stream) {
  Backend *backend = &context->device->backend;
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

/* The first message between two ranks blocks until they connect, so it is sent here, just after a
 * check that no rank has failed. */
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
  device_launch(context, LAUNCH(&cell, take_sums, 0, .totals = nccl->totals));
}

const char *nccl_open(Transport *transport, bool *is_installed) {
  static const Carrier NCCL = {"nccl", prepare, start, finish_exchange, NULL, sum, true};
  static const QueuedCalls QUEUED = {await, abandon};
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
  for (int rank = 0; rank < context->ranks.size; rank++) /* any may wait in a sum */
    messages_add_peer(context, rank);
  transport->carrier = &NCCL;
  transport->self = nccl;
  context->queued = &QUEUED;
  return NULL;
}
