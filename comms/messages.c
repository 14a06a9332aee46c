#include "comms/messages.h"

#include <limits.h>

#include "src/base/memory.h"

enum { HALO_TAG, ALARM_TAG, LAST_TAG };

typedef struct Messages {
  bool *is_peer;         /* for each rank */
  MPI_Request *requests; /* the receives, and then the sends */
  int room, count, receive_count;
  MPI_Request alarm;
  void *spare;
  size_t spare_bytes;
} Messages;

static void cancel(MPI_Request *request) {
  if (*request == MPI_REQUEST_NULL)
    return;
  MPI_Cancel(request);
  MPI_Wait(request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
}

static void close_messages(void *messages) { cancel(&((Messages *)messages)->alarm); }

void messages_open(Context *context) {
  bool *is_peer = allocate(context, context->ranks.size, sizeof *is_peer);
  context->messages = allocate(context, 1, sizeof(Messages));
  *context->messages = (Messages){.is_peer = is_peer, .alarm = MPI_REQUEST_NULL};
  on_release(context->messages, close_messages);
}

void messages_add_peer(Context *context, int rank) { context->messages->is_peer[rank] = true; }

void messages_reserve(Context *context, int count, void *spare, size_t spare_bytes) {
  Messages *self = context->messages;
  self->spare = spare;
  self->spare_bytes = spare_bytes;
  if (count <= self->room)
    return;
  self->requests = allocate(context, count, sizeof(MPI_Request));
  self->room = count;
}

void messages_receive(Context *context, void *to, int floats, int rank) {
  Messages *self = context->messages;
  MPI_Irecv(to, floats, MPI_FLOAT, rank, HALO_TAG, context->ranks.comm,
            &self->requests[self->count]);
  self->receive_count = ++self->count;
}

void messages_send(Context *context, const void *from, int floats, int rank) {
  Messages *self = context->messages;
  MPI_Isend(from, floats, MPI_FLOAT, rank, HALO_TAG, context->ranks.comm,
            &self->requests[self->count]);
  self->count += 1;
}

void messages_progress(Context *context) {
  const Messages *self = context->messages;
  for (int n = 0, is_done; n < self->count; n++)
    MPI_Test(&self->requests[n], &is_done, MPI_STATUS_IGNORE);
}

bool messages_wait(Context *context) {
  Messages *self = context->messages;
  if (self->alarm == MPI_REQUEST_NULL)
    MPI_Irecv(NULL, 0, MPI_FLOAT, MPI_ANY_SOURCE, ALARM_TAG, context->ranks.comm, &self->alarm);
  for (int n = 0, which; n < self->count; n++) {
    MPI_Request either[] = {self->requests[n], self->alarm};
    if (either[0] != MPI_REQUEST_NULL)
      MPI_Waitany(2, either, &which, MPI_STATUS_IGNORE);
    self->requests[n] = either[0];
    self->alarm = either[1];
    if (self->alarm == MPI_REQUEST_NULL)
      return false;
  }
  self->count = self->receive_count = 0;
  return true;
}

void messages_stop_listening(Context *context) {
  if (context->messages)
    cancel(&context->messages->alarm);
}

static void tell_peers(const Context *context, int tag) {
  for (int rank = 0; context->messages && rank < context->ranks.size; rank++)
    if (context->messages->is_peer[rank]) {
      MPI_Request request;
      MPI_Isend(NULL, 0, MPI_FLOAT, rank, tag, context->ranks.comm, &request);
      MPI_Request_free(&request);
    }
}

void messages_raise_alarm(Context *context) { tell_peers(context, ALARM_TAG); }

bool messages_have_alarm(Context *context) {
  int has_come = 0;
  if (context->ranks.size > 1)
    MPI_Iprobe(MPI_ANY_SOURCE, ALARM_TAG, context->ranks.comm, &has_come, MPI_STATUS_IGNORE);
  return has_come;
}

/* A send cannot be cancelled, and MPICH aborts if a communicator is freed with one unreceived. So
 * each rank marks the end of its messages, and receives every peer's up to that mark. */
void messages_discard(Context *context) {
  Messages *self = context->messages;
  if (!self)
    return;
  cancel(&self->alarm);
  for (int n = 0; n < self->receive_count; n++)
    cancel(&self->requests[n]);
  tell_peers(context, LAST_TAG);
  const size_t floats = self->spare_bytes / sizeof(float);
  for (int rank = 0; rank < context->ranks.size; rank++)
    for (MPI_Status status = {0}; self->is_peer[rank] && status.MPI_TAG != LAST_TAG;)
      MPI_Recv(self->spare, floats < INT_MAX ? (int)floats : INT_MAX, MPI_FLOAT, rank, MPI_ANY_TAG,
               context->ranks.comm, &status);
  for (; self->count > 0; self->count--)
    MPI_Wait(&self->requests[self->count - 1], MPI_STATUS_IGNORE);
  self->receive_count = 0;
}
