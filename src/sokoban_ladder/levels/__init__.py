"""Where levels come from: a seed, or a user's file."""
