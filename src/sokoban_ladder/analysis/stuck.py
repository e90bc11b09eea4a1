"""Why a board is lost: a smallest set of crates that cannot all be parked, and the reason."""

from enum import StrEnum
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from sokoban_ladder.common.text import counted, listed
from sokoban_ladder.rules.deadlock import are_frozen, squares_in_reach
from sokoban_ladder.rules.room import Cells, Position, Room, ascending, cell_set
from sokoban_ladder.search.tablebase import Tablebase


class Reason(StrEnum):
    DEAD_SQUARE = "dead_square"
    NO_WAY_ROUND = "no_way_round"
    FROZEN = "frozen"
    TOO_FEW_MARKS = "too_few_marks"
    IN_THE_WAY = "in_the_way"


class Stuck(NamedTuple):
    """Crates that could not all be parked even if the others were taken away."""

    crates: Cells
    reason: Reason
    words: str


@lru_cache(maxsize=64)
def stuck_crates(room: Room, position: Position, pushed: int) -> Stuck:
    """A smallest stuck set of a lost position, with the crate at `pushed` if there is a choice."""
    if room.dead_squares >> pushed & 1:
        return _explained(room, 1 << pushed)
    crates = ascending(position.crates)
    for size in range(1, len(crates)):
        table = Tablebase(room, size)
        for some in sorted(combinations(crates, size), key=lambda some: pushed not in some):
            if table.pushes_left(Position(cell_set(some), position.cog)) is None:
                return _explained(room, cell_set(some))
    return _explained(room, position.crates)


def _explained(room: Room, crates: Cells) -> Stuck:
    squares = listed("({},{})".format(*it) for it in room.squares(crates))
    if crates.bit_count() == 1:
        if crates & room.dead_squares:
            words = "is on a dead square, from which it can reach no mark"
            return Stuck(crates, Reason.DEAD_SQUARE, f"the crate at {squares} {words}")
        words = "can no longer be pushed to a mark: the cog has no way round it"
        return Stuck(crates, Reason.NO_WAY_ROUND, f"the crate at {squares} {words}")

    reach = squares_in_reach(room, crates)
    marks = (reach & room.marks).bit_count()
    if are_frozen(room, crates):
        reason, words = Reason.FROZEN, "are frozen together: none of them can ever move"
    elif marks < crates.bit_count():
        in_line = any(len(set(axis)) == 1 for axis in zip(*room.squares(reach), strict=True))
        where = "are along a wall that has" if in_line else "can between them reach"
        reason, words = Reason.TOO_FEW_MARKS, f"{where} only {counted(marks, 'mark')}"
    else:
        reason, words = Reason.IN_THE_WAY, "are in each other's way, and cannot all be parked"
    return Stuck(crates, reason, f"the crates at {squares} {words}")
