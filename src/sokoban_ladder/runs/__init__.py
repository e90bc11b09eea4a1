"""One episode and its files: play, write, load and verify."""
