include src/models/common/common.mk

ifndef OPENACC_CC
OPENACC_CC := $(or $(call first_found,nvc),gcc)
endif
OPENACC_ARCH ?= $(DEFAULT_OFFLOAD_ARCH)
OPENACC_FAMILY := $(call compiler_family,$(OPENACC_CC))
OPENACC_OPTIONS := $(if $(filter nvidia,$(OPENACC_FAMILY)), \
    -acc=$(if $(filter host,$(OPENACC_ARCH)),host,gpu),-fopenacc) \
  $(call offload_$(OPENACC_FAMILY),$(OPENACC_ARCH),$(OPENACC_CC)) $(OPENACC_FLAGS) \
  $(call arithmetic_flags,$(OPENACC_CC))

MODELS += openacc
openacc_MISSING := $(call unless_links,$(OPENACC_CC) $(OPENACC_OPTIONS) -x c,openacc.h, \
  $(OPENACC_CC) cannot offload OpenACC to $(OPENACC_ARCH))
openacc_COMMAND = $(OPENACC_CC) $(DIRECTIVE_FLAGS) $(OPENACC_OPTIONS)
openacc_LIBS = -lm
$(call add_object,openacc,src/models/openacc/model.c)
