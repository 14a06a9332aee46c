/* From a deck, settings and cells to a simulation that can step. */
#include "comms/ranks.h"
#include "io/deck/keywords.h"
#include "io/deck/text_file.h"
#include "library/cells.h"
#include "library/model_choice.h"
#include "physics/time_step.h"
#include "physics/update.h"
#include "solvers/linear/operator_rows.h"
#include "solvers/list.h"
#include "solvers/system.h"
#include "src/base/text.h"

static void require_first_deck(Tealeaf *run, const void *given) {
  REQUIRE(run, given, "the deck is NULL");
  REQUIRE(run, !run->deck.bytes && !run->has_problem,
          "there is one deck, and it comes before the plan");
}

void run_deck_file(Tealeaf *run, const char *path) {
  require_first_deck(run, path);
  run->deck = text_file_load(&run->context, text_format(&run->context, "%s", path), DECK_FILE);
  run->has_deck_file = true;
}

void run_deck_text(Tealeaf *run, const char *text) {
  require_first_deck(run, text);
  run->deck =
      (Text){&run->context, "the deck", text_format(&run->context, "%s", text), strlen(text)};
}

void run_pose(Tealeaf *run, const Problem *problem) {
  require_first_deck(run, problem);
  run->problem = *problem;
  run->problem.solver.solver = solver_named(problem->solver.solver->name); /* in our own list */
  run->has_problem = true;
}

static void parse_deck(Tealeaf *run) {
  if (!run->deck.bytes)
    run_deck_text(run, "*tea *endtea");
  run->deck_options.may_lack_states = true;
  run->deck_options.is_stepped_by_caller = !run->has_deck_file;
  run->problem = deck_read(run->deck, run->deck_options);
  run->has_problem = true;
}

static Triple choose_split(Context *context, Triple wanted, Box mesh, int axes, int row_group) {
  const int ranks = context->ranks.size;
  const Digits cells = format_counts(mesh.hi, axes, " x ");
  if (wanted.along[X] == 0) {
    Triple split = split_choose(mesh, row_group, ranks);
    if (split_ranks(split) < ranks)
      note(context, "a mesh of %s cells cannot use %d ranks; it runs on %d", cells.text, ranks,
           (int)split_ranks(split));
    return split;
  }
  const Digits counts = format_counts(wanted.along, wanted.along[Z] > 1 ? 3 : axes, "x");
  const char *option = worded(context, "--decomposition", "decomposition");
  const double needed = (double)wanted.along[X] * wanted.along[Y] * wanted.along[Z];
  if (wanted.along[Z] > 1 && axes < 3)
    fail(context, TEALEAF_BAD_INPUT, "%s %s divides z, and the mesh is 2D", option, counts.text);
  if (needed != ranks)
    fail(context, TEALEAF_BAD_INPUT, "%s %s needs %.0f ranks, and the job has %d", option,
         counts.text, needed, ranks);
  if (!split_fits(wanted, mesh, row_group))
    fail(context, TEALEAF_BAD_INPUT, "%s %s leaves a rank with none of the %s cells%s", option,
         counts.text, cells.text,
         row_group > 1 ? ", since the rows of a preconditioner's block stay together" : "");
  return wanted;
}

/* Ranks with different settings would make different collective calls, and hang. */
static void require_same_settings(Tealeaf *run, const Problem *problem) {
  const DeckValues values = deck_values_of(problem);
  uint64_t hash =
      text_hash(TEXT_HASH_START, format_counts(run->placement.split.along, AXES, "x").text);
  for (const Keyword *setting = DECK_KEYWORDS; keyword_is_setting(setting); setting++)
    hash = text_hash(text_hash(hash, keyword_value(setting, &values).text), " ");
  REQUIRE(run, !ranks_differ(&run->context, hash), "the ranks were given different settings");
}

void run_plan(Tealeaf *run) {
  Context *context = &run->context;
  if (run->is_planned)
    return;
  REQUIRE(run, !run->has_problem || !run->deck_options.overrides,
          "a problem that is posed takes no keywords");
  if (!run->has_problem)
    parse_deck(run);
  require_same_settings(run, &run->problem);

  const Box mesh = mesh_cells(&run->problem.mesh);
  const int row_group = system_row_group(&run->problem.solver);
  const Triple split =
      choose_split(context, run->placement.split, mesh, mesh_axes(&run->problem.mesh), row_group);
  run->layout = layout_create(context, split, mesh, mesh_wraps(&run->problem.mesh), row_group);
  run->info.mesh = box_for_caller(mesh);
  run->info.tile = box_for_caller(layout_tile(&run->layout, context->ranks.rank));
  memcpy(run->info.ranks, split.along, sizeof split.along);
  run->info.axes = mesh_axes(&run->problem.mesh);
  run->info.row_length = operator_row_length(run->info.axes);
  if (row_group == 1) /* a preconditioner's blocks lie along the user's y */
    layout_swap(&run->layout, axis_for_rows(mesh));
  run->is_planned = true;
}

void run_open(Tealeaf *run) {
  if (run->context.device)
    return;
  run->placement.request.tuned &= !run->problem.solver.is_reproducible;
  if (run->is_planned && run->placement.request.tuned &&
      mesh_is_thin(layout_mesh(&run->layout), run->info.axes)) {
    note(&run->context,
         "the mesh is so thin that portable kernels run, which need less memory around it");
    run->placement.request.tuned = false;
  }
  model_choose(&run->context, run->placement.model, run->placement.request);
  const DeviceInfo *device = device_info(&run->context);
  TealeafInfo *info = &run->info;
  info->model = device->model;
  info->device = device->name;
  info->compiler = device->compiler;
  info->device_number = device->number;
  info->device_count = device->device_count;
  info->threads = device->threads;
  info->is_gpu = device->is_gpu;
  info->is_tuned = device->tuned;
  memcpy(info->device_identity, device->identity, sizeof info->device_identity);
}

static void choose_face_mean(Tealeaf *run) {
  if (run->chooses_face_mean)
    run->problem.mesh.face_mean =
        run->origins.of[TEALEAF_CONDUCTIVITY].kind ? FACE_MEAN_HARMONIC : FACE_MEAN_ARITHMETIC;
}

void run_start(Tealeaf *run) {
  Context *context = &run->context;
  REQUIRE(run, !run->is_started, "the simulation has started already");
  run_plan(run);
  run_open(run);
  const Origins origins = run->origins = origins_at_start(run);
  run->chooses_face_mean = run->problem.mesh.face_mean == FACE_MEAN_AUTO;
  choose_face_mean(run);
  REQUIRE(run, !run->problem.solver.is_reproducible || !run->info.is_tuned,
          "tl_reproducible must be planned before tealeaf_open");
  run->placement.transport.overlap = run->problem.solver.overlap;
  transport_open(context, run->placement.transport, &run->layout);
  run->simulation.problem = &run->problem;
  simulation_start(&run->simulation, context, &run->layout, &origins);
  time_step_prepare(&run->simulation);
  ranks_agree(context);
  run->info.is_staged = context->transport->is_staged;
  run->info.transport = context->transport->carrier->name;
  run->info.loops_back = context->ranks.loops_back;
  run->info.stop_formula =
      run->simulation.system.method->formulas[run->problem.solver.stop == STOP_ABSOLUTE];
  run->is_started = true;
  forget_given(run);
}

void run_update(Tealeaf *run) {
  Context *context = &run->context;
  REQUIRE(run, run->is_started, "the simulation has not started: call tealeaf_start first");
  REQUIRE(run, !run->has_bad_change, "nothing is updated, since one of the changes was refused");
  const Problem changed = deck_changed(context, &run->problem, run->changes, run->change_count);
  require_same_settings(run, &changed);
  const Origins given = origins_given(run);
  Origins all = run->origins;
  for (int field = 0; field < CELL_FIELDS; field++)
    all.of[field] = given.of[field].kind ? given.of[field] : all.of[field];
  all.of[TEALEAF_ENERGY].kind = FROM_NOWHERE;
  update_load(&run->simulation, &given, &all);

  const Mesh before = run->problem.mesh;
  run->problem = changed;
  run->origins = all;
  choose_face_mean(run);
  run->balance = (Balance){0};
  update_apply(&run->simulation, &before, &given, &all);
}

void run_forget_changes(Tealeaf *run) {
  forget_given(run);
  for (int n = 0; n < run->change_count; n++) {
    release((char *)run->changes[n].keyword);
    release((char *)run->changes[n].value);
  }
  run->change_count = 0;
}
