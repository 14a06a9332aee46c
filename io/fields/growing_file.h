/* A text file that gains one item at a time, at a cost that does not grow, and is whole at every
 * instant. Two copies take turns: the hidden one is brought up to date, and then takes the name. */
#ifndef TEALEAF_IO_FIELDS_GROWING_FILE_H
#define TEALEAF_IO_FIELDS_GROWING_FILE_H

#include <stdio.h>

#include "src/base/context.h"

typedef struct {
  /* Item 0 begins with the file's heading. */
  void (*print_item)(FILE *stream, const void *content, int number);
  const char *ending;
} GrowingForm;

typedef struct GrowingFile GrowingFile;

/* Releasing it removes the copies. */
GrowingFile *growing_file_create(Context *context);

/* Puts a file of `items` items at `path`. Those of earlier calls must not have changed. */
void growing_file_publish(GrowingFile *file, const char *path, GrowingForm form,
                          const void *content, int items);

#endif
