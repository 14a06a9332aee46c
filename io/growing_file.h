/* A text file that gains one item at a time, at a cost that does not grow, and is whole at every
 * instant. Two copies take turns: the hidden one is brought up to date, and then takes the name. */
#ifndef TEALEAF_IO_GROWING_FILE_H
#define TEALEAF_IO_GROWING_FILE_H

#include <stdio.h>

typedef struct {
  /* Item 0 begins with the file's heading. */
  void (*print_item)(FILE *stream, const void *content, int number);
  const char *ending;
} GrowingForm;

/* Starts as zeros. */
typedef struct {
  struct GrowingCopy {
    char *path;
    int items;
    long ending_at;
  } copies[2];
  int turn;
} GrowingFile;

/* Puts a file of `items` items at `path`. Those of earlier calls must not have changed. */
void growing_file_publish(GrowingFile *file, const char *path, GrowingForm form,
                          const void *content, int items);
void growing_file_destroy(GrowingFile *file);

#endif
