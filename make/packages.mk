# What the build needs from Debian. make/packages.txt is the list.

.PHONY: deps build-packages

deps: ## Install the missing Debian packages, through sudo where needed
	@make/packages install build test

# Every compiling rule waits for this, so `make -j deps demo` installs first.
build-packages: | $(filter deps,$(MAKECMDGOALS))
	@make/packages require build
