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
KOKKOS_VERSION := $(shell sed -n 's/^.define KOKKOS_VERSION \([0-9]*\)$$/\1/p' $(KOKKOS_CONFIG) </dev/null)
kokkos_is_before = $(shell [ $(or $(KOKKOS_VERSION),0) -lt $(1) ] && echo yes)
# Kokkos 5 needs C++20, and any Kokkos needs at least the standard that it was built with.
KOKKOS_STANDARD := $(or \
  $(shell sed -n 's/^.define KOKKOS_ENABLE_CXX\(2[0-9]\)$$/\1/p' $(KOKKOS_CONFIG) </dev/null), \
  $(if $(call kokkos_is_before,50000),17,20))

MODELS += kokkos
kokkos_MISSING := $(if $(KOKKOS_CONFIG),\
  $(if $(call kokkos_is_before,30400),Kokkos is too old: 3.4 or later is needed, \
    $(call backend_missing,$(KOKKOS_BACKENDS),$(KOKKOS_STANDARD))), \
  Kokkos was not found; KOKKOS_DIR names its prefix)
kokkos_COMMAND = $(call backend_command,$(KOKKOS_BACKENDS),$(KOKKOS_STANDARD),$(KOKKOS_FLAGS)) \
  $(addprefix -isystem ,$(filter-out /usr/include/,$(dir $(KOKKOS_CONFIG))))
kokkos_LIBS = $(call backend_libs,$(KOKKOS_BACKENDS)) $(KOKKOS_LIBS) $(if $(filter CUDA,$(KOKKOS_BACKENDS)),-lcuda)
$(call add_object,kokkos,src/models/kokkos/model.cpp,$(call backend_language,$(KOKKOS_BACKENDS)))
