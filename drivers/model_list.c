#include "drivers/model_list.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "include/tealeaf.h"

/* A child's exit status is this plus the model's devices, which tells it from that of a runtime
 * that gives up. */
enum { REPORTED = 128, MOST_DEVICES = 126, NOT_BUILT = REPORTED + MOST_DEVICES + 1 };

static int try_device(const char *model, const char *device, bool mentions_failure) {
  Tealeaf *run = tealeaf_create(MPI_COMM_NULL);
  tealeaf_set(run, "model", model);
  tealeaf_set(run, "device", device);
  if (tealeaf_open(run) == TEALEAF_OK) {
    const TealeafInfo *info = tealeaf_info(run);
    printf("%-11s device %s: %s\n", model, device, info->device);
    return REPORTED + (info->device_count < MOST_DEVICES ? info->device_count : MOST_DEVICES);
  }
  const char *error = tealeaf_error(run), *reason = strstr(error, ": ");
  if (strstr(error, "it was not built")) {
    if (strcmp(model, "gpu-emulator") != 0) /* which is for tests, so no user misses it */
      printf("%-11s not built\n", model);
    return NOT_BUILT;
  }
  if (mentions_failure)
    printf("%-11s device %s is unusable: %s\n", model, device, reason ? reason + 2 : error);
  return REPORTED;
}

/* Prints a line about one device, from a process of its own: two runtimes may clash in one, and
 * some crash. Returns how many devices the model has; 0 if this one is unusable, or -1 if it is not
 * built. */
static int list_device(const char *model, int number) {
  char device[16] = "cpu";
  if (number >= 0)
    snprintf(device, sizeof device, "%d", number);
  fflush(NULL);
  pid_t child = fork();
  if (child == 0) {
    setenv("OMP_NUM_THREADS", "1", 1);
    int status = try_device(model, device, number >= 0);
    fflush(stdout);
    _exit(status);
  }
  int status = 0;
  if (child > 0 && waitpid(child, &status, 0) > 0 && WIFEXITED(status) &&
      WEXITSTATUS(status) >= REPORTED)
    return WEXITSTATUS(status) == NOT_BUILT ? -1 : WEXITSTATUS(status) - REPORTED;
  if (number >= 0)
    printf("%-11s device %d is unusable: its runtime failed to start\n", model, number);
  return 0;
}

void models_list(void) {
  enum { HOST_MODELS = 2, THE_CPU = -1 };
  char model[64];
  for (int n = 0; tealeaf_find_model(n, model, sizeof model); n++) {
    int devices = list_device(model, 0);
    for (int device = 1; device < devices; device++)
      list_device(model, device);
    if (n >= HOST_MODELS && devices >= 0)
      list_device(model, THE_CPU);
  }
}
