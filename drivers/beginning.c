#include "drivers/beginning.h"

#include "drivers/problem_ids.h"
#include "io/fields/checksum.h"
#include "io/fields/replacement.h"
#include "physics/schedule.h"
#include "src/base/memory.h"

/* The oldest format that can describe the run, so that the most programs can read the file. */
static int format_version(const Problem *problem, const FieldHeader *header) {
  const Mesh *mesh = &header->mesh;
  if (header->with_outside || mesh_is_graded(mesh) || schedule_adapts(problem))
    return 3;
  const bool is_plain = mesh_axes(mesh) == 2 && header->fields == BASIC_FIELDS &&
                        !mesh_has_open_side(mesh) && !has_harmonic_mean(mesh, header->fields) &&
                        header->state.heat_added == 0;
  return is_plain ? 1 : 2;
}

/* A checkpoint records the time step and the sides even if no deck gave its cells. */
static bool has_same_conditions(const Problem *problem, const FieldHeader *saved) {
  bool is_same = false;
  for (PreconditionerKind kind = 0; kind < PRECONDITIONER_COUNT; kind++)
    is_same |= saved->spectrum_id == spectrum_id(problem, kind, saved->fields);
  return is_same;
}

static void go_on_from(Context *context, const Problem *problem, const FieldHeader *saved,
                       FieldHeader *now) {
  const char *path = problem->restart_file;
  now->state = saved->state;
  now->range = saved->range;
  if (problem->mesh.is_steady && now->state.step > 0)
    fail(context, TEALEAF_BAD_INPUT,
         "%s is at step %d, and a steady run has only one; --initial starts from its cells", path,
         now->state.step);
  if (schedule_is_over(problem, moment_of(&now->state)))
    fail(context, TEALEAF_BAD_INPUT,
         "%s is at step %d and time %g, where this deck ends; raise end_step or end_time to go on",
         path, now->state.step, now->state.time);
  const bool is_same_problem = saved->problem_id == now->problem_id;
  if (saved->spectrum_id != now->spectrum_id || (!is_same_problem && saved->problem_id != 0))
    now->state.lowest_eigenvalue = now->state.highest_eigenvalue = 0;
  if (is_same_problem)
    return;
  if (saved->problem_id != 0 || !has_same_conditions(problem, saved))
    warn(
        context,
        "%s was made with other states or sides, or another time step, conductivity, face mean, "
        "steadiness or periodicity, than this deck's; the run goes on from the file's temperatures "
        "with what this deck says, and no known answer applies",
        path);
  now->problem_id = 0;
}

/* The problem as tea.out repeats it, with absolute paths. It leaves out a checkpoint of the deck's
 * own states, since a run from step 0 gives the same answer. */
static Problem as_repeated(Context *context, Problem problem, bool follows_deck) {
  bool needs_restart = problem.restart_file && (!follows_deck || problem.initial_file);
  problem.restart_file = needs_restart ? path_resolved(context, problem.restart_file) : NULL;
  problem.initial_file = problem.initial_file ? path_resolved(context, problem.initial_file) : NULL;
  return problem;
}

Beginning *beginning_open(Context *context, const Problem *problem, Box tile) {
  Beginning *beginning = allocate(context, 1, sizeof *beginning);
  beginning->problem = problem;
  FieldHeader *header = &beginning->header;
  StartFile *checkpoint =
      problem->restart_file ? start_file_open_restart(context, problem->restart_file, problem, tile)
                            : NULL;
  const FieldHeader *saved = checkpoint ? start_file_header(checkpoint) : NULL;
  beginning->sources =
      cell_sources_open(context, problem, tile, checkpoint,
                        saved && saved->problem_id == problem_id(problem, saved->fields));

  const unsigned fields = BASIC_FIELDS | cell_sources_materials(&beginning->sources);
  *header =
      (FieldHeader){.mesh = problem->mesh,
                    .with_outside = problem_has_outside(problem) ? problem : NULL,
                    .edges_id = edges_id_of(&problem->mesh),
                    .fields = fields,
                    .imported = beginning->sources.imported,
                    .problem_id = problem_id(problem, fields),
                    .spectrum_id = spectrum_id(problem, problem->solver.preconditioner, fields)};
  if (saved)
    go_on_from(context, problem, saved, header);
  else if (problem->initial_file)
    header->problem_id = 0;
  header->version = format_version(problem, header);
  beginning->follows_deck = beginning->header.problem_id != 0;
  beginning->as_repeated = as_repeated(context, *problem, beginning->follows_deck);
  return beginning;
}

void beginning_start(Beginning *beginning, Job *job) {
  cell_sources_start(&beginning->sources, job);
  const FieldHeader *header = &beginning->header;
  if (beginning->problem->restart_file && !isnan(header->range.lowest))
    job_check(job, tealeaf_resume_range(job->run, &header->range));
  if (beginning->problem->restart_file)
    job_check(job, tealeaf_resume(job->run, &header->state));
}
