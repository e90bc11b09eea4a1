"""This module decides whether one player is better than another, from their paired scores."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import inf
from typing import Literal, NamedTuple, Self, TypeAlias

from sokoban_ladder.stats.intervals import (
    Estimate,
    mean_of,
    range_to_tell,
    samples_to_tell,
    student_quantile,
)

Conclusion: TypeAlias = Literal["better", "worse", "cannot tell"]

_MOST_STEPS = 100  # in the search for the cap on large gains; a few dozen settle it to many digits


def conclusion_on(difference: Estimate) -> Conclusion:
    """Return "better" or "worse" if a difference's interval excludes 0, or else "cannot tell"."""
    if (difference.low or 0) > 0:
        return "better"
    return "worse" if (difference.high or 0) < 0 else "cannot tell"


class Judged(Estimate):
    """A `Judged` is a difference between two players, with the verdict that its interval gives."""

    verdict: Conclusion


class Gains(NamedTuple):
    """`Gains` holds one player's score minus another's on each puzzle or game.

    The first player is called the candidate, and the second the baseline. Some answers may be
    missing, so there are three lists of differences. `seen` uses only the scores that both players
    have. `at_worst` assumes the lowest score for the candidate's missing answers. `at_best` assumes
    the lowest score for the baseline's missing answers.
    """

    seen: Sequence[float]  # where both have a score
    at_worst: Sequence[float]  # had the candidate's missing answers earned the least
    at_best: Sequence[float]  # had the baseline's missing answers earned the least


class Difference(NamedTuple):
    """A `Difference` is a candidate player's mean score minus a baseline player's.

    It is measured on the puzzles or games that both have a score for, and has a confidence
    interval.
    """

    estimate: Estimate
    pairs: int  # how many samples both have a score for
    needed: tuple[int, int | None] | None = None  # the least and most pairs that would settle it
    needed_as_seen: int | None = None  # the pairs that would, if the true difference is as seen

    @property
    def verdict(self) -> Conclusion:
        """Return "better", "worse" or "cannot tell", for one player compared with a baseline.

        The result is "cannot tell" if the confidence interval of their difference includes 0.
        """
        return conclusion_on(self.estimate)

    @classmethod
    def of(cls, gains: Gains, widest: float, step: float, alpha: float) -> Self:
        """Return the mean difference between two players' scores, with its confidence interval.

        `gains` has the difference on each puzzle or game. The interval is wide enough to hold
        whatever any missing answers would have scored.

        `widest` is the largest difference that is possible. `step` is the size of a rare jump in
        score that the interval allows for, even if none was seen. `alpha` is the chance that the
        interval misses the true difference.
        """
        pairs = len(gains.seen)
        if not pairs:
            return cls(Estimate(), pairs)
        mean = sum(gains.seen) / pairs
        low = max(-widest, _lower_bound(gains.at_worst, step, alpha))
        high = min(widest, -_lower_bound([-gain for gain in gains.at_best], step, alpha))
        estimate = Estimate(mean=mean, low=min(low, mean), high=max(high, mean))
        # Missing answers should be collected before any further samples are suggested.
        is_complete = gains.at_worst == gains.seen == gains.at_best
        if conclusion_on(estimate) != "cannot tell" or not is_complete:
            return cls(estimate, pairs)
        return cls(
            estimate,
            pairs,
            needed=range_to_tell(gains.seen, step, alpha),
            needed_as_seen=samples_to_tell(gains.seen, step, alpha),
        )


def _lower_bound(gains: Sequence[float], step: float, alpha: float) -> float:
    """Return a lower confidence bound on the mean of `gains`, two players' score differences.

    Lowering one of the differences never raises this bound. Student's t interval lacks that
    property: one very large difference adds more to the margin of error than to the mean, so a
    player could be judged better by scoring less. Each difference is therefore capped at the point
    past which it would only lower the bound. Usually none is so large.

    `step` is the size of a rare jump in score to allow for, even if none was seen. `alpha` is the
    significance level of the two-sided interval.
    """
    return _bound_of_tally(tuple(sorted(Counter(gains).items())), step, alpha)


@lru_cache(maxsize=8192)  # the pairs of a large study have few different tallies
def _bound_of_tally(tally: tuple[tuple[float, int], ...], step: float, alpha: float) -> float:
    """Return `_lower_bound` of some gains, given each different gain and how often it occurs."""
    gains = [gain for gain, times in tally for _ in range(times)]
    count = len(gains)
    if count < 2:
        return -inf
    reach = (count - 1) / student_quantile(count, alpha) ** 2  # in margins, above the mean
    cap = max(gains)
    low = -inf
    for _ in range(_MOST_STEPS):
        capped = mean_of([min(gain, cap) for gain in gains], least=-inf, step=step, alpha=alpha)
        assert capped.mean is not None and capped.low is not None
        low = capped.low
        next_cap = capped.mean + reach * (capped.mean - low)
        if next_cap >= cap - step * 1e-9:
            break
        cap = next_cap
    return low
