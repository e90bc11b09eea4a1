"""This module finds the levels in a user's file that can be played, and reports the others."""

import logging
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from math import inf
from pathlib import Path
from typing import NamedTuple, Self, TypeAlias

from sokoban_ladder.common.errors import InputError, UndecidedError
from sokoban_ladder.common.files import name_of
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.record import Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.levels.level_files import Drawn, Faulty, read_collection
from sokoban_ladder.rules.level import Level, Tier, tier_of
from sokoban_ladder.rules.room import (
    MAX_SIDE,
    Fault,
    LevelError,
    Position,
    Room,
)
from sokoban_ladder.rules.solver_limits import (
    SEARCH_CRATES,
    SEARCH_FLOOR,
    SEARCH_PLACEMENTS,
    SEARCH_SIDE,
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
    Fault.NO_REPLY_FITS: "whose solution is too long for a reply",
    Fault.UNDECIDED_FOR_SCRIPT: "that this policy cannot play, because the solver gave up",
    Fault.TOO_MANY_FOR_SCRIPT: f"that this policy cannot play, with over {SEARCH_CRATES} crates",
}

# A level maker takes a room, a start and a title. It raises LevelError for an unplayable board.
LevelMaker: TypeAlias = Callable[[Room, Position, str], Level]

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
    any_size: LevelMaker | None = None,
) -> Collection:
    """Return the levels in a file that can be won within `step_budget` moves.

    Other levels are left out with a warning. If `pick` or `most` is given, they raise InputError
    instead.

    - `pick` selects levels by their numbers in the file, from 0.
    - `most` is the most levels allowed. More than that raises InputError.
    - `distinct` treats a repeat of an earlier board as unplayable.
    - `any_size` makes the levels in place of `level_of`, and each keeps its drawn size.
    """
    from sokoban_ladder.common.blocking import heed_ctrl_c  # loads asyncio

    entries = []
    for numbered in enumerate(read_collection(path, as_drawn=bool(any_size))):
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

    if distinct:
        entries = _with_repeats_as_faults(entries)

    make_level = any_size or partial(level_of, step_budget=step_budget)
    drawings = [entry for _, entry in entries if isinstance(entry, Drawn)]
    levels: list[Level] = []
    faults: list[Faulty] = []
    with (
        progress("Levels checked", len(entries)) as advance,
        closing(levels_of(drawings, make_level)) as made,
    ):
        for number, entry in entries:
            heed_ctrl_c()
            if isinstance(entry, Faulty):
                faults.append(entry)
            elif isinstance(level := next(made), LevelError):
                faults.append(Faulty.of(number, entry.title, entry.line, level))
            else:
                levels.append(level)
            advance(len(levels) + len(faults))

    coverage = Coverage.of(len(entries), faults)
    if faults:
        listing = _list_faults(path, faults, with_pick=not any_size)
        if pick is not None or most is not None or not levels:
            raise InputError(listing)
        log.warning("%s\n%s", coverage.sentence, listing)
    return Collection(levels, coverage)


def levels_of(
    drawings: Sequence[Drawn], make_level: LevelMaker
) -> Generator[Level | LevelError, None, None]:
    """Yield in order the level that `make_level` makes of each drawing, or the error it raises.

    The drawings are searched on every core.
    """
    from sokoban_ladder.common.blocking import map_on_threads  # loads asyncio

    def level_or_error(drawn: Drawn) -> Level | LevelError:
        try:
            return make_level(drawn.room, drawn.start, drawn.title)
        except LevelError as error:
            return error

    return map_on_threads(level_or_error, drawings)


def _with_repeats_as_faults(
    entries: Sequence[tuple[int, Drawn | Faulty]],
) -> list[tuple[int, Drawn | Faulty]]:
    """Return a file's numbered levels, with a `Faulty` for each that repeats an earlier board."""
    first_drawings: dict[tuple[Room, Position], Drawn] = {}
    checked = []
    for number, entry in entries:
        if isinstance(entry, Drawn):
            first = first_drawings.setdefault((entry.room, entry.start), entry)
            if first is not entry:
                repeat = LevelError(f"the same board as on line {first.line}", Fault.REPEATED)
                entry = Faulty.of(number, entry.title, entry.line, repeat)
        checked.append((number, entry))
    return checked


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

    level = _level_with(Tablebase(room).pushes_left(start), room, start, title)
    if step_budget < inf and (moves := count_fewest_moves(room, start) or 0) > step_budget:
        raise LevelError(
            f"it takes {moves} moves, and the step budget is {step_budget}; see `turns=`",
            Fault.TOO_LONG,
        )
    return level


def any_level(room: Room, start: Position, title: str = "") -> Level:
    """Return a `Level` for `room` and `start`, whatever the room's size.

    Raise LevelError if the board is solved already, or is proved to have no solution. If the solver
    gives up, the board is accepted, although it may be unsolvable. Its `opt_pushes`, normally the
    fewest pushes that solve it, is then 0.
    """
    from sokoban_ladder.search.any_size import solver_for

    try:
        pushes = solver_for(room).pushes_left(start)
    except UndecidedError:
        return Level(room, start, tier=Tier.HARD, opt_pushes=0, title=title)
    return _level_with(pushes, room, start, title)


def _level_with(pushes: int | None, room: Room, start: Position, title: str) -> Level:
    """Return the level whose fewest pushes are `pushes`, or raise LevelError for None or 0."""
    if pushes is None:
        raise LevelError("it has no solution", Fault.UNSOLVABLE)
    if not pushes:
        raise LevelError("it is solved already", Fault.SOLVED)
    return Level(room, start, tier=tier_of(pushes), opt_pushes=pushes, title=title)
