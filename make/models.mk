# Builds each programming model as a shared object. A fragment src/models/NAME/model.mk adds NAME
# to MODELS, and sets:
#   NAME_MISSING  why it cannot be built here, or nothing
#   NAME_INPUTS   the files of its own that it is built from
#   NAME_COMMAND  what compiles and links it, to which `$(RENAME_MODEL) -o FILE` is added
# One that is also in TEST_MODELS is built only on request or for the thorough tests, and is never
# installed.
MODELS :=
TEST_MODELS :=
include $(sort $(wildcard src/models/*/model.mk))

# MODEL="a b" builds those models alone, and insists on them.
ifdef MODEL
BUILT_MODELS := $(filter-out serial,$(MODEL))
$(foreach model,$(filter-out $(MODELS),$(BUILT_MODELS)), \
  $(error There is no model $(model). The models are serial $(MODELS)))
else
buildable = $(foreach model,$(1),$(if $(strip $($(model)_MISSING)),,$(model)))
ALREADY_BUILT := $(basename $(notdir $(wildcard $(MODEL_DIR)/*.so)))
BUILT_MODELS := $(call buildable,$(filter-out $(TEST_MODELS),$(MODELS)))
# The models for GPUs take minutes to build, so without a GPU the tests make do with those that are.
ifneq ($(and $(FOR_TESTS),$(if $(WERROR)$(wildcard /dev/nvidiactl /dev/kfd /dev/dxg),,yes)),)
BUILT_MODELS := $(filter omp $(ALREADY_BUILT),$(BUILT_MODELS))
endif
ifdef FOR_TESTS
BUILT_MODELS += $(call buildable,$(filter $(if $(THOROUGH),%,$(ALREADY_BUILT)),$(TEST_MODELS)))
endif
endif
INSTALLED_MODELS := $(filter-out $(TEST_MODELS),$(BUILT_MODELS))
MODEL_LIBRARIES := $(BUILT_MODELS:%=$(MODEL_DIR)/%.so)
MODEL_HEADERS := $(sort $(wildcard src/kernels/* src/models/*.h src/base/box*.h src/base/language.h))
# A model exports its Model under a name that holds a checksum of those headers. So a program never
# finds one whose kernels, arguments or interface differ from its own.
MODEL_SYMBOL := tealeaf_model_$(firstword $(shell cat $(MODEL_HEADERS) | cksum))
RENAME_MODEL := -Dtealeaf_model=$(MODEL_SYMBOL)

failure_log = $(BUILD)/models/$(1).failed
why_not_built = $(or $(strip $($(1)_MISSING)),$(if $(wildcard $(call failure_log,$(1))), \
  its toolchain failed; see $(call failure_log,$(1))))
model_status = $(if $(call why_not_built,$(1)),not built: $(strip $(call why_not_built,$(1))),$($(1)_COMMAND) $(RENAME_MODEL))

# A toolchain may be too old in ways that no probe foresees. Unless the model was asked for, that
# costs only the model.
skip_on_failure = 2>$(call failure_log,$(1)) && { cat $(call failure_log,$(1)) >&2; \
  rm $(call failure_log,$(1)); } || { echo "The $(1) model is skipped, since its toolchain failed. \
  All of its messages are in $(call failure_log,$(1))."; grep -m 3 -iE 'error|fatal' $(call failure_log,$(1)); true; } >&2

$(MODELS:%=$(BUILD)/models/%.command): $(BUILD)/models/%.command: FORCE
	$(if $(strip $($*_MISSING)),$(error The $* model cannot be built: $(strip $($*_MISSING))))
	@$(call record,$($*_COMMAND) $(RENAME_MODEL))

.SECONDEXPANSION:
$(MODELS:%=$(MODEL_DIR)/%.so): $(MODEL_DIR)/%.so: $(BUILD)/models/%.command $(MODEL_HEADERS) \
    $$($$*_INPUTS)
	@mkdir -p $(@D)
	@rm -f $@ $(call failure_log,$*)
	$(call say,MODEL){ $($*_COMMAND) $(RENAME_MODEL) -o $@; } $(if $(MODEL)$(WERROR),,$(call skip_on_failure,$*))
