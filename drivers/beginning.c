#include "drivers/beginning.h"

#include <stdio.h>

#include "io/fields/replacement.h"
#include "physics/schedule.h"
#include "src/base/text.h"

static bool has_harmonic_mean(const Mesh *mesh, unsigned fields) {
  return mesh->face_mean == FACE_MEAN_AUTO ? has_field(fields, TEALEAF_CONDUCTIVITY)
                                           : mesh->face_mean == FACE_MEAN_HARMONIC;
}

/* Files hold these two hashes, so the text that is hashed must never change. Whatever a later
 * release adds is hashed only in the decks that use it. */
static uint64_t with_faces(uint64_t hash, const Mesh *mesh, unsigned fields) {
  const char *const marks[] = {mesh->periodic_x ? ";x" : "", mesh->periodic_y ? ";y" : "",
                               mesh->periodic_z && mesh_axes(mesh) == 3 ? ";z" : "",
                               has_harmonic_mean(mesh, fields) ? ";harmonic" : "",
                               mesh->is_steady ? ";steady" : ""};
  for (size_t n = 0; n < sizeof marks / sizeof *marks; n++)
    hash = text_hash(hash, marks[n]);
  for (int side = 0; side < SIDES; side++) {
    const Boundary *b = &mesh->boundaries[side];
    char text[128];
    snprintf(text, sizeof text, ";side %d %d %.17g %.17g %.17g", side, b->kind, b->temperature,
             b->transfer, b->flux);
    hash = text_hash(hash, b->kind == SIDE_INSULATED ? "" : text);
  }
  return hash;
}

static uint64_t with_state(uint64_t hash, const State *s, int axes) {
  char text[256];
  snprintf(text, sizeof text, ";%.17g %.17g %d %.17g %.17g %.17g %.17g %.17g", s->density,
           s->energy, s->geometry, s->xmin, s->ymin, s->xmax, s->ymax, s->radius);
  hash = text_hash(hash, text);
  snprintf(text, sizeof text, " z %.17g %.17g", s->zmin, s->zmax);
  hash = text_hash(hash, axes == 3 ? text : "");
  const double values[CELL_FIELDS] = {
      [TEALEAF_TEMPERATURE] = s->temperature, s->conductivity, s->capacity, s->source};
  for (int field = TEALEAF_TEMPERATURE; field < CELL_FIELDS; field++) {
    snprintf(text, sizeof text, " %s %.17g", dataset_name(field), values[field]);
    hash = text_hash(hash, has_field(s->given, field) ? text : "");
  }
  return hash;
}

static uint64_t problem_id(const Problem *problem, unsigned fields) {
  const Mesh *mesh = &problem->mesh;
  char text[64];
  snprintf(text, sizeof text, "%.17g %d", mesh->timestep, mesh->conductivity);
  uint64_t hash = text_hash(TEXT_HASH_START, text);
  for (int n = 0; n < problem->state_count; n++)
    hash = with_state(hash, &problem->states[n], mesh_axes(mesh));
  snprintf(text, sizeof text, ";medium %d %d", problem->medium, problem->medium_seed);
  return with_faces(text_hash(hash, problem->medium ? text : ""), mesh, fields);
}

static uint64_t spectrum_id(const Problem *problem, PreconditionerKind preconditioner,
                            unsigned fields) {
  char text[64];
  snprintf(text, sizeof text, "%.17g %d %d", problem->mesh.timestep, problem->mesh.conductivity,
           preconditioner);
  return with_faces(text_hash(TEXT_HASH_START, text), &problem->mesh, fields);
}

/* The oldest format that can describe the run, so that the most programs can read the file. */
static int format_version(const FieldHeader *header) {
  const Mesh *mesh = &header->mesh;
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
                    .fields = fields,
                    .imported = beginning->sources.imported,
                    .problem_id = problem_id(problem, fields),
                    .spectrum_id = spectrum_id(problem, problem->solver.preconditioner, fields)};
  if (saved)
    go_on_from(context, problem, saved, header);
  else if (problem->initial_file)
    header->problem_id = 0;
  header->version = format_version(header);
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
