/* From a deck, settings and cells to a simulation that can step. */
#include "comms/model_choice.h"
#include "comms/ranks.h"
#include "io/deck/keywords.h"
#include "io/deck/text_file.h"
#include "library/run.h"
#include "solvers/conduction.h"
#include "solvers/system.h"
#include "src/text.h"

static void require_first_deck(Tealeaf *run, const char *given) {
  REQUIRE(run, given, "the deck is NULL");
  REQUIRE(run, !run->deck.bytes && !run->is_planned,
          "there is one deck, and it comes before the plan");
}

void run_deck_file(Tealeaf *run, const char *path) {
  require_first_deck(run, path);
  run->deck = text_file_load(&run->context, text_format(&run->context, "%s", path), DECK_FILE);
}

void run_deck_text(Tealeaf *run, const char *text) {
  require_first_deck(run, text);
  run->deck =
      (Text){&run->context, "the deck", text_format(&run->context, "%s", text), strlen(text)};
}

static Triple choose_split(Context *context, Triple wish, Box mesh, int row_group) {
  const int ranks = context->ranks.size, px = wish.along[X], py = wish.along[Y];
  if (px == 0) {
    Triple split = split_choose(mesh, row_group, ranks);
    if (split_ranks(split) < ranks)
      note(context, "a mesh of %d x %d cells cannot use %d ranks; it runs on %d", mesh.hi[X],
           mesh.hi[Y], ranks, (int)split_ranks(split));
    return split;
  }
  if (split_ranks(wish) != ranks)
    fail(context, TEALEAF_BAD_INPUT, "--decomposition %dx%d needs %.0f ranks, and the job has %d",
         px, py, (double)split_ranks(wish), ranks);
  if (!split_fits(wish, mesh, row_group))
    fail(context, TEALEAF_BAD_INPUT,
         "--decomposition %dx%d leaves a rank with none of the %d x %d cells%s", px, py, mesh.hi[X],
         mesh.hi[Y],
         row_group > 1 ? ", since the rows of a preconditioner's block stay together" : "");
  return wish;
}

/* Ranks that differed would wait for one another for ever. */
static void require_same_settings(Tealeaf *run) {
  const DeckValues values = deck_values_of(&run->problem);
  uint64_t hash = TEXT_HASH_START + run->placement.split.along[X];
  for (const Keyword *setting = DECK_KEYWORDS; keyword_is_setting(setting); setting++)
    hash = text_hash(text_hash(hash, keyword_value(setting, &values).text), " ");
  REQUIRE(run, !ranks_differ(&run->context, hash), "the ranks were given different settings");
}

void run_plan(Tealeaf *run) {
  Context *context = &run->context;
  if (run->is_planned)
    return;
  if (!run->deck.bytes)
    run_deck_text(run, "*tea *endtea");
  run->deck_options.may_lack_states = true;
  run->problem = deck_read(run->deck, run->deck_options);
  require_same_settings(run);

  const Box mesh = mesh_cells(&run->problem.mesh);
  const int row_group = system_row_group(&run->problem.solver);
  const Triple split = choose_split(context, run->placement.split, mesh, row_group);
  run->layout = layout_create(context, split, mesh, mesh_wraps(&run->problem.mesh), row_group);
  run->info.mesh = box_for_caller(mesh);
  run->info.tile = box_for_caller(layout_tile(&run->layout, context->ranks.rank));
  memcpy(run->info.ranks, split.along, sizeof split.along);
  run->info.row_length = operator_row_length(conduction_operator(&run->problem.mesh).axes);
  run->is_planned = true;
}

void run_open(Tealeaf *run) {
  if (run->context.device)
    return;
  run->placement.request.tuned &= !run->problem.solver.is_reproducible;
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
}

void run_give(Tealeaf *run, TealeafField field, const double *values) {
  REQUIRE(run, !run->is_started, "cells are given before tealeaf_start");
  REQUIRE(run, (unsigned)field <= TEALEAF_TEMPERATURE, "there is no field number %d", (int)field);
  REQUIRE(run, values || (run->is_planned && box_is_empty(box_from(run->info.tile))), NO_ARRAY);
  run->given[field] = values;
}

void run_give_by(Tealeaf *run, TealeafSource source, void *user) {
  REQUIRE(run, !run->is_started, "cells are given before tealeaf_start");
  run->source = source;
  run->source_user = user;
}

static void read_from_source(void *self, Box box, double *density, double *temperature) {
  const Tealeaf *run = self;
  double *const fields[] = {[TEALEAF_DENSITY] = density, [TEALEAF_TEMPERATURE] = temperature};
  run->source(run->source_user, box_for_caller(box), fields);
}

/* The box is whole rows of the tile. */
static void read_from_arrays(void *self, Box box, double *density, double *temperature) {
  const Tealeaf *run = self;
  const double *energy = run->given[TEALEAF_ENERGY];
  const Index first = index_in(frame_of(box_from(run->info.tile)), box.lo[X], box.lo[Y], box.lo[Z]);
  for (int64_t n = 0, cells = box_cells(box); n < cells; n++) {
    density[n] = run->given[TEALEAF_DENSITY][first + n];
    temperature[n] =
        energy ? density[n] * energy[first + n] : run->given[TEALEAF_TEMPERATURE][first + n];
  }
}

static CellSource cells_of(Tealeaf *run) {
  const Problem *problem = &run->problem;
  const double *const *given = run->given;
  const bool has_heat = given[TEALEAF_ENERGY] || given[TEALEAF_TEMPERATURE];
  const bool has_arrays = ranks_any(&run->context, given[TEALEAF_DENSITY] || has_heat);
  if (run->source || box_is_empty(box_from(run->info.tile)))
    return (CellSource){read_from_source, run};
  if (has_arrays) {
    REQUIRE(run, given[TEALEAF_DENSITY] && has_heat,
            "every rank must give the density, and the energy or the temperature");
    return (CellSource){read_from_arrays, run};
  }
  REQUIRE(run, !problem->initial_file && !problem->restart_file,
          "the deck takes its cells from %s, and the library reads no field files; give the cells "
          "as arrays",
          problem->restart_file ? problem->restart_file : problem->initial_file);
  REQUIRE(run, problem->state_count > 0, "there are no cells: give a deck with states, or arrays");
  return problem_cells(problem);
}

void run_start(Tealeaf *run) {
  Context *context = &run->context;
  REQUIRE(run, !run->is_started, "the simulation has started already");
  run_plan(run);
  const CellSource cells = cells_of(run);
  run_open(run);
  REQUIRE(run, !run->problem.solver.is_reproducible || !run->info.is_tuned,
          "tl_reproducible must be planned before tealeaf_open");
  run->placement.transport.overlap = run->problem.solver.overlap;
  transport_open(context, run->placement.transport, &run->layout);
  run->simulation.problem = &run->problem;
  simulation_start(&run->simulation, context, &run->layout, cells);
  ranks_agree(context);
  run->info.is_staged = context->transport->is_staged;
  run->info.transport = context->transport->carrier->name;
  run->info.loops_back = context->ranks.loops_back;
  run->info.stop_formula =
      run->simulation.system.method->formulas[run->problem.solver.stop == STOP_ABSOLUTE];
  run->is_started = true;
}
