include src/models/common/common.mk

ifndef OMP_TARGET_CC
OMP_TARGET_CC := $(or $(call first_found,nvc amdclang clang-21 clang-20 clang-19),$(HOST_CC))
endif
OMP_TARGET_ARCH ?= $(DEFAULT_OFFLOAD_ARCH)
OMP_TARGET_OPTIONS := $(if $(filter nvidia,$(call compiler_family,$(OMP_TARGET_CC))),-mp=gpu,-fopenmp) \
  $(call offload_flags,$(OMP_TARGET_CC),$(OMP_TARGET_ARCH)) $(OMP_TARGET_FLAGS)
# Debian keeps clang's runtime off the loader's path.
OMP_TARGET_RUNTIME := $(filter /%,$(shell $(OMP_TARGET_CC) -print-file-name=libomptarget.so 2>/dev/null))

MODELS += omp-target
omp-target_MISSING := $(call unless_links,$(OMP_TARGET_CC) $(OMP_TARGET_OPTIONS) -x c,omp.h, \
  $(OMP_TARGET_CC) cannot offload OpenMP to $(OMP_TARGET_ARCH))
omp-target_INPUTS = $(wildcard src/models/omp-target/*.[ch]) $(COMMON_INPUTS)
omp-target_COMMAND = $(OMP_TARGET_CC) $(DIRECTIVE_FLAGS) $(OMP_TARGET_OPTIONS) \
  src/models/omp-target/model.c $(foreach file,$(OMP_TARGET_RUNTIME),$(call rpath,$(dir $(file)))) \
  -ldl -lm
