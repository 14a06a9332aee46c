/* What a user must be told of a run that ended without an error. */
#ifndef TEALEAF_DRIVERS_CAUTIONS_H
#define TEALEAF_DRIVERS_CAUTIONS_H

#include "io/record.h"

/* An error of this share of the largest temperature in each step of the problem adds up to no
 * warning. */
double harmless_step_error(const Problem *problem);

/* Warns of unconverged steps and of a large error bound, and says if CG did another solver's work.
 */
void give_cautions(const RunRecord *record);

#endif
