"""Evaluate a policy over many episodes, and compare evaluations."""
