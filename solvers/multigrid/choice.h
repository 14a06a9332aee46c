/* Multigrid's choice of levels and of precision.
 *
 * Blocks are several times cheaper than aggregates, but may converge slowly. A finely divided
 * medium gets aggregates at once. Any other gets blocks, until a solve shows them to be too slow.
 */
#ifndef TEALEAF_SOLVERS_MULTIGRID_CHOICE_H
#define TEALEAF_SOLVERS_MULTIGRID_CHOICE_H

#include "solvers/linear/solve.h"

/* Starts as zeros. The levels and the precision themselves are in the system's settings. */
typedef struct {
  bool chooses_precision;
  bool may_drop_blocks;
} Choice;

/* Collective. Chooses the kind of levels and the precision, where the settings said `auto`. */
void choose_cycle(Choice *choice, System *system);

/* The pace that a solve must keep, if its blocks are to stay. */
Pace choice_pace(const Choice *choice, const Solve *solve);

/* Whether it fell behind. If so, the settings now say aggregates, and once those are
 * built the solve can go on from where it stopped. */
bool choice_drops_blocks(Choice *choice, Solve *solve);

#endif
