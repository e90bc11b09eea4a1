"""Puzzles: positions that need a plan, each in a room of its own."""

from collections.abc import Iterator
from enum import IntEnum
from random import Random

from sokoban_ladder.game.config import TURN_MOVES
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.game.turn import play_turn
from sokoban_ladder.levels.difficulty import Difficulty
from sokoban_ladder.levels.generator import generate_on
from sokoban_ladder.policies.shortcuts import SHORTCUTS
from sokoban_ladder.rules.board import LEAGUE_CRATES
from sokoban_ladder.rules.level import Level, Rung, tier_of
from sokoban_ladder.rules.moves import after_push, pushes_of
from sokoban_ladder.search.tablebase import Tablebase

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


def puzzle_of(
    seed: int, number: int, series: Series = Series.EXAM, difficulty: Difficulty | None = None
) -> Level:
    """A puzzle as a level that starts there. It is a pure function of its arguments.

    No shortcut earns over half of the most on it. At a difficulty that has no such position, it
    is the one on which they earn least.
    """
    tried = []
    for puzzle in _candidates(seed, series + number, number, difficulty):
        if (share := _shortcuts_share(puzzle)) <= 0.5:
            return puzzle
        tried.append((share, puzzle))
    return min(tried, key=lambda it: it[0])[1]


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
        room, line = level.room, [level.start]
        for push in pushes_of(
            room, level.start.cog, Tablebase(room).winning_line(level.start) or ""
        ):
            line.append(after_push(room, line[-1], push))
        for distance in sorted(band, key=lambda it: abs(it - wanted)):
            if distance < len(line):
                yield Level(room, line[-1 - distance], tier_of(distance), distance)


def _shortcuts_share(puzzle: Level) -> float:
    """The most that a shortcut earns, as a share of the most that any turn can."""
    room, start, table = puzzle.room, puzzle.start, Tablebase(puzzle.room)
    plans = {shortcut.plan(room, start).actions for shortcut in SHORTCUTS}
    turns = (play_turn(room, start, Plan(actions=it), TURN_MOVES) for it in plans)
    lefts = (table.pushes_left(turn.ticks[-1].after) for turn in turns)
    nearest = min((left for left in lefts if left is not None), default=puzzle.opt_pushes)
    gain = puzzle.opt_pushes - nearest
    return gain / table.most_progress(start, TURN_MOVES) if gain > 0 else 0
