# The tests: Check programs in tests/unit, script cases in tests/conformance and tests/scripts, and
# Python tests that drive the built program in tests/system.
# `make -j` runs them side by side. `make unit/bag_test system/json_test` runs those two alone.

.PHONY: check check-headers check-plans check-unit check-cases check-system check-differential test-packages

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*_test.c))
UNIT_SUPPORT := $(BUILD)/obj/tests/unit/support.o
SYSTEM_TESTS := $(basename $(notdir $(wildcard tests/system/*_test.py)))
CASE_FOLDERS := tests/conformance/cases tests/scripts
TESTED = TROTTER=$(abspath $(BUILD)/trotter)

# The costly sweeps take one in this many of their cases or faults.
ONE_IN ?= 1
export ONE_IN

# $(call run_cases,OPTIONS,N) runs one case in N. Each must give its answer whatever the options.
run_cases = set -e; for folder in $(CASE_FOLDERS); do \
    tests/conformance/run --timeout 60 --cases $$folder --pig '$(BUILD)/trotter $(1)' \
    $$(cd $$folder && ls */*.case | awk 'NR % $(or $(2),1) == 0 && sub(/[.]case$$/, "")'); done

check: check-headers check-plans check-unit check-cases check-system check-differential ## Run the tests

test-packages: | build-packages
	@make/packages require java test

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(UNIT_SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(LIBS) $(shell pkg-config --libs check)

$(BUILD)/obj/tests/%.o: INCLUDES += -Iudf
$(BUILD)/tests/json_test: $(COMMON)

.SECONDARY: $(UNIT_TESTS) $(UNIT_SUPPORT) $(UNIT_TESTS:$(BUILD)/tests/%=$(BUILD)/obj/tests/unit/%.o)

check-unit: $(UNIT_TESTS:$(BUILD)/tests/%=unit/%)

unit/%: $(BUILD)/tests/% | test-packages
	@$<

check-cases: all | test-packages
	$(call run_cases,)
	$(call run_cases,--threads 1)
	$(call run_cases,--no-rewrites)
	tests/conformance/stress $(BUILD)/trotter $(CASE_FOLDERS)

check-plans: all
	tests/plans/run $(BUILD)/trotter

# One C file can include every header.
check-headers: | $(GRAMMARS)
	find src include -name '*.h' | sort | sed 's/.*/#include "&"/' | \
	    $(CC) $(C_FLAGS) $(INCLUDES) -fsyntax-only -x c -

check-system: $(SYSTEM_TESTS:%=system/%)

system/%: all | test-packages
	$(TESTED) python3 -B -m unittest discover -s tests/system -p $*.py

check-differential: all | test-packages
	$(TESTED) tests/differential/run

system/avro_test system/lake_test system/orc_test system/parquet_test: tools/data
