# The tests of -x spark. Those on a stand-in are part of `make check`; `make check-spark` runs those
# that need Spark itself. SPARK_CASES='joins order/star' takes the place of its sample of cases.

.PHONY: check-stages check-spark

SPARK_TESTS = $(TESTED) python3 -B -m unittest discover -s tests/spark -p

check: check-stages

check-stages: all | test-packages
	$(SPARK_TESTS) stand_in_test.py

check-spark: export PATH := $(PATH):$(TOOLS_DIR)/spark/bin
check-spark: all | test-packages ## Run the tests on Apache Spark, installing it under build/ if need be
	@[ -n "$$SPARK_HOME" ] || command -v spark-submit >/dev/null || make/tools spark
	PATH="$$(dirname "$$(command -v spark-submit || echo "$$SPARK_HOME/bin/spark-submit")"):$$PATH" \
	    $(SPARK_TESTS) spark_test.py

# Loaders and storers in Java are tested on the Hadoop jars that come with Spark.
system/hadoop_test: tools/spark
