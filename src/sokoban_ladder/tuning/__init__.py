"""This package improves a prompt against the solver, and tests the gain once on new puzzles.

A second model, the coach, reads graded replies and rewrites the prompt. Each prompt that it writes
is a candidate, and the library `gepa` decides which candidate is rewritten next. The puzzles come
from three series that do not overlap:

- In each step, the coach sees the replies to a few training puzzles.
- A candidate that beats its parent on those is judged on the choosing puzzles. The best so far is
  the leader.
- When the search ends, the leader becomes the finalist. The final test gives new puzzles to it and
  to the starting prompt, and only that test gives a verdict.
"""
