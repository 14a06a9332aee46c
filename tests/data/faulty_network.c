/* Preloaded, it spoils what rank 0 sends in the benchmark's phase FAULT_PHASE, which it hears of as
 * a profiler would. From message number FAULT_FIRST to FAULT_LAST, FAULT=halo sends the one before
 * again, and FAULT=sum leaves this rank's term out of a global sum. */
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static int depth, messages;
static bool is_in_phase;

static const char *setting(const char *name) {
  const char *value = getenv(name);
  return value ? value : "";
}

int roctxRangePushA(const char *name) {
  if (depth == 0)
    is_in_phase = strcmp(name, setting("FAULT_PHASE")) == 0;
  return depth++;
}

int roctxRangePop(void) { return --depth; }

/* The phase holds a solve, which holds the exchange or the sum. */
static bool strikes(const char *fault) {
  int rank;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != 0 || !is_in_phase || depth < 3 || strcmp(fault, setting("FAULT")) != 0)
    return false;
  messages += 1;
  return strtol(setting("FAULT_FIRST"), NULL, 10) <= messages &&
         messages <= strtol(setting("FAULT_LAST"), NULL, 10);
}

int MPI_Isend(const void *from, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request) {
  enum { MOST_FLOATS = 1 << 16 };
  static float earlier[MOST_FLOATS];
  if (count > 0 && count <= MOST_FLOATS && type == MPI_FLOAT) {
    if (strikes("halo"))
      from = earlier;
    else
      memcpy(earlier, from, count * sizeof(float));
  }
  return PMPI_Isend(from, count, type, to, tag, comm, request);
}

int MPI_Allreduce(const void *from, void *to, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm comm) {
  if (from == MPI_IN_PLACE && type == MPI_DOUBLE && operation == MPI_SUM && strikes("sum"))
    *(double *)to = 0;
  return PMPI_Allreduce(from, to, count, type, operation, comm);
}
