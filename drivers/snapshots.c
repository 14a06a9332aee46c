#include "drivers/snapshots.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "comms/world.h"
#include "drivers/shared_failure.h"
#include "drivers/signals.h"
#include "drivers/start_file.h"
#include "io/field_writer.h"
#include "io/replacement.h"
#include "io/vtk_series.h"
#include "io/xdmf_series.h"
#include "src/text.h"

static const char DEFAULT_CHECKPOINT[] = "tea.checkpoint.h5", DEFAULT_SERIES[] = "tea";

struct Snapshots {
  SnapshotPaths paths;
  const Problem *problem;
  Box tile;
  StartFile *start_file; /* or NULL */
  Start start;
  FieldHeader now;
  Simulation *simulation;
  CheckpointName checkpoint;
  XdmfSeries dump_series;
  Frames visit_frames;
  bool was_stopped;
};

/* Files hold these two hashes, so the text that is hashed must never change. */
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
  return hash;
}

static uint64_t spectrum_id(const Problem *problem) {
  char text[64];
  snprintf(text, sizeof text, "%.17g %d %d", problem->mesh.timestep, problem->mesh.conductivity,
           problem->solver.preconditioner);
  return text_hash(TEXT_HASH_START, text);
}

static bool is_usable(Spectrum spectrum) {
  return spectrum.lowest > 0 && spectrum.lowest < spectrum.highest && isfinite(spectrum.highest);
}

static void open_restart(Snapshots *snapshots) {
  const char *path = snapshots->paths.restart;
  FieldHeader *now = &snapshots->now, saved;
  snapshots->start_file = start_file_open_restart(path, &now->mesh, snapshots->tile, &saved);
  if (saved.step > 0 && problem_is_over(snapshots->problem, saved.step, saved.time))
    fail(STATUS_BAD_INPUT,
         "%s is at step %d and time %g, where this deck ends; raise end_step or end_time to go on",
         path, saved.step, saved.time);
  now->step = saved.step;
  now->time = saved.time;
  now->carried.errors = saved.carried.errors;
  if (saved.spectrum_id == now->spectrum_id && is_usable(saved.carried.spectrum))
    now->carried.spectrum = saved.carried.spectrum;
  if (saved.problem_id != now->problem_id) {
    if (saved.problem_id != 0)
      warn("%s was made with other states, or another time step or conductivity, than this deck's; "
           "the run goes on from the file's cells, and no known answer applies",
           path);
    now->problem_id = 0;
  }
}

static void refuse_overwriting(const char *output, const char *role, const char *other) {
  if (output && other && paths_collide(output, other))
    fail(STATUS_BAD_INPUT, "%s %s would overwrite %s, which this run also uses", role, output,
         other);
}

/* Frames up to `kept_step` are not written again. */
static void protect_from_series(const Snapshots *snapshots, const char *path, int kept_step) {
  if (!path)
    return;
  if (snapshots->problem->dump_frequency) {
    refuse_overwriting(snapshots->dump_series.index, "the index", path);
    if (xdmf_series_step_of(&snapshots->dump_series, path) > kept_step)
      fail(STATUS_BAD_INPUT, "dump_frequency would overwrite %s, which this run also uses", path);
  }
  if (snapshots->problem->visit_frequency && vtk_series_collides(path))
    fail(STATUS_BAD_INPUT, "visit_frequency would overwrite %s, which this run also uses", path);
}

static void protect(const Snapshots *snapshots, const char *path) {
  refuse_overwriting(snapshots->paths.dump, "the dump", path);
  refuse_overwriting(snapshots->paths.checkpoint, "the checkpoint", path);
  protect_from_series(snapshots, path, -1);
}

/* Only a checkpoint may replace the file that the run restarts from. */
static void check_for_collisions(const Snapshots *snapshots, const char *const *other_files) {
  const SnapshotPaths *paths = &snapshots->paths;
  for (; *other_files; other_files++) {
    protect(snapshots, *other_files);
    refuse_overwriting(*other_files, "the file", paths->restart);
    refuse_overwriting(*other_files, "the file", paths->initial);
  }
  protect(snapshots, paths->initial);
  refuse_overwriting(paths->dump, "the dump", paths->restart);
  refuse_overwriting(paths->dump, "the dump", paths->checkpoint);
  protect_from_series(snapshots, paths->restart, snapshots->now.step);
  protect_from_series(snapshots, paths->checkpoint, -1);
  protect_from_series(snapshots, paths->dump, -1);
}

static void warn_unless_replaceable(const char *checkpoint, double bytes) {
  Objection objection = replacement_objection(checkpoint, bytes);
  if (objection.message)
    warn("a signal could not leave a checkpoint, and the run would be lost: %s. --checkpoint names "
         "another place",
         objection.message);
  free(objection.message);
}

static void check_writable(const Snapshots *snapshots, bool checkpoint_is_named) {
  const Problem *problem = snapshots->problem;
  const double bytes = field_file_bytes(&problem->mesh);
  if (snapshots->paths.dump)
    require_replaceable(snapshots->paths.dump, bytes);
  if (checkpoint_is_named || problem->checkpoint_frequency)
    require_replaceable(snapshots->paths.checkpoint, bytes);
  else if (world_rank() == 0)
    warn_unless_replaceable(snapshots->paths.checkpoint, bytes);
  if (problem->dump_frequency)
    require_replaceable(snapshots->dump_series.index, bytes);
  if (problem->visit_frequency)
    require_replaceable(VTK_INDEX, 0);
}

Snapshots *snapshots_open(SnapshotPaths paths, const char *const *other_files,
                          const Problem *problem, const Layout *layout, CellSource states) {
  Snapshots *snapshots = allocate_zeroed(1, sizeof *snapshots);
  snapshots->paths = paths;
  snapshots->checkpoint = checkpoint_name_create(
      paths.checkpoint ? paths.checkpoint : DEFAULT_CHECKPOINT, paths.restart);
  snapshots->paths.checkpoint = snapshots->checkpoint.path;
  snapshots->problem = problem;
  snapshots->tile = layout_tile(layout, world_rank());
  FieldHeader *now = &snapshots->now;
  *now = (FieldHeader){.mesh = problem->mesh,
                       .problem_id = problem_id(problem),
                       .spectrum_id = spectrum_id(problem)};

  if (paths.restart) {
    open_restart(snapshots);
  } else if (paths.initial) {
    snapshots->start_file = start_file_open_initial(paths.initial, &now->mesh, snapshots->tile);
    now->problem_id = 0;
  }
  snapshots->start =
      (Start){snapshots->start_file ? start_file_cells(snapshots->start_file) : states, now->step,
              now->time, now->problem_id != 0};

  if (problem->dump_frequency)
    snapshots->dump_series =
        xdmf_series_create(paths.dump ? paths.dump : DEFAULT_SERIES, &problem->mesh);
  check_for_collisions(snapshots, other_files);
  check_writable(snapshots, paths.checkpoint != NULL);
  MPI_Barrier(world_comm()); /* tea.out is not touched until every rank has accepted its cells */
  return snapshots;
}

void snapshots_close(Snapshots *snapshots) {
  if (snapshots->start_file)
    start_file_close(snapshots->start_file);
  xdmf_series_destroy(&snapshots->dump_series);
  checkpoint_name_destroy(&snapshots->checkpoint);
  frames_destroy(&snapshots->visit_frames);
  free(snapshots);
}

Start snapshots_start(const Snapshots *snapshots) { return snapshots->start; }

static void read_present_cells(void *self, Box rows, double *density, double *temperature) {
  const Snapshots *snapshots = self;
  snapshots->start.cells.read(snapshots->start.cells.self, rows, density, NULL);
  simulation_read_temperature(snapshots->simulation, rows, temperature);
}

static CellSource present_cells(Snapshots *snapshots) {
  return (CellSource){read_present_cells, snapshots};
}

static void write_frames(Snapshots *snapshots, bool dump, bool visit) {
  const CellSource cells = present_cells(snapshots);
  if (dump)
    xdmf_series_add(&snapshots->dump_series, snapshots->now, snapshots->tile, cells);
  if (visit)
    vtk_series_add(&snapshots->visit_frames, snapshots->now, snapshots->tile, cells);
}

void snapshots_before_steps(Snapshots *snapshots, Simulation *simulation) {
  snapshots->simulation = simulation;
  if (snapshots->start_file)
    start_file_release(snapshots->start_file);
  simulation_resume(simulation, snapshots->now.carried);

  struct {
    bool dump, visit;
  } begins = {snapshots->problem->dump_frequency > 0, snapshots->problem->visit_frequency > 0};
  if (snapshots->paths.restart && world_rank() == 0) {
    const int step = snapshots->now.step;
    begins.dump = begins.dump && !xdmf_series_resume(&snapshots->dump_series, step);
    begins.visit = begins.visit && !vtk_series_resume(&snapshots->visit_frames, step);
  }
  MPI_Bcast(&begins, sizeof begins, MPI_BYTE, 0, world_comm());
  write_frames(snapshots, begins.dump, begins.visit);
}

static bool is_due(int frequency, int step, bool is_last) {
  return frequency > 0 && (is_last || step % frequency == 0);
}

/* The word as a shell would need it. */
static char *quoted(const char *word) {
  static const char PLAIN[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:@,";
  if (word[strspn(word, PLAIN)] == '\0')
    return text_format("%s", word);
  char *text = allocate_zeroed(4 * strlen(word) + 3, 1), *end = stpcpy(text, "'");
  for (; *word; word++)
    end = stpcpy(end, *word == '\'' ? "'\\''" : (char[]){*word, '\0'});
  *end = '\'';
  return text;
}

bool snapshots_after_step(Snapshots *snapshots, int step, double time, bool is_last) {
  const Problem *problem = snapshots->problem;
  snapshots->now.step = step;
  snapshots->now.time = time;
  snapshots->now.carried = simulation_carried(snapshots->simulation);

  const char *signal = signal_caught();
  snapshots->was_stopped = signal && !is_last;

  /* The frames go first, so that a run restarted from this checkpoint misses none. */
  write_frames(snapshots, is_due(problem->dump_frequency, step, is_last),
               is_due(problem->visit_frequency, step, is_last));
  if (snapshots->was_stopped || is_due(problem->checkpoint_frequency, step, false))
    checkpoint_write(&snapshots->checkpoint, snapshots->now, snapshots->tile,
                     present_cells(snapshots));
  if (snapshots->was_stopped) {
    char *checkpoint = quoted(snapshots->checkpoint.path);
    note("%s stopped the run after step %d; to continue, repeat the command with --restart %s",
         signal, step, checkpoint);
    free(checkpoint);
  }
  return snapshots->was_stopped;
}

void snapshots_after_steps(Snapshots *snapshots) {
  if (snapshots->paths.dump && !snapshots->was_stopped)
    field_file_write(snapshots->paths.dump, snapshots->now, snapshots->tile,
                     present_cells(snapshots));
}
