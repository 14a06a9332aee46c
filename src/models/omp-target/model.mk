include src/models/common/common.mk

ifndef OMP_TARGET_CC
OMP_TARGET_CC := $(or $(call first_found,nvc amdclang clang-21 clang-20 clang-19),$(HOST_CC))
endif
OMP_TARGET_ARCH ?= $(DEFAULT_OFFLOAD_ARCH)
OMP_TARGET_FAMILY := $(call compiler_family,$(OMP_TARGET_CC))
OMP_TARGET_OPTIONS := $(if $(filter nvidia,$(OMP_TARGET_FAMILY)),-mp=gpu,-fopenmp) \
  $(call offload_$(OMP_TARGET_FAMILY),$(OMP_TARGET_ARCH),$(OMP_TARGET_CC)) $(OMP_TARGET_FLAGS) \
  $(call arithmetic_flags,$(OMP_TARGET_CC))
# Debian keeps clang's runtime off the loader's path.
OMP_TARGET_RUNTIME := $(filter /%, \
  $(shell $(OMP_TARGET_CC) -print-file-name=libomptarget.so 2>/dev/null))

MODELS += omp-target
# gcc 12 uses a GPU's lanes only for simd loops, and crashes on these kernels inside one.
ifneq ($(and $(filter gcc,$(OMP_TARGET_FAMILY)),$(filter-out host,$(OMP_TARGET_ARCH))),)
omp-target_MISSING := for a GPU, OMP_TARGET_CC must name clang, amdclang or nvc
else
omp-target_MISSING := $(call unless_links,$(OMP_TARGET_CC) $(OMP_TARGET_OPTIONS) -x c,omp.h, \
  $(OMP_TARGET_CC) cannot offload OpenMP to $(OMP_TARGET_ARCH))
endif
omp-target_COMMAND = $(OMP_TARGET_CC) $(DIRECTIVE_FLAGS) $(OMP_TARGET_OPTIONS)
omp-target_LIBS = $(foreach file,$(OMP_TARGET_RUNTIME),$(call rpath,$(dir $(file)))) -ldl -lm
$(call add_object,omp-target,src/models/omp-target/model.c)
