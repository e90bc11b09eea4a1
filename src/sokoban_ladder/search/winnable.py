"""Tell which of many 10 × 10 levels can be won, without making an object for each."""

import numpy as np

from sokoban_ladder.search.batch import COG, CRATES, FLOOR, MARKS
from sokoban_ladder.search.forward import LOST, UNDECIDED, search_forward
from sokoban_ladder.search.words import Array

_MOST_POSITIONS = 50_000  # a Boxoban level takes a few hundred


def won_and_undecided(rows: Array) -> tuple[Array, Array]:
    """Return which rows of a pool have a solution, and which need a longer search to tell."""
    pushes = np.array(
        [
            search_forward(None, floor, marks, crates, cog, _MOST_POSITIONS).pushes
            for floor, marks, crates, cog in rows[:, [FLOOR, MARKS, CRATES, COG]].tolist()
        ]
    )
    return (pushes != LOST) & (pushes != UNDECIDED), pushes == UNDECIDED
