include src/models/common/common.mk

# RAJA_DIR is the prefix of an installed RAJA, and CAMP_DIR that of camp if it lies elsewhere.
RAJA_DIR ?= /usr/local
CAMP_DIR ?= $(RAJA_DIR)
RAJA_CONFIG := $(call first_file,$(RAJA_DIR)/include/RAJA/config.hpp)
RAJA_LIB_DIRS := $(sort $(dir $(wildcard $(RAJA_DIR)/lib*/libRAJA.* $(CAMP_DIR)/lib*/libcamp.*)))
RAJA_LIBS ?= $(foreach folder,$(RAJA_LIB_DIRS),-L$(folder) $(call rpath,$(folder))) -lRAJA -lcamp
RAJA_BACKENDS := $(call backends,$(RAJA_CONFIG),RAJA)
RAJA_STANDARD ?= 17

MODELS += raja
raja_MISSING := $(if $(RAJA_CONFIG),$(call backend_missing,$(RAJA_BACKENDS),$(RAJA_STANDARD)), \
  RAJA was not found; RAJA_DIR names its prefix)
raja_COMMAND = $(call backend_command,$(RAJA_BACKENDS),$(RAJA_STANDARD),$(RAJA_FLAGS)) \
  $(addprefix -isystem ,$(sort $(RAJA_DIR)/include $(CAMP_DIR)/include))
raja_LIBS = $(call backend_libs,$(RAJA_BACKENDS)) $(RAJA_LIBS)
$(call add_object,raja,src/models/raja/model.cpp,$(call backend_language,$(RAJA_BACKENDS)))
