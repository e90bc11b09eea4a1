"""This package holds the rules of Sokoban, in plain Python with no input or output."""
