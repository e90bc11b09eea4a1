"""Puzzles: positions on the optimal lines of generated levels, each in a room of its own."""

from enum import IntEnum
from random import Random

from sokoban_ladder.levels.generator import generate_in_band
from sokoban_ladder.rules.board import MAX_CRATES
from sokoban_ladder.rules.level import Level, tier_of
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


def puzzle_of(seed: int, number: int, series: Series = Series.EXAM) -> Level:
    """A puzzle as a level that starts there. It is a pure function of its arguments."""
    index = series + number
    chance = Random(f"puzzle {seed} {index}").random  # the one method that Python keeps the same
    band, rest = range(0), chance()
    for band, share in DISTANCES.items():  # noqa: B007
        if (rest := rest - share) < 0:
            break
    distance = band[int(chance() * len(band))]
    low, high = tier_of(distance).band
    level = generate_in_band(seed, index, (max(low, distance), high), MAX_CRATES)

    room, position = level.room, level.start
    line = list(pushes_of(position.cog, Tablebase(room).winning_line(position) or ""))
    for push in line[:-distance]:
        position = after_push(room, position, push)
    return Level(room, position, tier_of(distance), distance)
