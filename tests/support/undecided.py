"""These helpers make large boards, and make the solver give up on them quickly."""

from contextlib import contextmanager
from unittest.mock import patch

from sokoban_ladder.analysis.depth import depth
from sokoban_ladder.analysis.stuck import stuck_crates
from sokoban_ladder.search import astar
from sokoban_ladder.search.any_size import forget_searches

# Within `LITTLE_WORK` the solver decides `EASY`, and the position after its "R". It gives up on
# `HARD`, and on `EASY` after `ASTRAY`, although all of them can be won.
LITTLE_WORK = 2000
EASY = [
    "#" * 40,
    "#" + " " * 38 + "#",
    "#" + " " * 38 + "#",
    "#" + " " * 30 + "@$ .    #",
    "#" + " " * 38 + "#",
    "#" * 40,
]
ASTRAY = "URRD" + "L" * 25
HARD = [*EASY[:3], "#  @$" + " " * 29 + ".    #", *EASY[4:]]
HARD_SOLUTION = "R" * 30


def widened(rows):
    """Return the same puzzle with so much wall on its right that its room counts as large."""
    return [row.ljust(32, "#") for row in rows]


@contextmanager
def work_limit(work=LITTLE_WORK):
    """Lower the solver's limit during a `with` block, and keep its answers out of other tests."""

    def forget():
        forget_searches()
        depth.cache_clear()
        stuck_crates.cache_clear()

    forget()
    try:
        with patch.object(astar, "WORK_LIMIT", work):
            yield
    finally:
        forget()
