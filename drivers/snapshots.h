/* The field files that a run writes as it goes: frames, checkpoints and the dump. Calls are
 * collective. */
#ifndef TEALEAF_DRIVERS_SNAPSHOTS_H
#define TEALEAF_DRIVERS_SNAPSHOTS_H

#include "drivers/beginning.h"
#include "drivers/options.h"
#include "drivers/time_limit.h"
#include "io/fields/checkpoint_name.h"
#include "io/fields/xdmf_series.h"

typedef struct {
  Job *job;
  const Beginning *beginning;
  const char *dump; /* or NULL */
  CheckpointName checkpoint;
  XdmfSeries dump_series;
  Frames visit_frames;
  TimeLimit limit;
  bool was_stopped;
} Snapshots;

/* Chooses the files' names, and writes nothing. The program started at `began`. */
Snapshots *snapshots_open(Job *job, const Options *options, const Beginning *beginning,
                          double began);

/* Writes the first frame of each series, or takes up an earlier run's. */
void snapshots_before_steps(Snapshots *snapshots);

/* Whether the deck asks for a frame or a checkpoint after this step. */
bool snapshots_are_due(const Snapshots *snapshots);

/* Not collective. For tealeaf_interrupt_by(): whether this rank has had a signal, or is near the
 * time limit. */
bool snapshots_should_stop(void *snapshots);

/* Writes the frames and the checkpoint that are due. If the run must stop early, it returns what
 * stops it: a checkpoint is then written, and a note says how to continue. Otherwise, NULL. */
const char *snapshots_after_step(Snapshots *snapshots);

/* The same, after a step that was interrupted and undone. */
const char *snapshots_after_interruption(Snapshots *snapshots);

/* Writes the file that --dump names, unless the run was stopped. */
void snapshots_after_steps(Snapshots *snapshots);

/* After a step that failed, and was taken back: a checkpoint of any that this run took before it.
 */
void snapshots_after_failure(Snapshots *snapshots);

#endif
