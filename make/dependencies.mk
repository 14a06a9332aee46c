# Finds MPI, HDF5 and libyaml, and names the Debian packages for whatever is missing.

# CC may be an MPI wrapper, or a plain compiler for the wrapper to call.
ifeq ($(origin CC),default)
MPI_CC := $(MPICC)
else ifeq ($(call unless_links,$(CC) -x c,mpi.h,plain),)
MPI_CC := $(CC)
else
MPI_CC := OMPI_CC=$(call quote,$(CC)) MPICH_CC=$(call quote,$(CC)) $(MPICC)
endif
# Models do not use MPI.
HOST_CC ?= $(CC)

# HDF5 is auto, parallel or serial. A parallel HDF5 must have been built with the same MPI.
HDF5 ?= auto
MPI_FAMILY := $(if $(shell echo | $(MPI_CC) -include mpi.h -dM -E - 2>/dev/null | \
  grep 'define OPEN_MPI '),openmpi,mpich)
HDF5_NAMES_parallel := hdf5-$(MPI_FAMILY)
HDF5_NAMES_serial := hdf5-serial
HDF5_NAMES_auto := $(HDF5_NAMES_parallel) $(HDF5_NAMES_serial) hdf5
HDF5_PACKAGE := $(firstword $(foreach name,$(HDF5_NAMES_$(HDF5)), \
  $(shell pkg-config --exists $(name) 2>/dev/null && echo $(name))))

package = $(shell pkg-config --$(1) $(2) 2>/dev/null)
HDF5_CFLAGS ?= $(patsubst -I%,-isystem %,$(call package,cflags,$(HDF5_PACKAGE)))
HDF5_LIBS ?= $(or $(call package,libs,$(HDF5_PACKAGE)),-lhdf5)
YAML_CFLAGS ?= $(call package,cflags,yaml-0.1)
YAML_LIBS ?= $(or $(call package,libs,yaml-0.1),-lyaml)
DEPENDENCY_CFLAGS := $(HDF5_CFLAGS) $(YAML_CFLAGS)

# Both are optional. NVTX's header comes with nvcc.
NVTX_CFLAGS ?= $(addprefix -idirafter ,$(patsubst %/bin/nvcc,%/include,$(filter %/bin/nvcc, \
  $(shell realpath -q "$$(command -v $(firstword $(or $(NVCC),nvcc)))"))))
# CALIPER is the prefix of its shared library, whose functions are looked up at run time.
caliper_folder = $(or $(dir $(firstword $(wildcard $(CALIPER)/lib*/libcaliper.so))), \
  $(error There is no libcaliper.so in $(CALIPER)/lib or lib64))
CALIPER_LIBS = $(if $(CALIPER),$(caliper_flags))
caliper_flags = -L$(caliper_folder) -Wl,-rpath,$(abspath $(caliper_folder)) \
  -Wl,--push-state,--no-as-needed -lcaliper -Wl,--pop-state

HDF5_DEBIAN := $(if $(filter serial,$(HDF5)),libhdf5-dev,libhdf5-$(MPI_FAMILY)-dev)
MISSING_CC := $(call unless_links,$(HOST_CC) -x c,stdio.h,gcc libc6-dev)
MISSING_MPI := $(call unless_links,$(MPI_CC) -x c,mpi.h,libopenmpi-dev openmpi-bin)
ifneq ($(MISSING_MPI),)
HDF5_DEBIAN := $(HDF5_DEBIAN:libhdf5-mpich-dev=libhdf5-openmpi-dev)
endif
PROBE_CC := $(if $(MISSING_MPI),$(HOST_CC),$(MPI_CC)) $(CPPFLAGS) $(LDFLAGS) $(DEPENDENCY_CFLAGS) -x c
# Only the executable writes field files.
NEEDS_HDF5 := $(filter-out library install-library,$(or $(MAKECMDGOALS),all))
MISSING_PACKAGES := $(strip $(MISSING_CC) $(MISSING_MPI) \
  $(if $(NEEDS_HDF5),$(call unless_links,$(PROBE_CC),hdf5.h,pkg-config $(HDF5_DEBIAN),$(HDF5_LIBS))) \
  $(call unless_links,$(PROBE_CC),yaml.h,libyaml-dev,$(YAML_LIBS)))

unless_imports = $(if $(shell $(PYTHON) -c 'import $(1)' 2>/dev/null && echo yes),,$(2))
MISSING_TEST_PACKAGES = $(if $(call unless_found,h5dump),hdf5-tools) \
  $(if $(call unless_found,gfortran),gfortran) \
  $(call unless_imports,xdist,python3-pytest-xdist) \
  $(foreach name,pytest numpy scipy h5py yaml matplotlib mpi4py tifffile,$(call unless_imports,$(name),python3-$(name)))

.PHONY: dependencies
dependencies:
ifneq ($(MISSING_PACKAGES),)
	@echo 'TeaLeaf needs MPI, HDF5 and libyaml. These Debian packages, or their like, are missing:' >&2
	@echo '  $(MISSING_PACKAGES)' >&2
	@echo '`make run` installs them. docs/building.md says how to name libraries of your own.' >&2
	@exit 1
endif
