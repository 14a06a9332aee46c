/* MPI's point-to-point messages, in a form that a failure cannot hang. A rank that fails sends an
 * alarm to its peers. Any that is waiting then stops, and passes the alarm on to its own. */
#ifndef TEALEAF_COMMS_MESSAGES_H
#define TEALEAF_COMMS_MESSAGES_H

#include <stddef.h>

#include "src/base/context.h"

/* Gives the context its record of messages. Until then, it has no peers. */
void messages_open(Context *context);

/* A peer is a rank that may wait for this one. Both ranks must say so at the same point. */
void messages_add_peer(Context *context, int rank);

/* Makes room for `count` messages at once. `spare` can hold any that arrives. */
void messages_reserve(Context *context, int count, void *spare, size_t spare_bytes);

/* These begin messages of so many floats. All the receives of an exchange come before its sends. */
void messages_receive(Context *context, void *to, int floats, int rank);
void messages_send(Context *context, const void *from, int floats, int rank);

/* Gives MPI a turn to move them. */
void messages_progress(Context *context);

/* Waits for all that were begun. Returns false if an alarm comes first. */
bool messages_wait(Context *context);

/* messages_wait() leaves a receive posted for the alarm. This withdraws it. */
void messages_stop_listening(Context *context);

void messages_raise_alarm(Context *context);
bool messages_have_alarm(Context *context);

/* Collective, after a failure. Leaves no message under way, or unreceived. */
void messages_discard(Context *context);

#endif
