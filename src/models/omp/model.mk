# The serial model's source, with threads.
OPENMP_FLAGS ?= -fopenmp

MODELS += omp
omp_MISSING := $(call unless_links,$(HOST_CC) $(OPENMP_FLAGS) -x c,omp.h,$(HOST_CC) lacks OpenMP)
omp_INPUTS = $(wildcard src/models/host/*.[ch])
omp_COMMAND = $(HOST_CC) $(HOST_CFLAGS) $(OPENMP_FLAGS) $(SHARED_FLAGS) \
  $(wildcard src/models/host/*.c) -lm
