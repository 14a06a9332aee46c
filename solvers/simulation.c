#include "solvers/simulation.h"

#include "comms/collective.h"
#include "comms/world.h"
#include "solvers/error_bound.h"
#include "solvers/step.h"
#include "src/kernels/operator.h"
#include "src/memory.h"
#include "src/profile.h"

struct Simulation {
  Mesh mesh;
  System system;
  const Method *method;
  void *solver;
  Examiner examiner;
  ErrorSums errors;
  int halo;
  bool is_staged;
  double initial_residual; /* of the last step */
};

static const Method *const METHODS[] = {[SOLVER_JACOBI] = &JACOBI,
                                        [SOLVER_CG] = &CONJUGATE_GRADIENTS,
                                        [SOLVER_CHEBYSHEV] = &CHEBYSHEV,
                                        [SOLVER_PPCG] = &PPCG,
                                        [SOLVER_MULTIGRID] = &MULTIGRID};

static Preconditioner preconditioner_used(const SolverSettings *settings) {
  bool takes_one = settings->solver != SOLVER_JACOBI && settings->solver != SOLVER_MULTIGRID;
  return takes_one ? settings->preconditioner : PRECONDITIONER_NONE;
}

int simulation_row_group(const SolverSettings *settings) {
  return preconditioner_used(settings) == PRECONDITIONER_BLOCK ? BLOCK_ROWS : 1;
}

static double face_factor(double timestep, double cell_size) {
  return timestep / cell_size / cell_size / 2;
}

Simulation *simulation_create(const Mesh *mesh, const SolverSettings *settings,
                              const Layout *layout, Staging staging) {
  Simulation *simulation = memory_on_host(1, sizeof *simulation);
  const Method *method = METHODS[settings->solver];
  *simulation = (Simulation){.mesh = *mesh,
                             .system = {.settings = *settings, .layout = layout},
                             .method = method,
                             .is_staged = staging_is_needed(staging)};
  transfer_set_staged(simulation->is_staged);

  System *system = &simulation->system;
  Grid *grid = &system->grid;
  system->settings.preconditioner = preconditioner_used(settings);
  if (system->settings.preconditioner != settings->preconditioner)
    note("the preconditioner has no effect: only CG, Chebyshev and PPCG take one");
  system->settings.overlap = overlap_choose(settings->overlap);
  simulation->halo = method->plan(system);
  *grid = grid_create(layout_mesh(layout), layout_tile(layout, world_rank()), simulation->halo);
  grid->parameters.kx = face_factor(mesh->timestep, mesh_dx(mesh));
  grid->parameters.ky = face_factor(mesh->timestep, mesh_dy(mesh));
  system_require_memory((3 + system->work_fields) * field_bytes(grid, DOUBLES) +
                        (method->extra_bytes ? method->extra_bytes(system) : 0));

  system->c = field_create(grid, DOUBLES);
  system->u = field_create(grid, DOUBLES);
  system->u0 = field_create(grid, DOUBLES);
  for (int n = 0; n < system->work_fields; n++)
    system->work[n] = field_create(grid, DOUBLES);
  system->halo = halo_create(layout, grid, 1, WITHOUT_CORNERS);
  simulation->solver = method->create(system);
  simulation->examiner = examiner_create(system);
  return simulation;
}

void simulation_load(Simulation *simulation, CellSource source) {
  profile_pause();
  system_load(&simulation->system, source, simulation->mesh.conductivity, simulation->halo);
  device_model()->wait();
  profile_resume();
}

void simulation_destroy(Simulation *simulation) {
  (void)simulation; /* it lives in the memory that this releases */
  memory_release_all();
}

StepResult simulation_step(Simulation *simulation, StepObserver observer) {
  StepResult result =
      step_solve(&simulation->system, simulation->method, simulation->solver, observer);
  simulation->initial_residual = result.initial_residual;
  return result;
}

static double share(double part, double whole) { return part == 0 ? 0 : part / whole; }

Accuracy simulation_check_step(Simulation *simulation, double harmless_share) {
  const System *system = &simulation->system;
  profile_pause();
  Examination found = examine_step(&simulation->examiner, harmless_share);
  profile_resume();
  ErrorSums *errors = &simulation->errors;
  errors->total += system->unit * found.largest_residual;
  errors->in_doubt += system->unit * found.in_doubt;
  double largest = system->unit * found.largest_u, initial = simulation->initial_residual;
  return (Accuracy){.true_residual =
                        initial == 0 ? 0 : found.residual_norm / (initial / system->unit),
                    .largest_temperature = largest,
                    .error_bound = share(errors->total, largest),
                    .in_doubt = share(errors->in_doubt, largest),
                    .condition = system_condition(system)};
}

Summary simulation_summary(Simulation *simulation) {
  const Mesh *mesh = &simulation->mesh;
  const System *system = &simulation->system;
  KernelId kernel =
      mesh->conductivity == CONDUCTIVITY_DENSITY ? KERNEL_summary_inverse : KERNEL_summary;
  profile_pause();
  Sums sums = global_sums(LAUNCH_ON(&system->grid, kernel, system->c, system->u));
  profile_resume();
  double area = mesh_dx(mesh) * mesh_dy(mesh);
  return (Summary){.volume = area * (double)box_cells(system->grid.mesh),
                   .mass = area * sums.of[0],
                   .energy = area * sums.of[1] * system->unit,
                   .u = area * sums.of[2] * system->unit};
}

void simulation_read_temperature(Simulation *simulation, Box rows, double *temperature) {
  const System *system = &simulation->system;
  field_read(&system->grid, system->u, rows, temperature);
  for (int64_t n = 0, cells = box_cells(rows); n < cells; n++)
    temperature[n] *= system->unit;
}

const SolverSettings *simulation_settings(const Simulation *simulation) {
  return &simulation->system.settings;
}

const char *simulation_stop_formula(const Simulation *simulation) {
  return stop_formula(&simulation->system.settings);
}

Carried simulation_carried(const Simulation *simulation) {
  return (Carried){simulation->system.spectrum, simulation->errors};
}

void simulation_resume(Simulation *simulation, Carried carried) {
  simulation->system.spectrum = carried.spectrum;
  simulation->errors = carried.errors;
}

double simulation_peak_bytes(const Simulation *simulation) {
  (void)simulation; /* nothing is released before it is destroyed */
  return memory_taken();
}

bool simulation_is_staged(const Simulation *simulation) { return simulation->is_staged; }
