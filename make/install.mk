# Installing and packaging. The installed tree finds its parts by relative paths, so it can be moved.

.PHONY: install install-pig-alias uninstall dist deb check-package

PREFIX ?= /usr/local
MAINTAINER ?= The Trotter project
GENERATED := $(BUILD)/package
# Recipes read it from the environment, where no character in it needs quoting.
export INSTALL_ROOT = $(DESTDIR)$(PREFIX)

# These keep their places under share/trotter, so that their links and paths still work.
SHARED = README.md CHANGELOG.md LICENSE data docs include tutorial udf/examples
SHARED_FILES = $(sort $(shell find $(wildcard $(SHARED)) -type f ! -name '*.pyc' ! -name '*.so'))

# Each is SOURCE:TARGET.
INSTALLED = $(BUILD)/trotter:bin/trotter \
            $(foreach file,$(PLUGIN_FILES),$(BUILD)/plugins/$(file):lib/trotter/$(file)) \
            include/trotter/udf.h:include/trotter/udf.h \
            include/trotter/io.h:include/trotter/io.h \
            $(GENERATED)/trotter.pc:lib/pkgconfig/trotter.pc \
            $(GENERATED)/trotter.1:share/man/man1/trotter.1 \
            packaging/trotter.bash:share/bash-completion/completions/trotter \
            $(foreach file,$(SHARED_FILES),$(file):share/trotter/$(file))

$(GENERATED)/trotter.pc: packaging/trotter.pc.in Makefile
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< > $@

$(GENERATED)/trotter.1: packaging/trotter.1.in packaging/manual.awk $(BUILD)/trotter
	@mkdir -p $(@D)
	$(BUILD)/trotter --help | awk -v version=$(VERSION) -f packaging/manual.awk - $< > $@

install: all $(GENERATED)/trotter.pc $(GENERATED)/trotter.1 ## Install under PREFIX, inside DESTDIR
	@packaging/place install "$$INSTALL_ROOT" $(INSTALLED)

install-pig-alias: install ## Install, with `pig` as a second name
	@packaging/place alias "$$INSTALL_ROOT"

uninstall: ## Remove what was installed
	@packaging/place uninstall "$$INSTALL_ROOT" $(INSTALLED)

dist: ## Make a source tarball of the files that git tracks
	@mkdir -p $(BUILD)
	git ls-files -z > $(BUILD)/dist-files
	tar -czf $(BUILD)/trotter-$(VERSION).tar.gz --owner=0 --group=0 --numeric-owner \
	    --transform='flags=r;s,^,trotter-$(VERSION)/,' --null -T $(BUILD)/dist-files

deb: ## Make a Debian package
	@make/packages require package
	rm -rf $(BUILD)/deb
	$(MAKE) install PREFIX=/usr DESTDIR=$(BUILD)/deb/debian/trotter
	packaging/deb $(BUILD)/deb $(VERSION) '$(MAINTAINER)'

check-package: | build-packages ## Run a tutorial from the tarball, a clone and the Debian package
	@make/packages require package
	tests/package/run
