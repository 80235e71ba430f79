# The first tutorial's job, which only reads and prints.

.PHONY: demo

demo: all ## Build, then print the best-selling items of the sample CSV file
	$(BUILD)/trotter tutorial/sales/best.pig
