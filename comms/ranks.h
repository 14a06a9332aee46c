/* What a context's ranks do together. Each of these calls begins with the same reduction, which
 * counts the ranks that have failed. So a rank that fails can join the others in any of them, and
 * all then fail with the message of the lowest. An interruption reaches all ranks in the same way.
 */
#ifndef TEALEAF_COMMS_RANKS_H
#define TEALEAF_COMMS_RANKS_H

#include <stddef.h>

#include "src/base/context.h"

/* Works on a copy of `comm`. With MPI_COMM_NULL, no MPI call is ever made. */
Ranks ranks_create(MPI_Comm comm);
void ranks_destroy(Ranks *ranks);

/* For a context's `unwind`. Returns once every rank knows of the failure. */
void ranks_share_failure(Context *context);

/* For a rank whose wait an alarm has ended. It fails with the rank that raised the alarm. */
_Noreturn void ranks_answer_alarm(Context *context);

/* A barrier. */
void ranks_agree(Context *context);

/* In place. A sum of a few values travels in that first reduction, and costs nothing more. */
void ranks_sum(Context *context, double *values, int count);
void ranks_max(Context *context, double *values, int count);
void ranks_reduce(Context *context, void *values, int count, MPI_Datatype type, MPI_Op operation);
void ranks_broadcast(Context *context, void *bytes, size_t size, int root);

/* On rank 0, new memory with each rank's bytes in turn. Elsewhere, NULL. */
void *ranks_gather(Context *context, const void *bytes, size_t size);

bool ranks_any(Context *context, bool is_so);
bool ranks_differ(Context *context, uint64_t value);

/* Fails on every rank together if rank 0's `message` is not NULL. */
void fail_if_rank_0_objects(Context *context, TealeafStatus status, const char *message);

#endif
