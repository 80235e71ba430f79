# The Java side, as jars beside the plugins. Without a JDK the rest of Trotter builds all the same.
#   api.jar     our implementation of Apache Pig's public API
#   hadoop.jar  the few Hadoop types that functions need; it goes behind real ones on the class path
#   bridge.jar  what talks to the C host
# src/host/java/declared only tells javac about more of Hadoop, and goes into no jar.

.PHONY: lint-java

JAVAC ?= javac
JAR ?= jar
JAVA_DIR := $(BUILD)/plugins/java
JAVA_LIBRARIES := $(patsubst %,/usr/share/java/%.jar,joda-time commons-logging)
HAS_JDK := $(and $(shell command -v $(JAVAC)),$(filter 2,$(words $(wildcard $(JAVA_LIBRARIES)))))
JAR_NAMES := $(if $(or $(HAS_JDK),$(filter deps,$(MAKECMDGOALS))),$(notdir $(wildcard $(addprefix src/host/java/,api hadoop bridge))))
JARS := $(JAR_NAMES:%=$(JAVA_DIR)/%.jar)

class_path = $(subst $() ,:,$(strip $(1)))
java_sources = $(shell find $(wildcard $(addprefix src/host/java/,$(1))) -name '*.java')
# $(call javac,PARTS,FOLDER) compiles those parts alone, and reads the others as it needs them.
javac = rm -rf $(2) && mkdir -p $(2) && $(JAVAC) -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC \
    --release 8 -Xlint:-options,-path -encoding UTF-8 -g -proc:none -implicit:none -d $(2) \
    -sourcepath $(call class_path,$(wildcard $(addprefix src/host/java/,api hadoop declared))) \
    -cp $(call class_path,$(JAVA_LIBRARIES)) $(call java_sources,$(1))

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

lint: lint-java

lint-java:
	$(if $(filter %.java,$(FILES)),@$(call javac,api hadoop bridge,$(BUILD)/classes/lint) -Xlint -Werror)
