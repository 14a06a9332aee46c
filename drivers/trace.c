#include "drivers/trace.h"

#include "comms/ranks.h"
#include "drivers/output_checks.h"
#include "drivers/rank_table.h"
#include "io/log/yaml_writer.h"
#include "src/base/clock.h"
#include "src/base/text.h"

/* For all ranks together. An event takes about 100 bytes in the file. */
enum { MOST_EVENTS = 250000, BYTES_AN_EVENT = 100 };

struct Trace {
  Job *job;
  const char *path;
  int room;
  TealeafTrace own;
  double origin; /* when this rank left a barrier, since nodes' clocks differ */
};

Trace *trace_open(Job *job, const char *path) {
  Context *context = &job->context;
  if (!path)
    return NULL;
  require_replaceable(context, path, A_TRACE, (double)MOST_EVENTS * BYTES_AN_EVENT);
  Trace *trace = allocate(context, 1, sizeof *trace);
  *trace = (Trace){job, path, .room = max_int(MOST_EVENTS / context->ranks.size, 1)};
  trace->own.events = allocate(context, trace->room, sizeof(TealeafEvent));
  ranks_agree(context);
  trace->origin = seconds_now();
  return trace;
}

void trace_follow(Trace *trace, double share) {
  if (!trace)
    return;
  trace->own.room = (int)(share * trace->room);
  job_check(trace->job, tealeaf_trace(trace->job->run, &trace->own));
}

static void begin_event(YamlWriter *out, const char *name, const char *phase, int rank) {
  begin_row(out, NULL);
  put_text(out, "name", name);
  put_word(out, "ph", phase);
  put_integer(out, "pid", rank);
  put_integer(out, "tid", rank);
}

/* A viewer shows each rank as a process. */
static void put_rank(YamlWriter *out, Context *context, const RankRecord *rank) {
  begin_event(out, "process_name", "M", rank->rank);
  begin_row(out, "args");
  put_text(out, "name", text_format(context, "rank %d on %s", rank->rank, rank->host));
  end_mapping(out);
  end_mapping(out);
}

/* The format has microseconds. Both ends are rounded to a nanosecond first, so events still nest.
 */
static void put_event(YamlWriter *out, const TealeafEvent *event, int rank) {
  const double began = round(1e9 * event->began), ended = round(1e9 * event->ended);
  begin_event(out, event->name, "X", rank);
  put_real(out, "ts", began / 1e3);
  put_real(out, "dur", (ended - began) / 1e3);
  end_mapping(out);
}

void trace_write(Trace *trace) {
  if (!trace)
    return;
  Context *context = &trace->job->context;
  TealeafTrace *own = &trace->own;
  job_check(trace->job, tealeaf_trace(trace->job->run, NULL));
  for (int n = 0; n < own->count; n++) {
    own->events[n].began -= trace->origin;
    own->events[n].ended -= trace->origin;
  }
  double dropped = (double)own->dropped;
  ranks_sum(context, &dropped, 1);
  if (dropped > 0)
    note(context,
         "the trace has room for %d events on a rank, and leaves out %.0f later ones in all",
         trace->room, dropped);

  const RankTable ranks = rank_table_gather(context, rank_record(trace->job));
  const TealeafEvent *events = ranks_gather(context, own->events, trace->room * sizeof *events);
  if (!events)
    return;
  YamlWriter *out = writer_open_json(context);
  begin_list(out, "traceEvents");
  for (int rank = 0; rank < ranks.count; rank++, events += trace->room) {
    put_rank(out, context, &ranks.of[rank]);
    for (int n = 0; n < trace->room && *events[n].name; n++)
      put_event(out, &events[n], rank);
  }
  end_list(out);
  writer_save(out, trace->path);
}
