# The checks that docs/reliability.md describes. Each builds a variant of the program in a folder
# of its own, by running make again with other flags; the targets named variant-* are for that run.

.PHONY: check-gate check-release
.PHONY: check-sanitizers check-memory check-threads check-faults fuzz coverage trust-packages
.PHONY: variant-memory variant-threads variant-faults variant-fuzz variant-coverage

FUZZ ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZERS := $(FUZZ:%=$(BUILD)/fuzzers/%)
SANITIZE := -O1 -gline-tables-only -fno-omit-frame-pointer -fno-sanitize-recover=all \
            -Wno-missing-field-initializers
SANITIZE_MEMORY := $(SANITIZE) -fsanitize=address,undefined -DARENA_BLOCK_SIZE=0 -DPAGES_FROM_HEAP
# A new plugin's Makefile looks for include/ beside the program's folder.
link_headers = mkdir -p $(BUILD) && ln -sfn $(CURDIR)/include $(BUILD)/include
variant = $(MAKE) --no-print-directory BUILD=$(BUILD)/$(1) CC=clang CXX=clang++ WERROR= CFLAGS='$(2)'
wrap = $(foreach name,$(1),-Wl,--wrap=$(name))
# All but the replay of every case, which takes four minutes under AddressSanitizer.
STAGE_TESTS := RowsTest RerunTest FailureTest CommandLineTest
STRESSED := --threads 3 --memory 24M --batch-rows 2 --stress 8
# These are about size, or spend their time in other programs, so a sanitized sample leaves them out.
LARGE_TESTS := hadoop_test hdfs_test install_test query_test scale_test memory_test limits_test \
               large_scripts_test
SANITIZED_TESTS := $(filter-out $(if $(filter-out 1,$(ONE_IN)),$(LARGE_TESTS)),$(SYSTEM_TESTS))
# Python cannot load a library that was built with a sanitizer.
SANITIZED_TESTS := $(filter-out package_test,$(SANITIZED_TESTS))

# The status of a report must not pass for that of a script that is meant to fail.
export ASAN_OPTIONS ?= exitcode=199:allocator_may_return_null=1
export UBSAN_OPTIONS ?= exitcode=199:print_stacktrace=1
export TSAN_OPTIONS ?= exitcode=199:halt_on_error=1:atexit_sleep_ms=0

trust-packages: | test-packages
	@make/packages require sanitize

# ---- The gates. The longest tests come first, so that the others can run beside them. ----

check-gate: ## Run the tests and a sample of each slower check, as CI does
	+@$(MAKE) --no-print-directory ONE_IN=4 check-spark check-package check check-sanitizers

check-release: ## Run every check in full, which takes over an hour
	+@$(MAKE) --no-print-directory lint
	+@$(MAKE) --no-print-directory ONE_IN=1 check-remote check-spark check-package check check-sanitizers \
	    check-faults coverage fuzz

# ---- Sanitizers ----

check-sanitizers: check-memory check-threads ## Run the tests under sanitizers

check-memory: | trust-packages
	@$(link_headers)
	+@$(call variant,asan,$(SANITIZE_MEMORY)) variant-memory variant-faults

check-threads: | trust-packages
	+@$(call variant,tsan,$(SANITIZE) -fsanitize=thread) variant-threads

variant-memory: all check-unit $(SANITIZED_TESTS:%=system/%) $(FUZZERS)
	$(call run_cases,)
	$(call run_cases,$(STRESSED),$(ONE_IN))
	$(SPARK_TESTS) stand_in_test.py $(STAGE_TESTS:%=-k %)
	$(TESTED) tests/differential/run --pipelines 100
	@set -e; for target in $(FUZZ); do \
	    $(BUILD)/fuzzers/$$target -verbosity=0 tests/fuzz/seeds/$$target/* 2>$(BUILD)/seeds.log || \
	    { cat $(BUILD)/seeds.log; exit 1; }; done

variant-threads: all unit/library_test system/threads_test
	$(call run_cases,$(STRESSED),$(ONE_IN))

# ---- Fault injection. `make check-faults FAULTS=join` runs one script. ----

INJECTED := main malloc calloc realloc strdup strndup mmap pthread_create read pread write pwrite \
            sendfile close rename renameat2
# The linker can divert a library's calls only if it is linked statically.
FAULTY_LIBS := -ljansson -lpcre2-8 -lunistring -lgmp -lzstd -lbz2 -lz

check-faults: $(BUILD)/faulty $(PLUGINS) ## Fail each allocation, read, write, close and rename in turn
	tests/faults/run $< --every $(FAULTS)

variant-faults: $(BUILD)/faulty $(PLUGINS)
	tests/faults/run $< --one-in $(ONE_IN) $(FAULTS)

$(BUILD)/faulty: $(BUILD)/obj/tests/faults/inject.o $(MAIN) $(LIBRARY)
	@$(LINK) -fsanitize=leak $(call wrap,$(INJECTED)) -o $@ $^ \
	    -Wl,-Bstatic $(FAULTY_LIBS) -Wl,-Bdynamic $(LIBS)

# ---- Coverage ----

LEAST_COVERAGE := 90

coverage: ## Print the share of the lines in src/ that the tests run
	@$(link_headers)
	+@$(MAKE) --no-print-directory BUILD=$(BUILD)/coverage CFLAGS='-O0 --coverage' variant-coverage

variant-coverage: all $(UNIT_TESTS)
	@find $(BUILD) -name '*.gcda' -delete
	+@$(MAKE) --no-print-directory check-unit check-system check-stages
	$(call run_cases,)
	$(call run_cases,$(STRESSED))
	@tests/coverage $(BUILD) $(LEAST_COVERAGE)

# ---- Fuzzing. `make fuzz FUZZ='csv zone' FUZZ_SECONDS=60` runs less. ----

FUZZ_SECONDS ?= 300

fuzz: | trust-packages ## Run each fuzz target for five minutes
	+@$(call variant,fuzz,$(SANITIZE_MEMORY) -fsanitize=fuzzer-no-link) variant-fuzz

variant-fuzz: $(FUZZERS)
	@tests/fuzz/run $(BUILD) $(FUZZ_SECONDS) $(FUZZ)

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%_fuzz.o $(BUILD)/obj/tests/fuzz/support.o $(COMMON) $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) -fsanitize=fuzzer -o $@ $(filter %.o,$^) $(COMMON) $(LIBRARY) $(LIBS) $(FUZZ_LIBS) $(common_LIBS)

$(BUILD)/fuzzers/script: FUZZ_LIBS = $(call wrap,fs_load fs_canonical fs_exists paths_first paths_list)
$(BUILD)/fuzzers/json: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard udf/json/*.c))
$(BUILD)/fuzzers/binary: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard udf/binstorage/*.c))
$(BUILD)/fuzzers/csv_table $(BUILD)/fuzzers/json_table: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard udf/tables/*.c))
$(BUILD)/fuzzers/avro: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard udf/avro/*.c))
$(BUILD)/fuzzers/sequencefile: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard udf/sequencefile/*.c))
$(BUILD)/fuzzers/orc: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard udf/orc/*.c))
$(BUILD)/fuzzers/parquet: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard udf/parquet/*.c))
$(BUILD)/fuzzers/csv: FUZZ_LIBS = $(piggybank_LIBS)
$(BUILD)/fuzzers/csv: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard udf/piggybank/*.c))

.SECONDARY: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/fuzz/*.c))
