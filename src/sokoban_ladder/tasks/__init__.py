"""This package holds the tasks, each of which is a kind of measurement, and what they share.

Start with `task.py`, which says what a task is. The four tasks are the subpackages.
"""
