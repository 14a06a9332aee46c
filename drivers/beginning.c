#include "drivers/beginning.h"

#include <stdio.h>

#include "io/fields/replacement.h"
#include "src/text.h"

/* Files hold these two hashes, so the text that is hashed must never change. */
static uint64_t with_periodicity(uint64_t hash, const Mesh *mesh) {
  return text_hash(text_hash(hash, mesh->periodic_x ? ";x" : ""), mesh->periodic_y ? ";y" : "");
}

static uint64_t problem_id(const Problem *problem) {
  const Mesh *mesh = &problem->mesh;
  char text[256];
  snprintf(text, sizeof text, "%.17g %d", mesh->timestep, mesh->conductivity);
  uint64_t hash = text_hash(TEXT_HASH_START, text);
  for (int n = 0; n < problem->state_count; n++) {
    const State *s = &problem->states[n];
    snprintf(text, sizeof text, ";%.17g %.17g %d %.17g %.17g %.17g %.17g %.17g", s->density,
             s->energy, s->geometry, s->xmin, s->ymin, s->xmax, s->ymax, s->radius);
    hash = text_hash(hash, text);
  }
  return with_periodicity(hash, mesh);
}

static uint64_t spectrum_id(const Problem *problem) {
  char text[64];
  snprintf(text, sizeof text, "%.17g %d %d", problem->mesh.timestep, problem->mesh.conductivity,
           problem->solver.preconditioner);
  return with_periodicity(text_hash(TEXT_HASH_START, text), &problem->mesh);
}

static void open_restart(Context *context, Beginning *beginning, Box tile) {
  const char *path = beginning->problem->restart_file;
  FieldHeader *now = &beginning->header, saved;
  beginning->file = start_file_open_restart(context, path, &now->mesh, tile, &saved);
  now->state = saved.state;
  if (problem_is_over(beginning->problem, now->state.step, now->state.time))
    fail(context, TEALEAF_BAD_INPUT,
         "%s is at step %d and time %g, where this deck ends; raise end_step or end_time to go on",
         path, now->state.step, now->state.time);
  if (saved.spectrum_id != now->spectrum_id)
    now->state.lowest_eigenvalue = now->state.highest_eigenvalue = 0;
  if (saved.problem_id != now->problem_id) {
    if (saved.problem_id != 0)
      warn(context,
           "%s was made with other states, or another time step, conductivity or periodicity, than "
           "this deck's; "
           "the run goes on from the file's cells, and no known answer applies",
           path);
    now->problem_id = 0;
  }
}

/* A checkpoint of the deck's own states need not be named: the run from its start ends the same. */
static Problem as_repeated(Context *context, Problem problem, bool follows_deck) {
  bool needs_restart = problem.restart_file && (!follows_deck || problem.initial_file);
  problem.restart_file = needs_restart ? path_resolved(context, problem.restart_file) : NULL;
  problem.initial_file = problem.initial_file ? path_resolved(context, problem.initial_file) : NULL;
  return problem;
}

Beginning *beginning_open(Context *context, const Problem *problem, Box tile) {
  Beginning *beginning = allocate(context, 1, sizeof *beginning);
  beginning->problem = problem;
  beginning->header = (FieldHeader){.mesh = problem->mesh,
                                    .problem_id = problem_id(problem),
                                    .spectrum_id = spectrum_id(problem)};
  if (problem->restart_file) {
    open_restart(context, beginning, tile);
  } else if (problem->initial_file) {
    beginning->file = start_file_open_initial(context, problem->initial_file, &problem->mesh, tile);
    beginning->header.problem_id = 0;
  }
  beginning->cells = beginning->file ? start_file_cells(beginning->file) : problem_cells(problem);
  beginning->follows_deck = beginning->header.problem_id != 0;
  beginning->as_repeated = as_repeated(context, *problem, beginning->follows_deck);
  return beginning;
}

static void give_cells(void *user, TealeafBox box, double *const *fields) {
  const CellSource *cells = user;
  cells->read(cells->self, box_from(box), fields);
}

void beginning_start(Beginning *beginning, const Client *client) {
  tealeaf_give_by(client->run, give_cells, &beginning->cells, beginning->cells.materials);
  client_check(client, tealeaf_start(client->run));
  if (beginning->problem->restart_file)
    client_check(client, tealeaf_resume(client->run, &beginning->header.state));
  if (beginning->file)
    start_file_release(beginning->file);
}
