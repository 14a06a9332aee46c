/* Replacing a file in one step. The new one is written beside it and renamed when it is whole, so
 * that a kill or a full disk leaves the old one as it was. No call is collective. */
#ifndef TEALEAF_IO_FIELDS_REPLACEMENT_H
#define TEALEAF_IO_FIELDS_REPLACEMENT_H

#include <stdbool.h>
#include <stdio.h>

#include "io/fields/partial_file.h"
#include "src/base/context.h"

typedef struct {
  Context *context;
  const char *path; /* as the user gave it */
  char *target;     /* the same with links followed */
  char *folder;
  char *partial;
} Replacement;

/* Only works out the names. `path` must outlive the result. */
Replacement replacement_of(Context *context, const char *path, Author author);
void replacement_destroy(Replacement *replacement);

/* Makes an empty partial file, and returns a descriptor that reads and writes it. */
int replacement_create(const Replacement *replacement);

/* Puts the partial file in the target's place. */
void replacement_commit(const Replacement *replacement);

/* Removes the partial file and fails the run. */
_Noreturn void replacement_fail(const Replacement *replacement, const char *reason);

/* Creates, fills and commits a text file. */
void replace_text_file(Context *context, const char *path,
                       void (*print)(FILE *stream, const void *content), const void *content);

typedef struct {
  TealeafStatus status;
  char *message; /* NULL if there is no objection */
} Objection;

/* Why a file of this size could not be put at `path`. Leaves nothing behind, and clears away
 * what killed runs left there. */
Objection replacement_objection(Context *context, const char *path, double bytes);

/* Renames what a restarted run would replace, as tea.out to tea.until-00005.out, and says so. */
void set_aside(Context *context, const char *path, int step);

/* Whether writing to one path would destroy what is, or will be, at the other. */
bool paths_collide(Context *context, const char *a, const char *b);

/* Whether it names an open stream, as /dev/stdout does, even one that is redirected to a file. */
bool is_a_stream(const char *path);

/* Of a path without its .h5 or .hdf5. */
int hdf5_stem_length(const char *path);

/* An absolute path with links followed, for a file that need not exist. The caller releases it. */
char *path_resolved(Context *context, const char *path);

#endif
