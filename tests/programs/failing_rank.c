/* Calls fail() on one rank alone, between halo exchanges and inside them, for test_failures.py. The
 * other ranks are then waiting for halos, with no global sum ahead. Every rank must come back with
 * the same status and message. Rank 0 prints how many failures were planted.
 *
 *   failing_rank KEY VALUE ... */
#include <stdio.h>
#include <string.h>

#include "library/run.h"

enum { MOST_RECEIVES = 40 };

static const char DECK[] = "{tl_fixed_iterations: 60, tl_ch_cg_presteps: 1, halo_depth: 1,\n"
                           " states: [{density: 2, energy: 1}, {density: 1, energy: 9,\n"
                           " geometry: circle, xmin: 30, ymin: 40, radius: 20}]}";

static struct {
  Context *context; /* NULL if no failure is planted on this rank */
  TealeafStatus status;
  int receives_left;
} planted;

/* Every exchange begins with a receive. */
int MPI_Irecv(void *to, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
              MPI_Request *request) {
  if (planted.context && planted.receives_left-- == 0)
    fail(planted.context, planted.status, "planted");
  return PMPI_Irecv(to, count, type, rank, tag, comm, request);
}

static void require(bool holds, const char *what) {
  if (holds)
    return;
  fprintf(stderr, "not so: %s\n", what);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void fail_a_step(char **settings, bool is_culprit, TealeafStatus status, int receives) {
  Tealeaf *run = tealeaf_create(MPI_COMM_WORLD);
  tealeaf_deck_text(run, DECK);
  tealeaf_set(run, "model", "serial");
  for (; settings[0] && settings[1]; settings += 2)
    tealeaf_set(run, settings[0], settings[1]);
  require(tealeaf_start(run) == TEALEAF_OK, tealeaf_error(run));

  planted.context = is_culprit ? &run->context : NULL;
  planted.status = status;
  planted.receives_left = receives;
  require(tealeaf_step(run) == status, "every rank has the status");
  require(strcmp(tealeaf_error(run), "planted") == 0, "every rank has the message");
  planted.context = NULL;
  if (status == TEALEAF_FAILED)
    require(tealeaf_step(run) == status, "the failure lasts");
  tealeaf_destroy(run);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int receives = 0; receives < MOST_RECEIVES; receives++)
    fail_a_step(argv + 1, rank == receives % size,
                receives % 2 ? TEALEAF_FAILED : TEALEAF_BAD_INPUT, receives);
  if (rank == 0)
    printf("%d\n", MOST_RECEIVES);
  MPI_Finalize();
  return 0;
}
