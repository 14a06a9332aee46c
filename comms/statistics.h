/* The profile and the counts of work, across ranks. */
#ifndef TEALEAF_COMMS_STATISTICS_H
#define TEALEAF_COMMS_STATISTICS_H

#include "src/profile.h"

typedef struct {
  const char *name;
  int level; /* of multigrid, or NO_LEVEL */
  bool is_communication;
  int64_t calls;            /* on the rank that made most */
  double least, mean, most; /* seconds on a rank */
  double bytes;             /* moved by all ranks */
} ProfileLine;

/* Collective. Returns how many lines there are; the caller frees them. */
int statistics_profile(ProfileLine **lines);

/* Collective. Each count is that of the rank where it is largest. */
WorkCounts statistics_work(void);

#endif
