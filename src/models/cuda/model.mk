NVCC ?= nvcc
# Machine code for each of these, and PTX for the last, which newer GPUs compile for themselves. Code
# for 80 runs on 86 and 89 too, and for 100 on 103.
DATA_CENTRE_ARCHS := 60 70 75 80 90 100 120
NVCC_CODES := $(patsubst sm_%,%,$(shell $(NVCC) --list-gpu-code 2>/dev/null))
CUDA_ARCH ?= $(filter $(NVCC_CODES),$(DATA_CENTRE_ARCHS))
# CUDA 11.8 brought both sm_90 and cudaLaunchKernelExC().
NVCC_MISSING := $(or $(call unless_found,$(NVCC)), \
  $(if $(filter 90,$(NVCC_CODES)),,$(NVCC) is too old: CUDA 11.8 or later is needed))
NVCC_ARCH_FLAGS = $(foreach arch,$(CUDA_ARCH),-gencode arch=compute_$(arch),code=sm_$(arch)) \
  -gencode arch=compute_$(lastword $(CUDA_ARCH)),code=compute_$(lastword $(CUDA_ARCH))
nvcc_flags = -std=c++$(1) -O3 -I. --threads 0 $(NVCC_ARCH_FLAGS) -Xcompiler -fPIC,-fvisibility=hidden,-Wall \
  $(if $(WERROR),-Werror all-warnings)
# $(call gpu_model_command,NAME,COMPILER,WHAT STOPS CONTRACTION,WHAT ALLOWS IT)
gpu_model_command = $(2) $(3) $(RENAME_MODEL) -c src/models/cuda/model.cu -o $(BUILD)/models/$(1).o && \
  $(2) $(4) -c src/models/cuda/tuned.cu -o $(BUILD)/models/$(1)-tuned.o && \
  $(2) -shared $(BUILD)/models/$(1).o $(BUILD)/models/$(1)-tuned.o

MODELS += cuda
cuda_MISSING := $(NVCC_MISSING)
cuda_INPUTS = $(wildcard src/models/cuda/*.cu*)
cuda_COMMAND = $(call gpu_model_command,cuda,$(NVCC) $(call nvcc_flags,17),--fmad=false)
