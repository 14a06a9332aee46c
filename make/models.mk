# Builds each programming model as a shared object. A fragment src/models/NAME/model.mk adds NAME
# to MODELS, and sets:
#   NAME_MISSING  why it cannot be built here, or nothing
#   NAME_INPUTS   the files of its own that it is built from
#   NAME_COMMAND  what compiles and links it, to which `-o FILE` is added
MODELS :=
include $(sort $(wildcard src/models/*/model.mk))

# MODEL="a b" builds those models alone, and insists on them.
ifdef MODEL
BUILT_MODELS := $(filter-out serial,$(MODEL))
$(foreach model,$(filter-out $(MODELS),$(BUILT_MODELS)), \
  $(error There is no model $(model). The models are serial $(MODELS)))
else
BUILT_MODELS := $(foreach model,$(MODELS),$(if $(strip $($(model)_MISSING)),,$(model)))
endif
MODEL_LIBRARIES := $(BUILT_MODELS:%=$(MODEL_DIR)/%.so)
MODEL_HEADERS := $(wildcard src/kernels/* src/models/*.h src/models/*.hpp src/box*.h)

model_status = $(if $(strip $($(1)_MISSING)),not built: $(strip $($(1)_MISSING)),$($(1)_COMMAND))

$(MODELS:%=$(BUILD)/models/%.command): $(BUILD)/models/%.command: FORCE
	$(if $(strip $($*_MISSING)),$(error The $* model cannot be built: $(strip $($*_MISSING))))
	@$(call record,$($*_COMMAND))

.SECONDEXPANSION:
$(MODELS:%=$(MODEL_DIR)/%.so): $(MODEL_DIR)/%.so: $(BUILD)/models/%.command $(MODEL_HEADERS) \
    $$($$*_INPUTS)
	@mkdir -p $(@D)
	$($*_COMMAND) -o $@
