/* Scripts parse these lines, so their mixture of spaces and tabs must stay. */
#include "io/log/bristol_lines.h"

#include "io/deck/input_text.h"
#include "io/log/log.h"

/* CG's count is apart from the other solver's, and neither is one short. */
static void print_both_counts(Log *output, const SolverSettings *settings,
                              const TealeafResult *result) {
  const Solver *solver = settings->solver;
  const int own = result->iterations - result->cg_iterations;
  if (result->switched)
    log_line(output, TO_BOTH, "Min. eigenvalue: \t%.12e\nMax. eigenvalue: \t%.12e",
             result->lowest_eigenvalue, result->highest_eigenvalue);
  if (solver->traits & HAS_INNER_STEPS)
    log_line(output, TO_BOTH,
             " CG: \t\t\t%d iterations\n %s: %d iterations (%d inner iterations per)",
             result->cg_iterations, solver->label, own, settings->inner_steps);
  else
    log_line(output, TO_BOTH, "CG: \t\t\t%d iterations\n %s: %d iterations (%d estimated)",
             result->cg_iterations, solver->label, own, result->estimated_iterations);
}

void bristol_step_lines(const RunRecord *record) {
  Log *output = record->output;
  const Solver *solver = record->solver.solver;
  if (record->problem->dialect != DIALECT_BRISTOL)
    return;
  const TealeafResult *result = &record->last_step.result;
  log_line(output, TO_BOTH, " Timestep %d", record->last_step.step);
  if (solver->traits & HAS_PRESTEPS)
    print_both_counts(output, &record->solver, result);
  else
    log_line(output, TO_BOTH, " %s: %d iterations", solver->label, printed_iterations(result));
  log_line(output, TO_BOTH, " Wallclock: %.3fs", record->solve_seconds);
  log_line(output, TO_BOTH, " Avg. time per cell: \t%.6e",
           record->solve_seconds / record_cells(record));
  log_line(output, TO_BOTH, " Error: \t\t%.6e", result->measure);
}

void bristol_verdict_lines(const RunRecord *record) {
  Log *output = record->output;
  if (record->problem->dialect != DIALECT_BRISTOL)
    return;
  /* The figures are those of a check that led to the verdict. */
  const Check *check =
      record->known_answer.verdict == record->verdict ? &record->known_answer : &record->reference;
  bool is_checked = record->verdict != VERDICT_UNCHECKED;
  log_line(output, TO_BOTH, " Checking results...");
  if (record->known_answer.source)
    log_line(output, TO_BOTH, " Expected %.15e", record->known_answer.expected_u);
  if (record->failure)
    log_line(output, TO_BOTH, " This run FAILED");
  else
    log_line(output, TO_BOTH, " Actual   %.15e", record->last_summary.sums.u);
  if (is_checked && !record->failure)
    log_line(output, TO_BOTH, " This run %s (Difference is within %.8f%%)",
             verdict_word(record->verdict), 100 * check->difference);
  const Mesh *mesh = &record->problem->mesh;
  log_line(output, TO_BOTH, "Result:\n - Problem: %s@%d\n - Outcome: %s",
           format_counts(mesh_cells(mesh).hi, mesh_axes(mesh), "x").text, record->last_step.step,
           verdict_word(record->verdict));
}
