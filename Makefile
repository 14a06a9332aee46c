# `make` builds ./tealeaf and each model whose toolchain is here. docs/building.md has the rest.
-include config.mk

VERSION := 2.0.0
BUILD ?= build
PREFIX ?= /usr/local
PYTHON ?= /usr/bin/python3
MPICC ?= mpicc
MPIRUN ?= mpirun
RANKS ?= 2
TEST_JOBS ?= 3
ARCH_FLAGS ?= -march=native
CFLAGS ?= -O3 -g $(ARCH_FLAGS)

# Spaces in $(CURDIR) or $(PREFIX), and quotes in flags, must reach the shell as text.
quote = '$(subst ','\'',$(1))'
# Both give nothing if all is well, and otherwise the reason why a model cannot be built.
unless_found = $(if $(shell command -v $(firstword $(1))),,$(firstword $(1)) was not found)
# $(call unless_links,COMPILER AND FLAGS -x LANGUAGE,HEADER,REASON,LIBRARIES)
unless_links = $(if $(shell out=$$(mktemp) && echo 'int main(void) { return 0; }' | \
  $(1) -include $(2) - -o "$$out" $(4) >/dev/null 2>&1 && echo yes; rm -f "$$out"),,$(3))

# $(call accepted,COMPILER,FLAGS) keeps the flags that it takes: nvc, for one, refuses some of gcc's.
accepts = $(shell $(1) $(2) -Werror -E -x c /dev/null >/dev/null 2>&1 && echo $(2))
accepted = $(or $(call accepts,$(1),$(2)),$(foreach flag,$(2),$(call accepts,$(1),$(flag))))
# These follow the user's flags, and undo -Ofast's licence to reorder arithmetic and to assume that
# numbers are finite. Sums are already free to use vectors. Only tuned kernels are contracted.
arithmetic_flags = $(call accepted,$(1),-fno-fast-math -fno-unsafe-math-optimizations \
  -ffp-contract=off -fno-math-errno -fopenmp-simd)
contracted = $(call accepted,$(1),-ffp-contract=fast)
# The portable kernels are compiled in the pieces that src/kernels/copies.h has, for -j to share.
PIECES := 1 2 3 4 5
HOST_PORTABLE := $(PIECES:%=$(BUILD)/src/models/host/portable.%.o)
HOST_KERNELS := $(HOST_PORTABLE) \
  $(patsubst %.c,$(BUILD)/%.o,$(filter-out %/model.c %/portable.c,$(wildcard src/models/host/*.c)))

# One short line for each file, or with V=1 the command: $(call say,CC)command
say = $(if $(filter 1,$(V)),,@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),, \
  printf '  %-7s %s\n' $(1) $(call quote,$@);))

.PHONY: all library info install install-library run test test-programs simulator bench dist clean FORCE
.DELETE_ON_ERROR:
all:

include make/dependencies.mk

WARNINGS = -Wall -Wextra $(if $(WERROR),-Werror)
# Whatever gcc links with -Ofast turns subnormal numbers off in any process that loads it.
tamed = $(patsubst -Ofast,-O3,$(1))
c_flags = -std=c11 -D_GNU_SOURCE -DTEALEAF_HOST_ONLY -I. $(WARNINGS) $(CPPFLAGS) $(call tamed,$(CFLAGS)) $(call arithmetic_flags,$(1))
ALL_CFLAGS := $(call c_flags,$(MPI_CC))
HOST_CFLAGS := $(call c_flags,$(HOST_CC))
SHARED_FLAGS := -fPIC -fvisibility=hidden
OBJECT_FLAGS = $(SHARED_FLAGS) -DTEALEAF_BUILT_IN $(DEPENDENCY_CFLAGS)

EXECUTABLE := $(BUILD)/bin/tealeaf
MODEL_DIR := $(BUILD)/lib/tealeaf
MODEL_FOLDER := $(abspath $(MODEL_DIR))
objects_in = $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(addsuffix /*.c,$(1))))
LIBRARY_OBJECTS := $(HOST_KERNELS) $(BUILD)/src/models/host/model.o \
  $(call objects_in,library io/deck physics solvers solvers/* comms src/base src/device)
PROGRAM_FOLDERS := drivers io/log io/fields
PROGRAM_OBJECTS := $(call objects_in,$(PROGRAM_FOLDERS))
LIBRARY_LIBS = $(LDFLAGS) $(YAML_LIBS) $(CALIPER_LIBS) -ldl -lm -pthread $(LDLIBS)
PROGRAM_LIBS = $(LDFLAGS) $(HDF5_LIBS) $(YAML_LIBS) $(CALIPER_LIBS) -ldl -lm -pthread $(LDLIBS)

include make/models.mk

OTHER_NAMES := tea_leaf $(addsuffix -tealeaf,serial $(INSTALLED_MODELS))

include make/library.mk

all: $(EXECUTABLE) library
ifeq ($(BUILD),build)
all: tealeaf $(OTHER_NAMES)
endif

# Copies and not links, since job scripts move them elsewhere.
tealeaf $(OTHER_NAMES): $(EXECUTABLE)
	$(call say,COPY)rm -f $@ && cp $< $@

# $(call record,TEXT) rewrites the target only if TEXT is new, so that what depends on it is rebuilt
# only then.
record = mkdir -p $(@D) && printf '%s\n' $(call quote,$(1)) | cmp -s - $@ || \
  printf '%s\n' $(call quote,$(1)) >$@

$(BUILD)/compile.command: FORCE | dependencies
	@$(call record,$(MPI_CC) $(ALL_CFLAGS) $(OBJECT_FLAGS) $(NVTX_CFLAGS) $(PROGRAM_LIBS))

$(filter-out $(HOST_PORTABLE),$(HOST_KERNELS)): private OBJECT_FLAGS += $(call contracted,$(MPI_CC))
$(BUILD)/src/base/regions.o: private OBJECT_FLAGS += $(NVTX_CFLAGS)
$(BUILD)/%.o: %.c $(BUILD)/compile.command
	@mkdir -p $(@D)
	$(call say,CC)$(MPI_CC) $(ALL_CFLAGS) $(OBJECT_FLAGS) -MMD -MP -c $< -o $@

$(HOST_PORTABLE): $(BUILD)/src/models/host/portable.%.o: src/models/host/portable.c $(BUILD)/compile.command
	@mkdir -p $(@D)
	$(call say,CC)$(MPI_CC) $(ALL_CFLAGS) $(OBJECT_FLAGS) -DPIECE=PIECE_$* -MMD -MP -c $< -o $@

# `git archive` writes the commit into make/commit.
COMMIT := $(shell if [ -e .git ]; then git describe --always --dirty --abbrev=12; \
  else grep -v Format make/commit; fi 2>/dev/null)
c_string = const char BUILD_$(1)[] = "$(subst ",\",$(subst \,\\,$(2)))";
build_info = $(call c_string,VERSION,$(VERSION)) $(call c_string,COMMIT,$(or $(COMMIT),unknown)) \
  $(call c_string,COMPILER,$(shell $(MPI_CC) --version | head -n 1)) \
  $(call c_string,FLAGS,$(CFLAGS)) $(call c_string,MODEL_FOLDER,$(1)) \
  $(call c_string,MODEL_SYMBOL,$(MODEL_SYMBOL)) \
  const char *const BUILD_MODELS[] = {$(foreach model,$(LISTED_MODELS),"$(model)",)}; \
  const int BUILD_MODEL_COUNT = $(words $(LISTED_MODELS));

$(BUILD)/bin/build_info.c: FORCE | dependencies
	@$(call record,$(call build_info,$(MODEL_FOLDER)))

# The installed executable remembers where its own models are.
$(BUILD)/install/build_info.c: FORCE | dependencies
	@$(call record,$(call build_info,$(INSTALL_ROOT)/lib/tealeaf))

# It holds the library, so that a bare copy of it runs.
$(EXECUTABLE) $(BUILD)/install/tealeaf: %/tealeaf: %/build_info.c $(PROGRAM_OBJECTS) \
    $(LIBRARY_OBJECTS)
	$(call say,LINK)$(MPI_CC) $(ALL_CFLAGS) $^ -o $@ $(PROGRAM_LIBS)

INSTALL_ROOT = $(shell realpath -ms -- $(call quote,$(patsubst ~/%,$(HOME)/%,$(PREFIX))))
installed = $(call quote,$(DESTDIR)$(INSTALL_ROOT)/$(1))

install: $(BUILD)/install/tealeaf install-library
	install -D $< $(call installed,bin/tealeaf)
	for name in $(OTHER_NAMES); do install $< $(call installed,bin/)$$name; done
	install -D -m 644 docs/tealeaf.1 $(call installed,share/man/man1/tealeaf.1)
	install -D -m 644 -t $(call installed,share/tealeaf/decks) decks/*.in
	install -D -m 644 -t $(call installed,share/tealeaf/tealeaf_study) benchmarks/tealeaf_study/*.py
	install benchmarks/study.py $(call installed,share/tealeaf)
	ln -sf ../share/tealeaf/study.py $(call installed,bin/tealeaf-study)

info:
	@echo $(call quote,compiler: $(MPI_CC) $(CFLAGS))
	@echo $(call quote,HDF5: $(HDF5_LIBS))
	@echo $(call quote,NVTX: $(or $(call unless_links,$(PROBE_CC) $(NVTX_CFLAGS),nvtx3/nvToolsExt.h,not found,-ldl),built in))
	@echo $(call quote,missing: $(or $(MISSING_PACKAGES),nothing))
	@echo 'model serial: built in'
	@$(foreach model,$(MODELS),echo $(call quote,model $(model): $(call model_status,$(model)));)

# Open MPI refuses root, and more ranks than cores, unless told otherwise.
LAUNCH_ENVIRONMENT := OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
JOBS = $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(shell nproc))

# These two start make again, since what they install changes what it finds.
run:
	@make/install-packages $(MISSING_PACKAGES)
	@$(MAKE) --no-print-directory $(JOBS) TO_RUN_HERE=1 all
	$(LAUNCH_ENVIRONMENT) $(MPIRUN) -np $(RANKS) $(EXECUTABLE) tea.in

test:
	@make/install-packages $(MISSING_PACKAGES) $(MISSING_TEST_PACKAGES)
	@$(MAKE) --no-print-directory $(JOBS) FOR_TESTS=1 all test-programs
	@$(EXECUTABLE) --list-models
	TEALEAF=$(call quote,$(abspath $(EXECUTABLE))) $(PYTHON) -m pytest -n $(TEST_JOBS) \
	  $(if $(THOROUGH),,-m 'not thorough') $(PYTEST_OPTIONS)
	@$(if $(THOROUGH),,echo 'The slowest tests were left out, and THOROUGH=1 adds them.')

include make/tests.mk

# The same program for SimGrid's smpirun, as $(BUILD)/simgrid/bin/tealeaf.
# It is stripped, since each rank loads a copy.
simulator:
	@make/install-packages $(if $(call unless_found,smpicc),libsimgrid-dev) \
	  $(if $(call package,libs,hdf5-serial),,libhdf5-dev)
	@$(MAKE) --no-print-directory $(JOBS) BUILD=$(BUILD)/simgrid MPICC=smpicc HDF5=serial MODEL=serial \
	  PROGRAM_FOLDERS='$(PROGRAM_FOLDERS) benchmarks/simgrid' LDFLAGS='$(LDFLAGS) -s -Wl,--wrap=device_launch' \
	  $(BUILD)/simgrid/bin/tealeaf

bench: all
	$(PYTHON) benchmarks/targets.py $(BENCH_OPTIONS)

dist:
	git archive --prefix=tealeaf-$(VERSION)/ -o tealeaf-$(VERSION).tar.gz HEAD

clean:
	rm -rf $(BUILD) tealeaf tea_leaf *-tealeaf

-include $(LIBRARY_OBJECTS:.o=.d) $(PROGRAM_OBJECTS:.o=.d) $(wildcard $(BUILD)/tests/*/*.d)
