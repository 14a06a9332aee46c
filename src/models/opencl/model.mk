include src/models/common/common.mk

OPENCL_LIBS ?= -lOpenCL
OPENCL_SOURCE = $(BUILD)/models/opencl_source.c

MODELS += opencl
opencl_MISSING := $(call unless_links,$(HOST_CC) $(CPPFLAGS) $(LDFLAGS) $(OPENCL_FLAGS) -x c,CL/cl.h, \
  OpenCL's header and library were not found,$(OPENCL_LIBS))
opencl_INPUTS = src/models/opencl/model.c $(OPENCL_SOURCE) $(COMMON_INPUTS)
opencl_COMMAND = $(HOST_CC) $(HOST_CFLAGS) $(OPENCL_FLAGS) $(SHARED_FLAGS) src/models/opencl/model.c \
  $(OPENCL_SOURCE) $(OPENCL_LIBS)

# The host's preprocessor makes one text of the kernels, and sed makes a C string of that.
$(OPENCL_SOURCE): src/models/opencl/kernels.cl $(COMMON_INPUTS) $(wildcard src/kernels/* src/base/*.h)
	@mkdir -p $(@D)
	$(call say,CPP)$(HOST_CC) -E -P -undef -I. -D__OPENCL_VERSION__=120 -x c $< -o $(@:.c=.cl)
	$(call say,EMBED)sed -e '1i const char OPENCL_SOURCE[] =' -e 's/[\\"]/\\&/g; s/.*/"&\\n"/; $$s/$$/;/' \
	  $(@:.c=.cl) >$@
