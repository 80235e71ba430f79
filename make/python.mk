# The Python package, in $(BUILD)/python. Without Python's headers the rest builds all the same.

.PHONY: python wheel-files

PYTHON_PACKAGE := $(BUILD)/python/trotter
PYTHON_CFLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags python3 2>/dev/null))
PYTHON_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard src/python/*.c))
PYTHON_PARTS := $(notdir $(wildcard src/python/trotter/*.py*)) py.typed _engine.abi3.so
PYTHON_BUILT := $(if $(or $(PYTHON_CFLAGS),$(filter deps,$(MAKECMDGOALS))),$(PYTHON_PARTS))

all: $(PYTHON_BUILT:%=$(PYTHON_PACKAGE)/%)

python: $(PYTHON_PARTS:%=$(PYTHON_PACKAGE)/%) $(PLUGINS) $(JARS) ## Build the Python package

$(PYTHON_OBJECTS): INCLUDES = -Iinclude $(PYTHON_CFLAGS)
check-headers: INCLUDES += $(PYTHON_CFLAGS)
tidy/src/python/%: INCLUDES += $(PYTHON_CFLAGS)
lint-scripts: export MYPYPATH = src/python

# The library lies beside it in a wheel, two folders up in a build, and three once installed.
$(PYTHON_PACKAGE)/_engine.abi3.so: $(PYTHON_OBJECTS) $(BUILD)/$(SONAME)
	@mkdir -p $(@D)
	$(CC) -shared $(CFLAGS) $(LDFLAGS) -Wl,-rpath,'$$ORIGIN:$$ORIGIN/../..:$$ORIGIN/../../..' \
	    -o $@ $^ -lunistring -lm

$(PYTHON_PACKAGE)/%: src/python/trotter/%
	@mkdir -p $(@D)
	@cp $< $@

# For packaging/wheel_backend.py: each line is SOURCE:TARGET.
wheel-files: python
	@printf '%s\n' $(foreach part,$(PYTHON_PARTS),$(PYTHON_PACKAGE)/$(part):trotter/$(part)) \
	    $(foreach file,$(BUILD)/$(SONAME) $(PLUGINS) $(JARS),$(file):$(file:$(BUILD)/%=trotter/%)) > $(LIST)

system/package_test: tools/data
