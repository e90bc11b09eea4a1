"""This package lets a language model play: its settings, its prompt and its policy."""
