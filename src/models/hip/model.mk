# The cuda model's source, through HIP's runtime.
HIPCC ?= hipcc
HIP_PLATFORM ?= amd
# The GPUs that are here, among which gfx000 is the CPU. Or else an MI200's and an MI300's, as far as
# the compiler knows them. Asking is slow, so it is done once, and only if the answer is needed.
amd_gpus_here = $(sort $(filter-out gfx000,$(shell \
  PATH="$$(dirname "$$(command -v $(firstword $(HIPCC)))"):$$PATH" rocm_agent_enumerator 2>/dev/null)))
hipcc_knows = $(shell HIP_PLATFORM=amd $(HIPCC) --offload-arch=$(1) -fsyntax-only -nogpuinc -nogpulib \
  -x hip /dev/null >/dev/null 2>&1 && echo $(1))
HIP_ARCH ?= $(eval HIP_ARCH := $(or $(amd_gpus_here),$(strip gfx90a $(call hipcc_knows,gfx942))))$(HIP_ARCH)

# Naming the platform keeps hipcc from choosing NVIDIA's wherever it finds nvcc. The pass for the
# device sees no use of the host's functions, and clang declines some of the hints to unroll.
hip_command_amd = HIP_PLATFORM=amd $(HIPCC) -std=c++$(1) -O3 -I. $(WARNINGS) -Wno-unused-function \
  -Wno-pass-failed -DTEALEAF_HIP $(HIP_ARCH:%=--offload-arch=%) -fPIC -fvisibility=hidden \
  $(HIP_FLAGS) $(CLANG_ARITHMETIC_FLAGS)
hip_command_nvidia = $(NVCC) $(call nvcc_flags,$(1)) -DTEALEAF_HIP -D__HIP_PLATFORM_NVIDIA__ -diag-suppress 177 \
  -include src/models/hip/hip5_on_cuda13.cuh $(HIP_FLAGS)

MODELS += hip
hip_MISSING := $(if $(filter amd nvidia,$(HIP_PLATFORM)), \
  $(if $(filter nvidia,$(HIP_PLATFORM)),$(NVCC_MISSING),$(call unless_found,$(HIPCC))), \
  HIP_PLATFORM must be amd or nvidia)
ifeq ($(HIP_PLATFORM),nvidia)
hip_COMMAND = $(call hip_command_nvidia,17)
$(call add_gpu_objects,hip,--fmad=false)
else
hip_COMMAND = $(call hip_command_amd,17)
$(call add_gpu_objects,hip,,-ffp-contract=fast)
endif
