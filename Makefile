# Everything is written under $(BUILD). `make help` lists the targets.

VERSION := 0.2.0
BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= $(CFLAGS)

.DELETE_ON_ERROR:
.PHONY: all clean help
all: ## Build the program and its plugins

include make/packages.mk
include make/build.mk
include make/java.mk
include make/python.mk
include make/test.mk
include make/spark.mk
include make/remote.mk
include make/install.mk
include make/trust.mk
include make/bench.mk
include make/lint.mk
include make/tutorial.mk

# The files that name the version are compiled again when it changes.
$(patsubst %.c,$(BUILD)/obj/%.o,$(shell grep -rl --include='*.c' TROTTER_VERSION src udf)): Makefile

clean: ## Remove all that was built
	rm -rf $(BUILD)

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' $(MAKEFILE_LIST) | sort | expand -t 20
