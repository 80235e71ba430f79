# The race against DuckDB and Polars. `make bench BENCH='sort --memory 64'` passes arguments on.

.PHONY: bench bench-calls

RACE = tests/bench/run --pig $(BUILD)/trotter --duckdb $(TOOLS_DIR)/duckdb/bin/duckdb \
    --polars $(TOOLS_DIR)/data/bin/python $(BENCH)

bench: all tools/duckdb tools/data ## Time the workloads against DuckDB and Polars, on text and on Parquet
	$(RACE)
	$(RACE) --parquet

bench-calls: all ## Time a trivial function in C, in Java and in Python
	tests/bench/calls/run $(BUILD)/trotter
