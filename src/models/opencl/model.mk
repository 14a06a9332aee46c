OPENCL_LIBS ?= -lOpenCL
OPENCL_SOURCE = $(BUILD)/models/opencl_source.c

MODELS += opencl
opencl_MISSING := $(call unless_links,$(HOST_CC) $(CPPFLAGS) $(LDFLAGS) $(OPENCL_FLAGS) -x c,CL/cl.h, \
  OpenCL's header and library were not found,$(OPENCL_LIBS))
opencl_COMMAND = $(HOST_CC) $(HOST_CFLAGS) $(OPENCL_FLAGS) $(SHARED_FLAGS)
opencl_LIBS = $(LDFLAGS) $(OPENCL_LIBS)
$(call add_object,opencl,src/models/opencl/model.c)
$(call add_object,opencl,$(OPENCL_SOURCE))

# The host's preprocessor expands the kernels, and sed makes C strings of them.
$(OPENCL_SOURCE): src/models/opencl/kernels.cl src/models/opencl/model.mk \
    $(wildcard src/models/common/*.h src/kernels/* src/base/*.h)
	@mkdir -p $(@D)
	$(call say,CPP)$(HOST_CC) -E -P -undef -I. -D__OPENCL_VERSION__=120 -x c $< -o $(@:.c=.cl)
	$(call say,EMBED)sed -e '1i const char *const OPENCL_TEXTS[] = {' \
	  -e 's/[\\"]/\\&/g; s/.*/"&\\n"/; s/NEXT_TEXT/",\n"/g; $$s/$$/};/' $(@:.c=.cl) >$@
