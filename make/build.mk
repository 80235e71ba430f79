# The program, from every file under src/, and one plugin from each folder under udf/.

WARNINGS := -Wall -Wextra -Wshadow $(WERROR)
DEFINES := -D_GNU_SOURCE -DTROTTER_VERSION='"$(VERSION)"'
INCLUDES := -Iinclude -Isrc -I$(BUILD)/gen
C_FLAGS = -std=c11 $(DEFINES) $(WARNINGS) -pthread -fvisibility=hidden $(CPPFLAGS) $(CFLAGS)
LIBS := -ljansson -lpcre2-8 -lunistring -lgmp -ledit -lzstd -lbz2 -lz -lm -ldl
# The C++ library costs a millisecond to load, and only its number conversions are used.
LINK = $(CXX) -pthread -static-libstdc++ -static-libgcc -Wl,--as-needed $(CFLAGS) $(LDFLAGS)

GRAMMARS := $(patsubst src/%.y,$(BUILD)/gen/%.c,$(wildcard src/*/*.y))
LEXERS := $(patsubst src/%.re,$(BUILD)/gen/%.c,$(wildcard src/*/*.re))
EMBEDDED := $(patsubst src/%.py,$(BUILD)/gen/%.c,$(wildcard src/*/*.py src/*/*/*.py))
SOURCES := $(wildcard src/*/*.c src/*/*/*.c src/*/*/*.cpp)
OBJECTS := $(patsubst %,$(BUILD)/obj/%.o,$(basename $(SOURCES))) \
           $(patsubst %.c,%.o,$(GRAMMARS) $(LEXERS) $(EMBEDDED))
MAIN := $(BUILD)/obj/src/cli/main.o
LIBRARY := $(BUILD)/libtrotter.a
# Each file in udf/examples is a plugin of its own, which the tests build as a user would.
PLUGIN_NAMES := $(filter-out examples,$(patsubst udf/%/,%,$(sort $(dir $(wildcard udf/*/*.c)))))
PLUGIN_FILES := $(PLUGIN_NAMES:%=%.so) index
PLUGINS := $(PLUGIN_FILES:%=$(BUILD)/plugins/%)

all: $(BUILD)/trotter $(PLUGINS)

$(BUILD)/trotter: $(MAIN) $(LIBRARY)
	$(LINK) -o $@ $^ $(LIBS)

$(LIBRARY): $(filter-out $(MAIN),$(OBJECTS))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/obj/%.o: %.c | build-packages $(GRAMMARS)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(C_FLAGS) $(INCLUDES) -MMD -MP -c -o $@ $<

$(BUILD)/obj/%.o: %.cpp | build-packages
	@mkdir -p $(@D)
	@echo "CXX $<"
	@$(CXX) -std=c++17 -fno-exceptions $(WARNINGS) $(CPPFLAGS) $(CXXFLAGS) $(INCLUDES) -MMD -MP -c -o $@ $<

# Lemon's template leaves parameters and variables unused.
$(BUILD)/gen/%.o: $(BUILD)/gen/%.c | $(GRAMMARS)
	@echo "CC $<"
	@$(CC) $(C_FLAGS) -Wno-unused-parameter -Wno-unused-variable $(INCLUDES) -MMD -MP -c -o $@ $<

$(BUILD)/gen/%.c: src/%.y | build-packages
	@mkdir -p $(@D)
	lemon -q -d$(@D) $<

$(BUILD)/gen/%.c: src/%.re | build-packages
	@mkdir -p $(@D)
	re2c -W --no-generation-date -o $@ $<

# The text of NAME.py becomes the array NAME_py.
$(BUILD)/gen/%.c: src/%.py
	@mkdir -p $(@D)
	@{ echo 'const unsigned char $(*F)_py[] = {'; od -An -v -tu1 $< | sed 's/[0-9]\{1,\}/&,/g'; echo '0 };'; } > $@

.SECONDARY: $(GRAMMARS) $(LEXERS) $(EMBEDDED)

# Plugins see the public header and nothing else of ours.
tutorial_LIBS = -lunistring
piggybank_CFLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags libxml-2.0))
piggybank_LIBS = -lxml2
$(BUILD)/obj/udf/%.o: INCLUDES = -fPIC -Iinclude $($(notdir $(@D))_CFLAGS)

define plugin_rule
$(BUILD)/plugins/$(1).so: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard udf/$(1)/*.c))
	@mkdir -p $$(@D)
	$$(CC) -shared $$(CFLAGS) $$(LDFLAGS) -o $$@ $$^ $$($(1)_LIBS) -lm
endef
$(foreach name,$(PLUGIN_NAMES),$(eval $(call plugin_rule,$(name))))

# The index tells Trotter which plugin has a name, an extension or a scheme.
$(BUILD)/plugins/index: $(BUILD)/index_plugins $(filter %.so,$(PLUGINS)) udf
	$< $(filter %.so,$^) > $@

$(BUILD)/index_plugins: make/index_plugins.c $(wildcard include/trotter/*.h) | build-packages
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) -Iinclude $(LDFLAGS) -o $@ $< -ldl

-include $(wildcard $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d $(BUILD)/gen/*/*.d)
