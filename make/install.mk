# Installing and packaging. The installed tree finds its parts by relative paths, so it can be moved.

.PHONY: install install-pig-alias uninstall dist deb check-package

PREFIX ?= /usr/local
MAINTAINER ?= The Trotter project
GENERATED := $(BUILD)/package
# Recipes read these from the environment, where no character in them needs quoting.
export INSTALL_ROOT = $(DESTDIR)$(PREFIX)
export INSTALL_PREFIX = $(PREFIX)

# These keep their places under share/trotter, so that their links and paths still work.
SHARED = README.md CHANGELOG.md LICENSE data docs include tutorial udf/examples
SHARED_FILES = $(sort $(shell find $(wildcard $(SHARED)) -type f ! -name '*.pyc' ! -name '*.so'))

MAN_PAGES := trotter.1 trotter-flow.1

# Each is SOURCE:TARGET.
INSTALLED = $(BUILD)/trotter:bin/trotter \
            $(BUILD)/trotter-flow:bin/trotter-flow \
            $(foreach file,$(PLUGIN_FILES),$(BUILD)/plugins/$(file):lib/trotter/$(file)) \
            $(foreach name,$(JAR_NAMES),$(JAVA_DIR)/$(name).jar:lib/trotter/java/$(name).jar) \
            $(foreach part,$(PYTHON_BUILT),$(PYTHON_PACKAGE)/$(part):lib/python3/dist-packages/trotter/$(part)) \
            include/trotter/udf.h:include/trotter/udf.h \
            include/trotter/io.h:include/trotter/io.h \
            include/trotter/trotter.h:include/trotter/trotter.h \
            $(BUILD)/$(SONAME):lib/$(SONAME) \
            $(GENERATED)/libtrotter.so:lib/libtrotter.so \
            $(GENERATED)/libtrotter.a:lib/libtrotter.a \
            $(GENERATED)/trotter.pc:lib/pkgconfig/trotter.pc \
            $(foreach page,$(MAN_PAGES),$(GENERATED)/$(page):share/man/man1/$(page)) \
            packaging/trotter.bash:share/bash-completion/completions/trotter \
            $(foreach file,$(SHARED_FILES),$(file):share/trotter/$(file))

$(GENERATED)/trotter.pc: packaging/trotter.pc.in Makefile
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/; s/@LIBS@/$(LIBS)/' $< > $@

$(GENERATED)/libtrotter.so:
	@mkdir -p $(@D)
	ln -sf $(SONAME) $@

# One object, whose only global symbols are the public ones. A program that holds it may lie
# anywhere, so it is told where the plugins are, and is made afresh for each PREFIX.
.PHONY: $(GENERATED)/libtrotter.a
$(GENERATED)/libtrotter.a: $(LIBRARY)
	@mkdir -p $(@D)
	@packaging/archive '$(CC)' $< $@ "$$INSTALL_PREFIX"

$(GENERATED)/%.1: packaging/%.1.in packaging/manual.awk $(BUILD)/%
	@mkdir -p $(@D)
	$(BUILD)/$* --help | awk -v version=$(VERSION) -f packaging/manual.awk - $< > $@

install: all $(addprefix $(GENERATED)/,trotter.pc $(MAN_PAGES) libtrotter.so libtrotter.a) ## Install under PREFIX, inside DESTDIR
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
