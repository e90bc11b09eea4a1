"""This package holds the players: scripts, language models, users' code and outside programs.

A player is whoever is measured. It makes a policy for each sample, and that policy decides the
sample's replies. `interfaces.py` defines both.
"""
