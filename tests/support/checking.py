"""What the files named test_checking.py share."""

BOARD = "#######\n#     #\n#@$  .#\n#     #\n#######"


def hall(crates):
    """Too many crates to search, and its solution: each is one push from its mark."""
    rows = ["@" + " " * (crates - 1), "$" * crates, "." * crates]
    rows = [" ".join(row) for row in rows]
    wall = "#" * (2 * crates + 1)
    return "\n".join([wall, *(f"#{row}#" for row in rows), wall]), "DURR" * (crates - 1) + "D"
