/* Makes each of the library's allocations fail in turn, on the last rank alone, for
 * test_c_fortran_julia.py. Every rank must get the same status and message, and two other
 * simulations must go on unharmed. Rank 0 prints how many failures there were. The linker sends
 * allocations here.
 *
 *   failing_calls KEY VALUE ... */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "include/tealeaf.h"

void *__real_calloc(size_t count, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
int __real_posix_memalign(void **memory, size_t alignment, size_t size);

static long allocations_to_failure = -1;

static bool is_doomed(void) { return allocations_to_failure >= 0 && allocations_to_failure-- == 0; }

void *__wrap_calloc(size_t count, size_t size) {
  return is_doomed() ? NULL : __real_calloc(count, size);
}

void *__wrap_aligned_alloc(size_t alignment, size_t size) {
  return is_doomed() ? NULL : __real_aligned_alloc(alignment, size);
}

int __wrap_posix_memalign(void **memory, size_t alignment, size_t size) {
  return is_doomed() ? ENOMEM : __real_posix_memalign(memory, alignment, size);
}

enum { CELLS = 70 * 9 };
static const char DECK[] = "{x_cells: 70, y_cells: 9, initial_timestep: 9, tl_ch_cg_presteps: 3,\n"
                           " tl_ch_cg_epslim: 1e9, states: [{density: 2, energy: 1}, {density: 1,\n"
                           " energy: 9, geometry: circle, xmin: 30, ymin: 40, radius: 20}]}";

static void require(bool holds, const char *what) {
  if (holds)
    return;
  fprintf(stderr, "not so: %s\n", what);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static Tealeaf *started(char **settings) {
  Tealeaf *run = tealeaf_create(MPI_COMM_WORLD);
  tealeaf_deck_text(run, DECK);
  tealeaf_set(run, "model", "serial");
  tealeaf_set(run, "staging_buffer", "true");
  tealeaf_set(run, "history", "true");
  for (; settings[0] && settings[1]; settings += 2)
    tealeaf_set(run, settings[0], settings[1]);
  tealeaf_start(run);
  return run;
}

static double u_after_a_step(Tealeaf *run) {
  const TealeafSummary *summary = NULL;
  tealeaf_step(run);
  require(tealeaf_summarise(run, &summary) == TEALEAF_OK, "the other simulations work");
  return summary->u;
}

static bool fails_everywhere_alike(char **settings) {
  static double b[CELLS] = {1, 2, 3}, x[CELLS];
  const TealeafCosts *costs;
  Tealeaf *run = started(settings);
  tealeaf_step(run);
  tealeaf_solve(run, b, x);
  tealeaf_read(run, TEALEAF_ENERGY, run ? tealeaf_info(run)->tile : (TealeafBox){0}, x);
  struct {
    TealeafStatus status;
    char message[256];
  } mine = {tealeaf_costs(run, &costs), ""}, first;
  snprintf(mine.message, sizeof mine.message, "%s", tealeaf_error(run));
  tealeaf_destroy(run);

  first = mine;
  MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, MPI_COMM_WORLD);
  require(memcmp(&first, &mine, sizeof mine) == 0, "every rank has the same status and message");
  require(mine.status == TEALEAF_OK ||
              (mine.status == TEALEAF_FAILED && strstr(mine.message, "memory")),
          mine.message);
  return mine.status != TEALEAF_OK;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  Tealeaf *bystander = started(argv + 1), *alone = started(argv + 1);
  require(u_after_a_step(bystander) == u_after_a_step(alone), "equal runs agree");
  const double expected = u_after_a_step(alone);
  tealeaf_destroy(alone);

  long failures = 0, unused = -1;
  for (long doomed = 0; unused < 0; doomed++) {
    allocations_to_failure = rank == size - 1 ? doomed : -1;
    const bool failed = fails_everywhere_alike(argv + 1);
    unused = allocations_to_failure;
    allocations_to_failure = -1;
    MPI_Bcast(&unused, 1, MPI_LONG, size - 1, MPI_COMM_WORLD);
    require(failed == (unused < 0), "a run fails just if an allocation did");
    failures += failed;
  }
  require(u_after_a_step(bystander) == expected, "a bystander is unharmed");
  tealeaf_destroy(bystander);
  if (rank == 0)
    printf("%ld\n", failures);
  MPI_Finalize();
  return 0;
}
