/* The field files of a run: the one it starts from, and its dumps, checkpoints and VTK files.
 * Calls are collective over the working ranks, and fail the run themselves. */
#ifndef TEALEAF_DRIVERS_SNAPSHOTS_H
#define TEALEAF_DRIVERS_SNAPSHOTS_H

#include "solvers/simulation.h"
#include "src/problem.h"

typedef struct Snapshots Snapshots;

/* Each is NULL if the command line does not give it. The strings must outlive the Snapshots. */
typedef struct {
  const char *dump, *checkpoint;
  const char *restart, *initial; /* given both, the restart is used */
} SnapshotPaths;

/* Where the time loop begins. */
typedef struct {
  CellSource cells; /* for simulation_load() */
  int step;         /* steps already taken */
  double time;
  bool follows_deck; /* false if the deck's known answer does not apply, as with --initial */
} Start;

/* Opens and checks the file that the run starts from, if any, and proves that every field file can
 * be written and is none of the run's other files. Call it before tea.out is opened.
 * `other_files` ends with NULL, and names the deck, tea.out, the report and so on. `states` paints
 * the deck's states, and is not used with a restart or an initial file. `problem`, `layout` and
 * `states` must outlive the result. */
Snapshots *snapshots_open(SnapshotPaths paths, const char *const *other_files,
                          const Problem *problem, const Layout *layout, CellSource states);
void snapshots_close(Snapshots *snapshots);

/* Not collective. */
Start snapshots_start(const Snapshots *snapshots);

/* Call it after simulation_load(). Restores what the solver carries from step to step, and writes
 * the first frame of each series. */
void snapshots_before_steps(Snapshots *snapshots, Simulation *simulation);

/* Writes the frames and the checkpoint that are due. Returns true if a signal asks the run to stop
 * early: a checkpoint is then written, and a note says how to continue. */
bool snapshots_after_step(Snapshots *snapshots, int step, double time, bool is_last);

/* Writes the file that --dump names, unless a signal stopped the run. */
void snapshots_after_steps(Snapshots *snapshots);

#endif
