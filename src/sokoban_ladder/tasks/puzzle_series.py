"""This module makes the exam's puzzles: positions that need a plan, each in a room of its own."""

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
# The share of the puzzles that lie in each band of pushes from solved. Puzzles that take about one
# turn tell most players apart with the fewest requests, and longer ones tell the strongest apart.
# `bench/exam.py` measures this.
DISTANCES = {
    range(4, 6): 0.14,
    range(6, 9): 0.62,
    range(9, 13): 0.17,
    range(13, 19): 0.045,
    range(19, 35): 0.025,
}
_ROOMS_TRIED = 40  # for one puzzle, at most
_ROOM_INDEX_STEP = 1 << 24  # between the level indices of those rooms


class Series(IntEnum):
    """A `Series` is a set of generated puzzles that is kept for one purpose, such as training.

    A level is generated from a seed and an index. Each series has its own range of indices, so that
    no two series share a puzzle. A member's value is the first index of its range.
    """

    EXAM = 1 << 40
    TRAINING = 2 << 40
    CHOOSING = 3 << 40
    FINAL_TEST = 4 << 40
    DATASET = 5 << 40
    HORIZON = 6 << 40
    SKILLS = 8 << 40


@lru_cache(maxsize=1024)  # further epochs, and a tuning's further prompts, ask the same puzzles
def puzzle_of(
    seed: int, number: int, series: Series = Series.EXAM, difficulty: Difficulty | None = None
) -> Level:
    """Return a puzzle that tests one turn of planning. The same arguments always give the same one.

    `series` picks a separate set of puzzles for one purpose, such as training, and `number` picks a
    puzzle in it.

    Several positions are tried on scripted players that do not plan. The first position where each
    of them earns at most half of the possible points is returned. Failing that, the position where
    they earn least is returned.
    """
    tried = []
    for puzzle in _candidates(seed, index=series + number, number=number, difficulty=difficulty):
        if puzzle not in tried and all(share <= 0.5 for share in _shortcuts_shares(puzzle)):
            return puzzle
        tried.append(puzzle)
    return min(tried, key=lambda puzzle: max(_shortcuts_shares(puzzle)))


def _candidates(
    seed: int, index: int, number: int, difficulty: Difficulty | None
) -> Iterator[Level]:
    """Yield candidate positions for a puzzle that tests one turn of planning.

    They come from levels that are generated with `seed`, starting at the level numbered `index`.

    If `difficulty` is None or the standard one, named "ladder", the positions lie partway along
    those levels' shortest solutions. Otherwise they are the levels' starting positions. A
    difficulty may list several settings for generating levels, and the puzzle's `number` picks one.
    """
    level_indices = range(index, index + _ROOMS_TRIED * _ROOM_INDEX_STEP, _ROOM_INDEX_STEP)
    if difficulty and difficulty.name != "ladder":
        rung = difficulty.rungs[number % len(difficulty.rungs)]
        for level_index in level_indices:
            yield generate_on(rung, seed, level_index)
        return
    chance = Random(f"puzzle {seed} {index}").random  # the one method that Python keeps the same
    band = _band_at(chance())
    wanted = band[int(chance() * len(band))]
    nearest_first = sorted(band, key=lambda distance: abs(distance - wanted))
    low, high = tier_of(wanted).band
    rung = Rung(crates=LEAGUE_CRATES, low=max(low, wanted), high=high)
    for level_index in level_indices:
        level = generate_on(rung, seed, level_index)
        for solution in _shortest_solutions(level):
            for distance in nearest_first:
                if distance < len(solution):
                    start = solution[-1 - distance]
                    yield Level(level.room, start, tier_of(distance), opt_pushes=distance)


def _band_at(draw: float) -> range:
    """Return a range, such as 6 to 8, for the number of pushes that a new puzzle should need.

    `draw` is a random number from 0 to 1. It selects one of the ranges in `DISTANCES`, which gives
    each its probability.
    """
    for band, share in DISTANCES.items():
        draw -= share
        if draw < 0:
            return band
    return list(DISTANCES)[-1]  # rounding may leave the sum of the shares just short of 1


def _shortest_solutions(level: Level) -> Iterator[list[Position]]:
    """Yield two shortest solutions of `level`, each as the list of positions that it visits.

    Where several pushes are equally good, one solution takes the first and the other the last.
    """
    table = Tablebase(level.room)
    for choice in (0, -1):
        positions = [level.start]
        while best_pushes := table.best_pushes(positions[-1]):
            positions.append(after_push(level.room, positions[-1], best_pushes[choice]))
        yield positions


def _shortcuts_shares(puzzle: Level) -> Iterator[float]:
    """Yield a score on `puzzle` for each shortcut: a scripted player that does not plan.

    Each shortcut plays one turn. Its score is the points that it earns, divided by the most points
    that one turn can earn.
    """
    room = puzzle.room
    start = puzzle.start
    table = Tablebase(room)
    most_points = cache(lambda: table.most_progress(start, TURN_MOVES))  # slow, and often unneeded
    for shortcut in SHORTCUTS:
        turn = play_turn(room, start, shortcut.plan(room, start), TURN_MOVES)
        pushes_left = table.pushes_left(turn.ticks[-1].after)
        points = 0 if pushes_left is None else puzzle.opt_pushes - pushes_left
        yield points / most_points() if points > 0 else 0


def level_id(level: Level) -> SampleId:
    """Return the sample id of a user's level, which depends only on its board."""
    separator = "" if level.room.is_ten_by_ten else "|"
    drawing = separator.join(level.rows)
    return SampleId(LEVEL_GROUP, sha256(drawing.encode()).hexdigest()[:16])
