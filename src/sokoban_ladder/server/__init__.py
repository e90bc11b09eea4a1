"""This package serves one episode on the Coworld platform, to one player and any spectators."""
