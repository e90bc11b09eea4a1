"""Intervals and comparisons, on plain numbers."""
