/* What only the whole of a deck decides: its defaults, its axes, and whether it makes sense. */
#include <math.h>
#include <stdio.h>

#include "io/deck/boundary.h"
#include "io/deck/draft.h"
#include "src/memory.h"

static void fill_defaults(Draft *draft) {
  Problem *problem = &draft->values.problem;
  bool is_bristol = draft_place(draft, "dialect")->source
                        ? problem->dialect == DIALECT_BRISTOL
                        : draft->has_bristol_word && !draft->has_reference_word;
  for (const Keyword *setting = DECK_KEYWORDS; keyword_is_setting(setting); setting++) {
    const char *fallback =
        is_bristol && setting->bristol_fallback ? setting->bristol_fallback : setting->fallback;
    if (!draft->given[setting - DECK_KEYWORDS].source)
      keyword_store(setting, &draft->values, draft->deck, setting->name, fallback);
  }

  if (is_bristol && problem->end_step != NO_END_STEP && !draft_place(draft, "end_time")->source)
    problem->end_time = INFINITY;
  problem->solver.handover =
      problem->dialect == DIALECT_BRISTOL ? HANDOVER_BRISTOL : HANDOVER_REFERENCE;
  if (draft->values.fixed_iterations) {
    problem->solver.fixed_iterations = true;
    problem->solver.max_iterations = draft->values.fixed_iterations;
  }
}

/* For a deck that has no z_cells. A checkpoint of the deck's own states has to suit those. */
static int implied_z_cells(const Draft *draft, FileShape shape_of) {
  enum { DEFAULT_Z_CELLS = 10 };
  const Problem *problem = &draft->values.problem;
  const char *path = problem->restart_file ? problem->restart_file : problem->initial_file;
  const bool file_decides = shape_of && path && (problem->initial_file || draft->state_count == 0);
  const int in_file = file_decides ? shape_of(draft->deck.context, path).along[Z] : 0;
  if (in_file > 0)
    return in_file;
  for (int n = 0; n < draft->state_count; n++)
    if (draft->states[n].solid && draft->states[n].state.geometry == GEOMETRY_RECTANGLE)
      return DEFAULT_Z_CELLS;
  return 0;
}

/* Its features have a size in cells, so its cells are unit cubes unless the deck says otherwise. */
static void finish_medium(Draft *draft) {
  Problem *problem = &draft->values.problem;
  Mesh *mesh = &problem->mesh;
  double *const ends[] = {&mesh->xmax, &mesh->ymax, &mesh->zmax};
  if (!problem->medium) {
    if (problem->medium_seed != 1)
      fail_at(*draft_place(draft, "medium_seed"), "medium_seed needs a medium");
    return;
  }
  if (problem->initial_file)
    fail_at(*draft_place(draft, "medium"), "the cells cannot come both from a medium and from %s",
            problem->initial_file);
  for (int axis = 0; axis < AXES && axis < mesh_axes(mesh); axis++)
    if (!draft_place(draft, side_name(2 * axis + 1))->source)
      *ends[axis] = mesh_limits(mesh, axis).least + mesh_cells(mesh).hi[axis];
  if (draft->states)
    note(draft->deck.context, "the medium takes the place of the deck's states");
}

static int default_inner_steps(const Mesh *mesh) {
  const double root = sqrt(sqrt(mesh_cell_count(mesh)));
  return 4 * (int)(mesh_axes(mesh) == 3 ? sqrt(root) : root);
}

/* Where to point for a fault that two settings share. */
static Place blame(Draft *draft, const char *first, const char *second) {
  Place place = *draft_place(draft, draft_place(draft, first)->source ? first : second);
  return place.source ? place : draft->deck;
}

static void check_sizes(Draft *draft) {
  const Problem *problem = &draft->values.problem;
  const Mesh *mesh = &problem->mesh;
  double shortest = INFINITY;
  for (int axis = 0; axis < mesh_axes(mesh); axis++) {
    require_order(blame(draft, side_name(2 * axis + 1), side_name(2 * axis)), axis,
                  mesh_limits(mesh, axis));
    shortest = fmin(shortest, mesh_cell_side(mesh, axis));
  }

  if (!isnormal(mesh_cell_volume(mesh)) || !isfinite(mesh->timestep / (shortest * shortest))) {
    char depth[32] = "";
    if (mesh_axes(mesh) == 3)
      snprintf(depth, sizeof depth, " by %g", mesh_dz(mesh));
    fail_at(blame(draft, "xmax", "initial_timestep"),
            "cells of %g by %g%s with a time step of %g are beyond double precision", mesh_dx(mesh),
            mesh_dy(mesh), depth, mesh->timestep);
  }
  if (mesh_cell_count(mesh) > (double)MOST_CELLS_ON_A_SIDE * MOST_CELLS_ON_A_SIDE)
    fail_at(blame(draft, "z_cells", "x_cells"), "a mesh may have at most 2^60 cells");
  if (isinf(problem->end_time) && problem->end_step == NO_END_STEP && !mesh->is_steady)
    fail_at(blame(draft, "end_time", "end_step"), "the run needs an end_time or an end_step");
}

static void check_sides(Draft *draft) {
  const Mesh *mesh = &draft->values.problem.mesh;
  const bool is_periodic[] = {mesh->periodic_x, mesh->periodic_y, mesh->periodic_z};
  if (mesh->periodic_z && mesh_axes(mesh) < 3)
    fail_at(*draft_place(draft, "periodic_z"), "periodic_z belongs to a 3D problem; give z_cells");

  bool has_temperature = false;
  for (int side = 0; side < SIDES; side++) {
    if (mesh->boundaries[side].kind == SIDE_INSULATED)
      continue;
    const Place place = *draft_place(draft, side_setting(side)->name);
    const char *name = side_name(side);
    if (side / 2 >= mesh_axes(mesh))
      fail_at(place, "boundary %s belongs to a 3D problem; give z_cells", name);
    if (is_periodic[side / 2])
      fail_at(place, "%s cannot have a boundary, since periodic_%c joins it to the opposite side",
              name, name[0]);
    has_temperature |= boundary_has_temperature(&mesh->boundaries[side]);
  }
  if (mesh->is_steady && !has_temperature)
    fail_at(*draft_place(draft, "tl_steady"),
            "tl_steady needs a boundary with a temperature; without one, no single steady state "
            "exists");
}

/* Some decks serve both 2D and 3D runs, but more often z_cells was forgotten. */
static void meet_unused_z(Draft *draft) {
  Place place = blame(draft, "zmax", "zmin");
  bool is_given = draft_place(draft, "zmax")->source || draft_place(draft, "zmin")->source;
  for (int n = 0; n < draft->state_count && !is_given; n++) {
    is_given = state_draft_has_z(&draft->states[n]);
    place = draft->states[n].place;
  }
  if (is_given && draft->strict)
    fail_at(place, "zmin and zmax belong to a 3D problem; give z_cells");
  if (is_given)
    warn_at(place, "zmin and zmax are ignored, since the mesh is 2D; z_cells would make it 3D");
}

/* A file's cells take the place of the states, so a 3D file may follow a 2D deck. */
static bool states_are_for_another_mesh(const Draft *draft) {
  const Problem *problem = &draft->values.problem;
  if (!problem->initial_file && !problem->restart_file)
    return false;
  bool has_z = false;
  for (int n = 0; n < draft->state_count; n++)
    has_z |= state_draft_has_z(&draft->states[n]);
  return mesh_axes(&problem->mesh) == 3 && draft->state_count > 1 && !has_z;
}

static void finish_states(Draft *draft, bool may_lack_states) {
  Problem *problem = &draft->values.problem;
  if (!draft->states &&
      !(may_lack_states || problem->medium || problem->initial_file || problem->restart_file))
    fail_at(draft->deck, "there is no state 1, which fills the mesh");
  if (draft->states && !problem->medium && !states_are_for_another_mesh(draft))
    states_finish(draft->states, draft->state_count, problem);
  if (mesh_axes(&problem->mesh) < 3)
    meet_unused_z(draft);
  release(draft->states);
}

static void give_notices(const Draft *draft) {
  Context *context = draft->deck.context;
  const Problem *problem = &draft->values.problem;
  if (draft->unknown_words > MOST_WARNINGS)
    warn_at(draft->deck, "%d more unknown words are ignored", draft->unknown_words - MOST_WARNINGS);
  if (draft->foreign_solver)
    warn_at(draft->foreign_solver_place, "%s names a solver that this TeaLeaf lacks; %s %s",
            draft->foreign_solver->name, choice_word("tl_solver", (int)problem->solver.solver),
            problem->solver.solver == SOLVER_MULTIGRID
                ? "runs in its place"
                : "is chosen later, and runs rather than multigrid");
  if (*draft->without_effect)
    note(context, "these settings of other TeaLeaf ports have no effect: %s",
         draft->without_effect);

  for (int n = 0; n < problem->state_count; n++)
    if (problem->states[n].geometry == GEOMETRY_POINT) {
      note(context,
           "state %d is a point: its cell is painted, which other TeaLeaf codes document but do "
           "not do",
           problem->states[n].number);
      break;
    }
}

Problem draft_finish(Draft *draft, bool may_lack_states, FileShape shape_of) {
  Problem *problem = &draft->values.problem;
  fill_defaults(draft);
  if (!draft_place(draft, "z_cells")->source)
    problem->mesh.z_cells = implied_z_cells(draft, shape_of);
  if (problem->solver.inner_steps == 0)
    problem->solver.inner_steps = default_inner_steps(&problem->mesh);
  finish_medium(draft);
  check_sizes(draft);
  check_sides(draft);
  finish_states(draft, may_lack_states);
  give_notices(draft);
  return *problem;
}
