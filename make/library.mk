# libtealeaf, with its pkg-config file and its Fortran module. The number in its soname changes only
# if a program that was linked against an earlier one would break.
SONAME := libtealeaf.so.1
LIBRARY_FILE := libtealeaf.so.$(VERSION)

library: $(BUILD)/lib/$(LIBRARY_FILE) $(BUILD)/lib/pkgconfig/tealeaf.pc \
  $(BUILD)/lib/pkgconfig/tealeaf-model.pc $(MODEL_LIBRARIES)

# With -Ofast, gcc would link in code that turns subnormal numbers off for the caller too.
$(BUILD)/lib/$(LIBRARY_FILE): $(BUILD)/bin/build_info.c
$(BUILD)/install/$(LIBRARY_FILE): $(BUILD)/install/build_info.c
$(BUILD)/lib/$(LIBRARY_FILE) $(BUILD)/install/$(LIBRARY_FILE): $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(call say,LINK)$(MPI_CC) $(filter-out -Ofast,$(ALL_CFLAGS)) $(SHARED_FLAGS) -shared \
	  -Wl,-soname,$(SONAME) $^ -o $@ $(LIBRARY_LIBS)
	@ln -sf $(LIBRARY_FILE) $(@D)/$(SONAME) && ln -sf $(SONAME) $(@D)/libtealeaf.so

# $(call pkg_config,LIBRARY FOLDER,INCLUDE FOLDER,FORTRAN SOURCE) prints the file.
pkg_config = printf '%s\n' $(call quote,libdir=$(1)) $(call quote,includedir=$(2)) \
  $(call quote,fortran_source=$(3)) '' 'Name: TeaLeaf' \
  'Description: Implicit heat conduction over MPI. Compile with the MPI wrapper that built it' \
  'Version: $(VERSION)' 'Cflags: -I$${includedir}' 'Libs: -L$${libdir} -ltealeaf'
FROM_PKG_CONFIG = $${pcfiledir}/../..

$(BUILD)/lib/pkgconfig/tealeaf.pc: Makefile make/library.mk
	@mkdir -p $(@D)
	$(call say,WRITE)$(call pkg_config,$${pcfiledir}/..,$(CURDIR)/include,$(CURDIR)/bindings/fortran/tealeaf.f90) >$@

# $(call model_pkg_config,INCLUDE FOLDER) prints the file for a model that is built outside the tree.
model_pkg_config = printf '%s\n' $(call quote,includedir=$(1)) 'modeldir=$${pcfiledir}/../tealeaf' \
  $(call quote,host_cflags=-DTEALEAF_HOST_ONLY -fopenmp-simd $(ARCH_FLAGS)) '' 'Name: TeaLeaf model' \
  'Description: Builds a programming model for TeaLeaf, to be installed as modeldir/NAME.so' \
  'Version: $(VERSION)' 'Libs: -shared -lm' \
  'Cflags: -I$${includedir} $(RENAME_MODEL) -D_GNU_SOURCE $(SHARED_FLAGS) -ffp-contract=off -fno-math-errno'

$(BUILD)/lib/pkgconfig/tealeaf-model.pc: Makefile make/library.mk $(MODEL_HEADERS) $(BUILD)/compile.command
	@mkdir -p $(@D)
	$(call say,WRITE)$(call model_pkg_config,$(CURDIR)) >$@

# The one that is left out needs the cuda model's own headers.
COMMON_HEADERS := $(filter-out %/backend_device.hpp,$(wildcard src/models/common/*.h*))

install-library: $(BUILD)/install/$(LIBRARY_FILE) $(MODEL_LIBRARIES)
	install -d $(call installed,lib/pkgconfig)
	install $< $(call installed,lib)
	cp -Pf $(<D)/$(SONAME) $(<D)/libtealeaf.so $(call installed,lib)
	install -D -m 644 -t $(call installed,include) include/tealeaf.h bindings/fortran/tealeaf.f90
	install -D -m 644 -t $(call installed,share/tealeaf) bindings/julia/TeaLeaf.jl
	$(call pkg_config,$${pcfiledir}/..,$(FROM_PKG_CONFIG)/include,$${includedir}/tealeaf.f90) \
	  >$(call installed,lib/pkgconfig/tealeaf.pc)
	for header in $(MODEL_HEADERS) $(COMMON_HEADERS); do \
	  install -D -m 644 $$header $(call installed,include/tealeaf/)$$header || exit; done
	$(call model_pkg_config,$(FROM_PKG_CONFIG)/include/tealeaf) >$(call installed,lib/pkgconfig/tealeaf-model.pc)
	for model in $(INSTALLED_MODELS:%=$(MODEL_DIR)/%.so); do \
	  [ ! -e $$model ] || install -D -t $(call installed,lib/tealeaf) $$model || exit; done
