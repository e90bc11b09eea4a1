"""This package holds the game's plans, replies, turns and score.

The game uses no clock, network or solver.
"""
