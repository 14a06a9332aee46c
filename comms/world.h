/* The ranks of the job: starting, agreeing and ending together. */
#ifndef TEALEAF_COMMS_WORLD_H
#define TEALEAF_COMMS_WORLD_H

#include <mpi.h>
#include <stdbool.h>

#include "src/error.h"

/* Starts MPI, and makes fail() end the job with one message. */
void world_start(int *argc, char ***argv);

/* Collective over the working ranks. The whole job exits with rank 0's status. */
_Noreturn void world_exit(ExitStatus status);

/* Keeps the first `ranks` working. The rest never return: they sleep until the job ends, and call
 * `between_naps`. */
void world_keep(int ranks, void (*between_naps)(void));

MPI_Comm world_comm(void);
int world_rank(void);
int world_size(void);
int world_node_rank(void);
bool world_is_one_node(void);

/* OMP_NUM_THREADS if it is set; otherwise this rank's share of the cores that it may run on. */
int world_threads(void);

/* In place, over the working ranks. */
void world_sum(double *values, int count);
void world_max(double *values, int count);

/* The sum over the ranks on this node that pass the same key. */
double world_node_sum_alike(double value, const void *key, int key_bytes);

#endif
