# The Java side, as jars beside the plugins. Without a JDK the rest of Trotter builds all the same.
#   api.jar     our implementation of Apache Pig's public API
#   hadoop.jar  the few Hadoop types that functions need; it goes behind real ones on the class path
#   bridge.jar  what talks to the C host
#   jython.jar  what runs Python 2 files, if Jython is installed
# src/host/java/declared only tells javac about more of Hadoop, and goes into no jar.

.PHONY: lint-java check-jvm

JAVAC ?= javac
JAR ?= jar
JAVA_DIR := $(BUILD)/plugins/java
JAVA_LIBRARIES := $(patsubst %,/usr/share/java/%.jar,joda-time commons-logging)
HAS_JDK := $(and $(shell command -v $(JAVAC)),$(filter 2,$(words $(wildcard $(JAVA_LIBRARIES)))))
JYTHON := /usr/share/java/jython.jar
JAVA_PARTS := api hadoop bridge $(if $(or $(wildcard $(JYTHON)),$(filter deps,$(MAKECMDGOALS))),jython)
JAR_NAMES := $(if $(or $(HAS_JDK),$(filter deps,$(MAKECMDGOALS))),$(JAVA_PARTS))
JARS := $(JAR_NAMES:%=$(JAVA_DIR)/%.jar)

class_path = $(subst $() ,:,$(strip $(1)))
java_sources = $(shell find $(wildcard $(addprefix src/host/java/,$(1))) -name '*.java')
# $(call javac,PARTS,FOLDER) compiles those parts alone, and reads the others as it needs them.
javac = rm -rf $(2) && mkdir -p $(2) && $(JAVAC) -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC \
    --release 8 -Xlint:-options,-path -encoding UTF-8 -g -proc:none -implicit:none -d $(2) \
    -sourcepath $(call class_path,$(wildcard $(addprefix src/host/java/,api hadoop declared bridge))) \
    -cp $(call class_path,$(JAVA_LIBRARIES) $(if $(filter jython,$(1)),$(JYTHON))) $(call java_sources,$(1))

# What the Java sources in cases and tests are compiled against.
export CASE_CLASSPATH ?= $(call class_path,$(abspath $(JAVA_DIR)/api.jar $(JAVA_DIR)/hadoop.jar) \
    $(JAVA_LIBRARIES) /usr/share/java/slf4j-api.jar /usr/share/java/guava.jar)

export CASE_JARS ?= $(abspath $(BUILD)/case-jars)

all: $(JARS)

$(foreach name,$(JAR_NAMES),$(eval $(JAVA_DIR)/$(name).jar: $(call java_sources,$(name))))

# They are not compressed, so that the JVM starts sooner.
$(JAVA_DIR)/%.jar: | build-packages
	@mkdir -p $(@D)
	@echo "JAVAC $@"
	@$(call javac,$*,$(BUILD)/classes/$*)
	@$(JAR) c0f $@ -C $(BUILD)/classes/$* .

# Each of these cases starts a JVM, so they are replayed less often, and Jython's may be sampled.
jvm_cases = JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 tests/conformance/run --timeout 120 \
    --cases tests/conformance/jvm --pig '$(BUILD)/trotter $(1)'

check: check-jvm

check-jvm: all | test-packages
	$(call jvm_cases,) java jython \
	    $$(cd tests/conformance/jvm && ls python/*.case | awk 'NR % $(ONE_IN) == 0 && sub(/[.]case$$/, "")')
	$(call jvm_cases,--threads 3 --memory 24M --batch-rows 2 --stress 8 --no-rewrites) java

lint: lint-java

lint-java:
	$(if $(filter %.java,$(FILES)),@$(call javac,$(JAVA_PARTS),$(BUILD)/classes/lint) -Xlint -Werror)
