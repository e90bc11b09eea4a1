"""This module shares out a tuning's budget among its three series of puzzles."""

from typing import Self

from sokoban_ladder.common.record import Record

LEAST_PUZZLES = 40  # a budget for fewer has no room for a step and the final test
PROBE_PUZZLES = 4  # these are played first, to learn what a puzzle costs
MOST_FINAL_PUZZLES = 300


class Sizes(Record):
    """This class says how many puzzles each phase of a prompt-tuning run uses.

    - `training`: the number of puzzles that guide each rewrite of a prompt.
    - `choosing`: the number on which the rewritten prompts are ranked.
    - `final`: the number on which the best of them is tested against the starting prompt.
    """

    training: int  # in each step
    choosing: int  # to judge a candidate
    final: int  # for which budget is reserved, for each of the final test's two prompts

    @classmethod
    def for_budget(cls, puzzles: float) -> Self:
        """Return how many puzzles each phase of prompt tuning gets, for a given budget.

        `puzzles` is the number of answers to puzzles that the budget can pay for. About a third of
        it goes to the final test, in which the best prompt and the starting prompt are compared on
        new puzzles.
        """
        return cls(
            training=_clamp(puzzles / 40, least=3, most=8),
            choosing=_clamp(puzzles / 20, least=PROBE_PUZZLES, most=100),
            final=_clamp(puzzles / 6, least=8, most=MOST_FINAL_PUZZLES),
        )


def _clamp(count: float, *, least: int, most: int) -> int:
    return int(min(max(count, least), most))
