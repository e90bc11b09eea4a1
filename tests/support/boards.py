"""This module has a few boards of unusual sizes, and writes boards to a level file."""

from pathlib import Path

BOARD = "#######\n#     #\n#@$  .#\n#     #\n#######"
SNAKE = ["#" * 24, "#@" + " " * 21 + "#", "#" * 22 + " #", "#. $" + " " * 19 + "#", "#" * 24]
# The crates must make way for each other at the doorway, so the solver gives up on this board.
CROWDED = [
    "####################",
    "#        #         #",
    "# $ $ $  #         #",
    "#  $ $ $ #   ....  #",
    "# $ $ $  #   ....  #",
    "#  $ $ $     ....  #",
    "#@       #         #",
    "####################",
]


def hall(crates):
    """Return a board whose crates are each one push from a mark, and its solution."""
    rows = ["@" + " " * (crates - 1), "$" * crates, "." * crates]
    rows = [" ".join(row) for row in rows]
    wall = "#" * (2 * crates + 1)
    return "\n".join([wall, *(f"#{row}#" for row in rows), wall]), "DURR" * (crates - 1) + "D"


def write_levels(*levels, name="levels.xsb"):
    Path(name).write_text(
        "".join(f"; {n}\n" + "\n".join(it) + "\n\n" for n, it in enumerate(levels))
    )
    return name
