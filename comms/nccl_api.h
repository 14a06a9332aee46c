/* As much of NCCL 2.7 and later, or of RCCL, as is used. It is found at run time, so the build
 * needs neither. */
#ifndef TEALEAF_COMMS_NCCL_API_H
#define TEALEAF_COMMS_NCCL_API_H

#include <stddef.h>

typedef struct {
  char bytes[128];
} NcclId;

/* What GetVersion() gives for 2.8.0. */
enum { NCCL_2_8 = 2800 };

enum { NCCL_SUCCESS = 0, NCCL_BYTES = 0, NCCL_DOUBLES = 8, NCCL_SUM = 0 };

/* F(result, name without its "nccl", parameters) */
#define NCCL_FUNCTIONS(F)                                                                          \
  F(int, GetVersion, (int *code))                                                                  \
  F(int, GetUniqueId, (NcclId * id))                                                               \
  F(int, CommInitRank, (void **comm, int ranks, NcclId id, int rank))                              \
  F(int, CommAbort, (void *comm))                                                                  \
  F(int, CommGetAsyncError, (void *comm, int *error))                                              \
  F(const char *, GetErrorString, (int error))                                                     \
  F(int, GroupStart, (void))                                                                       \
  F(int, GroupEnd, (void))                                                                         \
  F(int, Send, (const void *from, size_t count, int type, int rank, void *comm, void *stream))     \
  F(int, Recv, (void *to, size_t count, int type, int rank, void *comm, void *stream))             \
  F(int, AllReduce,                                                                                \
    (const void *from, void *to, size_t count, int type, int operation, void *comm, void *stream))

#define NCCL_MEMBER(result, name, parameters) result(*name) parameters;
typedef struct {
  NCCL_FUNCTIONS(NCCL_MEMBER)
} NcclApi;

/* An open communicator. */
typedef struct {
  NcclApi api;
  void *comm;
} NcclLink;

#endif
