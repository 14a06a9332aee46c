/* Solves with A, multiplies its conductivity by a factor, refreshes the solver, and solves again,
 * for test_refreshing.py.
 *
 *   change_coefficients FACTOR
 *
 * The mesh and the solver are those of tea.in. The right-hand side is the cosine with one half wave
 * along x. For each solve, it prints the answer's size over that of the cosine. */
#include "io/deck/deck.h"
#include "io/deck/text_file.h"
#include "physics/coefficients.h"
#include "physics/conduction.h"
#include "solvers/linear/vectors.h"
#include "solvers/system.h"
#include "tests/programs/bare_context.h"

static void read_cells(void *self, Box box, double *const *fields) {
  const Box *mesh = self;
  for (int64_t n = 0; n < box_cells(box); n++) {
    const int column = box.lo[X] + (int)(n % box_width(box));
    fields[TEALEAF_DENSITY][n] = 1;
    fields[TEALEAF_TEMPERATURE][n] = cos(M_PI * (column + 0.5) / box_width(*mesh));
  }
}

static void solve_and_print(System *system, const Conduction *heat) {
  const Operator *a = &system->a;
  Solve solve = {
      .x = heat->previous, .b = heat->u, .unit = 1, .stop = {STOP_RELATIVE, 1e-14, false}};
  field_clear(&a->grid, DOUBLES, solve.x);
  if (system_solve(system, &solve) != CONVERGED)
    fail(system->context, TEALEAF_FAILED, "it did not converge");
  const double size = sqrt(vector_dot(a, solve.x, solve.x) / vector_dot(a, solve.b, solve.b));
  if (system->context->ranks.rank == 0)
    printf("%.17g\n", size);
}

int main(int argc, char **argv) {
  if (argc != 2)
    return TEALEAF_BAD_INPUT;
  const double factor = strtod(argv[1], NULL);
  Context context;
  bare_context_open(&context, "serial", DEVICE_BY_RANK, true);
  const Problem problem =
      deck_read(text_file_load(&context, "tea.in", DECK_FILE), (DeckOptions){0});
  Box mesh = mesh_cells(&problem.mesh);
  const Layout layout = bare_layout(&context, mesh, mesh_wraps(&problem.mesh));
  const Origins origins = origins_in((CellSource){read_cells, &mesh, 0});
  System system = {.context = &context,
                   .settings = problem.solver,
                   .layout = &layout,
                   .a = conduction_operator(&problem, &problem.mesh, &origins)};
  system_create(&system, conduction_fields(&problem, &system.a, &origins));
  Conduction heat;
  conduction_load(&heat, &problem, &problem.mesh, &system, &origins, first_stage_of(&problem));
  solve_and_print(&system, &heat);

  field_rescale(&system.a.grid, system.a.c, factor, 0);
  system.a.least_c = system.a.most_c = factor;
  coefficients_assemble(&heat);
  system.spectrum = (Spectrum){0, 0};
  system_reset(&system);
  solve_and_print(&system, &heat);
  bare_context_close(&context);
  return 0;
}
