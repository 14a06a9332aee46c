#include "comms/transport_choice.h"

#include "comms/messages.h"
#include "comms/nccl.h"
#include "comms/node.h"
#include "comms/ranks.h"
#include "comms/trial.h"
#include "src/base/memory.h"

/* On a GPU, a smaller tile takes less time than the extra launches for its edges. */
static const double LEAST_CELLS_TO_OVERLAP = 3e6;

/* Under NCCL, a deep halo costs less than the edges would. Where launches block, the cores of a
 * node copy its messages themselves, so only a network leaves a wait for work to fill. And a CPU
 * takes longer over narrow side strips than a network does over their messages. */
static bool overlap_gains(const Transport *transport, const Layout *layout) {
  const Ranks *ranks = &transport->context->ranks;
  const bool has_network = ranks->node_size < ranks->size;
  if (!transport->is_gpu)
    return has_network && layout->split.along[X] == 1 && !layout->wraps.along[X];
  const double cells = (double)box_cells(layout_mesh(layout)) / (double)split_ranks(layout->split);
  return !transport->carrier->is_queued && cells >= LEAST_CELLS_TO_OVERLAP &&
         (transport->is_asynchronous_gpu || has_network);
}

static void require_nccl(Transport *transport, TransportOptions wanted) {
  Context *context = transport->context;
  if (!context->device->backend.model->streams)
    fail(context, TEALEAF_BAD_INPUT, "%s needs a model that runs on CUDA or HIP, and %s does not",
         worded(context, "--transport nccl", "transport=nccl"), device_info(context)->model);
  if (wanted.staging == STAGING_ALWAYS)
    fail(context, TEALEAF_BAD_INPUT, "%s, and not nccl",
         worded(context, "--staging-buffer true is for --transport mpi",
                "staging_buffer=true is for transport=mpi"));
  bool is_installed;
  const char *refusal = nccl_open(transport, &is_installed);
  if (refusal)
    fail(context, TEALEAF_FAILED, "cannot use the nccl transport: %s", refusal);
}

/* NCCL works wherever there is TCP, and falls back on that without a word if it lacks a plugin for
 * the fast network. */
static void keep_nccl_if_faster(Transport *transport, const Layout *layout) {
  Context *context = transport->context;
  const double nccl_seconds = trial_seconds(transport, layout);
  const Carrier *nccl = transport->carrier;
  void *nccl_state = transport->self;
  const QueuedCalls *queued = context->queued;

  context->queued = NULL;
  mpi_open(transport, STAGING_AUTO);
  const double mpi_seconds = trial_seconds(transport, layout);
  const bool nccl_wins = nccl_seconds <= mpi_seconds;
  note(context,
       "%s carries the messages: a trial halo and sum took %.1f us under NCCL, and %.1f us under "
       "MPI",
       nccl_wins ? "NCCL" : "MPI", 1e6 * nccl_seconds, 1e6 * mpi_seconds);
  release(nccl_wins ? transport->self : nccl_state);
  if (!nccl_wins)
    return;
  transport->carrier = nccl;
  transport->self = nccl_state;
  transport->is_staged = false;
  context->queued = queued;
}

/* Staging applies only to MPI, so a user who sets it gets MPI. */
static void try_nccl(Transport *transport, TransportOptions wanted, const Layout *layout) {
  Context *context = transport->context;
  const bool shares_gpu = node_sharers(context) > 1;
  if (ranks_any(context, shares_gpu || !context->device->backend.model->streams ||
                             wanted.staging != STAGING_AUTO || !has_other_ranks(context)))
    return;
  bool is_installed;
  const char *refusal = nccl_open(transport, &is_installed);
  if (refusal)
    (is_installed ? warn : note)(context, "MPI carries the messages, and not NCCL: %s", refusal);
  else
    keep_nccl_if_faster(transport, layout);
}

void transport_open(Context *context, TransportOptions wanted, const Layout *layout) {
  if (wanted.loops_back && context->ranks.comm == MPI_COMM_NULL)
    fail(context, TEALEAF_BAD_INPUT, "loopback needs an MPI communicator");
  if (ranks_differ(context, 2 * wanted.carrier + wanted.loops_back))
    fail(context, TEALEAF_BAD_INPUT, "the ranks were given different transports");
  context->ranks.loops_back = wanted.loops_back;
  if (wanted.loops_back && !layout->wraps.along[X] && !layout->wraps.along[Y] &&
      !layout->wraps.along[Z])
    note(context, "%s sends no halo of its own without periodic_x, periodic_y or periodic_z",
         worded(context, "--loopback", "loopback"));

  Transport *transport = context->transport = allocate(context, 1, sizeof *transport);
  transport->context = context;
  messages_open(context);
  transport->is_gpu = !ranks_any(context, !device_info(context)->is_gpu);
  transport->is_asynchronous_gpu =
      !ranks_any(context, !transport->is_gpu || !device_info(context)->is_asynchronous);
  if (wanted.carrier == CARRIER_NCCL)
    require_nccl(transport, wanted);
  else if (wanted.carrier == CARRIER_AUTO)
    try_nccl(transport, wanted, layout);
  if (!transport->carrier)
    mpi_open(transport, wanted.staging);
  transport->overlaps = wanted.overlap == OVERLAP_AUTO ? overlap_gains(transport, layout)
                                                       : wanted.overlap == OVERLAP_ALWAYS;
  transport->overlaps = ranks_any(context, transport->overlaps);
}
