/* What a run asks of a programming model, and what it gets. */
#ifndef TEALEAF_SRC_MODELS_REQUEST_H
#define TEALEAF_SRC_MODELS_REQUEST_H

#include <stdbool.h>
#include <stddef.h>

enum { DEVICE_BY_RANK = -1, DEVICE_CPU = -2 };

typedef struct {
  int device; /* a device's number, or one of the above */
  int node_rank;
  int threads;
  bool tuned;
  const char *name; /* if not NULL, only devices whose names hold this are counted */
} DeviceRequest;

typedef struct {
  const char *model;
  char name[256];           /* of the device that runs the kernels */
  char compiler[128];       /* that built the model */
  int number, device_count; /* of the devices that --device N can name */
  int threads;
  unsigned char identity[16]; /* the same in every process that has this GPU; zeros if not known */
  bool is_gpu;                /* after a refusal: there is one, which cannot be used */
  bool shares_host_memory;    /* MPI can read its buffers, and its kernels the host's arrays */
  bool buffers_are_handles;   /* and so mean nothing to MPI or to a caller */
  bool is_asynchronous;       /* a launch returns before its kernel has run */
  bool prefers_classic_cg;    /* the two-sum form is the faster one here */
  bool tuned;                 /* it has tuned kernels, and they are in use */
  size_t free_bytes;          /* on a device with memory of its own; 0 if not known */
} DeviceInfo;

#endif
