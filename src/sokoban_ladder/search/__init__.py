"""This package holds the solver, and a fast second implementation of the rules.

The work is done by kernels: functions that Numba compiles, and that hold a set of squares as one
64-bit word. Read `words.py` first for that layout, and then `ranks.py` and `by_pushes.py`. Most
callers need only `solver.py` and `tablebase.py`.
"""
