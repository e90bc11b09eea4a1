"""What the files named test_shapes.py share."""

from pathlib import Path

SNAKE = ["#" * 24, "#@" + " " * 21 + "#", "#" * 22 + " #", "#. $" + " " * 19 + "#", "#" * 24]


def write(*levels, name="levels.xsb"):
    Path(name).write_text(
        "".join(f"; {n}\n" + "\n".join(it) + "\n\n" for n, it in enumerate(levels))
    )
    return name
