OPENCL_LIBS ?= -lOpenCL
OPENCL_SOURCE = $(BUILD)/models/opencl_source.c

MODELS += opencl
opencl_MISSING := $(call unless_links,$(HOST_CC) $(CPPFLAGS) $(LDFLAGS) $(OPENCL_FLAGS) -x c,CL/cl.h, \
  OpenCL's header and library were not found,$(OPENCL_LIBS))
opencl_COMMAND = $(HOST_CC) $(HOST_CFLAGS) $(OPENCL_FLAGS) $(SHARED_FLAGS)
opencl_LIBS = $(LDFLAGS) $(OPENCL_LIBS)
$(call add_object,opencl,src/models/opencl/model.c)
$(call add_object,opencl,$(OPENCL_SOURCE))

# The host's preprocessor makes one text of the kernels, and sed makes a C string of that.
$(OPENCL_SOURCE): src/models/opencl/kernels.cl $(wildcard src/models/common/*.h src/kernels/* src/base/*.h)
	@mkdir -p $(@D)
	$(call say,CPP)$(HOST_CC) -E -P -undef -I. -D__OPENCL_VERSION__=120 -x c $< -o $(@:.c=.cl)
	$(call say,EMBED)sed -e '1i const char OPENCL_SOURCE[] =' -e 's/[\\"]/\\&/g; s/.*/"&\\n"/; $$s/$$/;/' \
	  $(@:.c=.cl) >$@
