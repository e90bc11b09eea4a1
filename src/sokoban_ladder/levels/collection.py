"""A user's level file, as the levels that can be played."""

import logging
from collections import Counter
from collections.abc import Sequence
from math import inf
from pathlib import Path
from typing import NamedTuple, Self

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import name_of
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.record import Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.levels.level_files import Drawn, Faulty, read_collection
from sokoban_ladder.rules.deadlock import find_deadlock
from sokoban_ladder.rules.level import Level, Tier, tier_of
from sokoban_ladder.rules.room import (
    MAX_SIDE,
    Fault,
    LevelError,
    Position,
    Room,
    is_solved,
)
from sokoban_ladder.rules.solver_limits import (
    SEARCH_CRATES,
    SEARCH_FLOOR,
    SEARCH_PLACEMENTS,
    SEARCH_SIDE,
    can_search,
)

_FAULTS_LISTED, _FAULTS_KEPT = 5, 1000
_WORDS = {
    Fault.FAULTY: "faulty",
    Fault.REPEATED: "the same as an earlier one",
    Fault.NO_BOARD_FITS: f"with over {MAX_SIDE} rows or columns",
    Fault.TOO_LARGE: f"with over {SEARCH_SIDE} rows or columns",
    Fault.TOO_MUCH_FLOOR: f"with over {SEARCH_FLOOR} floor squares",
    Fault.TOO_MANY_CRATES: f"with over {SEARCH_CRATES} crates",
    Fault.TOO_MANY_PLACEMENTS: f"with over {SEARCH_PLACEMENTS:,} placements of their crates",
    Fault.TOO_LONG: "too long for the turns",
    Fault.UNSOLVABLE: "with no solution",
    Fault.SOLVED: "solved already",
}

log = logging.getLogger(__name__)


class Coverage(Record):
    """How many of a file's levels fit, and why the others do not. The first are listed."""

    total: int
    fit: int
    causes: dict[str, int]
    left_out: list[Faulty]

    @classmethod
    def of(cls, total: int, faults: Sequence[Faulty]) -> Self:
        return cls(
            total=total,
            fit=total - len(faults),
            causes=dict(Counter(_WORDS[it.fault] for it in faults).most_common()),
            left_out=list(faults[:_FAULTS_KEPT]),
        )

    @property
    def sentence(self) -> str:
        causes = "; ".join(f"{count:,} {cause}" for cause, count in self.causes.items())
        way = " `turns=` gives a level more." * any(
            it.fault is Fault.TOO_LONG for it in self.left_out
        )
        return f"{self.fit:,} of {counted(self.total, 'level')} fit. Left out: {causes}.{way}"


class Collection(NamedTuple):
    levels: list[Level]
    coverage: Coverage


def playable_levels(
    path: Path,
    step_budget: float,
    pick: Sequence[int] | None = None,
    most: int | None = None,
    distinct: bool = False,
    any_size: bool = False,
) -> Collection:
    """The levels that can be won. With `pick`, or as a ladder of at `most` so many, all must be.

    With `any_size` they are as they were drawn, and need not be ones that the solver can search.
    """
    from sokoban_ladder.common.blocking import heed_ctrl_c  # loads asyncio

    entries = []
    for numbered in enumerate(read_collection(path, as_drawn=any_size)):
        heed_ctrl_c()
        entries.append(numbered)
    if pick is not None:
        if max(pick) >= len(entries):
            raise InputError(
                f"`pick=` {max(pick)}: {name_of(path)} has {counted(len(entries), 'level')},"
                f" numbered 0 to {len(entries) - 1}"
            )
        entries = [entries[number] for number in pick]
    if most is not None and len(entries) > most:
        raise InputError(
            f"{name_of(path)}: {len(entries):,} levels, and a ladder has at most {most};"
            " choose with `pick=`, such as 0..5"
        )
    graded: list[Level | Faulty] = []
    firsts: dict[tuple[Room, Position], Drawn] = {}
    with progress("Levels checked", len(entries)) as advance:
        for number, entry in entries:
            heed_ctrl_c()
            if isinstance(entry, Faulty):
                graded.append(entry)
            else:
                title, line, room, start = entry
                try:
                    if distinct and firsts.setdefault((room, start), entry) is not entry:
                        first = firsts[room, start].line
                        raise LevelError(f"the same board as on line {first}", Fault.REPEATED)
                    graded.append(
                        any_level(room, start, title)
                        if any_size
                        else level_of(room, start, title, step_budget)
                    )
                except LevelError as error:
                    graded.append(Faulty.of(number, title, line, error))
            advance(len(graded))
    levels = [it for it in graded if isinstance(it, Level)]
    faults = [it for it in graded if isinstance(it, Faulty)]
    coverage = Coverage.of(len(entries), faults)
    lines = [
        f"{name_of(path)}: {fault}{'' if any_size else f' [`pick=` {fault.number}]'}"
        for fault in faults[:_FAULTS_LISTED]
    ]
    if len(faults) > _FAULTS_LISTED:
        lines.append(f"and {len(faults) - _FAULTS_LISTED:,} more")
    if faults and (pick is not None or most is not None or not levels):
        raise InputError("\n".join(lines))
    if faults:
        log.warning("%s\n%s", coverage.sentence, "\n".join(lines))
    return Collection(levels, coverage)


def level_of(room: Room, start: Position, title: str = "", step_budget: float = inf) -> Level:
    """The level that starts on a board, which must be there to win within the budget."""
    from sokoban_ladder.search.solver import count_fewest_moves
    from sokoban_ladder.search.tablebase import Tablebase

    pushes = Tablebase(room).pushes_left(start)
    if pushes is None:
        raise LevelError("it has no solution", Fault.UNSOLVABLE)
    if not pushes:
        raise LevelError("it is solved already", Fault.SOLVED)
    if step_budget < inf and (moves := count_fewest_moves(room, start) or 0) > step_budget:
        raise LevelError(
            f"it takes {moves} moves, and the step budget is {step_budget}; see `turns=`",
            Fault.TOO_LONG,
        )
    return Level(room, start, tier_of(pushes), pushes, title)


def any_level(room: Room, start: Position, title: str = "") -> Level:
    """As `level_of`. Past the solver's limits its `opt_pushes` is 0, and it may be lost."""
    if can_search(room):
        return level_of(room, start, title)
    if is_solved(room, start):
        raise LevelError("it is solved already", Fault.SOLVED)
    if find_deadlock(room, start):
        raise LevelError("it has no solution", Fault.UNSOLVABLE)
    return Level(room, start, Tier.HARD, 0, title)
