# The C programs that the tests drive.
TEST_PROGRAMS := $(patsubst tests/programs/%.c,$(BUILD)/bin/%,$(wildcard tests/programs/*.c))
test-programs: $(TEST_PROGRAMS) $(BUILD)/bin/tealeaf-on-shared-library

$(BUILD)/bin/failing_calls: TEST_FLAGS = -Wl,--wrap=calloc,--wrap=posix_memalign,--wrap=aligned_alloc
$(TEST_PROGRAMS): $(BUILD)/bin/%: $(BUILD)/tests/programs/%.o $(BUILD)/bin/build_info.c $(LIBRARY_OBJECTS)
	$(call say,LINK)$(MPI_CC) $(ALL_CFLAGS) $^ -o $@ $(TEST_FLAGS) $(LIBRARY_LIBS)

# It links only if the executable reaches solvers, devices and halos through the header alone.
COMMON_OBJECTS := $(call objects_in,io/deck) $(BUILD)/tests/solver_names.o \
  $(patsubst %,$(BUILD)/%.o,comms/messages comms/ranks src/base/context physics/brushes src/base/memory src/base/parallel_copy physics/problem physics/schedule src/base/text)
$(BUILD)/bin/tealeaf-on-shared-library: $(BUILD)/bin/build_info.c $(PROGRAM_OBJECTS) \
    $(COMMON_OBJECTS) $(BUILD)/lib/$(LIBRARY_FILE)
	$(call say,LINK)$(MPI_CC) $(ALL_CFLAGS) $^ -o $@ -Wl,-rpath,'$$ORIGIN/../lib' $(PROGRAM_LIBS)

# The list of solvers, without the need for their methods.
$(BUILD)/tests/solver_names.o: $(BUILD)/solvers/list.o
	@mkdir -p $(@D)
	$(call say,COPY)objcopy --weaken $< $@

# The example solver, added as docs/solvers.md says: the line that it shows goes into the list.
test-programs: $(BUILD)/bin/tealeaf-with-example-solver
$(BUILD)/tests/list_with_example.c: solvers/list.c docs/solvers.md
	@mkdir -p $(@D) && grep 'SOLVER(CONJUGATE_RESIDUALS' docs/solvers.md >$@.line
	$(call say,SED)sed '/define EACH_SOLVER/r $@.line' $< >$@
$(BUILD)/bin/tealeaf-with-example-solver: $(BUILD)/bin/build_info.c $(BUILD)/tests/list_with_example.c \
    $(BUILD)/examples/solver/conjugate_residuals.o $(PROGRAM_OBJECTS) \
    $(filter-out $(BUILD)/solvers/list.o,$(LIBRARY_OBJECTS))
	$(call say,LINK)$(MPI_CC) $(ALL_CFLAGS) $^ -o $@ $(PROGRAM_LIBS)
-include $(wildcard $(BUILD)/examples/solver/*.d)
