"""Puzzles: positions that need a plan, each in a room of its own."""

from collections.abc import Iterator
from enum import IntEnum
from functools import cache, lru_cache
from hashlib import sha256
from random import Random

from sokoban_ladder.game.config import TURN_MOVES
from sokoban_ladder.game.turn import play_turn
from sokoban_ladder.levels.difficulty import Difficulty
from sokoban_ladder.levels.generator import generate_on
from sokoban_ladder.policies.shortcuts import SHORTCUTS
from sokoban_ladder.rules.level import Level, Rung, tier_of
from sokoban_ladder.rules.moves import after_push
from sokoban_ladder.rules.room import LEAGUE_CRATES, Position
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.tasks.sample_id import LEVEL_GROUP, SampleId

# Any change to which puzzle a seed and a number give needs a new version.
PUZZLE_SET = "needs-a-plan v1"
# Pushes from solved, and each band's share of the puzzles. About one turn's worth tells most
# planners apart with the fewest requests, and far ones part the strongest: see `bench/exam.py`.
DISTANCES = {
    range(4, 6): 0.14,
    range(6, 9): 0.62,
    range(9, 13): 0.17,
    range(13, 19): 0.045,
    range(19, 35): 0.025,
}
_ROOMS = 40  # that are tried for one puzzle
_NEXT_ROOM = 1 << 24  # between their level indices


class Series(IntEnum):
    """The first level index for each use of puzzles, far above those of any other use."""

    EXAM = 1 << 40
    TRAINING = 2 << 40
    CHOOSING = 3 << 40
    FINAL_TEST = 4 << 40
    DATASET = 5 << 40
    HORIZON = 6 << 40
    SKILLS = 8 << 40


@lru_cache(maxsize=1024)  # for further samples, and a tuning's further prompts
def puzzle_of(
    seed: int, number: int, series: Series = Series.EXAM, difficulty: Difficulty | None = None
) -> Level:
    """A puzzle as a level that starts there. It is a pure function of its arguments.

    No shortcut earns over half of the most on it. At a difficulty that has no such position, it
    is the one on which they earn least.
    """
    tried = []
    for puzzle in _candidates(seed, series + number, number, difficulty):
        if puzzle not in tried and all(share <= 0.5 for share in _shortcuts_shares(puzzle)):
            return puzzle
        tried.append(puzzle)
    return min(tried, key=lambda it: max(_shortcuts_shares(it)))


def _candidates(
    seed: int, index: int, number: int, difficulty: Difficulty | None
) -> Iterator[Level]:
    """Positions on levels' optimal lines. At any difficulty but the ladder's, levels' starts."""
    indices = range(index, index + _ROOMS * _NEXT_ROOM, _NEXT_ROOM)
    if difficulty and difficulty.name != "ladder":
        rung = difficulty.rungs[number % len(difficulty.rungs)]
        yield from (generate_on(rung, seed, it) for it in indices)
        return
    chance = Random(f"puzzle {seed} {index}").random  # the one method that Python keeps the same
    band, rest = range(0), chance()
    for band, share in DISTANCES.items():  # noqa: B007
        if (rest := rest - share) < 0:
            break
    wanted = band[int(chance() * len(band))]
    low, high = tier_of(wanted).band
    for level in (
        generate_on(Rung(LEAGUE_CRATES, max(low, wanted), high), seed, it) for it in indices
    ):
        for line in _optimal_lines(level):
            for distance in sorted(band, key=lambda it: abs(it - wanted)):
                if distance < len(line):
                    yield Level(level.room, line[-1 - distance], tier_of(distance), distance)


def _optimal_lines(level: Level) -> Iterator[list[Position]]:
    """Two ways to solve a level in its fewest pushes, which take its crates in opposite orders."""
    table = Tablebase(level.room)
    for choice in (0, -1):
        line = [level.start]
        while best := table.best_pushes(line[-1]):
            line.append(after_push(level.room, line[-1], best[choice]))
        yield line


def _shortcuts_shares(puzzle: Level) -> Iterator[float]:
    """What each shortcut earns, as a share of the most that any turn can."""
    room, start, table = puzzle.room, puzzle.start, Tablebase(puzzle.room)
    most = cache(lambda: table.most_progress(start, TURN_MOVES))
    for shortcut in SHORTCUTS:
        turn = play_turn(room, start, shortcut.plan(room, start), TURN_MOVES)
        left = table.pushes_left(turn.ticks[-1].after)
        gain = 0 if left is None else puzzle.opt_pushes - left
        yield gain / most() if gain > 0 else 0


def level_id(level: Level) -> SampleId:
    """Return the id of a user's level, which is the same whatever its title or its place."""
    drawing = ("" if level.room.is_ten_by_ten else "|").join(level.rows)
    return SampleId(LEVEL_GROUP, sha256(drawing.encode()).hexdigest()[:16])
