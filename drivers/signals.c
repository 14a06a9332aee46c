#include "drivers/signals.h"

#include <signal.h>
#include <stdatomic.h>

#include "comms/ranks.h"

/* Atomic, since any of the process's threads may run the handler. */
static atomic_int caught;

static void remember(int number) { caught = number; }

void signals_catch(void) {
  const struct sigaction action = {.sa_handler = remember, .sa_flags = SA_RESTART};
  sigaction(SIGTERM, &action, NULL);
  sigaction(SIGUSR1, &action, NULL);
  signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is an error with a message */
}

/* The message is empty, and its tag is the signal. */
void signals_pass_on(void) {
  static bool has_told;
  if (!caught || has_told)
    return;
  has_told = true;
  MPI_Request request;
  MPI_Isend(NULL, 0, MPI_BYTE, 0, caught, MPI_COMM_WORLD, &request);
  MPI_Request_free(&request);
}

static void hear_from_idle_ranks(void) {
  /* A probe that finds nothing may itself have brought the message in. */
  for (int probe = 0; probe < 2; probe++) {
    int has_arrived;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &has_arrived, &status);
    if (has_arrived) {
      MPI_Recv(NULL, 0, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, MPI_COMM_WORLD, &status);
      caught = status.MPI_TAG;
    }
  }
}

bool signal_is_pending(const Context *context) {
  if (context->ranks.rank == 0)
    hear_from_idle_ranks();
  return caught != 0;
}

const char *signal_caught(Context *context) {
  double number = signal_is_pending(context) ? caught : 0;
  ranks_max(context, &number, 1);
  return number == 0 ? NULL : (int)number == SIGTERM ? "SIGTERM" : "SIGUSR1";
}
