#include "drivers/energy.h"

#include <dlfcn.h>
#include <glob.h>
#include <math.h>
#include <stdlib.h>

#include "comms/ranks.h"
#include "src/base/clock.h"
#include "src/base/list.h"
#include "src/base/text.h"

/* NVML's counter moves only about every 0.1 s. */
static const double LEAST_GPU_SECONDS = 0.5;
static const double SECONDS_BETWEEN_LOOKS = 5;

enum { UUID_BYTES = 96 };

/* A counter of Linux's powercap, in microjoules. */
typedef struct {
  const char *folder;
  double range, last;
} PowerZone;

struct EnergyMeter {
  Context *context;
  PowerZone *zones; /* on one rank of each node */
  int zone_count;
  double cpu_joules, next_look;

  bool is_on_gpu;
  void *gpu; /* NVML's handle, or NULL */
  int (*read_millijoules)(void *gpu, unsigned long long *energy);
  int gpu_sharers;
  double gpu_joules, seconds;
};

/* Empty if it cannot be read. */
static const char *first_line(const char *folder, const char *name, char *line, int room) {
  char path[256];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "r");
  if (!file || !fgets(line, room, file))
    *line = '\0';
  if (file)
    fclose(file);
  return line;
}

static double number_in(const char *folder, const char *name) {
  char line[32];
  return *first_line(folder, name, line, sizeof line) ? strtod(line, NULL) : NAN;
}

/* A package holds its cores but not its memory, and the platform's zone holds both again. */
static void find_zones(EnergyMeter *meter) {
  glob_t found = {0};
  glob("/sys/class/powercap/intel-rapl:*", 0, NULL, &found); /* AMD's have that name too */
  for (size_t n = 0; n < found.gl_pathc; n++) {
    const char *folder = found.gl_pathv[n];
    char name[32];
    first_line(folder, "name", name, sizeof name);
    if (strncmp(name, "package", strlen("package")) != 0 && strcmp(name, "dram\n") != 0)
      continue;
    const PowerZone zone = {.folder = text_format(meter->context, "%s", folder),
                            .range = number_in(folder, "max_energy_range_uj")};
    LIST_APPEND(meter->context, meter->zones, meter->zone_count, zone);
  }
  globfree(&found);
  meter->cpu_joules = meter->zone_count > 0 ? 0 : NAN;
}

static void look_at_zones(EnergyMeter *meter, bool counts) {
  for (PowerZone *zone = meter->zones; zone != meter->zones + meter->zone_count; zone++) {
    const double now = number_in(zone->folder, "energy_uj");
    if (counts)
      meter->cpu_joules += 1e-6 * (now - zone->last + (now < zone->last ? zone->range : 0));
    zone->last = now;
  }
  meter->next_look = seconds_now() + SECONDS_BETWEEN_LOOKS;
}

static void spell_uuid(const unsigned char bytes[16], char *text) {
  text = stpcpy(text, "GPU");
  for (int n = 0; n < 16; n++)
    text += sprintf(text, n == 0 || (n >= 4 && n <= 10 && n % 2 == 0) ? "-%02x" : "%02x", bytes[n]);
}

/* A model that cannot name its GPU is taken to have the only one there is. NVML's calls return 0
 * for success. It comes with the driver, and like a model is never unloaded. */
static void find_gpu(EnergyMeter *meter, const TealeafInfo *info, char uuid[UUID_BYTES]) {
  int (*init)(void), (*count)(unsigned *), (*by_uuid)(const char *, void **);
  int (*by_index)(unsigned, void **), (*uuid_of)(void *, char *, unsigned);
  void *nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL), *gpu = NULL;
#define FIND(function, name) (*(void **)&(function) = dlsym(nvml, name))
  if (!nvml || !FIND(init, "nvmlInit_v2") || !FIND(count, "nvmlDeviceGetCount_v2") ||
      !FIND(by_uuid, "nvmlDeviceGetHandleByUUID") || !FIND(uuid_of, "nvmlDeviceGetUUID") ||
      !FIND(by_index, "nvmlDeviceGetHandleByIndex_v2") ||
      !FIND(meter->read_millijoules, "nvmlDeviceGetTotalEnergyConsumption") || init() != 0)
    return;
  spell_uuid(info->device_identity, uuid);
  unsigned gpus = 0;
  const bool is_found =
      by_uuid(uuid, &gpu) == 0 ||
      (strstr(info->device, "NVIDIA") && count(&gpus) == 0 && gpus == 1 && by_index(0, &gpu) == 0);
  if (is_found && uuid_of(gpu, uuid, UUID_BYTES) == 0)
    meter->gpu = gpu;
}

static double gpu_reading(const EnergyMeter *meter) {
  unsigned long long energy = 0;
  return meter->gpu && meter->read_millijoules(meter->gpu, &energy) == 0 ? 1e-3 * (double)energy
                                                                         : NAN;
}

EnergyMeter *energy_open(Context *context, const TealeafInfo *info) {
  EnergyMeter *meter = allocate(context, 1, sizeof *meter);
  *meter = (EnergyMeter){.context = context, .is_on_gpu = info->is_gpu};
  if (context->ranks.node_rank == 0)
    find_zones(meter);
  char uuid[UUID_BYTES] = "";
  if (info->is_gpu)
    find_gpu(meter, info, uuid);

  char(*all)[UUID_BYTES] = allocate(context, context->ranks.node_size, UUID_BYTES);
  ranks_agree(context);
  MPI_Allgather(uuid, UUID_BYTES, MPI_CHAR, all, UUID_BYTES, MPI_CHAR, context->ranks.node);
  for (int n = 0; n < context->ranks.node_size; n++)
    meter->gpu_sharers += strcmp(all[n], uuid) == 0;
  release(all);
  return meter;
}

void energy_resume(EnergyMeter *meter) {
  if (!meter)
    return;
  meter->seconds -= seconds_now();
  meter->gpu_joules -= gpu_reading(meter);
  look_at_zones(meter, false);
}

void energy_pause(EnergyMeter *meter) {
  if (!meter)
    return;
  look_at_zones(meter, true);
  meter->gpu_joules += gpu_reading(meter);
  meter->seconds += seconds_now();
}

void energy_keep_up(EnergyMeter *meter) {
  if (meter && meter->zone_count > 0 && seconds_now() > meter->next_look)
    look_at_zones(meter, true);
}

/* A counter that stood still is not a real one, as in some virtual machines. */
static double if_counted(double joules) { return joules > 0 ? joules : NAN; }

Joules energy_total(const EnergyMeter *meter) {
  if (!meter)
    return (Joules){NAN, NAN, NAN};
  double sums[] = {meter->seconds < LEAST_GPU_SECONDS ? NAN
                                                      : meter->gpu_joules / meter->gpu_sharers,
                   meter->cpu_joules};
  ranks_sum(meter->context, sums, 2);
  const double gpu = if_counted(sums[0]), cpu = if_counted(sums[1]);
  return (Joules){meter->is_on_gpu ? gpu + fmax(cpu, 0) : cpu, gpu, cpu};
}
