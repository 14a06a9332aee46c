# The serial model's source with threads, and the very same kernels.
OPENMP_FLAGS ?= -fopenmp

MODELS += omp
omp_MISSING := $(call unless_links,$(HOST_CC) $(OPENMP_FLAGS) -x c,omp.h,$(HOST_CC) lacks OpenMP)
omp_COMMAND = $(HOST_CC) $(HOST_CFLAGS) $(OPENMP_FLAGS) $(SHARED_FLAGS)
omp_LIBS = $(HOST_KERNELS) $(LDFLAGS) -lm
$(call add_object,omp,src/models/host/model.c)
$(MODEL_DIR)/omp.so: $(HOST_KERNELS)
