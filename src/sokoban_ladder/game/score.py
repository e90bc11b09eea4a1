"""This module computes the score: tier weight first, then parked crates, then saved moves."""

from collections.abc import Iterable
from typing import NamedTuple

from sokoban_ladder.game.history import LevelPlay, Outcome
from sokoban_ladder.rules.level import Level

WEIGHT_POINTS = 1_000_000
CRATE_POINTS = 10_000


class Score(NamedTuple):
    """A `Score` holds the three parts of a game's score, from the most to the least valuable.

    `solved_weight` adds 1 to 3 for each solved level, by its difficulty. `box_credit` adds, for
    each level, the most crates that were on goal squares at once. `moves_saved` adds the moves left
    unused on solved levels.
    """

    solved_weight: int
    box_credit: int
    moves_saved: int

    @property
    def total(self) -> int:
        return (
            WEIGHT_POINTS * self.solved_weight + CRATE_POINTS * self.box_credit + self.moves_saved
        )


def score_of(plays: Iterable[LevelPlay], step_budget: int) -> Score:
    """Return the score of the levels played so far. A level with no move yet earns nothing."""
    played = [play for play in plays if play.moves]
    solved = [play for play in played if play.outcome is Outcome.SOLVED]
    return Score(
        solved_weight=sum(play.level.tier.weight for play in solved),
        box_credit=sum(play.placed for play in played),
        moves_saved=sum(step_budget - play.moves for play in solved),
    )


def most_points(level: Level, moves: int, step_budget: int) -> int:
    """Return the highest possible score on `level`, whose shortest solution is `moves` long.

    `step_budget` is the number of moves allowed. If `moves` is more than that, the level cannot be
    solved, and the result is the points for getting all crates but one onto goal squares.
    """
    crates = level.room.marks.bit_count()
    if moves > step_budget:
        return Score(solved_weight=0, box_credit=crates - 1, moves_saved=0).total
    return Score(
        solved_weight=level.tier.weight, box_credit=crates, moves_saved=step_budget - moves
    ).total
