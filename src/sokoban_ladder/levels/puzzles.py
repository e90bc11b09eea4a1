"""Puzzles: positions on the optimal lines of generated levels, each in a room of its own."""

from enum import IntEnum
from random import Random

from sokoban_ladder.levels.difficulty import Difficulty
from sokoban_ladder.levels.generator import generate_on
from sokoban_ladder.rules.board import LEAGUE_CRATES
from sokoban_ladder.rules.level import Level, Rung, tier_of
from sokoban_ladder.rules.moves import after_push, pushes_of
from sokoban_ladder.search.tablebase import Tablebase

# Pushes from solved, and each band's share of the puzzles. About one turn's worth tells most
# planners apart with the fewest requests, and far ones part the strongest: see `bench/exam.py`.
DISTANCES = {
    range(4, 6): 0.14,
    range(6, 9): 0.62,
    range(9, 13): 0.17,
    range(13, 19): 0.045,
    range(19, 35): 0.025,
}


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

    At any difficulty but the ladder's, it is the start of a level of each rung in turn.
    """
    index = series + number
    if difficulty and difficulty.name != "ladder":
        return generate_on(difficulty.rungs[number % len(difficulty.rungs)], seed, index)
    chance = Random(f"puzzle {seed} {index}").random  # the one method that Python keeps the same
    band, rest = range(0), chance()
    for band, share in DISTANCES.items():  # noqa: B007
        if (rest := rest - share) < 0:
            break
    distance = band[int(chance() * len(band))]
    low, high = tier_of(distance).band
    level = generate_on(Rung(LEAGUE_CRATES, max(low, distance), high), seed, index)

    room, position = level.room, level.start
    line = list(pushes_of(room, position.cog, Tablebase(room).winning_line(position) or ""))
    for push in line[:-distance]:
        position = after_push(room, position, push)
    return Level(room, position, tier_of(distance), distance)
