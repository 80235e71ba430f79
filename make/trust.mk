# The checks that docs/reliability.md describes. Each builds a variant of the program in a folder
# of its own, by running make again with other flags; the targets named variant-* are for that run.

.PHONY: fuzz variant-fuzz

SANITIZE := -O1 -gline-tables-only -fno-omit-frame-pointer -fno-sanitize-recover=all
SANITIZE_MEMORY := $(SANITIZE) -fsanitize=address,undefined -DARENA_BLOCK_SIZE=0
variant = $(MAKE) --no-print-directory BUILD=$(BUILD)/$(1) CC=clang CXX=clang++ CFLAGS='$(2)'
wrap = $(foreach name,$(1),-Wl,--wrap=$(name))

# ---- Fuzzing. `make fuzz FUZZ='csv zone' FUZZ_SECONDS=60` runs less. ----

FUZZ ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_SECONDS ?= 300

fuzz: ## Run each fuzz target for five minutes
	@$(call variant,fuzz,$(SANITIZE_MEMORY) -fsanitize=fuzzer-no-link) variant-fuzz

variant-fuzz: $(FUZZ:%=$(BUILD)/fuzzers/%)
	@tests/fuzz/run $(BUILD) $(FUZZ_SECONDS) $(FUZZ)

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%_fuzz.o $(BUILD)/obj/tests/fuzz/support.o $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) -fsanitize=fuzzer -o $@ $(filter %.o,$^) $(LIBRARY) $(LIBS) $(FUZZ_LIBS)

$(BUILD)/fuzzers/script: FUZZ_LIBS = $(call wrap,file_load realpath access glob)
$(BUILD)/fuzzers/csv: FUZZ_LIBS = $(piggybank_LIBS)
$(BUILD)/fuzzers/csv: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard udf/piggybank/*.c))

.SECONDARY: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/fuzz/*.c))
