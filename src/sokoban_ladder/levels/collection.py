"""A user's level file, as puzzles to solve or as levels to play."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB, name_of, read_text
from sokoban_ladder.common.text import counted, one_line
from sokoban_ladder.levels import slc, xsb
from sokoban_ladder.levels.layout import LevelError, lay_out
from sokoban_ladder.rules.board import Position, Room, is_solved
from sokoban_ladder.rules.level import Level, tier_of

MAX_FILE_BYTES = 16 * MB
MAX_TITLE = 100
_FAULTS_LISTED = 5


class Puzzle(NamedTuple):
    title: str
    line: int
    room: Room
    start: Position


class Faulty(NamedTuple):
    title: str
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{self.title} (line {self.line}): {self.cause}"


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
            yield Faulty(title, line, str(error))
    if not number:
        raise InputError("no level in the file")


def playable_levels(
    path: Path, step_budget: int, pick: Sequence[int] | None = None, most: int | None = None
) -> list[Level]:
    """The picked levels, or all. If any of them cannot be won, the lot is refused."""
    entries = list(read_collection(path))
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
    graded = [
        entry if isinstance(entry, Faulty) else _grade(entry, step_budget) for entry in entries
    ]
    if faults := [entry for entry in graded if isinstance(entry, Faulty)]:
        lines = [f"{name_of(path)}: {fault}" for fault in faults[:_FAULTS_LISTED]]
        if len(faults) > _FAULTS_LISTED:
            lines.append(
                f"and {len(faults) - _FAULTS_LISTED:,} more; `sokoban solve` lists them all"
            )
        raise InputError("\n".join(lines))
    return [entry for entry in graded if isinstance(entry, Level)]


def _grade(puzzle: Puzzle, step_budget: int) -> Level | Faulty:
    from sokoban_ladder.search.solver import fewest_moves, fewest_pushes, pushes_in

    title, line, room, start = puzzle
    if is_solved(room, start):
        return Faulty(title, line, "it is solved already")
    solution = fewest_pushes(room, start)
    if solution is None:
        return Faulty(title, line, "it has no solution")
    if (
        len(solution) > step_budget
        and (moves := len(fewest_moves(room, start) or "")) > step_budget
    ):
        return Faulty(title, line, f"it takes {moves} moves, and the step budget is {step_budget}")
    pushes = pushes_in(solution)
    return Level(room, start, tier_of(pushes), pushes, title)
