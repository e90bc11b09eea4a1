"""This package generates levels from a seed, and reads them from users' files."""
