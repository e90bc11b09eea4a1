"""This package plays a run, which is one episode, and writes, loads and verifies its files."""
