/* Preloaded, it gives any MPI two habits of others. Like MPICH from 4.1 on, it aborts if a
 * communicator is freed with a message unreceived. And PRETEND_MPI_VERSION replaces its name. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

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

int MPI_Get_library_version(char *version, int *length) {
  const char *pretended = getenv("PRETEND_MPI_VERSION");
  if (!pretended)
    return PMPI_Get_library_version(version, length);
  *length = snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING, "%s", pretended);
  return MPI_SUCCESS;
}
