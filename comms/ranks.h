/* What a context's ranks do together. Each of these first learns whether a rank has failed, and if
 * one has, fails on all with the lowest one's message. */
#ifndef TEALEAF_COMMS_RANKS_H
#define TEALEAF_COMMS_RANKS_H

#include <stddef.h>

#include "src/base/context.h"

enum { HALO_TAG, ALARM_TAG };

/* Works on a copy of `comm`. With MPI_COMM_NULL, no MPI call is ever made. */
Ranks ranks_create(MPI_Comm comm);
void ranks_destroy(Ranks *ranks);

/* For a context's `unwind`: tells the other ranks, at their next call of one of those below. */
void ranks_share_failure(Context *context);

/* Nothing but that. */
void ranks_agree(Context *context);

/* In place. A sum of up to three costs one message a rank, the check included. */
void ranks_sum(Context *context, double *values, int count);
void ranks_max(Context *context, double *values, int count);
void ranks_reduce(Context *context, void *values, int count, MPI_Datatype type, MPI_Op operation);
void ranks_broadcast(Context *context, void *bytes, size_t size, int root);

bool ranks_any(Context *context, bool is_so);
bool ranks_differ(Context *context, uint64_t value);

/* Fails on every rank together if rank 0's `message` is not NULL. */
void fail_if_rank_0_objects(Context *context, TealeafStatus status, const char *message);

#endif
