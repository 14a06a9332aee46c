# What the fragments of several models share.
COMMON_INPUTS := $(wildcard src/models/common/*.h*)
first_found = $(firstword $(foreach name,$(1),$(if $(call unless_found,$(name)),,$(name))))
first_file = $(firstword $(wildcard $(1)))
rpath = -Xlinker -rpath -Xlinker $(abspath $(1))

GNU_STYLE_FLAGS = $(WARNINGS) -ffp-contract=fast -fno-math-errno -fvisibility=hidden
HOST_SIMD_FLAGS = -fopenmp-simd -DTEALEAF_HOST_SIMD $(ARCH_FLAGS)
CXXFLAGS ?= -O3
HOST_CXX_COMMAND = $(CXX) -std=c++17 -I. $(GNU_STYLE_FLAGS) $(HOST_SIMD_FLAGS) $(CXXFLAGS) \
  $(SHARED_FLAGS)

# Kokkos and RAJA say in a header which back end they were built for.
# $(call backend_of,HEADER,PREFIX) is CUDA, HIP, OPENMP or SERIAL.
backend_of = $(firstword $(foreach name,CUDA HIP OPENMP, \
  $(if $(shell grep -sx '.define $(2)_ENABLE_$(name)' $(1) </dev/null),$(name))) SERIAL)
BACKEND_COMMAND_SERIAL = $(HOST_CXX_COMMAND)
BACKEND_COMMAND_OPENMP = $(HOST_CXX_COMMAND) $(OPENMP_FLAGS)
BACKEND_COMMAND_CUDA = $(NVCC) $(NVCC_FLAGS) -DTEALEAF_CUDA --extended-lambda \
  --expt-relaxed-constexpr -shared -x cu
BACKEND_COMMAND_HIP = $(HIP_COMMAND_amd)

# The directive models. $(call offload_flags,COMPILER,ARCH), where ARCH is as in sm_90 or gfx90a, or
# is native or host.
DEFAULT_OFFLOAD_ARCH := $(if $(wildcard /dev/nvidiactl /dev/kfd),native,host)
compiler_family = $(or $(shell $(1) --version 2>/dev/null | \
  sed -n 's/.*NVIDIA.*/nvidia/p; s/.*clang.*/clang/p' | head -n 1),gcc)
offload_flags = $(call offload_$(call compiler_family,$(1)),$(2),$(1))
offload_nvidia = $(patsubst sm_%,-gpu=cc%,$(filter sm_%,$(1)))
offload_clang = $(GNU_STYLE_FLAGS) $(if $(filter host,$(1)), \
  -fopenmp-targets=$(shell $(2) -dumpmachine) $(HOST_SIMD_FLAGS) -Wno-pass-failed \
    $(foreach flag,$(ARCH_FLAGS),-Xopenmp-target $(flag)), \
  --offload-arch=$(1) -foffload-lto)
# gcc emits PTX, which the driver compiles. sm_80 is the newest that gcc 12 knows.
offload_gcc = $(GNU_STYLE_FLAGS) \
  $(if $(filter host,$(1)),-foffload=disable $(HOST_SIMD_FLAGS),-foffload-options=-lm) \
  $(if $(filter sm_%,$(1)),-foffload=nvptx-none -fcf-protection=none -fno-stack-protector \
    -foffload-options=nvptx-none=-misa=$(if $(filter sm_7%,$(1)),sm_70,sm_80)) \
  $(if $(filter gfx%,$(1)),-foffload=amdgcn-amdhsa -foffload-options=amdgcn-amdhsa=-march=$(1))
DIRECTIVE_FLAGS = -std=c11 -D_GNU_SOURCE -I. -O3 -shared -fPIC
