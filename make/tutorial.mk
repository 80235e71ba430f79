# The first tutorial's job, which only reads and prints.

.PHONY: demo

demo: all ## Build, then print the peak phrases of the sample query log
	$(BUILD)/trotter tutorial/query-log/peaks.pig
