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


def corridor(pushes):
    """Return a board whose one crate is this many pushes to the left of its mark."""
    wall = "#" * (pushes + 4)
    return "\n".join([wall, "#@$" + " " * (pushes - 1) + ".#", wall])


def warehouse(side, crates):
    """Return a square board, and 10,000 moves that push crate 0 to and fro along the row y = 2.

    The other crates are parked, on every second square of every second row below it.
    """
    inside = side - 2
    rows = [["#"] * side, *(["#", *" " * inside, "#"] for _ in range(inside)), ["#"] * side]
    rows[2][2:4] = "@$"
    rows[4][2] = "."
    squares = [(x, y) for y in range(6, inside, 2) for x in range(2, inside, 2)]
    for x, y in squares[: crates - 1]:
        rows[y][x] = "*"
    there_and_back = "R" * (side - 8) + "URRD" + "L" * (side - 8) + "ULLD"
    return "\n".join(map("".join, rows)), (there_and_back * 1000)[:10_000]
