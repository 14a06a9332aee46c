include src/models/common/common.mk

SYCL_CXX ?= icpx
# sm_90, gfx90a and the like, or nothing for SPIR-V, which Intel's runtimes compile.
SYCL_ARCH ?=
SYCL_TARGET = $(patsubst gfx%,amd_gpu_gfx%,$(patsubst sm_%,nvidia_gpu_sm_%,$(or $(SYCL_ARCH),spir64)))
# With a module for each kernel, a run compiles only the kernels that it uses. icpx's default
# arithmetic would reorder sums.
SYCL_OPTIONS ?= -fsycl -fsycl-targets=$(SYCL_TARGET) \
  $(if $(SYCL_ARCH),,-fsycl-device-code-split=per_kernel) \
  $(if $(findstring icpx,$(SYCL_CXX)),-fp-model=precise -Wno-overriding-option)
SYCL_LIB_DIR := $(dir $(shell command -v $(firstword $(SYCL_CXX))))../lib

MODELS += sycl
sycl_MISSING := $(call unless_found,$(SYCL_CXX))
sycl_COMMAND = $(SYCL_CXX) -std=c++17 -O3 -I. $(WARNINGS) $(SYCL_FLAGS) $(SYCL_OPTIONS) -ffp-contract=off \
  $(SHARED_FLAGS)
sycl_LIBS = $(call rpath,$(SYCL_LIB_DIR))
$(call add_object,sycl,src/models/sycl/model.cpp)
