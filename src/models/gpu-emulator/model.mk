# The hip model's source on a CPU, for tests. The folder's own hip/hip_runtime.h stands in for HIP's.
GPU_EMULATOR_FLAGS ?= -O1 -DALWAYS_INLINE=

MODELS += gpu-emulator
TEST_MODELS += gpu-emulator
gpu-emulator_MISSING := $(or $(call unless_found,$(CXX)), \
  $(if $(filter x86_64-%,$(shell $(CXX) -dumpmachine)),,it needs an x86-64 CPU))
# A shadow stack would forbid its switches between stacks.
gpu-emulator_COMMAND = $(CXX) -std=c++17 -I. -Isrc/models/gpu-emulator $(WARNINGS) -Wno-unknown-pragmas \
  -DTEALEAF_HIP -DTEALEAF_EMULATED $(ARCH_FLAGS) $(GPU_EMULATOR_FLAGS) -ffp-contract=off \
  -fno-strict-aliasing -fcf-protection=none $(SHARED_FLAGS)
gpu-emulator_LIBS = $(LDFLAGS)
$(foreach source,$(wildcard src/models/gpu-emulator/*.cpp),$(call add_object,gpu-emulator,$(source)))
$(foreach source,src/models/cuda/portable.cu $(GPU_TUNED_SOURCES),$(call add_object,gpu-emulator,$(source),-x c++))
