#include "solvers/multigrid/choice.h"

#include <limits.h>

#include "comms/ranks.h"

/* Blocks merge cells whatever their conductivity. Up to this contrast, that costs little. */
static const double HARMLESS_CONTRAST = 20;

/* Blocks' iterations grow with the decades of contrast, up to a point, times the area between good
 * and poor conductors over that of the mesh's sides. */
static const double MOST_ROUGHNESS = 12, MOST_DECADES = 6;

/* A gap troubles blocks no more than this does, unless it cuts them in two. */
static const double CONTRAST_OF_A_GAP = 100;

/* Aggregates gain a digit in little more than an iteration, which costs as much as three with
 * blocks, or two in double precision. The first iterations allow for their set-up. */
static const Pace SINGLE_BLOCKS = {24, 3.5}, DOUBLE_BLOCKS = {16, 2.3};

/* Aggregates keep their weights in single precision, and may go down to a single node. */
static const double MOST_CONDITION_FOR_AGGREGATES = 1e19;

/* Single precision costs iterations in proportion to A's condition number and, with blocks, to the
 * contrast too. The first limit is on their product, and is where that cancels the gain in bytes on
 * the worst of many problems. The second, for aggregates, is estimated from the square of a float's
 * rounding error. */
static const double MOST_STIFFNESS_FOR_FLOATS = 1e13, MOST_CONDITION_FOR_FLOATS = 1e12;

static double contrast_of(const Operator *a) { return a->most_c / a->least_c; }

static double surface_of(const Operator *a) {
  double faces = 0;
  for (int axis = 0; axis < AXES && axis < a->axes; axis++)
    faces += 2.0 * (double)box_cells(a->grid.mesh) / a->grid.mesh.hi[axis];
  return faces;
}

/* A stored operator has no c, so one is made for the occasion. */
static Sums texture_of(const Operator *a, double least, double contrast) {
  const Grid *grid = &a->grid;
  double *c = a->c;
  if (operator_is_stored(a)) {
    c = field_create(grid, DOUBLES);
    a->add_part(a->maker, PART_CONDUCTIVITY, 1, grid, DOUBLES, c);
    transfer_now(a->halo, (FieldPair){DOUBLES, c, NULL});
  }
  const Sums faces =
      global_sums(grid->context, LAUNCH(grid, measure_texture, a->variant & THREE_D, .c = c,
                                        .least = least, .factor = pow(contrast, 0.25)));
  if (c != a->c)
    device_release(grid->context, c);
  return faces;
}

static bool is_finely_divided(const Operator *a) {
  const double contrast = fmax(contrast_of(a), a->has_gaps ? CONTRAST_OF_A_GAP : 1);
  const Sums faces = texture_of(a, a->has_gaps ? a->most_c / contrast : a->least_c, contrast);
  const double area = fmax(faces.of[0], fmax(faces.of[1], faces.of[2]));
  return fmin(log10(contrast), MOST_DECADES) * area > MOST_ROUGHNESS * surface_of(a);
}

/* Why aggregates cannot be used, or NULL if they can. */
static const char *obstacle_to_aggregates(const Operator *a) {
  if (!(operator_condition(a) <= MOST_CONDITION_FOR_AGGREGATES))
    return "the matrix's condition may exceed 1e19";
  /* Half of a cell's faces leave its block, and there is room for a few more. */
  if (ranks_any(a->grid.context, box_cells(a->grid.parameters.extent) > INT_MAX / (a->axes + 1)))
    return "a rank has too many cells to number their faces";
  return NULL;
}

static Levels levels_for(Choice *choice, const System *system) {
  const Operator *a = &system->a;
  const Levels wanted = system->settings.levels;
  const bool is_mild = contrast_of(a) <= HARMLESS_CONTRAST && !a->has_gaps && !a->is_anisotropic;
  if (wanted == LEVELS_BLOCKS || (wanted == LEVELS_AUTO && is_mild))
    return LEVELS_BLOCKS;
  const char *obstacle = obstacle_to_aggregates(a);
  if (wanted == LEVELS_AUTO && !system->has_dropped_blocks && !a->is_anisotropic &&
      !is_finely_divided(a)) {
    choice->may_drop_blocks = !obstacle;
    return LEVELS_BLOCKS;
  }
  if (obstacle)
    (wanted == LEVELS_AUTO ? note : warn)(
        system->context, "multigrid's levels are blocks, and not aggregates: %s", obstacle);
  return obstacle ? LEVELS_BLOCKS : LEVELS_AGGREGATES;
}

void choose_cycle(Choice *choice, System *system) {
  SolverSettings *settings = &system->settings;
  const double condition = operator_condition(&system->a);
  settings->levels = levels_for(choice, system);
  const bool floats_do = settings->levels == LEVELS_AGGREGATES
                             ? condition <= MOST_CONDITION_FOR_FLOATS
                             : condition * contrast_of(&system->a) <= MOST_STIFFNESS_FOR_FLOATS;
  choice->chooses_precision |= settings->cycle_precision == PRECISION_AUTO;
  if (choice->chooses_precision)
    settings->cycle_precision = floats_do ? PRECISION_SINGLE : PRECISION_DOUBLE;
}

Pace choice_pace(const Choice *choice, const Solve *solve) {
  if (!choice->may_drop_blocks || solve->stop.is_fixed)
    return NO_PACE;
  return solve->system->settings.cycle_precision == PRECISION_DOUBLE ? DOUBLE_BLOCKS
                                                                     : SINGLE_BLOCKS;
}

bool choice_drops_blocks(Choice *choice, Solve *solve) {
  System *system = solve->system;
  if (!choice->may_drop_blocks || !solve_restarts_if_behind(solve))
    return false;
  note(system->context,
       "multigrid's blocks were too slow: after %d iterations of a solve, aggregates took their "
       "place",
       solve->restart.iterations);
  choice->may_drop_blocks = false;
  system->has_dropped_blocks = true;
  system->settings.levels = LEVELS_AGGREGATES;
  return true;
}
