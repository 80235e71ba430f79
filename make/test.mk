# The tests: Check programs in tests/unit, script cases in tests/conformance and tests/scripts, and
# Python tests that drive the built program in tests/system.

.PHONY: check check-headers check-plans check-unit check-cases check-system check-differential test-packages

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*_test.c))
UNIT_SUPPORT := $(BUILD)/obj/tests/unit/support.o
RUN_CASES = tests/conformance/run --timeout 60

# Every case must give its answer in each of these ways.
define replay_cases
$(RUN_CASES) --cases $(1) --pig '$(BUILD)/trotter'
$(RUN_CASES) --cases $(1) --pig '$(BUILD)/trotter --threads 1'
$(RUN_CASES) --cases $(1) --pig '$(BUILD)/trotter --no-rewrites'
endef

check: check-headers check-plans check-unit check-cases check-system check-differential ## Run the tests

test-packages: | build-packages
	@make/packages require test

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(UNIT_SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(LIBS) $(shell pkg-config --libs check)

.SECONDARY: $(UNIT_SUPPORT) $(UNIT_TESTS:$(BUILD)/tests/%=$(BUILD)/obj/tests/unit/%.o)

check-unit: $(UNIT_TESTS) | test-packages
	@set -e; for test in $(UNIT_TESTS); do $$test; done

check-cases: all | test-packages
	$(call replay_cases,tests/conformance/cases)
	$(call replay_cases,tests/scripts)
	tests/conformance/stress $(BUILD)/trotter tests/conformance/cases tests/scripts

check-plans: all
	tests/plans/run $(BUILD)/trotter

# One C file can include every header.
check-headers: | $(GRAMMARS)
	find src include -name '*.h' | sort | sed 's/.*/#include "&"/' | \
	    $(CC) $(C_FLAGS) $(INCLUDES) -fsyntax-only -x c -

check-system: all | test-packages
	TROTTER=$(abspath $(BUILD)/trotter) python3 -B -m unittest discover -s tests/system -p '*_test.py'

check-differential: all | test-packages
	TROTTER=$(abspath $(BUILD)/trotter) tests/differential/run
