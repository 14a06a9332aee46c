/* What a user reads of the body as it is now: its sums, its fields, and the temperatures at its
 * probes and surfaces. Calls are collective unless they say not. */
#ifndef TEALEAF_PHYSICS_READINGS_H
#define TEALEAF_PHYSICS_READINGS_H

#include "physics/conduction.h"

TealeafSummary read_summary(const Conduction *heat);

/* The integral of the magnitude of the heat that the cells hold. */
double read_gross_heat(const Conduction *heat);

/* Not collective. Fills a box of a field, in the user's axes: with the density, the conductivity,
 * the capacity, the source or what is outside. */
void read_material(const Conduction *heat, double time, TealeafField field, Box box,
                   double *values);

/* Of one of the first four, by volume. */
double read_mean(const Conduction *heat, double time, TealeafField field);

/* Starts as zeros. The rest is made at the first reading. */
typedef struct {
  TealeafReadings readings;
  TealeafSurface *surfaces;
  TealeafProbe *probes;
  Grid *parts; /* of the tile, that may touch each surface */
  Extremes *extremes;
  Law *laws;
  Buffer laws_on_device;
} Gauges;

/* `flows` are in the user's unit. */
void read_gauges(Gauges *gauges, const Conduction *heat, double time, const Flows *flows);

/* Not collective. After the surfaces have changed. */
void forget_gauges(Gauges *gauges, Context *context);

/* Fills a field as tealeaf_sensitivity() says. It spoils the system's first work field. */
void read_sensitivity(Gauges *gauges, const Conduction *heat, double *values);

#endif
