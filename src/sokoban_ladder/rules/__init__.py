"""Sokoban itself, in plain Python with no I/O: the one push rule and the deadlock tests."""
