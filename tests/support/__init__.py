"""This package holds the helpers that several test files, or the benchmark, share."""
