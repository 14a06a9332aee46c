# What the fragments of several models share.
first_found = $(firstword $(foreach name,$(1),$(if $(call unless_found,$(name)),,$(name))))
first_file = $(firstword $(wildcard $(1)))
rpath = -Xlinker -rpath -Xlinker $(abspath $(1))

GNU_STYLE_FLAGS = $(WARNINGS) -fvisibility=hidden
HOST_ONLY_FLAGS = -DTEALEAF_HOST_ONLY $(ARCH_FLAGS)
CLANG_ARITHMETIC_FLAGS = -fno-fast-math -ffp-contract=off
CXXFLAGS ?= -O3

# Kokkos and RAJA say in a header which back ends they were built with: $(call backends,HEADER,PREFIX).
# The first of these runs the kernels, but a GPU build may still need OpenMP's flags.
backends = $(foreach name,CUDA HIP OPENMP, \
  $(if $(shell grep -sx '.define $(2)_ENABLE_$(name)' $(1) </dev/null),$(name))) SERIAL
# $(call backend_command,BACKENDS,C++ STANDARD,THE USER'S FLAGS)
backend_command = $(call backend_command_$(firstword $(1)),$(2),$(3)) \
  $(if $(filter OPENMP,$(1)),$(addprefix $(if $(filter CUDA,$(1)),-Xcompiler=),$(OPENMP_FLAGS)))
backend_command_SERIAL = $(CXX) -std=c++$(1) -I. $(GNU_STYLE_FLAGS) $(HOST_ONLY_FLAGS) $(call tamed,$(CXXFLAGS)) \
  $(SHARED_FLAGS) $(2) $(call arithmetic_flags,$(CXX))
backend_command_OPENMP = $(backend_command_SERIAL)
backend_command_CUDA = $(NVCC) $(call nvcc_flags,$(1)) -DTEALEAF_CUDA --fmad=false --extended-lambda \
  --expt-relaxed-constexpr $(2)
backend_command_HIP = $(call hip_command_amd,$(1)) $(2)
backend_language = $(if $(filter CUDA,$(1)),-x cu)
backend_libs = $(if $(filter CUDA HIP,$(1)),,$(LDFLAGS)) -ldl
# $(call backend_missing,BACKENDS,C++ STANDARD)
backend_missing = $(if $(filter CUDA,$(1)),$(NVCC_MISSING),$(if $(filter HIP,$(1)), \
  $(call unless_found,$(HIPCC)),$(or $(call unless_found,$(CXX)), \
  $(call unless_links,$(CXX) -std=c++$(2) -x c++,cstddef,$(CXX) is too old: it lacks C++$(2)))))

# The directive models. $(call offload_FAMILY,ARCH,COMPILER) gives the flags for an ARCH such as
# sm_90, gfx90a, native or host.
DEFAULT_OFFLOAD_ARCH := $(if $(filter nvidia amd,$(GPUS_HERE)),native,host)
compiler_family = $(or $(shell $(1) --version 2>/dev/null | \
  sed -n 's/.*NVIDIA.*/nvidia/p; s/.*clang.*/clang/p' | head -n 1),gcc)
offload_nvidia = $(patsubst sm_%,-gpu=cc%,$(filter sm_%,$(1)))
offload_clang = $(GNU_STYLE_FLAGS) $(if $(filter host,$(1)), \
  -fopenmp-targets=$(shell $(2) -dumpmachine) $(HOST_ONLY_FLAGS) -Wno-pass-failed \
    $(foreach flag,$(ARCH_FLAGS),-Xopenmp-target $(flag)), \
  --offload-arch=$(1) -foffload-lto)
# gcc emits PTX, which the driver compiles. sm_80 is the newest that gcc 12 knows.
offload_gcc = $(GNU_STYLE_FLAGS) \
  $(if $(filter host,$(1)),-foffload=disable $(HOST_ONLY_FLAGS),\
    -foffload-options=-lm -fcf-protection=none -fno-stack-protector) \
  $(if $(filter sm_%,$(1)),-foffload=nvptx-none \
    -foffload-options=nvptx-none=-misa=$(if $(filter sm_7%,$(1)),sm_70,sm_80)) \
  $(if $(filter gfx%,$(1)),-foffload=amdgcn-amdhsa -foffload-options=amdgcn-amdhsa=-march=$(1))
DIRECTIVE_FLAGS = -std=c11 -D_GNU_SOURCE -I. -O3 -fPIC
