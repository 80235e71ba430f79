# The linters. `make lint FILES='a.c b.py'` looks at those files alone.

.PHONY: lint lint-layers lint-types lint-format lint-scripts format

FILES ?= $(shell find $(wildcard .ci data include make packaging src tests tutorial udf) -type f)
C_FILES = $(filter %.c %.h %.cpp,$(FILES))
scripts_for = $(sort $(shell grep -lIsE -m1 '^\#!.*$(1)$$' $(filter-out %.case %.md,$(FILES)) /dev/null))
PYTHON_FILES = $(sort $(filter %.py,$(FILES)) $(call scripts_for,python3))
PYTHON_SOURCE = $(filter-out tests/%,$(PYTHON_FILES))
SHELL_FILES = $(sort $(filter %.sh %.bash,$(FILES)) $(call scripts_for,sh))
TIDY_TARGETS = $(addprefix tidy/,$(filter %.c %.cpp,$(FILES)))

lint: lint-layers lint-types lint-format lint-scripts $(TIDY_TARGETS) ## Run the linters

format: ## Lay out the C files
	@clang-format -i $(C_FILES)

lint-layers:
	@make/layers

lint-types:
	@make/types

lint-format:
	$(if $(C_FILES),@clang-format --dry-run --Werror $(C_FILES))

lint-scripts:
	$(if $(PYTHON_FILES),flake8 $(PYTHON_FILES))
	$(if $(PYTHON_SOURCE),mypy --strict --scripts-are-modules --cache-dir $(BUILD)/mypy $(PYTHON_SOURCE))
	$(if $(SHELL_FILES),shellcheck $(SHELL_FILES))

# The analyzer's default of 225,000 steps for each function takes too long for CI.
TIDY_FLAGS := -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=12000

tidy/%.c: | $(GRAMMARS)
	@clang-tidy --quiet $*.c -- -std=c11 $(DEFINES) $(INCLUDES) -Iudf $(piggybank_CFLAGS) $(TIDY_FLAGS)

tidy/%.cpp:
	@clang-tidy --quiet $*.cpp -- -std=c++17 $(INCLUDES) $(TIDY_FLAGS)
