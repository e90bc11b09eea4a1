"""Whether one player is better than another, from what it gained on each puzzle or episode."""

from collections.abc import Sequence
from math import inf
from typing import Literal, NamedTuple, Self, TypeAlias

from sokoban_ladder.stats.intervals import (
    Estimate,
    mean_of,
    range_to_tell,
    student_quantile,
    tasks_to_tell,
)

Conclusion: TypeAlias = Literal["better", "worse", "cannot tell"]

_MOST_STEPS = 100  # towards the cap on large gains, which a few dozen reach to many digits


def conclusion_on(difference: Estimate) -> Conclusion:
    if (difference.low or 0) > 0:
        return "better"
    return "worse" if (difference.high or 0) < 0 else "cannot tell"


class Gains(NamedTuple):
    """These are a candidate's gains over a baseline, one for each puzzle, counted in three ways."""

    seen: Sequence[float]  # where both have a score
    at_worst: Sequence[float]  # had the candidate's missing answers earned the least
    at_best: Sequence[float]  # had the baseline's


class Difference(NamedTuple):
    """A difference is a candidate's mean less a baseline's, over so many `pairs`."""

    estimate: Estimate
    pairs: int
    needed: tuple[int, int | None] | None = None  # how many pairs would tell: least and most
    needed_as_seen: int | None = None

    @property
    def verdict(self) -> Conclusion:
        return conclusion_on(self.estimate)

    @classmethod
    def of(cls, gains: Gains, widest: float, step: float, alpha: float) -> Self:
        """Return the mean gain, whose interval holds whatever the missing answers had earned.

        No gain is larger than `widest`, and `step` is the jump that one rare puzzle can make.
        """
        pairs = len(gains.seen)
        if not pairs:
            return cls(Estimate(), pairs)
        mean = sum(gains.seen) / pairs
        low = max(-widest, _lower_bound(gains.at_worst, step, alpha))
        high = min(widest, -_lower_bound([-gain for gain in gains.at_best], step, alpha))
        estimate = Estimate(mean=mean, low=min(low, mean), high=max(high, mean))
        is_whole = gains.at_worst == gains.seen == gains.at_best  # or else finishing comes first
        if conclusion_on(estimate) != "cannot tell" or not is_whole:
            return cls(estimate, pairs)
        return cls(
            estimate,
            pairs,
            needed=range_to_tell(gains.seen, step, alpha),
            needed_as_seen=tasks_to_tell(gains.seen, step, alpha),
        )


def _lower_bound(gains: Sequence[float], step: float, alpha: float) -> float:
    """Return a lower bound on the mean gain that never rises when one of the gains falls.

    In Student's interval one very large gain adds more to the margin than to the mean, so a player
    could win a verdict by doing worse there. Each gain is therefore capped at the point past which
    it would only lower the bound. Most samples have no gain so large.
    """
    count = len(gains)
    if count < 2:
        return -inf
    reach = (count - 1) / student_quantile(count, alpha) ** 2  # in margins, above the mean
    cap, low = max(gains), -inf
    for _ in range(_MOST_STEPS):
        capped = mean_of([min(gain, cap) for gain in gains], -inf, inf, step, alpha)
        assert capped.mean is not None and capped.low is not None
        low = capped.low
        next_cap = capped.mean + reach * (capped.mean - low)
        if next_cap >= cap - step * 1e-9:
            break
        cap = next_cap
    return low
