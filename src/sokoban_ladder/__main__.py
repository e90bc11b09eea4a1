"""This module runs the command line for `python -m sokoban_ladder`."""

from sokoban_ladder.cli import main

if __name__ == "__main__":
    main()
