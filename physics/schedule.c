#include "physics/schedule.h"

/* A step may stretch by this much to reach a time that it must end on. */
static const double MOST_STRETCH = 1.05;

/* Within a step, a table may stray from a straight line by so many tolerances of its range. */
static const double MOST_STRAY = 4;

double schedule_snapped(const Problem *problem, double time) {
  const double slack = problem->time_tolerance > 0 ? 0 : schedule_slack(problem, time);
  for (const Table *table = problem->tables; table < problem->tables + problem->table_count;
       table++) {
    const int next = knots_below(table->knots, table->count, time - slack);
    if (table->is_in_time && next + 1 < table->count && table->knots[next].at <= time &&
        table->knots[next + 1].at == table->knots[next].at)
      return table->knots[next].at;
  }
  return time;
}

static double next_frame(const Problem *problem, int frequency, double time) {
  const double timestep = problem->mesh.timestep;
  if (frequency == 0)
    return HUGE_VAL;
  return (floor((time + schedule_slack(problem, time)) / timestep / frequency) + 1) * frequency *
         timestep;
}

double schedule_next_output(const Problem *problem, double time) {
  const double slack = schedule_slack(problem, time);
  const double end = time < problem->end_time - slack ? problem->end_time : HUGE_VAL;
  const double frame = fmin(next_frame(problem, problem->dump_frequency, time),
                            next_frame(problem, problem->visit_frequency, time));
  return frame < end - slack ? frame : end;
}

int schedule_tick(const Problem *problem, Moment now) {
  if (!schedule_adapts(problem))
    return now.step;
  const double ticks = round(now.time / problem->mesh.timestep);
  const bool is_whole =
      fabs(now.time - ticks * problem->mesh.timestep) <= schedule_slack(problem, now.time);
  return is_whole && ticks <= INT_MAX ? (int)ticks : -1;
}

/* Whether the knots from `first` to the one before `end` lie near the line between two points. */
static bool is_nearly_straight(const Knot *first, const Knot *end, Knot from, Knot to,
                               double most) {
  for (const Knot *knot = first; knot < end; knot++) {
    const double line =
        from.value + (to.value - from.value) * (knot->at - from.at) / (to.at - from.at);
    if (fabs(knot->value - line) > most)
      return false;
  }
  return true;
}

/* Stages read a table only at their ends, so a step stops at a jump, and short of any pulse that
 * they could miss. */
static double end_within(const Problem *problem, const Table *table, double time, double end) {
  const Knot *knots = table->knots, *last = knots + table->count;
  const Knot *first = knots + knots_below(knots, table->count, nextafter(time, INFINITY));
  for (const Knot *knot = first; knot + 1 < last && knot->at < end; knot++)
    end = knot[1].at == knot->at ? knot->at : end;
  const Knot from = knot_at(knots, table->count, nextafter(time, INFINITY));
  const double most = MOST_STRAY * problem->time_tolerance * range_width(table->range);
  for (const Knot *beyond = knots + knots_below(knots, table->count, end);
       !is_nearly_straight(first, beyond, from, knot_at(knots, table->count, end), most);) {
    beyond = first + (beyond - first) / 2;
    end = beyond->at;
  }
  return end;
}

static Stride adapted_stride(const Problem *problem, double time, double wanted) {
  const double output = schedule_next_output(problem, time), left = output - time;
  const double whole = left <= MOST_STRETCH * wanted ? output : time + fmin(wanted, left / 2);
  double end = whole;
  for (int n = 0; n < problem->table_count; n++)
    if (problem->tables[n].is_in_time)
      end = end_within(problem, &problem->tables[n], time, end);
  return (Stride){end == time + wanted ? wanted : end - time, end};
}

Stride schedule_stride(const Problem *problem, const TealeafState *state, Moment origin) {
  const double whole = problem->mesh.timestep, left = problem->end_time - state->time;
  if (schedule_adapts(problem))
    return adapted_stride(problem, state->time,
                          state->next_timestep > 0 ? state->next_timestep : whole);
  const double slack = schedule_slack(problem, state->time);
  const bool is_short = left > (state->step > 0 ? slack : 0) && left < whole - slack;
  if (is_short && schedule_shortens(problem))
    return (Stride){left, problem->end_time};
  return (Stride){whole, origin.time + (state->step + 1.0 - origin.step) * whole};
}
