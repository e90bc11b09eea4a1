"""Improve a prompt against the solver, with `gepa` for the search and one honest test."""
