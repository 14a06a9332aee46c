#include "io/deck/draft_finish.h"

#include <math.h>
#include <stdio.h>

#include "io/deck/boundary.h"
#include "io/deck/spelling.h"
#include "io/deck/state_checks.h"
#include "io/deck/zones.h"
#include "solvers/list.h"
#include "src/base/memory.h"

static void fill_defaults(Draft *draft, const DeckOptions *options) {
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

  const bool has_end_time = draft_place(draft, "end_time")->source;
  if (!has_end_time && problem->end_step != NO_END_STEP)
    problem->end_time = INFINITY;
  if (!has_end_time && options->is_stepped_by_caller && problem->last_step == LAST_STEP_AUTO)
    problem->last_step = LAST_STEP_WHOLE;
  if (!draft_place(draft, "tl_soft_limit")->source)
    problem->solver.limit_is_soft = !draft_place(draft, "tl_max_iters")->source;
  problem->solver.handover =
      problem->dialect == DIALECT_BRISTOL ? HANDOVER_BRISTOL : HANDOVER_REFERENCE;
  if (draft->values.fixed_iterations) {
    problem->solver.fixed_iterations = true;
    problem->solver.max_iterations = draft->values.fixed_iterations;
  }
}

static void finish_time_tolerance(Draft *draft) {
  const double least = 1e-8, most = 0.1;
  Problem *problem = &draft->values.problem;
  const Place place = *draft_place(draft, "tl_time_tolerance");
  if (problem->time_tolerance == 0)
    return;
  if (problem->time_tolerance < least || problem->time_tolerance > most)
    fail_at(place, "tl_time_tolerance is a share of the temperatures' range, from %g to %g, not %g",
            least, most, problem->time_tolerance);
  if (problem->time_order == 1 && draft_place(draft, "tl_time_order")->source)
    fail_at(place, "tl_time_tolerance takes steps of second order, and tl_time_order is 1");
  problem->time_order = 2;
}

/* Zeros if no file gives the cells. */
static FileContents contents_of_start_file(const Draft *draft, const DeckOptions *options) {
  const Problem *problem = &draft->values.problem;
  const char *path = problem->restart_file ? problem->restart_file : problem->initial_file;
  return options->contents_of && path ? options->contents_of(draft->deck.context, path)
                                      : (FileContents){0};
}

/* For a deck that has no z_cells. A checkpoint of the deck's own states has to suit those. */
static int implied_z_cells(const Draft *draft, Triple file_shape) {
  enum { DEFAULT_Z_CELLS = 10 };
  if (file_shape.along[Z] > 0 && (draft->values.problem.initial_file || draft->state_count == 0))
    return file_shape.along[Z];
  for (int n = 0; n < draft->state_count; n++)
    if (draft->states[n].solid && draft->states[n].state.geometry == GEOMETRY_RECTANGLE)
      return DEFAULT_Z_CELLS;
  return 0;
}

/* Where to point for a fault that two settings share. */
static Place place_of_either(Draft *draft, const char *first, const char *second) {
  Place place = *draft_place(draft, draft_place(draft, first)->source ? first : second);
  return place.source ? place : draft->deck;
}

static bool has_upper_end(Draft *draft, int axis) {
  return draft_place(draft, side_name(2 * axis + 1))->source;
}

/* Sets the upper ends that the deck leaves open. */
static void make_cubes(Draft *draft, double cell_side, int kept_axis) {
  Mesh *mesh = &draft->values.problem.mesh;
  double *const ends[] = {&mesh->xmax, &mesh->ymax, &mesh->zmax};
  for (int axis = 0; axis < AXES && axis < mesh_axes(mesh); axis++)
    if (axis != kept_axis && !has_upper_end(draft, axis))
      *ends[axis] = mesh_limits(mesh, axis).least + cell_side * mesh_cells(mesh).hi[axis];
}

/* The cubes' size comes from the first axis whose end is given, or else from x's default. */
static void finish_cubes(Draft *draft) {
  const Mesh *mesh = &draft->values.problem.mesh;
  int given = X;
  for (int axis = mesh_axes(mesh) - 1; axis >= 0; axis--)
    given = has_upper_end(draft, axis) ? axis : given;
  require_order(place_of_either(draft, side_name(2 * given + 1), side_name(2 * given)), given,
                mesh_limits(mesh, given));
  make_cubes(draft, mesh_cell_side(mesh, given), given);
}

/* A medium's features have a size in cells, so its cells are unit cubes unless the deck says
 * otherwise. */
static void finish_medium(Draft *draft) {
  const Problem *problem = &draft->values.problem;
  if (!problem->medium) {
    if (problem->medium_seed != 1)
      fail_at(*draft_place(draft, "medium_seed"), "medium_seed needs a medium");
    return;
  }
  if (problem->initial_file)
    fail_at(*draft_place(draft, "medium"), "the cells cannot come both from a medium and from %s",
            problem->initial_file);
  make_cubes(draft, 1, AXES);
  if (draft->states)
    note(draft->deck.context, "the medium takes the place of the deck's states");
}

static int default_inner_steps(const Mesh *mesh) {
  const double root = sqrt(sqrt(mesh_cell_count(mesh)));
  return 4 * (int)(mesh_axes(mesh) == 3 ? sqrt(root) : root);
}

static void check_sizes(Draft *draft) {
  const Problem *problem = &draft->values.problem;
  const Mesh *mesh = &problem->mesh;
  double shortest = INFINITY;
  for (int axis = 0; axis < mesh_axes(mesh); axis++) {
    require_order(place_of_either(draft, side_name(2 * axis + 1), side_name(2 * axis)), axis,
                  mesh_limits(mesh, axis));
    shortest =
        fmin(shortest, mesh->edges[axis] ? mesh->least_widths[axis] : mesh_cell_side(mesh, axis));
  }

  if (!isnormal(mesh_cell_volume(mesh)) || !isfinite(mesh->timestep / (shortest * shortest))) {
    char depth[32] = "";
    if (mesh_axes(mesh) == 3)
      snprintf(depth, sizeof depth, " by %g", mesh_dz(mesh));
    fail_at(place_of_either(draft, "xmax", "initial_timestep"),
            "cells of %g by %g%s with a time step of %g are beyond double precision", mesh_dx(mesh),
            mesh_dy(mesh), depth, mesh->timestep);
  }
  if (mesh_cell_count(mesh) > (double)MOST_CELLS_ON_A_SIDE * MOST_CELLS_ON_A_SIDE)
    fail_at(place_of_either(draft, "z_cells", "x_cells"), "a mesh may have at most 2^60 cells");
  if (isinf(problem->end_time) && problem->end_step == NO_END_STEP && !mesh->is_steady)
    fail_at(place_of_either(draft, "end_time", "end_step"),
            "the run needs an end_time or an end_step");
}

static void finish_sides(Draft *draft) {
  Mesh *mesh = &draft->values.problem.mesh;
  const bool is_periodic[] = {mesh->periodic_x, mesh->periodic_y, mesh->periodic_z};
  if (mesh->periodic_z && mesh_axes(mesh) < 3)
    fail_at(*draft_place(draft, "periodic_z"), "periodic_z belongs to a 3D problem; give z_cells");

  static const char *const DROPS[AXES] = {"tl_drop_x", "tl_drop_y", "tl_drop_z"};
  for (int axis = 0; axis < AXES; axis++)
    if (mesh->drops[axis] != 0 && !mesh_wraps(mesh).along[axis])
      fail_at(*draft_place(draft, DROPS[axis]),
              "%s needs periodic_%c, and more than one cell along it", DROPS[axis], 'x' + axis);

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
    boundary_resolve(&mesh->boundaries[side], &draft->tables, place);
  }
}

/* Radiation needs kelvin, and a body that starts below 0 has been given in other degrees. */
static void require_kelvin(const Draft *draft) {
  const Problem *problem = &draft->values.problem;
  for (int n = 0; n < problem->state_count; n++) {
    const State *state = &problem->states[n];
    if (!state->is_outside && (state->energy < 0 || state->surface.temperature.number < 0))
      fail_at(draft->states ? draft->states[n].place : draft->deck,
              "state %d starts below 0, but a surface radiates, so temperatures are in kelvin",
              state->number);
  }
}

static void check_openings(Draft *draft) {
  const Problem *problem = &draft->values.problem;
  const Openings openings = problem_openings(draft->deck.context, problem);
  bool has_temperature = false, radiates = false;
  for (int n = 0, states = 0; n < openings.count; n++) {
    has_temperature |= boundary_has_temperature(openings.of[n].boundary);
    radiates |= !property_is_zero(openings.of[n].boundary->emissivity);
    if (openings.of[n].side < 0 && ++states > MOST_OPEN_STATES)
      fail_at(draft->states[openings.of[n].state].place,
              "a deck may have at most %d outside states that are not insulated", MOST_OPEN_STATES);
  }
  release(openings.of);
  if (radiates)
    require_kelvin(draft);
  if (problem->mesh.is_steady && !has_temperature && !mesh_has_drop(&problem->mesh))
    fail_at(*draft_place(draft, "tl_steady"),
            "tl_steady needs a boundary with a temperature; without one, no single steady state "
            "exists");
}

/* Some decks serve both 2D and 3D runs, but more often z_cells was forgotten. */
static void report_unused_z(Draft *draft) {
  Place place = place_of_either(draft, "zmax", "zmin");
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

/* Beside a file, states that give no material are not used. */
static bool states_give_way_to_file(const Draft *draft) {
  const Problem *problem = &draft->values.problem;
  unsigned given = 0;
  for (int n = 0; n < draft->state_count; n++)
    given |= draft->states[n].state.given;
  return (problem->initial_file || problem->restart_file) && given >> TEALEAF_CONDUCTIVITY == 0;
}

/* A 3D field file may be used with a deck whose states are 2D. */
static bool states_are_for_another_mesh(const Draft *draft) {
  bool has_z = false;
  for (int n = 0; n < draft->state_count; n++)
    has_z |= state_draft_has_z(&draft->states[n]);
  return states_give_way_to_file(draft) && mesh_axes(&draft->values.problem.mesh) == 3 &&
         draft->state_count > 1 && !has_z;
}

static void finish_states(Draft *draft, bool may_lack_states) {
  Problem *problem = &draft->values.problem;
  if (!draft->states &&
      !(may_lack_states || problem->medium || problem->initial_file || problem->restart_file))
    fail_at(draft->deck, "there is no state 1, which fills the mesh");
  if (draft->states && !problem->medium && !states_are_for_another_mesh(draft))
    states_finish(draft->states, draft->state_count, &draft->tables, problem);
  if (mesh_axes(&problem->mesh) < 3)
    report_unused_z(draft);
}

/* A dump has a temperature beside its energy, whatever problem it came from. */
static bool is_family(const Problem *problem, unsigned fields_in_file) {
  const unsigned ours = MATERIAL_FIELDS | 1U << TEALEAF_TEMPERATURE;
  if (has_field(fields_in_file, TEALEAF_ENERGY))
    fields_in_file &= MATERIAL_FIELDS;
  return !((problem_given_fields(problem) | fields_in_file) & ours) &&
         !mesh_has_open_side(&problem->mesh) && !problem_is_body(problem);
}

static void report_unknown_words(const Draft *draft) {
  for (int n = 0; n < min_int(draft->unknown_word_count, MOST_WARNINGS); n++) {
    const UnknownWord *unknown = &draft->unknown_words[n];
    if (draft->strict || !draft->values.problem.is_family)
      refuse_unknown_word(DECK_KEYWORDS, unknown->place, unknown->word);
    warn_at(unknown->place, "unknown word '%.60s' is ignored; the nearest keyword is %s",
            unknown->word, guess_keyword(DECK_KEYWORDS, unknown->word).name);
  }
  if (draft->unknown_word_count > MOST_WARNINGS)
    warn_at(draft->deck, "%d more unknown words are ignored",
            draft->unknown_word_count - MOST_WARNINGS);
}

static void give_notices(const Draft *draft) {
  Context *context = draft->deck.context;
  const Problem *problem = &draft->values.problem;
  if (draft->foreign_solver)
    warn_at(draft->foreign_solver_place, "%s names a solver that this TeaLeaf lacks; %s %s",
            draft->foreign_solver->name, problem->solver.solver->name,
            problem->solver.solver == solver_named(draft->foreign_solver->value)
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

Problem draft_finish(Draft *draft, const DeckOptions *options) {
  Problem *problem = &draft->values.problem;
  fill_defaults(draft, options);
  finish_time_tolerance(draft);
  zones_apply(draft);
  problem->tables = draft->tables.of;
  problem->table_count = draft->tables.count;
  const FileContents file = contents_of_start_file(draft, options);
  if (!draft_place(draft, "z_cells")->source)
    problem->mesh.z_cells = implied_z_cells(draft, file.shape);
  if (problem->solver.inner_steps == 0)
    problem->solver.inner_steps = default_inner_steps(&problem->mesh);
  if (options->has_cubes)
    finish_cubes(draft);
  finish_medium(draft);
  check_sizes(draft);
  finish_sides(draft);
  finish_states(draft, options->may_lack_states);
  check_openings(draft);
  if (draft->values.has_auto_zones)
    zones_fit_boxes(draft);
  entries_finish(&draft->entries, problem);
  problem->is_family = is_family(problem, file.fields);
  report_unknown_words(draft);
  if (!states_give_way_to_file(draft))
    check_states(draft);
  release(draft->states);
  give_notices(draft);
  return *problem;
}

void draft_finish_changes(Draft *draft) {
  check_sizes(draft);
  finish_sides(draft);
  check_openings(draft);
}
