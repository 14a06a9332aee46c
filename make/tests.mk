# The C programs that the tests drive.
TEST_PROGRAMS := $(patsubst tests/%.c,$(BUILD)/bin/%,$(wildcard tests/*.c))
test-programs: $(TEST_PROGRAMS) $(BUILD)/bin/tealeaf-on-shared-library

$(BUILD)/bin/failing_calls: TEST_FLAGS = -Wl,--wrap=calloc,--wrap=posix_memalign,--wrap=aligned_alloc
$(TEST_PROGRAMS): $(BUILD)/bin/%: $(BUILD)/tests/%.o $(BUILD)/bin/build_info.c $(LIBRARY_OBJECTS)
	$(call say,LINK)$(MPI_CC) $(ALL_CFLAGS) $^ -o $@ $(TEST_FLAGS) $(LIBRARY_LIBS)

# It links only if the executable reaches solvers, devices and halos through the header alone.
COMMON_OBJECTS := $(call objects_in,io/deck) \
  $(patsubst %,$(BUILD)/%.o,comms/ranks src/context src/media src/memory src/problem src/text)
$(BUILD)/bin/tealeaf-on-shared-library: $(BUILD)/bin/build_info.c $(PROGRAM_OBJECTS) \
    $(COMMON_OBJECTS) $(BUILD)/lib/$(LIBRARY_FILE)
	$(call say,LINK)$(MPI_CC) $(ALL_CFLAGS) $^ -o $@ -Wl,-rpath,'$$ORIGIN/../lib' $(PROGRAM_LIBS)
