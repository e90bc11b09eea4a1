"""Whether one player is better than another."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self, TypeAlias

from sokoban_ladder.stats.intervals import Estimate, mean_of, range_to_tell, tasks_to_tell

Conclusion: TypeAlias = Literal["better", "worse", "cannot tell"]


def conclusion_on(difference: Estimate) -> Conclusion:
    if (difference.low or 0) > 0:
        return "better"
    return "worse" if (difference.high or 0) < 0 else "cannot tell"


class Scale(NamedTuple):
    """The bounds of a figure's mean, and the jump that one rare task can make."""

    least: float
    most: float
    step: float


class Difference(NamedTuple):
    """A candidate's figure less a baseline's. If it may be 0, how many tasks would tell."""

    estimate: Estimate
    needed: tuple[int, int | None] | None = None
    needed_as_seen: int | None = None
    tiebreak: tuple[Conclusion, str] | None = None  # a verdict on other grounds, and those

    @classmethod
    def paired(
        cls, olds: Sequence[float], news: Sequence[float], scale: Scale, alpha: float
    ) -> Self:
        differences = [new - old for old, new in zip(olds, news, strict=True)]
        widest, step = scale.most - scale.least, scale.step
        estimate = mean_of(differences, -widest, widest, step, alpha)
        if conclusion_on(estimate) != "cannot tell":
            return cls(estimate)
        needed = range_to_tell(differences, step, alpha)
        return cls(estimate, needed, tasks_to_tell(differences, step, alpha))
