"""This package computes confidence intervals and comparisons, on plain numbers."""
