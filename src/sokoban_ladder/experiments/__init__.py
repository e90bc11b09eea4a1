"""This package plays a task's samples into a folder, reads folders back, and compares them."""
