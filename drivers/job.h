/* The executable's ranks and its hold on the library: starting, failing and ending together. */
#ifndef TEALEAF_DRIVERS_JOB_H
#define TEALEAF_DRIVERS_JOB_H

#include "io/log/log.h"

/* The exit statuses are the library's. */
enum { STATUS_NOT_VERIFIED = TEALEAF_INACCURATE };

typedef struct {
  Context
      context; /* for the executable's own memory and files; first, so that it leads back here */
  MPI_Comm failing; /* the working ranks again, where no other call can be in progress */
  Log log;
  Tealeaf *run; /* may be NULL */
  int cores;    /* that the launcher gave this rank; OpenMP may later bind its thread to one */
} Job;

/* Starts MPI. */
void job_start(Job *job, int *argc, char ***argv);

/* Passes on the library's notices. Then, like any fail() of the executable's own, a status other
 * than TEALEAF_OK ends the job. */
void job_check(Job *job, TealeafStatus status);

/* Destroys the Tealeaf, and keeps the first `ranks` working. The rest never return: they sleep
 * until the job ends. */
void job_keep(Job *job, int ranks);

/* For an error that every rank has. Rank 0 prints it. */
void job_print_error(const Job *job, const char *message);

/* Collective over the working ranks. The whole job exits with rank 0's status. */
_Noreturn void job_exit(Job *job, int status);

#endif
