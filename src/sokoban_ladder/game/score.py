"""The score: tier weight first, then parked crates, then saved moves."""

from collections.abc import Iterable
from typing import NamedTuple

from sokoban_ladder.game.history import LevelPlay, Outcome
from sokoban_ladder.rules.level import Level

WEIGHT_POINTS = 1_000_000
CRATE_POINTS = 10_000


class Score(NamedTuple):
    solved_weight: int
    box_credit: int
    moves_saved: int

    @property
    def total(self) -> int:
        return (
            WEIGHT_POINTS * self.solved_weight + CRATE_POINTS * self.box_credit + self.moves_saved
        )


def score_of(plays: Iterable[LevelPlay], step_budget: int) -> Score:
    played = [play for play in plays if play.moves]
    solved = [play for play in played if play.outcome is Outcome.SOLVED]
    return Score(
        sum(play.level.tier.weight for play in solved),
        sum(play.placed for play in played),
        sum(step_budget - play.moves for play in solved),
    )


def most_points(level: Level, moves: int, step_budget: int) -> int:
    """For a level that takes so many moves. If that is too many, all its crates but one count."""
    crates = level.room.marks.bit_count()
    if moves > step_budget:
        return Score(0, crates - 1, 0).total
    return Score(level.tier.weight, crates, step_budget - moves).total
