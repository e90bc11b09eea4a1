"""This package writes, reads and checks replays.

A replay stores an episode's levels and plans. Playing those again checks everything else in it.
"""
