"""This module generates puzzles to train on, with one to four crates in a room to match."""

from hashlib import sha256
from typing import NamedTuple, Self

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.levels.deep import LONGEST, level_of_words
from sokoban_ladder.levels.difficulty import Pushes, checked_band
from sokoban_ladder.rules.level import Level
from sokoban_ladder.rules.room import LEAGUE_CRATES, SIZE, Cells, Position, Room, ascending

_LONGEST = {1: 10, 2: 20, 3: 32, LEAGUE_CRATES: LONGEST}  # pushes, for each number of crates
_WORK = 20_000_000  # the positions after which a search for a puzzle starts afresh


class Curriculum(NamedTuple):
    """A `Curriculum` describes the puzzles to generate for training a model.

    `crates` is their number of crates, and `lengths` is the range of pushes in their shortest
    solutions. `deep` asks for puzzles that need looking ahead: it takes at least half of the
    solution to get the crates any nearer to the goal squares than they started.
    """

    crates: int
    lengths: range
    deep: bool

    @classmethod
    def chosen(cls, crates: int, pushes: Pushes | None, deep: bool) -> Self:
        """Return the settings for generating training puzzles, or raise InputError if invalid.

        `crates` is the number of crates. `pushes` is a range for the pushes in a shortest solution,
        such as "5..9", or None for the widest range supported. `deep` asks for puzzles that need
        looking ahead: it takes at least half of the solution to get the crates any nearer to the
        goal squares than they started.
        """
        if isinstance(crates, bool) or crates not in _LONGEST:
            raise InputError(
                f"`crates=` must be from 1 to {LEAGUE_CRATES} here, not {crates!r:.40}"
            )
        longest = _LONGEST[crates]
        low, high = checked_band((1, longest) if pushes is None else pushes, longest)
        return cls(int(crates), range(low, high + 1), deep)

    def puzzle(self, name: str, number: int) -> Level:
        """Generate one training puzzle, always the same for the same `name` and `number`.

        `name` identifies a set of puzzles, and `number` is the puzzle's index in it. Successive
        puzzles take each value of `self.lengths` in turn as the number of pushes in their shortest
        solution.

        A few fixed rooms that can appear in the benchmark are never used, so that a model is not
        trained on benchmark puzzles.
        """
        from sokoban_ladder.search.climbing import find_puzzle  # compiled only for those who ask

        pushes = self.lengths[number % len(self.lengths)]
        restart = 0
        while True:
            digest = sha256(f"{name} {number} {restart}".encode()).digest()
            key = int.from_bytes(digest[:8])
            if words := find_puzzle(key, pushes, work=_WORK, crates=self.crates, deep=self.deep):
                level = level_of_words(words, pushes)
                return level if self.crates == LEAGUE_CRATES else _trimmed(level)
            restart += 1


def _trimmed(level: Level) -> Level:
    """Return the level on the smallest board that has one square of wall around its floor."""
    squares = level.room.squares(level.room.floor)
    xs, ys = [x for x, _ in squares], [y for _, y in squares]
    left, top = min(xs) - 1, min(ys) - 1
    width, height = max(xs) + 2 - left, max(ys) + 2 - top

    def moved(cell: int) -> int:
        return cell % SIZE - left + width * (cell // SIZE - top)

    def all_moved(cells: Cells) -> Cells:
        return sum(1 << moved(cell) for cell in ascending(cells))

    all_cells = (1 << width * height) - 1
    walls = all_cells ^ all_moved(level.room.floor)
    room = Room(walls, all_moved(level.room.marks), width, height)
    start = Position(all_moved(level.start.crates), moved(level.start.cog))
    return Level(room, start, level.tier, level.opt_pushes)
