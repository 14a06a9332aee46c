/* The field files that a run writes as it goes: frames, checkpoints and the dump. Calls are
 * collective. */
#ifndef TEALEAF_DRIVERS_SNAPSHOTS_H
#define TEALEAF_DRIVERS_SNAPSHOTS_H

#include "drivers/beginning.h"
#include "drivers/options.h"
#include "io/fields/checkpoint_name.h"
#include "io/fields/xdmf_series.h"

typedef struct {
  Job *job;
  const Beginning *beginning;
  const char *dump; /* or NULL */
  CheckpointName checkpoint;
  XdmfSeries dump_series;
  Frames visit_frames;
  bool was_stopped;
} Snapshots;

/* Chooses the files' names, and writes nothing. */
Snapshots *snapshots_open(Job *job, const Options *options, const Beginning *beginning);

/* Writes the first frame of each series, or takes up an earlier run's. */
void snapshots_before_steps(Snapshots *snapshots);

/* Whether the deck asks for a frame or a checkpoint after this step. */
bool snapshots_are_due(const Snapshots *snapshots);

/* Writes the frames and the checkpoint that are due. Returns true if a signal asks the run to stop
 * early: a checkpoint is then written, and a note says how to continue. */
bool snapshots_after_step(Snapshots *snapshots);

/* Writes the file that --dump names, unless a signal stopped the run. */
void snapshots_after_steps(Snapshots *snapshots);

#endif
