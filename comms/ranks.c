#include "comms/ranks.h"

#include <stdio.h>
#include <string.h>

#include "comms/messages.h"
#include "src/base/memory.h"
#include "src/kernels/arguments.h"

/* The first reduction: sums, and how many ranks have failed, cannot carry on, or were interrupted.
 */
enum { CARRIED_SUMS = MOST_SUMS, FAILED = CARRIED_SUMS, BROKEN, INTERRUPTED, REDUCED_VALUES };

Ranks ranks_create(MPI_Comm comm) {
  Ranks ranks = {MPI_COMM_NULL, MPI_COMM_NULL, .size = 1, .node_size = 1};
  if (comm == MPI_COMM_NULL)
    return ranks;
  MPI_Comm_dup(comm, &ranks.comm);
  MPI_Comm_rank(ranks.comm, &ranks.rank);
  MPI_Comm_size(ranks.comm, &ranks.size);
  MPI_Comm_split_type(ranks.comm, MPI_COMM_TYPE_SHARED, ranks.rank, MPI_INFO_NULL, &ranks.node);
  MPI_Comm_rank(ranks.node, &ranks.node_rank);
  MPI_Comm_size(ranks.node, &ranks.node_size);
  return ranks;
}

/* A garbage collector may get here after MPI has ended. */
void ranks_destroy(Ranks *ranks) {
  int has_ended = ranks->comm == MPI_COMM_NULL;
  if (!has_ended)
    MPI_Finalized(&has_ended);
  if (has_ended)
    return;
  MPI_Comm_free(&ranks->node);
  MPI_Comm_free(&ranks->comm);
}

static void adopt_lowest_failure(Context *context) {
  const Ranks *ranks = &context->ranks;
  int lowest = context->status != TEALEAF_OK ? ranks->rank : ranks->size;
  MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_INT, MPI_MIN, ranks->comm);
  MPI_Bcast(&context->status, sizeof context->status, MPI_BYTE, lowest, ranks->comm);
  MPI_Bcast(context->message, sizeof context->message, MPI_CHAR, lowest, ranks->comm);
}

static void reduce_with_failures(Context *context, double values[REDUCED_VALUES], bool has_alarm) {
  const Ranks *ranks = &context->ranks;
  values[FAILED] = context->status != TEALEAF_OK;
  values[BROKEN] = context->status == TEALEAF_FAILED || has_alarm;
  if (context->status != TEALEAF_OK || has_alarm)
    messages_raise_alarm(context);
  if (ranks->size > 1 || ranks->loops_back)
    MPI_Allreduce(MPI_IN_PLACE, values, REDUCED_VALUES, MPI_DOUBLE, MPI_SUM, ranks->comm);
  if (values[FAILED] == 0)
    return;
  context->all_have_failed = true;
  context->is_broken = values[BROKEN] > 0;
  if (ranks->size > 1)
    adopt_lowest_failure(context);
  messages_discard(context);
  if (context->queued && context->is_broken)
    context->queued->abandon(context);
}

void ranks_share_failure(Context *context) {
  if (!context->all_have_failed)
    reduce_with_failures(context, (double[REDUCED_VALUES]){0}, false);
}

void ranks_answer_alarm(Context *context) {
  reduce_with_failures(context, (double[REDUCED_VALUES]){0}, true);
  context->unwind(context);
  __builtin_unreachable();
}

void ranks_sum(Context *context, double *values, int count) {
  double reduced[REDUCED_VALUES] = {0};
  const int carried = count <= CARRIED_SUMS ? count : 0;
  for (int n = 0; n < carried; n++)
    reduced[n] = values[n];
  reduced[INTERRUPTED] = wants_interruption(context);
  reduce_with_failures(context, reduced, false);
  if (context->all_have_failed)
    context->unwind(context);
  if (reduced[INTERRUPTED] > 0) {
    context->all_have_failed = true;
    fail(context, TEALEAF_INTERRUPTED, "the call was interrupted");
  }
  for (int n = 0; n < carried; n++)
    values[n] = reduced[n];
  if (count > carried && context->ranks.size > 1)
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, context->ranks.comm);
}

/* Every collective call of the library ends here, and so leaves no request open. */
void ranks_agree(Context *context) {
  messages_stop_listening(context);
  ranks_sum(context, NULL, 0);
}

void ranks_reduce(Context *context, void *values, int count, MPI_Datatype type, MPI_Op operation) {
  ranks_agree(context);
  if (context->ranks.size > 1)
    MPI_Allreduce(MPI_IN_PLACE, values, count, type, operation, context->ranks.comm);
}

void ranks_max(Context *context, double *values, int count) {
  ranks_reduce(context, values, count, MPI_DOUBLE, MPI_MAX);
}

void ranks_broadcast(Context *context, void *bytes, size_t size, int root) {
  ranks_agree(context);
  if (context->ranks.size > 1)
    MPI_Bcast(bytes, (int)size, MPI_BYTE, root, context->ranks.comm);
}

void *ranks_gather(Context *context, const void *bytes, size_t size) {
  const Ranks *ranks = &context->ranks;
  void *all = ranks->rank == 0 ? memcpy(allocate(context, ranks->size, size), bytes, size) : NULL;
  ranks_agree(context);
  if (ranks->size > 1)
    MPI_Gather(bytes, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, 0, ranks->comm);
  return all;
}

bool ranks_any(Context *context, bool is_so) {
  double count = is_so;
  ranks_sum(context, &count, 1);
  return count > 0;
}

bool ranks_differ(Context *context, uint64_t value) {
  uint64_t bits[] = {value, ~value};
  ranks_reduce(context, bits, 2, MPI_UINT64_T, MPI_BOR);
  return (bits[0] & bits[1]) != 0;
}

void fail_if_rank_0_objects(Context *context, TealeafStatus status, const char *message) {
  if (message && context->ranks.rank == 0) {
    context->status = status;
    snprintf(context->message, sizeof context->message, "%s", message);
  }
  ranks_agree(context);
}
