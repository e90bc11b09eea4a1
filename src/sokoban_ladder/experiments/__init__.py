"""A folder of tasks: claiming it, playing what it lacks, and reading it back."""
