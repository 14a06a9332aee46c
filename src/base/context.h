/* All that a simulation, or the program around one, owns: its ranks, device, memory, profile and
 * messages. Nothing is global, so any code that allocates, warns or fails takes one of these. */
#ifndef TEALEAF_SRC_BASE_CONTEXT_H
#define TEALEAF_SRC_BASE_CONTEXT_H

#include "include/tealeaf.h"

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "the guards against values that are not finite need -fno-fast-math after -Ofast"
#endif

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

typedef struct {
  MPI_Comm comm, node; /* both are MPI_COMM_NULL for a process on its own */
  int rank, size;
  int node_rank, node_size;
  bool loops_back; /* one rank sends messages, and sums, as if it were several */
} Ranks;

typedef struct {
  bool is_warning;
  char *message;
} Notice;

enum { MESSAGE_BYTES = 8192, MOST_NOTICES = 1000 };

typedef struct Context Context;

/* For a transport whose calls wait on the device for other ranks, which may have failed. */
typedef struct {
  void (*await)(Context *context);   /* waits for the calls, or fails if another rank has */
  void (*abandon)(Context *context); /* ends them, after a failure */
} QueuedCalls;

/* The caller's way to end a long call. */
typedef struct {
  bool (*should_stop)(void *user); /* may be NULL */
  void *user;
  double next_time; /* at which to ask; 0 while interruption is forbidden */
} Interruption;

struct Context {
  Ranks ranks;
  struct Transport *transport; /* NULL until a simulation starts */
  struct Messages *messages;   /* likewise */
  const QueuedCalls *queued;   /* may be NULL */
  struct Device *device;       /* NULL until a model is open */
  struct Profile *profile;     /* likewise */
  struct Block *blocks;        /* its memory, the newest first */
  const void *owner;           /* of the blocks that are made now; see src/base/memory.h */
  struct Regions *regions;     /* NULL unless a profiler or a trace listens */
  Interruption interruption;
  bool is_dry_run; /* it stops as soon as it knows what memory it needs */

  Notice notices[MOST_NOTICES];
  int notice_count;
  bool is_muted;
  bool names_flags; /* a remedy is worded for the command line, and not as keywords */
  void (*on_notice)(Context *context, Notice notice); /* may be NULL */

  TealeafStatus status; /* of this rank's first failure */
  char message[MESSAGE_BYTES];
  bool all_have_failed; /* and hold the same message */
  bool is_broken;       /* a rank was left in the middle of its work, so none can carry on */
  void (*unwind)(Context *context); /* does not return */
};

/* An option in a message, as this context's user would write it. */
static inline const char *worded(const Context *context, const char *flag, const char *keyword) {
  return context->names_flags ? flag : keyword;
}

/* Records the message, and leaves by `unwind`. Any rank may call it, anywhere, alone or with
 * others. */
_Noreturn void fail(Context *context, TealeafStatus status, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Between them, the caller is asked now and then whether the call should end. The answers travel
 * with the ranks' sums, so that all stop at the same point: see comms/ranks.h. */
void allow_interruption(Context *context);
void forbid_interruption(Context *context);
bool wants_interruption(Context *context);

/* Every rank makes the same call. */
void note(Context *context, const char *format, ...) PRINTF_LIKE(2, 3);
void warn(Context *context, const char *format, ...) PRINTF_LIKE(2, 3);

/* Frees the notices that have been kept. */
void forget_notices(Context *context);

#endif
