# The library, from every file under src/ but src/cli, src/flow and src/python; the two programs,
# which each add one of the first two; and one plugin from each folder under udf/.

WARNINGS := -Wall -Wextra -Wshadow -Werror=switch $(WERROR)
DEFINES := -D_GNU_SOURCE -DTROTTER_VERSION='"$(VERSION)"'
INCLUDES := -Iinclude -Isrc -I$(BUILD)/gen
# One set of objects serves the program and both libraries. As their symbols are hidden, the linker
# makes the program's calls and data direct again. Thread-locals are reached without a call, which
# works under dlopen only while they stay a few words in all.
POSITION := -fPIC -fvisibility=hidden -ftls-model=initial-exec
C_FLAGS = -std=c11 $(DEFINES) $(WARNINGS) -pthread $(POSITION) $(CPPFLAGS) $(CFLAGS)
LIBS := -ljansson -lpcre2-8 -lunistring -lgmp -lzstd -lbz2 -lz -lm -ldl
# The C++ library costs a millisecond to load, and only its number conversions are used.
LINK = $(CXX) -pthread -static-libstdc++ -static-libgcc -Wl,--as-needed $(CFLAGS) $(LDFLAGS)

GRAMMARS := $(patsubst src/%.y,$(BUILD)/gen/%.c,$(wildcard src/*/*.y))
LEXERS := $(patsubst src/%.re,$(BUILD)/gen/%.c,$(wildcard src/*/*.re))
EMBEDDED := $(patsubst src/%.py,$(BUILD)/gen/%.c,$(filter-out src/python/%,$(wildcard src/*/*.py src/*/*/*.py)))
TEMPLATES := $(patsubst packaging/%.in,$(BUILD)/gen/%.c,$(wildcard packaging/new-plugin/*.in))
SOURCES := $(filter-out src/python/%,$(wildcard src/*/*.c src/*/*/*.c src/*/*/*.cpp)) \
           udf/common/snappy_block.c
OBJECTS := $(patsubst %,$(BUILD)/obj/%.o,$(basename $(SOURCES))) \
           $(patsubst %.c,%.o,$(GRAMMARS) $(LEXERS) $(EMBEDDED))
MAIN := $(filter $(BUILD)/obj/src/cli/%,$(OBJECTS)) $(TEMPLATES:.c=.o)
FLOW := $(filter $(BUILD)/obj/src/flow/%,$(OBJECTS))
ENGINE := $(filter-out $(MAIN) $(FLOW),$(OBJECTS))
# The tests reach the inner symbols of this archive. The one that is installed hides them.
LIBRARY := $(BUILD)/engine.a
# Its number goes up when a program that was built for the last one would break.
SONAME := libtrotter.so.0
# Each file in udf/examples is a plugin of its own, which the tests build as a user would.
PLUGIN_NAMES := $(filter-out common examples,$(patsubst udf/%/,%,$(sort $(dir $(wildcard udf/*/*.c)))))
PLUGIN_FILES := $(PLUGIN_NAMES:%=%.so) index
PLUGINS := $(PLUGIN_FILES:%=$(BUILD)/plugins/%)

all: $(BUILD)/trotter $(BUILD)/trotter-flow $(BUILD)/$(SONAME) $(PLUGINS)

$(BUILD)/trotter $(BUILD)/faulty: private LIBS += -ledit
$(BUILD)/trotter: $(MAIN) $(LIBRARY)
	$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/trotter-flow: $(FLOW) $(patsubst %,$(BUILD)/obj/src/cli/%.o,crash heap signals) $(LIBRARY)
	$(LINK) -o $@ $^ $(LIBS) -lyaml -lmd

# It is never unloaded, as the libraries that it uses may hold pointers to its functions.
$(BUILD)/$(SONAME): $(ENGINE) make/exports.map
	@echo "LINK $@"
	@$(LINK) -shared -Wl,-soname,$(SONAME),--version-script,make/exports.map,-z,nodelete \
	    -o $@ $(ENGINE) $(LIBS)

$(OBJECTS): make/build.mk
$(BUILD)/obj/src/format/codec/snappy.o: INCLUDES += -Iudf

$(LIBRARY): $(ENGINE)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/obj/%.o: %.c | build-packages $(GRAMMARS)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(C_FLAGS) $(INCLUDES) -MMD -MP -c -o $@ $<

$(BUILD)/obj/%.o: %.cpp | build-packages
	@mkdir -p $(@D)
	@echo "CXX $<"
	@$(CXX) -std=c++17 -fno-exceptions $(POSITION) $(WARNINGS) $(CPPFLAGS) $(CXXFLAGS) $(INCLUDES) -MMD -MP -c -o $@ $<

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

# Turns the text of a file into the array that the argument declares, with a NUL after it.
embed = { echo 'const $(1)[] = {'; od -An -v -tu1 $< | sed 's/[0-9]\{1,\}/&,/g'; echo '0 };'; } > $@

$(BUILD)/gen/%.c: src/%.py
	@mkdir -p $(@D)
	@$(call embed,unsigned char $(*F)_py)

$(BUILD)/gen/new-plugin/%.c: packaging/new-plugin/%.in
	@mkdir -p $(@D)
	@$(call embed,char new_plugin_$*)

.SECONDARY: $(GRAMMARS) $(LEXERS) $(EMBEDDED) $(TEMPLATES)

# Plugins see the public header and nothing else of ours.
everyday_LIBS = -lmd
avro_LIBS = -ljansson
json_LIBS = -ljansson
remote_CFLAGS = $(piggybank_CFLAGS)
# OpenSSL leaves handlers for the end of each thread, so it must stay loaded.
remote_LIBS = -pthread -lcurl -lcrypto -lxml2 -ljansson -Wl,-z,nodelete
tutorial_LIBS = -lunistring
piggybank_CFLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags libxml-2.0))
piggybank_LIBS = -lxml2
$(BUILD)/obj/udf/%.o: INCLUDES = -fPIC -Iinclude -Iudf $($(notdir $(@D))_CFLAGS)

# What several plugins share. Each takes from the archive only the files that it uses.
common_LIBS = -lunistring -lsnappy -lz -lzstd -llz4 -lbrotlidec -lbrotlienc -lbz2 -llzma -ljansson
COMMON := $(BUILD)/common.a
$(COMMON): $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard udf/common/*.c))
	@mkdir -p $(@D)
	@rm -f $@
	@$(AR) qcs $@ $^

define plugin_rule
$(BUILD)/plugins/$(1).so: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard udf/$(1)/*.c)) $(COMMON)
	@mkdir -p $$(@D)
	$$(CC) -shared $$(CFLAGS) $$(LDFLAGS) -o $$@ $$^ $$($(1)_LIBS) -lm -Wl,--as-needed $$(common_LIBS)
endef
$(foreach name,$(PLUGIN_NAMES),$(eval $(call plugin_rule,$(name))))

# The index tells Trotter which plugin has a name, an extension or a scheme.
$(BUILD)/plugins/index: $(BUILD)/index_plugins $(filter %.so,$(PLUGINS)) udf
	$< $(filter %.so,$^) > $@

$(BUILD)/index_plugins: make/index_plugins.c $(wildcard include/trotter/*.h) | build-packages
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) -Iinclude $(LDFLAGS) -o $@ $< -ldl

-include $(wildcard $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d $(BUILD)/gen/*/*.d)
