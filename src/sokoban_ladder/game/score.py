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


def points_for_solving(level: Level, moves: int, step_budget: int) -> int:
    if moves > step_budget:
        return 0
    return Score(level.tier.weight, level.room.marks.bit_count(), step_budget - moves).total
