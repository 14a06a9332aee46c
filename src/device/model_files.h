/* Finds the models' shared objects, and reads what they export without loading them. Loading one
 * starts its runtime, which may be slow, or may clash with another's. */
#ifndef TEALEAF_SRC_DEVICE_MODEL_FILES_H
#define TEALEAF_SRC_DEVICE_MODEL_FILES_H

#include <limits.h>

#include "src/models/model.h"

enum { MOST_MODELS = 64, MODEL_NAME_BYTES = 64 };

typedef struct {
  char path[PATH_MAX];        /* empty if there is no such file */
  bool is_model;              /* of this build or any other */
  bool is_from_another_build; /* and so has other kernels, or another interface */
  bool has_offer;
  AutoOffer offer;
} ModelFile;

/* NAME.so, from the first of the models' folders that has it. */
ModelFile model_file(const char *name);

typedef struct {
  int count;
  char names[MOST_MODELS][MODEL_NAME_BYTES];
} ModelList;

/* TeaLeaf's own models, built or not, and then all others that the folders hold. */
ModelList model_list(void);

/* TeaLeaf's own alone. NULL after the last. */
const char *model_name(int number);

/* Whether it is one of TeaLeaf's own, or has a file. */
bool model_is_known(const char *name);

#endif
