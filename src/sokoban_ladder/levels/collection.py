"""This module finds the levels in a user's file that can be played, and reports the others."""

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

_FAULTS_LISTED = 5  # in a message
_FAULTS_KEPT = 1000  # in a `Coverage`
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
    """A `Coverage` counts how many of a file's levels can be played, and says why others cannot.

    `total` is the number of levels, and `fit` is the number that are playable. `causes` maps each
    reason for being unplayable to its number of levels. `left_out` lists the unplayable levels, up
    to a thousand.
    """

    total: int
    fit: int
    causes: dict[str, int]
    left_out: list[Faulty]

    @classmethod
    def of(cls, total: int, faults: Sequence[Faulty]) -> Self:
        return cls(
            total=total,
            fit=total - len(faults),
            causes=dict(Counter(_WORDS[faulty.fault] for faulty in faults).most_common()),
            left_out=list(faults[:_FAULTS_KEPT]),
        )

    @property
    def sentence(self) -> str:
        """Return a message on how many of a file's levels are playable, and why others are not."""
        causes = "; ".join(f"{count:,} {cause}" for cause, count in self.causes.items())
        summary = f"{self.fit:,} of {counted(self.total, 'level')} fit. Left out: {causes}."
        if any(faulty.fault is Fault.TOO_LONG for faulty in self.left_out):
            summary += " Raise `turns=` to give each level more turns."
        return summary


class Collection(NamedTuple):
    """A `Collection` holds a file's playable levels, and a report on why any others are not."""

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
    """Return the levels in a file that can be won within `step_budget` moves.

    Other levels are left out with a warning. If `pick` or `most` is given, they raise InputError
    instead.

    - `pick` selects levels by their numbers in the file, from 0.
    - `most` is the most levels allowed. More than that raises InputError.
    - `distinct` treats a repeat of an earlier board as unplayable.
    - `any_size` keeps each level at its drawn size, even if that is too large for the solver.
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

    levels: list[Level] = []
    faults: list[Faulty] = []
    first_drawings: dict[tuple[Room, Position], Drawn] = {}
    with progress("Levels checked", len(entries)) as advance:
        for number, entry in entries:
            heed_ctrl_c()
            if isinstance(entry, Faulty):
                faults.append(entry)
            else:
                title, line, room, start = entry
                try:
                    if distinct:
                        _refuse_repeat(entry, first_drawings)
                    if any_size:
                        levels.append(any_level(room, start, title))
                    else:
                        levels.append(level_of(room, start, title, step_budget))
                except LevelError as error:
                    faults.append(Faulty.of(number, title, line, error))
            advance(len(levels) + len(faults))

    coverage = Coverage.of(len(entries), faults)
    if faults:
        listing = _list_faults(path, faults, with_pick=not any_size)
        if pick is not None or most is not None or not levels:
            raise InputError(listing)
        log.warning("%s\n%s", coverage.sentence, listing)
    return Collection(levels, coverage)


def _refuse_repeat(drawn: Drawn, first_drawings: dict[tuple[Room, Position], Drawn]) -> None:
    """Raise LevelError if `drawn`, a board from a level file, repeats an earlier board.

    `first_drawings` holds the boards seen so far, by room and starting position. A new board is
    added to it.
    """
    first = first_drawings.setdefault((drawn.room, drawn.start), drawn)
    if first is not drawn:
        raise LevelError(f"the same board as on line {first.line}", Fault.REPEATED)


def _list_faults(path: Path, faults: Sequence[Faulty], with_pick: bool) -> str:
    """Return a message that lists the first few unplayable levels in a file, and counts the rest.

    `faults` holds those levels. With `with_pick`, each line also gives the level's number in the
    file, for a user who selects levels by number with the `pick=` option.
    """
    lines = []
    for faulty in faults[:_FAULTS_LISTED]:
        pick = f" [`pick=` {faulty.number}]" if with_pick else ""
        lines.append(f"{name_of(path)}: {faulty}{pick}")
    if len(faults) > _FAULTS_LISTED:
        lines.append(f"and {len(faults) - _FAULTS_LISTED:,} more")
    return "\n".join(lines)


def level_of(room: Room, start: Position, title: str = "", step_budget: float = inf) -> Level:
    """Return a `Level` for `room` and `start`, after finding the fewest pushes that solve it.

    Raise LevelError if the board is solved already, or cannot be solved within `step_budget` moves.
    """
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
    return Level(room, start, tier=tier_of(pushes), opt_pushes=pushes, title=title)


def any_level(room: Room, start: Position, title: str = "") -> Level:
    """Return a `Level` for `room` and `start`, even if the room is too large for the solver.

    Raise LevelError if the board is solved already, or is found to have no solution. A board that
    is too large for the solver is only checked for stuck crates, so it may be accepted although it
    is unsolvable. Its `opt_pushes`, normally the fewest pushes that solve it, is then 0.
    """
    if can_search(room):
        return level_of(room, start, title)
    if is_solved(room, start):
        raise LevelError("it is solved already", Fault.SOLVED)
    if find_deadlock(room, start):
        raise LevelError("it has no solution", Fault.UNSOLVABLE)
    return Level(room, start, tier=Tier.HARD, opt_pushes=0, title=title)
