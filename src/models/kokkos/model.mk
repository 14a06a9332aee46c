include src/models/common/common.mk

# KOKKOS_DIR is the prefix of an installed Kokkos. Debian's is a part of its Trilinos.
ifdef KOKKOS_DIR
KOKKOS_CONFIG := $(call first_file,$(KOKKOS_DIR)/include/KokkosCore_config.h)
KOKKOS_LIB_DIR := $(dir $(call first_file,$(KOKKOS_DIR)/lib*/libkokkoscore.*))
KOKKOS_LIBS ?= -L$(KOKKOS_LIB_DIR) $(call rpath,$(KOKKOS_LIB_DIR)) -lkokkoscore
else
KOKKOS_CONFIG := $(call first_file,/usr/include/KokkosCore_config.h \
  /usr/include/trilinos/KokkosCore_config.h)
KOKKOS_LIBS ?= -l$(if $(findstring trilinos,$(KOKKOS_CONFIG)),trilinos_)kokkoscore
endif
KOKKOS_BACKENDS := $(call backends,$(KOKKOS_CONFIG),KOKKOS)

MODELS += kokkos
kokkos_MISSING := $(if $(KOKKOS_CONFIG),$(call unless_found,$(CXX)), \
  Kokkos was not found; KOKKOS_DIR names its prefix)
kokkos_INPUTS = src/models/kokkos/model.cpp $(COMMON_INPUTS) $(GPU_RUNTIME_INPUTS)
kokkos_COMMAND = $(call backend_command,$(KOKKOS_BACKENDS)) \
  $(addprefix -isystem ,$(filter-out /usr/include/,$(dir $(KOKKOS_CONFIG)))) $(KOKKOS_FLAGS) \
  src/models/kokkos/model.cpp $(KOKKOS_LIBS) $(if $(filter CUDA,$(KOKKOS_BACKENDS)),-lcuda) -ldl
