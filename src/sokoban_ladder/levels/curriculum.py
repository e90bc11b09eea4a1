"""Puzzles to train on: one to four crates in a room to match, deep or not."""

from hashlib import sha256
from itertools import count
from typing import NamedTuple, Self

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.levels.deep import LONGEST, level_of_words
from sokoban_ladder.levels.difficulty import Pushes, checked_band
from sokoban_ladder.rules.level import Level
from sokoban_ladder.rules.room import LEAGUE_CRATES, SIZE, Cells, Position, Room, ascending

_LONGEST = {1: 10, 2: 20, 3: 32, LEAGUE_CRATES: LONGEST}  # by crates
_WORK = 20_000_000  # positions, after which a climb starts afresh


class Curriculum(NamedTuple):
    crates: int
    lengths: range
    deep: bool

    @classmethod
    def chosen(cls, crates: int, pushes: Pushes | None, deep: bool) -> Self:
        if isinstance(crates, bool) or crates not in _LONGEST:
            raise InputError(f"`crates=` is from 1 to {LEAGUE_CRATES} here, not {crates!r:.40}")
        longest = _LONGEST[crates]
        low, high = checked_band((1, longest) if pushes is None else pushes, longest)
        return cls(int(crates), range(low, high + 1), deep)

    def puzzle(self, name: str, number: int) -> Level:
        """A pure function of its arguments. The lengths take turns.

        It never draws on the horizon's rooms in reserve, and so meets none of its puzzles.
        """
        from sokoban_ladder.search.climbing import climbed  # compiled only for those who ask

        pushes = self.lengths[number % len(self.lengths)]
        digests = (sha256(f"{name} {number} {again}".encode()).digest() for again in count())
        climbs = (
            climbed(int.from_bytes(key[:8]), pushes, work=_WORK, crates=self.crates, deep=self.deep)
            for key in digests
        )
        level = level_of_words(next(filter(None, climbs)), pushes)
        return level if self.crates == LEAGUE_CRATES else _trimmed(level)


def _trimmed(level: Level) -> Level:
    """With one square of wall around its floor."""
    squares = level.room.squares(level.room.floor)
    xs, ys = [x for x, _ in squares], [y for _, y in squares]
    left, top = min(xs) - 1, min(ys) - 1
    width, height = max(xs) + 2 - left, max(ys) + 2 - top

    def moved(cell: int) -> int:
        return cell % SIZE - left + width * (cell // SIZE - top)

    def all_moved(cells: Cells) -> Cells:
        return sum(1 << moved(cell) for cell in ascending(cells))

    walls = (1 << width * height) - 1 ^ all_moved(level.room.floor)
    room = Room(walls, all_moved(level.room.marks), width, height)
    start = Position(all_moved(level.start.crates), moved(level.start.cog))
    return Level(room, start, level.tier, level.opt_pushes)
