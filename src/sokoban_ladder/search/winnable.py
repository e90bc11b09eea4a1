"""This module tells which of many 10 × 10 levels can be won, without making an object for each."""

import numpy as np

from sokoban_ladder.search.batch import COG, CRATES, FLOOR, MARKS
from sokoban_ladder.search.forward import LOST, UNDECIDED, search_forward
from sokoban_ladder.search.words import Array

_MOST_POSITIONS = 50_000  # a Boxoban level takes a few hundred


def won_and_undecided(rows: Array) -> tuple[Array, Array]:
    """Search many levels briefly, and return two boolean arrays with an item for each level.

    The first is True where a solution was found, and the second where the search gave up. A level
    that is False in both cannot be won. `rows` has a row for each level, with bitmasks in the
    columns `FLOOR`, `MARKS` (goals), `CRATES` and `COG`.
    """
    pushes = np.array(
        [
            search_forward(None, floor, marks, crates, cog, limit=_MOST_POSITIONS).pushes
            for floor, marks, crates, cog in rows[:, [FLOOR, MARKS, CRATES, COG]].tolist()
        ]
    )
    return (pushes != LOST) & (pushes != UNDECIDED), pushes == UNDECIDED
