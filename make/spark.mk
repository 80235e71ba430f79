# The tests of -x spark. Those on a stand-in are part of `make check`; `make check-spark` runs those
# that need Spark itself. SPARK_CASES='joins order/star' takes the place of its sample of cases.

.PHONY: check-stages check-spark

SPARK_TESTS = TROTTER=$(abspath $(BUILD)/trotter) python3 -B -m unittest discover -s tests/spark -p
OWN_SPARK := $(abspath $(BUILD)/spark)

check: check-stages

check-stages: all | test-packages
	$(SPARK_TESTS) stand_in_test.py

check-spark: export PATH := $(PATH):$(OWN_SPARK)/bin
check-spark: all | test-packages ## Run the tests on Apache Spark, installing it under build/ if need be
	@[ -n "$$SPARK_HOME" ] || command -v spark-submit >/dev/null || $(MAKE) $(OWN_SPARK)/bin/spark-submit
	PATH="$$(dirname "$$(command -v spark-submit || echo "$$SPARK_HOME/bin/spark-submit")"):$$PATH" \
	    $(SPARK_TESTS) spark_test.py

$(OWN_SPARK)/bin/spark-submit:
	@command -v micromamba >/dev/null || \
	    { echo "Put spark-submit on PATH, or install micromamba so that it can be fetched." >&2; exit 1; }
	micromamba create -q -y -p $(OWN_SPARK) --override-channels -c conda-forge pyspark=4.0.1 openjdk=17
