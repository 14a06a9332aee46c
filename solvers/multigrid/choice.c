#include "solvers/multigrid/choice.h"

#include <limits.h>

#include "comms/ranks.h"

/* Blocks merge cells whatever their conductivity. That costs little up to the first contrast, and
 * up to the second if the good conductor is one smooth body. */
static const double HARMLESS_CONTRAST = 20, MOST_CONTRAST_OF_A_SIMPLE_BODY = 2000;

/* Aggregates keep their weights in single precision, and may go down to a single node. */
static const double MOST_CONDITION_FOR_AGGREGATES = 1e19;

/* Single precision costs iterations in proportion to A's condition number and, with blocks, to the
 * contrast too. The first limit is on their product, and was measured with blocks on random
 * problems. The second, for aggregates, is estimated from the square of a float's rounding
 * error. */
static const double MOST_STIFFNESS_FOR_FLOATS = 1e11, MOST_CONDITION_FOR_FLOATS = 1e12;

static double contrast_of(const Operator *a) { return a->most_c / a->least_c; }

static double surface_of(const Operator *a) {
  double faces = 0;
  for (int axis = 0; axis < AXES && axis < a->axes; axis++)
    faces += 2.0 * (double)box_cells(a->grid.mesh) / a->grid.mesh.hi[axis];
  return faces;
}

static bool suits_blocks(const Operator *a) {
  const double contrast = contrast_of(a), third = cbrt(contrast);
  if (contrast <= HARMLESS_CONTRAST || contrast > MOST_CONTRAST_OF_A_SIMPLE_BODY)
    return contrast <= HARMLESS_CONTRAST;
  const Sums texture = global_sums(
      a->grid.context, LAUNCH(&a->grid, measure_texture, 0, .c = a->c, .lower = a->least_c * third,
                              .upper = a->most_c / third,
                              .plane = a->axes == AXES ? a->grid.parameters.frame.plane : 0));
  return fmax(fabs(texture.of[0]), fabs(texture.of[1])) <= 1 && texture.of[2] <= surface_of(a);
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

static Levels levels_for(const System *system) {
  const Operator *a = &system->a;
  const Levels wanted = system->settings.levels;
  if (wanted == LEVELS_BLOCKS || (wanted == LEVELS_AUTO && suits_blocks(a)))
    return LEVELS_BLOCKS;
  const char *obstacle = obstacle_to_aggregates(a);
  if (obstacle)
    (wanted == LEVELS_AUTO ? note : warn)(
        system->context, "multigrid's levels are blocks, and not aggregates: %s", obstacle);
  return obstacle ? LEVELS_BLOCKS : LEVELS_AGGREGATES;
}

void choose_cycle(System *system) {
  SolverSettings *settings = &system->settings;
  const double condition = operator_condition(&system->a);
  settings->levels = levels_for(system);
  const bool floats_do = settings->levels == LEVELS_AGGREGATES
                             ? condition <= MOST_CONDITION_FOR_FLOATS
                             : condition * contrast_of(&system->a) <= MOST_STIFFNESS_FOR_FLOATS;
  if (settings->cycle_precision == PRECISION_AUTO)
    settings->cycle_precision = floats_do ? PRECISION_SINGLE : PRECISION_DOUBLE;
}
