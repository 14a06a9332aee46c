NVCC ?= nvcc
# Machine code for each of these, and PTX for the last, which newer GPUs compile for themselves.
CUDA_ARCH ?= 80 90
NVCC_ARCH_FLAGS = $(foreach arch,$(CUDA_ARCH),-gencode arch=compute_$(arch),code=sm_$(arch)) \
  -gencode arch=compute_$(lastword $(CUDA_ARCH)),code=compute_$(lastword $(CUDA_ARCH))
NVCC_FLAGS = -std=c++17 -O3 -I. $(NVCC_ARCH_FLAGS) -Xcompiler -fPIC,-fvisibility=hidden,-Wall \
  $(if $(WERROR),-Werror all-warnings)
CUDA_SOURCES = src/models/cuda/model.cu src/models/cuda/tuned.cu

MODELS += cuda
cuda_MISSING := $(call unless_found,$(NVCC))
cuda_INPUTS = $(wildcard src/models/cuda/*.cu*)
cuda_COMMAND = $(NVCC) $(NVCC_FLAGS) -shared $(CUDA_SOURCES)
