/* The hashes by which a restart knows its own problem. Files hold them, so the text that is hashed
 * must never change. Whatever a later release adds is hashed only in the decks that use it. */
#ifndef TEALEAF_DRIVERS_PROBLEM_IDS_H
#define TEALEAF_DRIVERS_PROBLEM_IDS_H

#include "physics/problem.h"

/* `fields` has 1 << field for each that the cells have. */
bool has_harmonic_mean(const Mesh *mesh, unsigned fields);

/* Of all that decides the answer; and of the settings under which A's eigenvalues hold. */
uint64_t problem_id(const Problem *problem, unsigned fields);
uint64_t spectrum_id(const Problem *problem, PreconditionerKind preconditioner, unsigned fields);

#endif
