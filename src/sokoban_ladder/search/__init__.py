"""This package holds the solver, and a fast second implementation of the rules.

The work is done by kernels: functions that Numba compiles, and that hold a set of squares as one
64-bit word. Read `words.py` first for that layout, and then `ranks.py` and `by_pushes.py`. Rooms
that are too large for a word have their own search, in `astar.py`. Most callers need only
`any_size.py`, or `solver.py` and `tablebase.py` if their rooms are small.
"""
