"""Drives real processes from outside, for the tests and the benchmarks."""
