# The race against DuckDB. `make bench BENCH='sort --memory 64'` passes arguments on.

.PHONY: bench bench-calls

bench: all ## Time the workloads against DuckDB, which must be on the path
	tests/bench/run --pig $(BUILD)/trotter $(BENCH)

bench-calls: all ## Time a trivial function in C, in Java and in Python
	tests/bench/calls/run $(BUILD)/trotter
