# Builds each programming model as a shared object. A fragment src/models/NAME/model.mk adds NAME
# to MODELS, lists its objects with add_object, and sets:
#   NAME_MISSING  why it cannot be built here, or nothing
#   NAME_COMMAND  its compiler, with the flags that both compiling and linking take
#   NAME_LIBS     what follows the objects when they are linked
# One that is also in TEST_MODELS is built only on request or for the thorough tests, and is never
# installed.
MODELS :=
TEST_MODELS :=

# $(call add_object,MODEL,SOURCE,FLAGS,PIECE) compiles SOURCE for a model, with FLAGS if there are
# any. A source may be compiled several times, each time under another name for the PIECE.
add_object = $(eval $(call object_variables,$(1),$(BUILD)/models/$(1)/$(notdir $(2))$(4:%=.%).o))
define object_variables
$(1)_OBJECTS += $(2)
$(2)_MODEL := $(1)
$(2)_SOURCE := $$(2)
$(2)_FLAGS := $$(3)
endef

# Whose GPUs this machine has. Under Windows' subsystem for Linux, only a library shows NVIDIA's.
GPUS_HERE := $(strip $(if $(wildcard /dev/nvidiactl /usr/lib/wsl/lib/libcuda.so*),nvidia) \
  $(if $(wildcard /dev/kfd),amd) \
  $(if $(shell grep -sx 0x8086 /sys/class/drm/renderD*/device/vendor),intel))

include $(sort $(wildcard src/models/*/model.mk))

# In the order of --list-models.
LISTED_MODELS := serial omp $(filter-out omp $(TEST_MODELS),$(MODELS)) $(TEST_MODELS)

buildable = $(foreach model,$(1),$(if $(strip $($(model)_MISSING)),,$(model)))
# What `--model auto` would run on those GPUs, best first.
MODELS_FOR_GPUS := $(patsubst nvidia,cuda,$(patsubst amd,hip,$(patsubst intel,sycl,$(GPUS_HERE)))) \
  $(if $(GPUS_HERE),opencl)
ALREADY_BUILT := $(basename $(notdir $(wildcard $(MODEL_DIR)/*.so)))

ifdef MODEL
# MODEL="a b" builds those models alone, and insists on them.
BUILT_MODELS := $(filter-out serial,$(MODEL))
$(foreach model,$(filter-out $(MODELS),$(BUILT_MODELS)), \
  $(error There is no model $(model). The models are serial $(MODELS)))
else ifdef TO_RUN_HERE
# For `make run` and pip, since a GPU's model takes minutes to build.
BUILT_MODELS := $(call buildable,omp) $(firstword $(call buildable,$(MODELS_FOR_GPUS)))
else
BUILT_MODELS := $(call buildable,$(filter-out $(TEST_MODELS),$(MODELS)))
ifdef FOR_TESTS
# Without a GPU, the tests make do with the models that have been built.
BUILT_MODELS := $(filter $(if $(WERROR)$(filter nvidia amd,$(GPUS_HERE)),%,omp $(ALREADY_BUILT)),$(BUILT_MODELS)) \
  $(call buildable,$(filter $(if $(THOROUGH),%,$(ALREADY_BUILT)),$(TEST_MODELS)))
endif
endif
INSTALLED_MODELS := $(filter-out $(TEST_MODELS),$(BUILT_MODELS))
MODEL_LIBRARIES := $(BUILT_MODELS:%=$(MODEL_DIR)/%.so)
MODEL_OBJECTS := $(foreach model,$(MODELS),$($(model)_OBJECTS))
MODEL_HEADERS := $(sort $(wildcard src/kernels/* src/models/*.h src/base/box*.h src/base/language.h))
# A model exports its Model under a name that holds a checksum of those headers. So a program never
# finds one whose kernels, arguments or interface differ from its own.
MODEL_SYMBOL := tealeaf_model_$(firstword $(shell cat $(MODEL_HEADERS) | cksum))
RENAME_MODEL := -Dtealeaf_model=$(MODEL_SYMBOL)

failure_log = $(BUILD)/models/$(1).failed
why_not_built = $(or $(strip $($(1)_MISSING)),$(if $(wildcard $(call failure_log,$(1))), \
  its toolchain failed; see $(call failure_log,$(1))))
model_status = $(strip $(if $(call why_not_built,$(1)),not built: $(call why_not_built,$(1)), \
  $($(1)_COMMAND) $(RENAME_MODEL) $(foreach object,$($(1)_OBJECTS),$($(object)_FLAGS) $($(object)_SOURCE)) \
  $($(1)_LIBS)))

$(MODELS:%=$(BUILD)/models/%.command): $(BUILD)/models/%.command: FORCE
	$(if $(strip $($*_MISSING)),$(error The $* model cannot be built: $(strip $($*_MISSING))))
	@$(call record,$($*_COMMAND) $(RENAME_MODEL) $(foreach object,$($*_OBJECTS),$(object) $($(object)_FLAGS)) $($*_LIBS))

# A toolchain may be too old in ways that no probe foresees. Unless the model was asked for, that
# costs only the model: each step keeps its errors in a file, and the link gathers them.
ifeq ($(MODEL)$(WERROR),)
keep_errors = 2>$(1) && { cat $(1) >&2; rm $(1); } || true
unless_objects_failed = cat $($(1)_OBJECTS:=.failed) >$(call failure_log,$(1)) 2>/dev/null; \
  ls $($(1)_OBJECTS) >/dev/null 2>&1 &&
report_skipping = [ ! -e $(call failure_log,$(1)) ] || { echo "The $(1) model is skipped, since its \
  toolchain failed. All of its messages are in $(call failure_log,$(1))."; \
  grep -m 3 -iE 'error|fatal' $(call failure_log,$(1)); true; } >&2
endif

.SECONDEXPANSION:
$(MODEL_OBJECTS): $$($$@_SOURCE) $(BUILD)/models/$$($$@_MODEL).command
	@mkdir -p $(@D) && rm -f $@ $@.failed
	$(call say,MODEL)$($($@_MODEL)_COMMAND) $(RENAME_MODEL) $($@_FLAGS) -MMD -MP -MF $(@:.o=.d) \
	  -c $($@_SOURCE) -o $@ $(call keep_errors,$@.failed)

$(MODELS:%=$(MODEL_DIR)/%.so): $(MODEL_DIR)/%.so: $(BUILD)/models/%.command $$($$*_OBJECTS)
	@mkdir -p $(@D) && rm -f $@ $(call failure_log,$*)
	$(call say,LINK)$(call unless_objects_failed,$*) $($*_COMMAND) -shared $($*_OBJECTS) -o $@ $($*_LIBS) \
	  $(call keep_errors,$(call failure_log,$*))
	@$(call report_skipping,$*)

-include $(wildcard $(MODEL_OBJECTS:.o=.d))
