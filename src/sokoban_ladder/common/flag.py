"""This module holds `Flag`, with which an option says how the command line shows it."""

from typing import NamedTuple


class Flag(NamedTuple):
    """A `Flag` holds an option's command-line help, and says whether the option is required."""

    metavar: str | None  # the word that stands for its value in the help
    help: str
    required: bool = False  # on the command line, though the Python function may do without it
