# The serial model's source, with threads.
OPENMP_FLAGS ?= -fopenmp

MODELS += omp
omp_MISSING := $(call unless_links,$(HOST_CC) $(OPENMP_FLAGS) -x c,omp.h,$(HOST_CC) lacks OpenMP)
omp_INPUTS = $(wildcard src/models/host/*.[ch])
omp_compile = $(HOST_CC) $(HOST_CFLAGS) $(OPENMP_FLAGS)
omp_COMMAND = $(omp_compile) -fPIC -fvisibility=hidden -c src/models/host/model.c -o $(BUILD)/models/omp.o && \
  $(omp_compile) $(call contracted,$(HOST_CC)) $(SHARED_FLAGS) $(BUILD)/models/omp.o $(HOST_TUNED_SOURCES) -lm
