#include "comms/world.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "src/profile.h"

/* How long a rank that has failed waits to learn whether others have too. */
static const double SECONDS_TO_AGREE = 2, SECONDS_TO_HEAR = 0.5;

static MPI_Comm working, node;
static MPI_Comm failing; /* the working ranks again, where no other call can be in progress */
static int rank, size, node_rank, threads;

static void (*while_idle)(void);

static void nap(void) {
  nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
  if (while_idle)
    while_idle();
}

/* Waits without spinning, since the cores may be needed by others. */
static bool completes_within(MPI_Request *request, double seconds) {
  double deadline = seconds_now() + seconds;
  int is_complete = 0;
  for (MPI_Test(request, &is_complete, MPI_STATUS_IGNORE); !is_complete && seconds_now() < deadline;
       MPI_Test(request, &is_complete, MPI_STATUS_IGNORE))
    nap();
  return is_complete;
}

void world_exit(ExitStatus status) {
  fflush(NULL);
  int code = (int)status;
  MPI_Request request;
  MPI_Ibcast(&code, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
  completes_within(&request, HUGE_VAL);
  MPI_Finalize();
  exit(code);
}

/* If every rank fails, rank 0 speaks and the job ends in good order. If only some do, the rest may
 * be waiting for them anywhere: the lowest that failed speaks, and aborts the job. */
static void end_job(ExitStatus status, const char *message) {
  MPI_Request everyone;
  MPI_Ibarrier(failing, &everyone);
  bool all_failed = completes_within(&everyone, SECONDS_TO_AGREE);
  if (!all_failed) {
    for (int higher = rank + 1; higher < size; higher++) {
      MPI_Request request;
      MPI_Isend(NULL, 0, MPI_BYTE, higher, 0, failing, &request);
      MPI_Request_free(&request);
    }
    all_failed = completes_within(&everyone, SECONDS_TO_HEAR);
  }
  int lower_failed = 0;
  if (!all_failed)
    MPI_Iprobe(MPI_ANY_SOURCE, 0, failing, &lower_failed, MPI_STATUS_IGNORE);
  if (lower_failed)
    all_failed = completes_within(&everyone, HUGE_VAL);
  if (!all_failed || rank == 0)
    print_failure(message);
  if (all_failed)
    world_exit(status);
  MPI_Abort(MPI_COMM_WORLD, (int)status);
}

/* Collective over the node. */
static int share_of_cores(void) {
  int ranks, sharers = 0;
  MPI_Comm_size(node, &ranks);
  cpu_set_t mine, common, *all = allocate_zeroed(ranks, sizeof *all);
  CPU_ZERO(&mine);
  sched_getaffinity(0, sizeof mine, &mine);
  MPI_Allgather(&mine, sizeof mine, MPI_BYTE, all, sizeof mine, MPI_BYTE, node);
  for (int other = 0; other < ranks; other++) {
    CPU_AND(&common, &mine, &all[other]);
    sharers += CPU_COUNT(&common) > 0;
  }
  free(all);
  return sharers > 0 && CPU_COUNT(&mine) > sharers ? CPU_COUNT(&mine) / sharers : 1;
}

static void work_on(MPI_Comm comm) {
  working = comm;
  MPI_Comm_rank(working, &rank);
  MPI_Comm_size(working, &size);
  MPI_Comm_dup(working, &failing);
  MPI_Comm_split_type(working, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &node_rank);
  threads = share_of_cores();
}

void world_start(int *argc, char ***argv) {
  /* MPI's hwloc would start every OpenCL runtime and load the system's libstdc++, before a model
   * can configure the one or bring its own, newer copy of the other. */
  setenv("HWLOC_PLUGINS_BLACKLIST", "hwloc_opencl,hwloc_xml_libxml", 0);
  /* Open MPI's shared file pointers, which HDF5 never uses, need a temporary folder that another
   * run may remove as it ends. */
  setenv("OMPI_MCA_sharedfp", "^sm,lockedfile", 0);
  int provided;
  MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided);
  /* MPI_COMM_WORLD is kept for the exit status, which idle ranks wait for from the start. */
  MPI_Comm all;
  MPI_Comm_dup(MPI_COMM_WORLD, &all);
  work_on(all);
  set_failure_handler(end_job);
}

void world_keep(int ranks, void (*between_naps)(void)) {
  if (ranks >= size)
    return;
  MPI_Comm kept;
  MPI_Comm_split(working, rank < ranks ? 0 : MPI_UNDEFINED, rank, &kept);
  if (kept == MPI_COMM_NULL) {
    while_idle = between_naps;
    world_exit(STATUS_DONE);
  }
  work_on(kept);
}

MPI_Comm world_comm(void) { return working; }
int world_rank(void) { return rank; }
int world_size(void) { return size; }
int world_node_rank(void) { return node_rank; }

bool world_is_one_node(void) {
  int ranks;
  MPI_Comm_size(node, &ranks);
  return ranks == size;
}

int world_threads(void) {
  enum { MOST_THREADS = 4096 };
  const char *text = getenv("OMP_NUM_THREADS");
  long wanted = text ? strtol(text, NULL, 10) : 0;
  return wanted < 1 ? threads : wanted < MOST_THREADS ? (int)wanted : MOST_THREADS;
}

void world_sum(double *values, int count) {
  MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, working);
}

void world_max(double *values, int count) {
  MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, working);
}

double world_node_sum_alike(double value, const void *key, int key_bytes) {
  int ranks;
  MPI_Comm_size(node, &ranks);
  double *values = allocate_zeroed(ranks, sizeof *values), sum = 0;
  char *keys = allocate_zeroed(ranks, key_bytes);
  MPI_Allgather(&value, 1, MPI_DOUBLE, values, 1, MPI_DOUBLE, node);
  MPI_Allgather(key, key_bytes, MPI_BYTE, keys, key_bytes, MPI_BYTE, node);
  for (int n = 0; n < ranks; n++)
    sum += memcmp(keys + (size_t)n * key_bytes, key, key_bytes) == 0 ? values[n] : 0;
  free(values);
  free(keys);
  return sum;
}
