#include "io/deck/keywords.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/deck/boundary.h"
#include "solvers/list.h"
#include "src/base/list.h"
#include "src/base/text.h"

// clang-format off
static const Choice DIALECTS[] = {{"reference", DIALECT_REFERENCE}, {"bristol", DIALECT_BRISTOL}, {0}};
static const Choice PRECONDITIONERS[] = {
    {"none", PRECONDITIONER_NONE}, {"jac_diag", PRECONDITIONER_DIAGONAL},
    {"jac_block", PRECONDITIONER_BLOCK}, {0}};
static const Choice COEFFICIENTS[] = {
    {"density", CONDUCTIVITY_RECIPROCAL_DENSITY}, {"inverse_density", CONDUCTIVITY_DENSITY}, {0}};
static const Choice STOP_RULES[] = {{"relative", STOP_RELATIVE}, {"absolute", STOP_ABSOLUTE}, {0}};
static const Choice CG_FORMS[] = {
    {"auto", CG_FORM_AUTO}, {"original", CG_FORM_ORIGINAL}, {"classic", CG_FORM_CLASSIC}, {"one-pass", CG_FORM_ONE_PASS}, {"two-step", CG_FORM_TWO_STEP}, {0}};
static const Choice PRECISIONS[] = {
    {"auto", PRECISION_AUTO}, {"single", PRECISION_SINGLE}, {"double", PRECISION_DOUBLE}, {0}};
static const Choice LEVEL_KINDS[] = {
    {"auto", LEVELS_AUTO}, {"blocks", LEVELS_BLOCKS}, {"aggregates", LEVELS_AGGREGATES}, {0}};
static const Choice OVERLAPS[] = {
    {"auto", OVERLAP_AUTO}, {"always", OVERLAP_ALWAYS}, {"never", OVERLAP_NEVER}, {0}};
static const Choice GEOMETRIES[] = {
    {"rectangle", GEOMETRY_RECTANGLE}, {"rectangular", GEOMETRY_RECTANGLE},
    {"circle", GEOMETRY_CIRCLE}, {"circular", GEOMETRY_CIRCLE}, {"point", GEOMETRY_POINT},
    {"cuboid", GEOMETRY_RECTANGLE}, {"sphere", GEOMETRY_CIRCLE}, {0}};
static const Choice MEDIA[] = {
    {"none", MEDIUM_NONE}, {"uniform", MEDIUM_UNIFORM}, {"islands", MEDIUM_ISLANDS}, {"holes", MEDIUM_HOLES},
    {"lognormal", MEDIUM_LOGNORMAL}, {"porous", MEDIUM_POROUS}, {"checkers", MEDIUM_CHECKERS},
    {"layers", MEDIUM_LAYERS}, {0}};
static const Choice FACE_MEANS[] = {
    {"auto", FACE_MEAN_AUTO}, {"arithmetic", FACE_MEAN_ARITHMETIC}, {"harmonic", FACE_MEAN_HARMONIC}, {0}};
static const Choice LAST_STEPS[] = {
    {"auto", LAST_STEP_AUTO}, {"whole", LAST_STEP_WHOLE}, {"short", LAST_STEP_SHORT}, {0}};
static const Choice ZONINGS[] = {{"none", 0}, {"auto", 1}, {0}};
static const Choice SWITCH_VALUES[] = {
    {"true", 1}, {"false", 0}, {"on", 1}, {"off", 0}, {"yes", 1}, {"no", 0}, {"1", 1}, {"0", 0},
    {".true.", 1}, {".false.", 0}, {0}};
static const Choice OR_AUTO[] = {{"auto", 0}, {0}};
static const Choice OR_NO_CELLS[] = {{"none", 0}, {0}};
static const Choice OR_NO_TIME[] = {{"none", INFINITY}, {0}};
static const Choice OR_NO_STEP[] = {{"none", NO_END_STEP}, {0}};

static const char HYDRODYNAMICS[] = "belongs to hydrodynamics, and this TeaLeaf only conducts heat";

#define SETTING(word, type, member, ...) \
  {.name = word, .kind = KEYWORD_##type, .offset = offsetof(DeckValues, member), .fallback = __VA_ARGS__}
#define SIDE(name, number) \
  SETTING("boundary_" name, BOUNDARY, problem.mesh.boundaries[number], "insulated", .is_ours = true, .written = IF_USED)
#define SHORTHAND(word, key, ...) {.name = word, .kind = KEYWORD_SHORTHAND, .setting = key, .value = __VA_ARGS__}
#define FOREIGN_SOLVER(word) \
  {.name = word, .kind = KEYWORD_FOREIGN_SOLVER, .setting = "tl_solver", .value = "multigrid"}
#define NO_EFFECT(pattern) {.name = pattern, .kind = KEYWORD_NO_EFFECT}
#define REFUSED(word, why) {.name = word, .kind = KEYWORD_OTHER_PROBLEM, .reason = why}

const Keyword DECK_KEYWORDS[MOST_KEYWORDS] = {
  SETTING("dialect", CHOICE, problem.dialect, "reference", "bristol", .choices = DIALECTS),
  SETTING("x_cells", INTEGER, problem.mesh.x_cells, "10", .sign = POSITIVE, .most = MOST_CELLS_ON_A_SIDE),
  SETTING("y_cells", INTEGER, problem.mesh.y_cells, "10", .sign = POSITIVE, .most = MOST_CELLS_ON_A_SIDE),
  SETTING("z_cells", INTEGER, problem.mesh.z_cells, "none", .sign = POSITIVE, .most = MOST_CELLS_ON_A_SIDE,
          .choices = OR_NO_CELLS, .written = IN_3D),
  SETTING("xmin", REAL, problem.mesh.xmin, "0"),
  SETTING("xmax", REAL, problem.mesh.xmax, "100"),
  SETTING("ymin", REAL, problem.mesh.ymin, "0"),
  SETTING("ymax", REAL, problem.mesh.ymax, "100"),
  SETTING("zmin", REAL, problem.mesh.zmin, "0", .written = IN_3D),
  SETTING("zmax", REAL, problem.mesh.zmax, "100", .written = IN_3D),
  SETTING("zones", CHOICE, has_auto_zones, "none", .choices = ZONINGS, .is_ours = true, .written = IF_USED),
  SETTING("periodic_x", SWITCH, problem.mesh.periodic_x, "off", .is_ours = true),
  SETTING("periodic_y", SWITCH, problem.mesh.periodic_y, "off", .is_ours = true),
  SETTING("periodic_z", SWITCH, problem.mesh.periodic_z, "off", .is_ours = true, .written = IN_3D),
  SETTING("tl_drop_x", REAL, problem.mesh.drops[X], "0", .is_ours = true, .written = IF_USED),
  SETTING("tl_drop_y", REAL, problem.mesh.drops[Y], "0", .is_ours = true, .written = IF_USED),
  SETTING("tl_drop_z", REAL, problem.mesh.drops[Z], "0", .is_ours = true, .written = IF_USED),
  SIDE("xmin", 0), SIDE("xmax", 1), SIDE("ymin", 2), SIDE("ymax", 3), SIDE("zmin", 4), SIDE("zmax", 5),
  SETTING("medium", CHOICE, problem.medium, "none", .choices = MEDIA, .is_ours = true, .written = IF_USED),
  SETTING("medium_seed", INTEGER, problem.medium_seed, "1", .is_ours = true, .written = IF_USED),
  SETTING("tl_steady", SWITCH, problem.mesh.is_steady, "off", .is_ours = true, .written = IF_USED),
  SETTING("tl_face_mean", CHOICE, problem.mesh.face_mean, "auto", .choices = FACE_MEANS, .is_ours = true, .written = IF_USED),
  SETTING("initial_timestep", REAL, problem.mesh.timestep, "0.1", .sign = POSITIVE),
  SETTING("end_time", REAL, problem.end_time, "10", .sign = NOT_NEGATIVE, .choices = OR_NO_TIME),
  SETTING("end_step", INTEGER, problem.end_step, "none", .choices = OR_NO_STEP),
  SETTING("tl_last_step", CHOICE, problem.last_step, "auto", .choices = LAST_STEPS, .is_ours = true, .written = IF_USED),
  SETTING("tl_time_order", INTEGER, problem.time_order, "1", .sign = POSITIVE, .most = 2, .is_ours = true, .written = UNLESS_ONE),
  SETTING("tl_time_tolerance", REAL, problem.time_tolerance, "0", .sign = NOT_NEGATIVE, .is_ours = true, .written = IF_USED),
  SETTING("tl_coefficient", CHOICE, problem.mesh.conductivity, "density", .choices = COEFFICIENTS, .is_ours = true),
  SETTING("tl_solver", SOLVER, problem.solver.solver, "multigrid", "cg", .is_ours = true),
  SETTING("tl_preconditioner_type", CHOICE, problem.solver.preconditioner, "none", .choices = PRECONDITIONERS),
  SETTING("tl_stop", CHOICE, problem.solver.stop, "relative", "absolute", .choices = STOP_RULES, .is_ours = true),
  SETTING("tl_eps", REAL, problem.solver.eps, "1e-10", "1e-15", "eps", .sign = NOT_NEGATIVE),
  SETTING("tl_max_iters", INTEGER, problem.solver.max_iterations, "1000", "10000", "max_iters", .sign = POSITIVE),
  SETTING("tl_soft_limit", SWITCH, problem.solver.limit_is_soft, "off", .is_ours = true, .written = IF_USED),
  SETTING("tl_fixed_iterations", INTEGER, fixed_iterations, "0", .is_ours = true),
  SETTING("tl_cg_form", CHOICE, problem.solver.cg_form, "auto", .choices = CG_FORMS, .is_ours = true),
  SETTING("tl_ch_cg_presteps", INTEGER, problem.solver.presteps, "25", "30", "presteps"),
  SETTING("tl_ch_cg_epslim", REAL, problem.solver.epslim, "1", "1e-5", "epslim", .sign = NOT_NEGATIVE),
  SETTING("tl_ch_cg_errswitch", SWITCH, problem.solver.errswitch, "off", .bristol_name = "errswitch"),
  SETTING("tl_ppcg_inner_steps", INTEGER, problem.solver.inner_steps, "auto", "10", "ppcg_inner_steps",
          .sign = POSITIVE, .most = 1000000, .choices = OR_AUTO),
  SETTING("tl_multigrid_precision", CHOICE, problem.solver.cycle_precision, "auto", .choices = PRECISIONS, .is_ours = true),
  SETTING("tl_multigrid_levels", CHOICE, problem.solver.levels, "auto", .choices = LEVEL_KINDS, .is_ours = true, .written = IF_USED),
  SETTING("halo_depth", INTEGER, problem.solver.halo_depth, "auto", .sign = POSITIVE, .most = 1000, .choices = OR_AUTO),
  SETTING("tl_overlap", CHOICE, problem.solver.overlap, "auto", .choices = OVERLAPS, .is_ours = true),
  SETTING("tl_reproducible", SWITCH, problem.solver.is_reproducible, "off", NULL, "reproducible", .is_ours = true),
  SETTING("tl_check_result", SWITCH, problem.check_result, "off", "on", "check_result"),
  SETTING("summary_frequency", INTEGER, problem.summary_frequency, "10"),
  SETTING("visit_frequency", INTEGER, problem.visit_frequency, "0"),
  SETTING("dump_frequency", INTEGER, problem.dump_frequency, "0"),
  SETTING("checkpoint_frequency", INTEGER, problem.checkpoint_frequency, "0"),
  SETTING("test_problem", INTEGER, problem.test_problem, "0"),
  SETTING("profiler_on", SWITCH, problem.profiler_on, "off"),
  SETTING("verbose_on", SWITCH, problem.verbose_on, "off"),
  SETTING("reflective_boundary", SWITCH, problem.reflective_boundary, "off"),

  SETTING("initial_file", FILE, problem.initial_file, NULL),
  SETTING("restart_file", FILE, problem.restart_file, NULL),

  {.name = "tl_use_", .kind = KEYWORD_USE_SOLVER, .setting = "tl_solver", .bristol_name = "use_"},
  SHORTHAND("tl_preconditioner_on", "tl_preconditioner_type", "jac_diag", .bristol_name = "preconditioner_on"),
  SHORTHAND("tl_coefficient_density", "tl_coefficient", "density", .bristol_name = "coefficient_density"),
  SHORTHAND("tl_coefficient_inverse_density", "tl_coefficient", "inverse_density",
            .bristol_name = "coefficient_inverse_density"),
  SHORTHAND("tl_coefficient_inverrse_density", "tl_coefficient", "inverse_density",
            .bristol_name = "coefficient_inverrse_density"),

  FOREIGN_SOLVER("use_hypre"), FOREIGN_SOLVER("use_petsc"), FOREIGN_SOLVER("use_trilinos"),
  FOREIGN_SOLVER("use_amgx"), FOREIGN_SOLVER("tl_use_dpcg"),

  NO_EFFECT("use_*_kernels"), NO_EFFECT("use_vector_loops"), NO_EFFECT("cuda_device"),
  NO_EFFECT("opencl_*"), NO_EFFECT("tiles*"), NO_EFFECT("sub_tiles*"), NO_EFFECT("total_tiles"),
  NO_EFFECT("num_chunks*"), NO_EFFECT("tl_solver_type"), NO_EFFECT("coarse_solve_*"),
  NO_EFFECT("profile_solver"), NO_EFFECT("timestep_rise"), NO_EFFECT("max_timestep"),
  NO_EFFECT("hydro_off"), NO_EFFECT("tea_leaf_on"),

  REFUSED("hydro_on", HYDRODYNAMICS), REFUSED("tea_leaf_off", HYDRODYNAMICS),
};

#define MEMBER(word, member, type, ...) \
  {.name = word, .kind = KEYWORD_##type, .offset = offsetof(State, member), __VA_ARGS__}
#define PROPERTY(member, ...) MEMBER(#member, member, __VA_ARGS__)

const Keyword STATE_KEYWORDS[] = {
  [TEALEAF_DENSITY] = PROPERTY(density, REAL, .sign = POSITIVE),
  [TEALEAF_ENERGY] = PROPERTY(energy, REAL, .sign = ANY_SIGN),
  [TEALEAF_TEMPERATURE] = MEMBER("temperature", surface.temperature, PROPERTY, .sign = ANY_SIGN),
  [TEALEAF_CONDUCTIVITY] = PROPERTY(conductivity, PROPERTY, .sign = NOT_NEGATIVE),
  [TEALEAF_CAPACITY] = PROPERTY(capacity, PROPERTY, .sign = POSITIVE),
  [TEALEAF_SOURCE] = PROPERTY(source, PROPERTY, .sign = ANY_SIGN),
  [STATE_CONDUCTIVITY_X] = MEMBER("conductivity_x", conductivity_along[X], PROPERTY, .sign = NOT_NEGATIVE),
  MEMBER("conductivity_y", conductivity_along[Y], PROPERTY, .sign = NOT_NEGATIVE),
  MEMBER("conductivity_z", conductivity_along[Z], PROPERTY, .sign = NOT_NEGATIVE, .written = IN_3D),
  [STATE_OUTSIDE] = MEMBER("outside", is_outside, SWITCH, .sign = ANY_SIGN),
  [STATE_TRANSFER] = MEMBER("transfer", surface.transfer, PROPERTY, .sign = NOT_NEGATIVE),
  [STATE_FLUX] = MEMBER("flux", surface.flux, PROPERTY, .sign = ANY_SIGN),
  [STATE_EMISSIVITY] = MEMBER("emissivity", surface.emissivity, PROPERTY, .sign = NOT_NEGATIVE),
  PROPERTY(geometry, CHOICE, .choices = GEOMETRIES),
  PROPERTY(xmin, REAL, .sign = ANY_SIGN),
  PROPERTY(xmax, REAL, .sign = ANY_SIGN),
  PROPERTY(ymin, REAL, .sign = ANY_SIGN),
  PROPERTY(ymax, REAL, .sign = ANY_SIGN),
  PROPERTY(zmin, REAL, .written = IN_3D),
  PROPERTY(zmax, REAL, .written = IN_3D),
  PROPERTY(radius, REAL, .sign = NOT_NEGATIVE),

  REFUSED("xvel", HYDRODYNAMICS), REFUSED("yvel", HYDRODYNAMICS),
  {0},
};
// clang-format on

const char *const FIRST_WORDS[] = {"state", "boundary", "zone", "contact", "table", "probe", NULL};

_Static_assert(sizeof(StopRule) == sizeof(int), "choices are stored as ints");

const Solver *solver_used_by(const char *word) {
  word += strncasecmp(word, "tl_", 3) == 0 ? 3 : 0;
  return strncasecmp(word, "use_", 4) == 0 ? solver_named(word + 4) : NULL;
}

static bool matches(const Keyword *keyword, const char *word) {
  if (keyword->kind == KEYWORD_USE_SOLVER)
    return solver_used_by(word);
  if (keyword->kind == KEYWORD_NO_EFFECT)
    return fnmatch(keyword->name, word, FNM_CASEFOLD) == 0;
  return strcasecmp(keyword->name, word) == 0 ||
         (keyword->bristol_name && strcasecmp(keyword->bristol_name, word) == 0);
}

const Keyword *keyword_find(const Keyword *table, const char *word) {
  for (const Keyword *keyword = table; keyword->name; keyword++)
    if (matches(keyword, word))
      return keyword;
  return NULL;
}

const Keyword *side_setting(int side) {
  return keyword_find(DECK_KEYWORDS, "boundary_xmin") + side;
}

int side_of(const Keyword *setting) { return (int)(setting - side_setting(0)); }

const Keyword *side_setting_named(Place place, const char *name) {
  for (int side = 0; side < SIDES; side++)
    if (strcasecmp(name, side_name(side)) == 0)
      return side_setting(side);
  fail_at(place, "a boundary's side must be xmin, xmax, ymin, ymax, zmin or zmax, not '%.60s'",
          name);
}

static const Choice *choice_by_word(const Choice *choices, const char *word) {
  for (const Choice *choice = choices; choice && choice->word; choice++)
    if (strcasecmp(choice->word, word) == 0)
      return choice;
  return NULL;
}

static const char *word_by_value(const Choice *choices, double value) {
  for (const Choice *choice = choices; choice && choice->word; choice++)
    if (choice->value == value)
      return choice->word;
  return NULL;
}

const char *choice_word(const char *name, int value) {
  return word_by_value(keyword_find(DECK_KEYWORDS, name)->choices, value);
}

bool is_switch_value(const char *word) { return choice_by_word(SWITCH_VALUES, word); }

bool require_switch(Place place, const char *what, const char *value) {
  const Choice *choice = choice_by_word(SWITCH_VALUES, value ? value : "true");
  if (!choice)
    fail_at(place, "%.60s must be true or false, not '%.60s'", what, value);
  return choice->value != 0;
}

static _Noreturn void refuse_choice(const Choice *choices, Place place, const char *what,
                                    const char *value) {
  const char *list = choices->word;
  for (const Choice *choice = choices + 1; choice->word; choice++)
    list = text_format(place.context, "%s%s%s", list, choice[1].word ? ", " : " or ", choice->word);
  fail_at(place, "%s must be %s, not '%.60s'", what, list, value);
}

static const Solver *checked_solver(Place place, const char *what, const char *value) {
  if (!value || !*value)
    fail_at(place, "%s needs a value", what);
  if (solver_named(value))
    return solver_named(value);
  Choice *names = NULL;
  int count = 0;
  for (const Solver *solver = SOLVERS; solver->name; solver++) {
    LIST_APPEND(place.context, names, count, (Choice){.word = solver->name});
    if (solver->alias)
      LIST_APPEND(place.context, names, count, (Choice){.word = solver->alias});
  }
  LIST_APPEND(place.context, names, count, (Choice){0});
  refuse_choice(names, place, what, value);
}

static double checked_value(const Keyword *setting, Place place, const char *what,
                            const char *value) {
  if (!value || !*value)
    fail_at(place, "%s needs a value", what);
  const Choice *choice = choice_by_word(setting->choices, value);
  if (choice)
    return choice->value;
  if (setting->kind == KEYWORD_CHOICE)
    refuse_choice(setting->choices, place, what, value);
  if (setting->kind == KEYWORD_INTEGER)
    return require_integer(place, what, value, setting->sign == POSITIVE,
                           setting->most ? setting->most : INT_MAX);

  double number = require_real(place, what, value);
  if (setting->sign == POSITIVE && number <= 0)
    fail_at(place, "%s must be greater than 0, not '%.60s'", what, value);
  if (setting->sign == NOT_NEGATIVE && number < 0)
    fail_at(place, "%s must be 0 or more, not '%.60s'", what, value);
  return number;
}

static void store_path(char **member, Place place, const char *what, const char *value) {
  if (!value)
    fail_at(place, "%s needs a value", what);
  release(*member);
  *member = *value ? text_format(place.context, "%s", value) : NULL;
}

const char *keyword_path(const Keyword *keyword, const void *record) {
  return *(char *const *)((const char *)record + keyword->offset);
}

void keyword_store(const Keyword *setting, void *record, Place place, const char *what,
                   const char *value) {
  void *member = (char *)record + setting->offset;
  if (setting->kind == KEYWORD_FILE)
    store_path(member, place, what, value);
  else if (setting->kind == KEYWORD_SOLVER)
    *(const Solver **)member = checked_solver(place, what, value);
  else if (setting->kind == KEYWORD_BOUNDARY)
    *(Boundary *)member = boundary_read(place, side_of(setting), value);
  else if (setting->kind == KEYWORD_SWITCH)
    *(bool *)member = require_switch(place, what, value);
  else if (setting->kind == KEYWORD_PROPERTY)
    *(Property *)member = value && *value == '@'
                              ? property_read(place, what, value)
                              : (Property){checked_value(setting, place, what, value), NULL};
  else if (setting->kind == KEYWORD_REAL)
    *(double *)member = checked_value(setting, place, what, value);
  else
    *(int *)member = (int)checked_value(setting, place, what, value);
}

double keyword_number(const Keyword *setting, const void *record) {
  const void *member = (const char *)record + setting->offset;
  if (setting->kind == KEYWORD_SWITCH)
    return *(const bool *)member;
  if (setting->kind == KEYWORD_BOUNDARY)
    return ((const Boundary *)member)->kind;
  if (setting->kind == KEYWORD_PROPERTY)
    return ((const Property *)member)->number;
  return setting->kind == KEYWORD_REAL ? *(const double *)member : *(const int *)member;
}

Digits keyword_value(const Keyword *setting, const void *record) {
  const void *member = (const char *)record + setting->offset;
  if (setting->kind == KEYWORD_BOUNDARY)
    return boundary_words(member);
  if (setting->kind == KEYWORD_PROPERTY)
    return property_words(*(const Property *)member);
  Digits result;
  if (setting->kind == KEYWORD_SOLVER) {
    snprintf(result.text, sizeof result.text, "%s", (*(const Solver *const *)member)->name);
    return result;
  }
  bool is_switch = setting->kind == KEYWORD_SWITCH;
  double value = keyword_number(setting, record);
  const char *word = word_by_value(is_switch ? SWITCH_VALUES : setting->choices, value);
  if (word)
    snprintf(result.text, sizeof result.text, "%s", word);
  else if (setting->kind == KEYWORD_REAL)
    result = format_real(value);
  else
    snprintf(result.text, sizeof result.text, "%d", (int)value);
  return result;
}

void keyword_copy(const Keyword *setting, void *record, const void *from) {
  const size_t sizes[] = {[KEYWORD_REAL] = sizeof(double),
                          [KEYWORD_PROPERTY] = sizeof(Property),
                          [KEYWORD_CHOICE] = sizeof(int),
                          [KEYWORD_SWITCH] = sizeof(bool)};
  memcpy((char *)record + setting->offset, (const char *)from + setting->offset,
         sizes[setting->kind]);
}

bool keyword_is_written(const Keyword *setting, const DeckValues *values) {
  if (setting->written == IN_3D)
    return mesh_axes(&values->problem.mesh) == 3;
  return setting->written == ALWAYS ||
         keyword_number(setting, values) != (setting->written == UNLESS_ONE);
}

void require_order(Place place, int axis, Limits limits) {
  if (limits.most <= limits.least)
    fail_at(place, "%s (%g) must be greater than %s (%g)", side_name(2 * axis + 1), limits.most,
            side_name(2 * axis), limits.least);
}

DeckValues deck_values_of(const Problem *problem) {
  const SolverSettings *solver = &problem->solver;
  return (DeckValues){*problem,
                      .fixed_iterations = solver->fixed_iterations ? solver->max_iterations : 0};
}
