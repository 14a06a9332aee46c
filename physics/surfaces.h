/* The surfaces through which heat enters the body: what holds at each, and what it adds to A, to b
 * and to the residual. Temperatures are in the body's unit. Calls are not collective unless they
 * say. */
#ifndef TEALEAF_PHYSICS_SURFACES_H
#define TEALEAF_PHYSICS_SURFACES_H

#include "physics/body.h"

typedef struct {
  Opening opening;
  Box cells;   /* holds all that touch it, in the grid's axes */
  Law law;     /* at the body's time */
  double leak; /* the conductance of all its faces, as A has it */
} Surface;

typedef struct {
  const Body *body;
  Transfer *halo;
  Surface *of;
  int count;
  int listed; /* those that the deck has. After them may come the pins */
  bool radiate;
  bool leaks_vary; /* in time */
  double coldest;  /* in kelvin: radiation is linearised at no less */
} Surfaces;

/* For each surface, the heat that enters in unit time. */
typedef struct {
  int count;
  double of[MOST_SURFACES];
} Flows;

static inline double largest_flow(const Flows *flows) {
  double largest = 0;
  for (int n = 0; n < flows->count; n++)
    largest = fmax(largest, fabs(flows->of[n]));
  return largest;
}

/* `halo` is one cell deep. The caller may release `of`. */
Surfaces surfaces_create(const Body *body, Transfer *halo);

/* What holds at a surface at some time. The second gives each the law for the body's own. */
Law surface_law(const Surfaces *surfaces, int number, double time);
void surfaces_follow_time(Surfaces *surfaces);

/* Whether any may leak through faces across the axis. */
bool surfaces_leak_along(const Surfaces *surfaces, int axis);

/* Adds factor times the leaks across an axis, or all if that is AXES, to a field on `grid`. */
void surfaces_add_leaks(const Surfaces *surfaces, int axis, double factor, const Grid *grid,
                        Element element, Buffer field);

/* Adds to a box of r what enters cells that are at u, or at 0 if that is NULL. Across a joined
 * side, that is only what the drop drives: A has the rest. */
void surfaces_add_inflow(const Surfaces *surfaces, const double *u, Box box, double *r);

/* Collective. Finds each surface's leak. */
void surfaces_measure_leaks(Surfaces *surfaces);

/* From a sum of A's rows to heat in unit time. */
double as_flow(const Body *body, double sum);

/* Collective. The second gives what adding v to u would add to them. */
void surfaces_flows(const Surfaces *surfaces, double *u, Flows *flows);
void surfaces_flow_changes(const Surfaces *surfaces, double *v, Flows *changes);

/* What would cross them in unit time if the cells on one side were a degree warmer. */
double surfaces_conductance(const Surfaces *surfaces);

/* Of the temperatures that they are given: now, and at any time. */
TealeafRange surfaces_temperatures(const Surfaces *surfaces);
TealeafRange surfaces_temperatures_ever(const Surfaces *surfaces);

/* If they do not, and there is no source, no heat flows in a steady state. Their temperatures can
 * drive it only if the body joins some of them. */
bool surfaces_drive_heat(const Surfaces *surfaces, bool are_joined);

#endif
