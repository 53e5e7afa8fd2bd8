"""The data sets and test functions that ship with rbfbench."""
