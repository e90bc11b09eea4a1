"""A user's level file, as boards to solve or as levels to play."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from math import inf
from pathlib import Path
from typing import NamedTuple, Self

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB, name_of, read_text
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.records import Record
from sokoban_ladder.common.text import counted, one_line
from sokoban_ladder.levels import slc, xsb
from sokoban_ladder.levels.layout import GLYPHS_READ, MAX_DRAWN, DrawnRow, lay_out
from sokoban_ladder.rules.board import (
    MAX_SIDE,
    Fault,
    LevelError,
    Position,
    Room,
    is_solved,
)
from sokoban_ladder.rules.deadlock import find_deadlock
from sokoban_ladder.rules.level import Level, Tier, tier_of
from sokoban_ladder.rules.limits import (
    SEARCH_CRATES,
    SEARCH_FLOOR,
    SEARCH_PLACEMENTS,
    SEARCH_SIDE,
    can_search,
)

MAX_FILE_BYTES = 16 * MB
MAX_TITLE = 100
_FAULTS_LISTED, _FAULTS_KEPT = 5, 1000
_BARE_ROWS = re.compile(rf"(?: *+#[# .$*@+]*+(?<=#)(?:\n|\Z)){{1,{MAX_DRAWN}}}+")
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


class Drawn(NamedTuple):
    title: str
    line: int
    room: Room
    start: Position


class Faulty(Record):
    """A level that cannot be played. `number` counts from 0, as `pick` does."""

    number: int
    title: str
    line: int
    cause: str
    fault: Fault = Fault.FAULTY

    @classmethod
    def of(cls, number: int, title: str, line: int, error: LevelError) -> Self:
        return cls(number=number, title=title, line=line, cause=str(error), fault=error.fault)

    def __str__(self) -> str:
        return f"{self.title} (line {self.line}): {self.cause} [`pick=` {self.number}]"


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


def read_collection(path: Path, as_drawn: bool = False) -> Iterator[Drawn | Faulty]:
    text = read_text(path, MAX_FILE_BYTES)
    try:
        yield from parse_collection(text, "file", as_drawn)
    except InputError as error:
        raise InputError(f"{name_of(path)}: {error}") from error


def parse_collection(
    text: str, source: str = "text", as_drawn: bool = False
) -> Iterator[Drawn | Faulty]:
    number = 0
    drawings = slc.drawings if slc.is_slc(text) else xsb.drawings
    for number, (title, line, rows) in enumerate(drawings(text), 1):
        title = one_line(title, MAX_TITLE) or f"Level {number}"
        try:
            yield Drawn(title, line, *lay_out(xsb.decoded(rows), as_drawn))
        except LevelError as error:
            yield Faulty.of(number - 1, title, line, error)
    if not number:
        raise InputError(f"no level in the {source}; {GLYPHS_READ}")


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
    from sokoban_ladder.common.blocking import heed_ctrl_c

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
    firsts: dict[tuple[Room, Position], int] = {}
    with progress("Levels checked", len(entries)) as advance:
        for number, entry in entries:
            heed_ctrl_c()
            if isinstance(entry, Faulty):
                graded.append(entry)
            else:
                title, line, room, start = entry
                try:
                    if distinct and (first := firsts.setdefault((room, start), number)) < number:
                        raise LevelError(f"the same board as `pick=` {first}", Fault.REPEATED)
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
    lines = [f"{name_of(path)}: {fault}" for fault in faults[:_FAULTS_LISTED]]
    if len(faults) > _FAULTS_LISTED:
        lines.append(f"and {len(faults) - _FAULTS_LISTED:,} more")
    if faults and (pick is not None or most is not None or not levels):
        raise InputError("\n".join(lines))
    if faults:
        log.warning("%s\n%s", coverage.sentence, "\n".join(lines))
    return Collection(levels, coverage)


def drawn_in(text: str, as_drawn: bool = False) -> Drawn:
    """The one board of a text. Raises LevelError."""
    if _BARE_ROWS.fullmatch(text):  # a trainer has thousands a second
        rows = [*map(DrawnRow._make, enumerate(text.splitlines(), 1))]
        return Drawn("Level 1", 1, *lay_out(rows, as_drawn))
    try:
        first, *others = islice(parse_collection(text, as_drawn=as_drawn), 2)
    except InputError as error:
        raise LevelError(str(error)) from None
    if others:
        raise LevelError(f"a board is one level, and another starts on line {others[0].line}")
    if isinstance(first, Faulty):
        raise LevelError(first.cause, first.fault)
    return first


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
