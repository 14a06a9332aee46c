/* Preloaded, it gives any MPI two habits of others. Like MPICH from 4.1 on, it aborts if a
 * communicator is freed with a message unreceived. And PRETEND_MPI_VERSION replaces its name.
 * PRETEND_LATE_BARRIER holds rank 0 back from a barrier, for so many microseconds. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int MPI_Comm_free(MPI_Comm *comm) {
  int is_pending = 0;
  for (int tries = 0; tries < 100 && !is_pending; tries++)
    PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, *comm, &is_pending, MPI_STATUS_IGNORE);
  if (is_pending) {
    fputs("a communicator is freed with a message unreceived\n", stderr);
    abort();
  }
  return PMPI_Comm_free(comm);
}

int MPI_Ibarrier(MPI_Comm comm, MPI_Request *request) {
  const char *microseconds = getenv("PRETEND_LATE_BARRIER");
  int rank;
  PMPI_Comm_rank(comm, &rank);
  if (microseconds && rank == 0)
    usleep(strtoul(microseconds, NULL, 10));
  return PMPI_Ibarrier(comm, request);
}

int MPI_Get_library_version(char *version, int *length) {
  const char *pretended = getenv("PRETEND_MPI_VERSION");
  if (!pretended)
    return PMPI_Get_library_version(version, length);
  *length = snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING, "%s", pretended);
  return MPI_SUCCESS;
}
