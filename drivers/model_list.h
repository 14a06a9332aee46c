/* --list-models: each model, its devices, and why any is unusable. */
#ifndef TEALEAF_DRIVERS_MODEL_LIST_H
#define TEALEAF_DRIVERS_MODEL_LIST_H

/* Call it before MPI starts: it forks. */
void models_list(void);

#endif
