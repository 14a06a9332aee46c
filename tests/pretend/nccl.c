/* NCCL for the pretend GPU, over MPI. PRETEND_NCCL makes rank 1 "refuse", "stall" or "lie" at the
 * start, or "crawl" through every message. PRETEND_NCCL_VERSION replaces its version's code. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "comms/nccl_api.h"
#include "src/kernels/arguments.h"
#include "tests/pretend/queue.h"

enum { MOST_MESSAGES = 256, MOST_RANKS = 8 };

typedef struct {
  struct {
    void *memory;
    int bytes, rank;
    bool is_sent;
  } messages[MOST_MESSAGES];
  MPI_Request requests[MOST_MESSAGES];
  int count;
  bool is_posted;
} Group;

static MPI_Comm ranks;
static int own, size;
static bool is_aborted;
static Group group;
static double parts[MOST_RANKS][MOST_SUMS];

static bool is_told_to(const char *word) {
  const char *order = getenv("PRETEND_NCCL");
  return own == 1 && order && strcmp(order, word) == 0;
}

static bool try_group(void *task) {
  Group *g = task;
  for (int n = 0; n < g->count && !g->is_posted && !is_aborted; n++)
    if (g->messages[n].is_sent)
      MPI_Isend(g->messages[n].memory, g->messages[n].bytes, MPI_BYTE, g->messages[n].rank, 0,
                ranks, &g->requests[n]);
    else
      MPI_Irecv(g->messages[n].memory, g->messages[n].bytes, MPI_BYTE, g->messages[n].rank, 0,
                ranks, &g->requests[n]);
  bool is_done = true;
  for (int n = 0, has_ended; n < g->count && (g->is_posted || !is_aborted); n++) {
    MPI_Test(&g->requests[n], &has_ended, MPI_STATUS_IGNORE);
    if (!has_ended && is_aborted && !g->messages[n].is_sent)
      MPI_Cancel(&g->requests[n]);
    is_done &= has_ended || is_aborted;
  }
  g->is_posted = true;
  return is_done;
}

static int add_message(const void *memory, size_t count, int type, int rank, bool is_sent) {
  if (group.count == MOST_MESSAGES)
    abort();
  group.messages[group.count].memory = (void *)memory;
  group.messages[group.count].bytes = (int)(type == NCCL_DOUBLES ? count * sizeof(double) : count);
  group.messages[group.count].rank = rank;
  group.messages[group.count++].is_sent = is_sent;
  return NCCL_SUCCESS;
}

typedef struct {
  double *to;
  size_t count;
} Addition;

static bool add_parts(void *task) {
  const Addition *addition = task;
  for (size_t n = 0; n < addition->count; n++) {
    addition->to[n] = is_told_to("lie");
    for (int rank = 0; rank < size; rank++)
      addition->to[n] += parts[rank][n];
  }
  return true;
}

#define UNUSED __attribute__((unused))

int ncclGetVersion(int *code) {
  const char *pretended = getenv("PRETEND_NCCL_VERSION");
  *code = pretended ? atoi(pretended) : 22809;
  return NCCL_SUCCESS;
}

int ncclGetUniqueId(UNUSED NcclId *id) { return NCCL_SUCCESS; }

int ncclCommInitRank(void **comm, int count, UNUSED NcclId id, int rank) {
  MPI_Comm_dup(MPI_COMM_WORLD, &ranks);
  own = rank;
  size = count;
  *comm = &ranks;
  if (is_told_to("stall"))
    sleep(100);
  return is_told_to("refuse") ? 2 : NCCL_SUCCESS;
}

int ncclCommAbort(UNUSED void *comm) {
  is_aborted = true;
  queue_advance();
  return NCCL_SUCCESS;
}

int ncclCommGetAsyncError(UNUSED void *comm, int *error) { return *error = NCCL_SUCCESS; }

const char *ncclGetErrorString(UNUSED int error) { return "unhandled system error"; }

int ncclGroupStart(void) { return group.count = 0; }

int ncclGroupEnd(void) {
  if (is_told_to("crawl"))
    usleep(SLOW_MICROSECONDS);
  queue_task(try_group, &group, sizeof group);
  return NCCL_SUCCESS;
}

int ncclSend(const void *from, size_t count, int type, int rank, UNUSED void *comm,
             UNUSED void *stream) {
  return add_message(from, count, type, rank, true);
}

int ncclRecv(void *to, size_t count, int type, int rank, UNUSED void *comm, UNUSED void *stream) {
  return add_message(to, count, type, rank, false);
}

int ncclAllReduce(const void *from, void *to, size_t count, int type, UNUSED int operation,
                  UNUSED void *comm, UNUSED void *stream) {
  ncclGroupStart();
  for (int rank = 0; rank < size; rank++) {
    add_message(parts[rank], count, type, rank, false);
    add_message(from, count, type, rank, true);
  }
  ncclGroupEnd();
  queue_task(add_parts, &(Addition){to, count}, sizeof(Addition));
  return NCCL_SUCCESS;
}
