NVCC ?= nvcc
NVCC_CODES := $(patsubst sm_%,%,$(shell $(NVCC) --list-gpu-code 2>/dev/null))
# For each GPU here, the newest architecture that nvcc knows and that is no newer than it.
nvidia_gpus_here = $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | \
  grep -x '[0-9.]*' | tr -d . | while read -r gpu; do \
    printf '%s\n' $(NVCC_CODES) | sort -n | awk "\$$1 <= $$gpu" | tail -n 1; done | sort -nu)
# Machine code for each of these, and PTX for the last, which newer GPUs compile for themselves.
# Asking is slow, so it is done once, and only if the answer is needed.
CUDA_ARCH ?= $(eval CUDA_ARCH := $(or $(nvidia_gpus_here),80))$(CUDA_ARCH)
# CUDA 11.8 brought both sm_90 and cudaLaunchKernelExC().
NVCC_MISSING := $(or $(call unless_found,$(NVCC)), \
  $(if $(filter 90,$(NVCC_CODES)),,$(NVCC) is too old: CUDA 11.8 or later is needed))
NVCC_ARCH_FLAGS = $(foreach arch,$(CUDA_ARCH),-gencode arch=compute_$(arch),code=sm_$(arch)) \
  -gencode arch=compute_$(lastword $(CUDA_ARCH)),code=compute_$(lastword $(CUDA_ARCH))
nvcc_flags = -std=c++$(1) -O3 -I. --threads 0 $(NVCC_ARCH_FLAGS) -Xcompiler -fPIC,-fvisibility=hidden,-Wall \
  $(if $(WERROR),-Werror all-warnings)

GPU_TUNED_SOURCES := $(patsubst %,src/models/cuda/%.cu,polynomial cg_two_steps cycle_3d cycle graph_cycle cg cg_blocks)
# The hip model has the same objects: $(call add_gpu_objects,MODEL,WHAT STOPS CONTRACTION,WHAT ALLOWS IT)
add_gpu_objects = \
  $(call add_object,$(1),src/models/cuda/model.cu) \
  $(foreach n,$(PIECES),$(call add_object,$(1),src/models/cuda/portable.cu,$(2) -DPIECE=PIECE_$(n),$(n))) \
  $(foreach source,$(GPU_TUNED_SOURCES),$(call add_object,$(1),$(source),$(3)))

MODELS += cuda
cuda_MISSING := $(NVCC_MISSING)
cuda_COMMAND = $(NVCC) $(call nvcc_flags,17)
$(call add_gpu_objects,cuda,--fmad=false)
$(call add_object,cuda,src/models/cuda/cg_resident.cu)
