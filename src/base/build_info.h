/* Facts about this build, written by make. */
#ifndef TEALEAF_SRC_BASE_BUILD_INFO_H
#define TEALEAF_SRC_BASE_BUILD_INFO_H

extern const char BUILD_VERSION[], BUILD_COMMIT[], BUILD_COMPILER[], BUILD_FLAGS[];

/* Where the models were put, for an executable that has been copied away from them. */
extern const char BUILD_MODEL_FOLDER[];

/* The models whose source is in src/models/, whether they were built or not. */
extern const char *const BUILD_MODELS[];
extern const int BUILD_MODEL_COUNT;

/* The name under which a model of this build exports its Model. */
extern const char BUILD_MODEL_SYMBOL[];

#endif
