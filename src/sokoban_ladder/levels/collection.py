"""A user's level file, as puzzles to solve or as levels to play."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from math import inf
from pathlib import Path
from typing import NamedTuple, Self

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB, name_of, read_text
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.records import Record
from sokoban_ladder.common.text import counted, one_line
from sokoban_ladder.levels import slc, xsb
from sokoban_ladder.levels.layout import LevelError, lay_out
from sokoban_ladder.rules.board import (
    MAX_CRATES,
    MAX_FLOOR,
    MAX_PLACEMENTS,
    MAX_SIDE,
    Position,
    Room,
)
from sokoban_ladder.rules.level import Level, tier_of

MAX_FILE_BYTES = 16 * MB
MAX_TITLE = 100
_FAULTS_LISTED, _FAULTS_KEPT = 5, 1000
_TOO_LONG = "too long for the turns"
_KINDS = {
    "same board": "the same as an earlier one",
    "floor squares, limit": f"with over {MAX_FLOOR} floor squares",
    "placements": f"with over {MAX_PLACEMENTS:,} placements of their crates",
    "crates, limit": f"with over {MAX_CRATES} crates",
    f"limit {MAX_SIDE}": f"with over {MAX_SIDE} rows or columns",
    "`turns=`": _TOO_LONG,
    "no solution": "with no solution",
    "solved already": "solved already",
}

log = logging.getLogger(__name__)


class Puzzle(NamedTuple):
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

    def __str__(self) -> str:
        return f"{self.title} (line {self.line}): {self.cause} [`pick=` {self.number}]"


class Census(Record):
    """How many of a file's levels fit, and why the others do not. The first are listed."""

    total: int
    fit: int
    causes: dict[str, int]
    left_out: list[Faulty]

    @classmethod
    def of(cls, total: int, faults: Sequence[Faulty]) -> Self:
        kinds = (
            next((kind for words, kind in _KINDS.items() if words in it.cause), "faulty")
            for it in faults
        )
        return cls(
            total=total,
            fit=total - len(faults),
            causes=dict(Counter(kinds).most_common()),
            left_out=list(faults[:_FAULTS_KEPT]),
        )

    @property
    def sentence(self) -> str:
        causes = "; ".join(f"{count:,} {cause}" for cause, count in self.causes.items())
        way = " `turns=` gives a level more." * (_TOO_LONG in self.causes)
        return f"{self.fit:,} of {counted(self.total, 'level')} fit. Left out: {causes}.{way}"


class Collection(NamedTuple):
    levels: list[Level]
    census: Census


def read_collection(path: Path) -> Iterator[Puzzle | Faulty]:
    text = read_text(path, MAX_FILE_BYTES)
    try:
        yield from parse_collection(text)
    except InputError as error:
        raise InputError(f"{name_of(path)}: {error}") from error


def parse_collection(text: str) -> Iterator[Puzzle | Faulty]:
    number = 0
    drawings = slc.drawings if slc.is_slc(text) else xsb.drawings
    for number, (title, line, rows) in enumerate(drawings(text), 1):
        title = one_line(title, MAX_TITLE) or f"Level {number}"
        try:
            yield Puzzle(title, line, *lay_out(xsb.decoded(rows)))
        except LevelError as error:
            yield Faulty(number=number - 1, title=title, line=line, cause=str(error))
    if not number:
        raise InputError("no level in the file")


def playable_levels(
    path: Path,
    step_budget: int,
    pick: Sequence[int] | None = None,
    most: int | None = None,
    distinct: bool = False,
) -> Collection:
    """The levels that can be won. With `pick`, or as a ladder of at `most` so many, all must be."""
    entries = list(enumerate(read_collection(path)))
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
    with progress("Levels solved", len(entries)) as advance:
        for number, entry in entries:
            if isinstance(entry, Faulty):
                graded.append(entry)
            else:
                title, line, room, start = entry
                try:
                    if distinct and (first := firsts.setdefault((room, start), number)) < number:
                        raise InputError(f"the same board as `pick=` {first}")
                    graded.append(level_of(room, start, title, step_budget))
                except InputError as error:
                    graded.append(Faulty(number=number, title=title, line=line, cause=str(error)))
            advance(len(graded))
    levels = [it for it in graded if isinstance(it, Level)]
    faults = [it for it in graded if isinstance(it, Faulty)]
    census = Census.of(len(entries), faults)
    lines = [f"{name_of(path)}: {fault}" for fault in faults[:_FAULTS_LISTED]]
    if len(faults) > _FAULTS_LISTED:
        lines.append(f"and {len(faults) - _FAULTS_LISTED:,} more")
    if faults and (pick is not None or most is not None or not levels):
        raise InputError("\n".join(lines))
    if faults:
        log.warning("%s\n%s", census.sentence, "\n".join(lines))
    return Collection(levels, census)


def level_of(room: Room, start: Position, title: str = "", step_budget: float = inf) -> Level:
    """The level that starts on a board, which must be there to win within the budget."""
    from sokoban_ladder.search.solver import fewest_moves, fewest_pushes, pushes_in

    solution = fewest_pushes(room, start)
    if not solution:
        raise InputError("it has no solution" if solution is None else "it is solved already")
    if (
        len(solution) > step_budget
        and (moves := len(fewest_moves(room, start) or "")) > step_budget
    ):
        raise InputError(
            f"it takes {moves} moves, and the step budget is {step_budget}; see `turns=`"
        )
    pushes = pushes_in(solution)
    return Level(room, start, tier_of(pushes), pushes, title)
