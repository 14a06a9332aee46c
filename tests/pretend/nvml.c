/* NVML for the pretended GPUs. Each reading takes 0.3 s, and finds as many more joules as the
 * letter of its GPU is worth in ASCII. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define UUID_TAIL "000000-0000-0000-0000-000000000000"

static unsigned letter;

int nvmlInit_v2(void) { return 0; }

int nvmlDeviceGetCount_v2(unsigned *count) {
  *count = 2;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **gpu) {
  *gpu = &letter;
  return index != 0;
}

int nvmlDeviceGetHandleByUUID(const char *uuid, void **gpu) {
  letter = strtoul((char[]){uuid[4], uuid[5], '\0'}, NULL, 16);
  *gpu = &letter;
  return strncmp(uuid, "GPU-", 4) != 0 || strcmp(uuid + 6, UUID_TAIL) != 0 || letter == 'x';
}

int nvmlDeviceGetUUID(void *gpu, char *uuid, unsigned room) {
  snprintf(uuid, room, "GPU-%02x" UUID_TAIL, *(unsigned *)gpu);
  return 0;
}

int nvmlDeviceGetTotalEnergyConsumption(void *gpu, unsigned long long *millijoules) {
  static unsigned long long total = 123456789;
  usleep(300000);
  *millijoules = total += 1000ULL * *(unsigned *)gpu;
  return 0;
}
