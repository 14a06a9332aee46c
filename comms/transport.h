/* What carries halos and sums between the ranks' devices. */
#ifndef TEALEAF_COMMS_TRANSPORT_H
#define TEALEAF_COMMS_TRANSPORT_H

#include "comms/layout.h"
#include "comms/overlap.h"
#include "src/device/device.h"

typedef struct {
  int rank;
  Index cells;
} Message;

/* All that a rank sends, or receives. The messages lie end to end in the transport's buffer. */
typedef struct {
  Message *messages;
  int count;
  Index cells;
} MessageList;

typedef struct {
  MessageList out, in;
  size_t cell_bytes;
  bool is_overlapped; /* launches come between its start and its finish */
} Exchange;

typedef struct Transport Transport;

typedef struct {
  const char *name;
  /* Collective, and called before any exchange of this size or with these ranks. */
  void (*prepare)(Transport *transport, Exchange exchange);
  /* The first comes after the launch that fills `out`, and the second before one that reads `in`.
   */
  void (*start)(Transport *transport, Exchange exchange);
  void (*finish)(Transport *transport, Exchange exchange);
  /* Lets messages move on between launches. NULL if they need no help. */
  void (*progress)(Transport *transport);
  /* Adds the scalars' sums, or zeros, over the ranks, and finishes them as `flags` say. */
  void (*sum)(Transport *transport, bool has_sums, int flags);
  bool is_queued; /* the host waits for none of these */
} Carrier;

struct Transport {
  Context *context;
  const Carrier *carrier;
  void *self; /* the carrier's */
  bool is_staged;
  bool overlaps;                    /* halos with the work on the interior */
  bool is_gpu, is_asynchronous_gpu; /* on every rank */
  Buffer out, in;
  size_t room; /* of each */
};

/* Collective. Makes room for an exchange, and connects its ranks. */
void transport_prepare(Transport *transport, Exchange exchange);

/* Whether sums go through it at all. */
static inline bool has_other_ranks(const Context *context) {
  return context->ranks.size > 1 || context->ranks.loops_back;
}

/* Whether a GPU works on the interior while the host moves the messages. */
bool transport_hides_messages(const Transport *transport);

/* Roughly how many cells can be sent and worked on, in the time that an exchange takes to begin. */
double transport_cells_per_exchange(const Transport *transport);

/* Whether a global sum leaves the host free to queue more. */
bool sums_stay_on_device(const Context *context);

/* Runs finish() on sums that the host already has. */
void finish_on_host(Context *context, int flags, Sums sums);

#endif
