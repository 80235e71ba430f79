# The race against DuckDB. `make bench BENCH='sort --memory 64'` passes arguments on.

.PHONY: bench

bench: all ## Time the workloads against DuckDB, which must be on the path
	tests/bench/run --pig $(BUILD)/trotter $(BENCH)
