# Builds the stdpar model for an installed TeaLeaf, and puts it where that one looks for models:
#   export PKG_CONFIG_PATH=PREFIX/lib/pkgconfig
#   make install && PREFIX/bin/tealeaf --model stdpar
CXXFLAGS ?= -O3

tealeaf = $(or $(shell pkg-config $(1) tealeaf-model),$(error Add TeaLeaf's lib/pkgconfig to PKG_CONFIG_PATH))

# GCC's parallel algorithms get their threads from TBB. Without it they run on one.
TBB_LIBS ?= $(shell pkg-config --libs tbb 2>/dev/null)
TBB_FLAGS ?= $(if $(TBB_LIBS),-DWITH_TBB $(shell pkg-config --cflags tbb 2>/dev/null),-D_GLIBCXX_USE_TBB_PAR_BACKEND=0)

stdpar.so: model.cpp Makefile
	$(CXX) -std=c++17 -Wall -Wextra $(call tealeaf,--variable=host_cflags) $(CXXFLAGS) $(call tealeaf,--cflags) \
	  $(TBB_FLAGS) -MMD -MP model.cpp -o $@ $(LDFLAGS) $(call tealeaf,--libs) $(TBB_LIBS)

install: stdpar.so
	install -D -t $(call tealeaf,--variable=modeldir) $<

clean:
	rm -f stdpar.so stdpar.d

.PHONY: install clean
-include stdpar.d
