# The serial model's source with threads, and the very same kernels.
OPENMP_FLAGS ?= -fopenmp

MODELS += omp
omp_MISSING := $(call unless_links,$(HOST_CC) $(OPENMP_FLAGS) -x c,omp.h,$(HOST_CC) lacks OpenMP)
omp_INPUTS = src/models/host/model.c src/models/host/bands.h $(HOST_KERNELS)
omp_COMMAND = $(HOST_CC) $(HOST_CFLAGS) $(OPENMP_FLAGS) $(SHARED_FLAGS) src/models/host/model.c $(HOST_KERNELS) -lm
