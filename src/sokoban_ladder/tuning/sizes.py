"""How a tuning's budget is shared out among its three sets of puzzles."""

from typing import Self

from sokoban_ladder.common.record import Record

LEAST_PUZZLES = 40  # a budget for fewer has no room for a step and the final test
PROBE = 4  # puzzles that are played first, to learn what one costs
MOST_FINAL = 300


class Sizes(Record):
    """How many puzzles a step trains on, a candidate is judged on, and the final test is kept."""

    training: int
    choosing: int
    final: int

    @classmethod
    def for_budget(cls, puzzles: float) -> Self:
        """About a third of the budget goes to the final test, in which two prompts play."""
        return cls(
            training=int(min(max(puzzles / 40, 3), 8)),
            choosing=int(min(max(puzzles / 20, PROBE), 100)),
            final=int(min(max(puzzles / 6, 8), MOST_FINAL)),
        )
