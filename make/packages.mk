# What the build needs from Debian. make/packages.txt is the list.

.PHONY: deps build-packages

deps: ## Install the missing Debian packages, through sudo where needed
	@make/packages install build java test

# Every compiling rule waits for this, so `make -j deps demo` installs first.
build-packages: | $(filter deps,$(MAKECMDGOALS))
	@make/packages require build

# Programs that tests need and Debian lacks come from conda-forge. make/tools.txt is the list. A test
# asks with a line such as `system/s3_test: tools/NAME`, and finds them in $TOOLS_DIR/NAME/bin.
TOOLS_DIR ?= $(abspath $(BUILD)/tools)
export TOOLS_DIR

tools/%:
	@make/tools $*
