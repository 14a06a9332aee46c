#include "src/device.h"

#include "src/box.h"
#include "src/error.h"
#include "src/kernels/operator.h"
#include "src/profile.h"

/* Timing a launch drains an asynchronous device's queue, so only one in this many is timed. */
enum { LAUNCHES_PER_SAMPLE = 32 };

#define KERNEL_FACTS(name, sums, bytes, call) {sums, bytes},
static const struct {
  int sums;
  double bytes;
} FACTS[] = {KERNELS(KERNEL_FACTS) FUSED_KERNELS(KERNEL_FACTS)};

static const Model *model;
static const DeviceInfo *info;
static Buffer scalars_on_device;
static Scalars scalars_on_host;
static bool host_copy_is_current;

void device_attach(const Model *open_model, const DeviceInfo *open_info) {
  model = open_model;
  info = open_info;
  scalars_on_device = model->allocate(sizeof(Scalars));
  if (!scalars_on_device)
    fail(STATUS_RUN_FAILED, "%s has no free memory", info->name);
  device_set_scalars((Scalars){.progress = RUNNING});
}

void device_detach(void) { model->release(scalars_on_device); }

const Model *device_model(void) { return model; }

const DeviceInfo *device_info(void) { return info; }

bool device_has_tuned(KernelId kernel) { return info->tuned && model->tuned(kernel); }

Scalars device_scalars(void) {
  if (!host_copy_is_current)
    model->download(&scalars_on_host, scalars_on_device, 0, sizeof scalars_on_host);
  host_copy_is_current = true;
  return scalars_on_host;
}

void device_set_scalars(Scalars scalars) {
  scalars_on_host = scalars;
  host_copy_is_current = true;
  model->upload(scalars_on_device, 0, &scalars, sizeof scalars);
}

static void launch_profiled(Launcher launcher, const Launch *launch) {
  ProfileEntry *entry = profile_entry((int)launch->kernel);
  double bytes = FACTS[launch->kernel].bytes * (double)box_cells(launch->parameters.box);
  bool is_timed = !info->is_asynchronous || entry->bytes + bytes > entry->untimed_until;
  if (!is_timed) {
    launcher(launch);
    entry->calls += 1;
    entry->bytes += bytes;
  } else if (device_scalars().progress == RUNNING) { /* or it would time a launch that is skipped */
    model->wait();
    double start = seconds_now();
    launcher(launch);
    model->wait();
    profile_add((int)launch->kernel, 1, bytes, seconds_now() - start);
    entry->untimed_until = entry->bytes + (LAUNCHES_PER_SAMPLE - 1) * bytes;
  }
}

static bool visits_blocks(KernelId kernel) {
  return kernel == KERNEL_jac_block || kernel == KERNEL_cheby_step_block ||
         kernel == KERNEL_residual_norms_block;
}

void device_launch(Launch launch) {
  if (box_is_empty(launch.parameters.box))
    return;
  if (visits_blocks(launch.kernel))
    launch.parameters.box = box_coarsened(launch.parameters.box, 0, BLOCK_SHIFT);
  launch.scalars = scalars_on_device;
  Launcher launcher = device_has_tuned(launch.kernel) ? model->tuned(launch.kernel) : model->launch;
  if (profile_is_enabled())
    launch_profiled(launcher, &launch);
  else
    launcher(&launch);
  if (FACTS[launch.kernel].sums > 0)
    host_copy_is_current = false;
}
