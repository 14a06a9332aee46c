#include "src/device/device.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/box.h"
#include "src/base/memory.h"
#include "src/device/kernel_facts.h"
#include "src/device/profile.h"

/* Fewer than a stream holds, since a launch into a full one blocks. */
enum { MOST_UNAWAITED_LAUNCHES = 200 };

static bool is_sound(Context *context) {
  const Backend *backend = &context->device->backend;
  if (*backend->fault && context->status == TEALEAF_OK)
    fail(context, TEALEAF_FAILED, "the %s model failed: %s", backend->info.model, backend->fault);
  return context->status == TEALEAF_OK;
}

#define CALL_MODEL(context, function, ...)                                                         \
  do {                                                                                             \
    Backend *backend = &(context)->device->backend;                                                \
    if (is_sound(context))                                                                         \
      backend->model->function(backend __VA_ARGS__);                                               \
    is_sound(context);                                                                             \
  } while (0)

void device_attach(Context *context, Device *device) {
  context->profile = allocate(context, 1, sizeof(Profile));
  context->device = device;
  device->solver_state = device_allocate(context, sizeof(SolverState));
  device->copy =
      memset(device_allocate_staging(context, sizeof(SolverState)), 0, sizeof(SolverState));
  if (!device->backend.info.shares_host_memory)
    device->transit = device_allocate(context, TRANSIT_BYTES);
  device->bytes_taken = 0;
  device_upload(context, device->solver_state, 0, device->copy, sizeof *device->copy);
}

void device_enter(Context *context) {
  Device *device = context->device;
  if (device && device->backend.model->enter)
    device->backend.model->enter(&device->backend);
}

typedef struct Loan {
  Device *device;
  void *memory;
  size_t bytes;
  struct Loan *older;
} Loan;

static Loan **link_to_loan(Device *device, Buffer buffer) {
  Loan **link = &device->loans;
  while ((*link)->memory != buffer)
    link = &(*link)->older;
  return link;
}

static void return_buffer(void *block) {
  const Loan *loan = block;
  Backend *backend = &loan->device->backend;
  *link_to_loan(loan->device, loan->memory) = loan->older;
  loan->device->bytes_taken -= (double)loan->bytes;
  backend->model->wait(backend);
  backend->model->release(backend, loan->memory);
}

static void return_staging(void *block) {
  const Loan *loan = block;
  Backend *backend = &loan->device->backend;
  loan->device->bytes_taken -= (double)loan->bytes;
  if (backend->model->pin)
    backend->model->pin(backend, loan->memory, 0);
  free(loan->memory);
}

Buffer device_try_to_allocate(Context *context, size_t bytes) {
  Device *device = context->device;
  Loan *loan = allocate(context, 1, sizeof *loan);
  *loan = (Loan){device, device->backend.model->allocate(&device->backend, bytes ? bytes : 1),
                 bytes, device->loans};
  if (!loan->memory) {
    release(loan);
    return NULL;
  }
  on_release(loan, return_buffer);
  device->loans = loan;
  device->bytes_taken += (double)bytes;
  return loan->memory;
}

Buffer device_allocate(Context *context, size_t bytes) {
  const Device *device = context->device;
  Buffer buffer = device_try_to_allocate(context, bytes);
  if (!buffer)
    fail(context, TEALEAF_FAILED,
         "out of memory on %s: a rank needs %.3g GB, and had %.3g GB when the memory ran out",
         device->backend.info.name,
         1e-9 * fmax(device->bytes_expected, device->bytes_taken + (double)bytes),
         1e-9 * device->bytes_taken);
  return buffer;
}

void *device_allocate_staging(Context *context, size_t bytes) {
  /* Whole pages, because two pinned ranges may not share one. */
  enum { PAGE_BYTES = 1 << 16 };
  bytes = (bytes / PAGE_BYTES + 1) * PAGE_BYTES;
  Loan *loan = allocate(context, 1, sizeof *loan);
  *loan =
      (Loan){.device = context->device, .memory = aligned_alloc(PAGE_BYTES, bytes), .bytes = bytes};
  if (!loan->memory)
    fail(context, TEALEAF_FAILED, "out of host memory: %.3g GB more were needed",
         1e-9 * (double)bytes);
  on_release(loan, return_staging);
  context->device->bytes_taken += (double)bytes;
  if (context->device->backend.model->pin)
    CALL_MODEL(context, pin, , loan->memory, bytes);
  return loan->memory;
}

/* A call that blocks could not be left if another rank had failed. */
static void await_other_ranks(Context *context) {
  context->device->launches_unawaited = 0;
  if (context->queued)
    context->queued->await(context);
}

void device_release(Context *context, Buffer buffer) {
  if (!buffer)
    return;
  await_other_ranks(context);
  release(*link_to_loan(context->device, buffer));
}

void device_upload(Context *context, Buffer to, size_t offset, const void *from, size_t bytes) {
  await_other_ranks(context);
  if (bytes > 0)
    CALL_MODEL(context, upload, , to, offset, from, bytes);
}

Buffer device_copy_of(Context *context, const void *from, size_t bytes) {
  Buffer buffer = device_allocate(context, bytes);
  device_upload(context, buffer, 0, from, bytes);
  return buffer;
}

void device_download(Context *context, void *to, Buffer from, size_t offset, size_t bytes) {
  await_other_ranks(context);
  if (bytes > 0)
    CALL_MODEL(context, download, , to, from, offset, bytes);
}

void device_wait(Context *context) {
  await_other_ranks(context);
  CALL_MODEL(context, wait, );
}

void device_copy_aside(Context *context, Buffer buffer, void *memory, size_t bytes, bool uploads) {
  if (bytes > 0)
    CALL_MODEL(context, copy_aside, , buffer, memory, bytes, uploads);
}

void device_follow(Context *context, Stream stream) {
  CALL_MODEL(context, streams->follow, , stream);
}

void device_read_clock(Context *context, Buffer readings, int number) {
  context->device->launches_unawaited += 1;
  CALL_MODEL(context, read_clock, , readings, number);
}

bool device_is_idle(Context *context) {
  Backend *backend = &context->device->backend;
  const bool is_idle = backend->model->streams->is_idle(backend);
  return !is_sound(context) || is_idle;
}

static Launcher tuned_launcher(const Backend *backend, CopyId copy) {
  return backend->info.tuned && copy != NO_COPY ? backend->model->tuned(copy) : NULL;
}

bool device_has_tuned(const Context *context, KernelId kernel, int variant) {
  return tuned_launcher(&context->device->backend, kernel_copy(kernel, variant));
}

bool device_holds_on_chip(Context *context, KernelId kernel, int variant, Box box) {
  Backend *backend = &context->device->backend;
  return device_has_tuned(context, kernel, variant) &&
         backend->model->holds_on_chip(backend, kernel, box);
}

int device_fused_steps(Context *context, int variant, int most) {
  Backend *backend = &context->device->backend;
  if (!backend->model->most_fused_steps || !is_sound(context))
    return most;
  return min_int(
      most, backend->model->most_fused_steps(backend, kernel_copy(KERNEL_cheby_steps, variant)));
}

static const SolverState *current_state(Context *context) {
  Device *device = context->device;
  if (!device->copy_is_current)
    device_download(context, device->copy, device->solver_state, 0, sizeof *device->copy);
  device->copy_is_current = true;
  return device->copy;
}

Scalars device_scalars(Context *context) { return current_state(context)->scalars; }

double device_recent_measure(Context *context, int iteration) {
  const SolverState *state = current_state(context);
  const int age = state->scalars.iterations - iteration;
  return age == 0   ? state->scalars.measure
         : age == 1 ? state->scalars.previous_measure
                    : state->recent_measures[iteration % RECENT_ITERATIONS];
}

void device_set_scalars(Context *context, Scalars scalars) {
  Device *device = context->device;
  device->copy->scalars = scalars;
  device->copy_is_current = true;
  device_upload(context, device->solver_state, 0, &scalars, sizeof scalars);
}

void device_submit(Context *context, Launch *launch) {
  Device *device = context->device;
  if (++device->launches_unawaited > MOST_UNAWAITED_LAUNCHES)
    await_other_ranks(context);
  launch->solver_state = device->solver_state;
  launch->sum_count = copy_sum_count(launch->copy);
  const Launcher tuned = tuned_launcher(&device->backend, launch->copy);
  if (is_sound(context))
    (tuned ? tuned : device->backend.model->launch)(&device->backend, launch);
  if (launch->sum_count > 0)
    device->copy_is_current = false;
  is_sound(context);
}
