#include "solvers/pcg.h"

#include "src/profile.h"

void sum_curvature(const System *system, Buffer z, Buffer d, double share_of_d, int flags) {
  Launch launch = LAUNCH_ON(&system->grid, KERNEL_cg_curvature, system->c, z, d);
  launch.parameters.a[0] = share_of_d;
  launch_overlapped(&system->grid, system->halo, (Cargo){DOUBLES, z, d}, 1, launch, flags);
}

/* Finds z and beta, and in the forms with one sum, alpha too. */
static void precondition(const Pcg *pcg, Buffer d) {
  int flags = FINISH_BETA | (pcg->tests_rr ? 0 : FINISH_TEST);
  if (pcg->form == PCG_CLASSIC) {
    pcg->precondition(pcg->self, flags);
  } else if (pcg->form == PCG_CYCLE) {
    pcg->precondition(pcg->self, flags | FINISH_RECURRENCE | FINISH_RESCALE);
  } else {
    pcg->precondition(pcg->self, NO_GLOBAL_SUM);
    sum_curvature(pcg->system, pcg->z, d, 0, flags | FINISH_ADD | FINISH_RECURRENCE);
  }
}

void pcg_start(const Pcg *pcg, Scalars scalars) {
  const System *system = pcg->system;
  scalars.iterations -= 1; /* the first test ends no iteration */
  if (pcg->form == PCG_CYCLE) {
    scalars.scale = 1 / sqrt(scalars.measure);
    field_copy(&system->grid, pcg->element, pcg->rhs, scalars.scale, system->work[0]);
  }
  if (pcg->tests_rr)
    finish(FINISH_TEST, &scalars, sums_of(scalars.measure, 0, 0));
  device_set_scalars(scalars);
  if (!pcg->tests_rr)
    precondition(pcg, pcg->d[0]);
}

static KernelId advance_kernel(const Pcg *pcg, bool updates_u) {
  if (pcg->form != PCG_CYCLE)
    return updates_u ? KERNEL_pcg_advance_u : KERNEL_pcg_advance;
  return updates_u ? TYPED_KERNEL(mg_advance_u, pcg->element)
                   : TYPED_KERNEL(mg_advance, pcg->element);
}

void pcg_iteration(void *self, int index) {
  const Pcg *pcg = self;
  const System *system = pcg->system;
  Buffer d = pcg->d[index & 1], next_d = pcg->d[~index & 1];
  if (pcg->tests_rr)
    precondition(pcg, d);
  if (pcg->form == PCG_CLASSIC)
    sum_curvature(pcg->system, pcg->z, d, 1, FINISH_ALPHA);

  Launch advance = LAUNCH_ON(&system->grid, advance_kernel(pcg, index & 1), system->c, pcg->z, d,
                             system->work[0], next_d, system->u, pcg->rhs);
  int flags = pcg->tests_rr ? FINISH_TEST : NO_GLOBAL_SUM;
  if (pcg->form == PCG_CYCLE)
    launch_overlapped(&system->grid, system->halo, (Cargo){pcg->element, pcg->z, d}, 1, advance,
                      flags);
  else /* the halos came for the curvature */
    launch_summed(advance, flags);
  work_done.operator_applications += 1;

  if (!pcg->tests_rr)
    precondition(pcg, next_d);
}

void add_step_to_u(const System *system, Element element, Buffer d, double alpha) {
  Launch launch = LAUNCH_ON(&system->grid, TYPED_KERNEL(add_step, element), d, system->u);
  launch.parameters.a[0] = alpha;
  launch_after_stop(launch);
}

void pcg_end(const Pcg *pcg, int iterations) {
  if (iterations & 1)
    add_step_to_u(pcg->system, pcg->element, pcg->d[1], device_scalars().alpha);
}
