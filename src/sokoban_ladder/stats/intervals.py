"""This module computes 95% confidence intervals for means and shares.

The independent unit is the sample, which is one episode or puzzle. The levels and pushes within
a sample are not independent of each other.
"""

from collections.abc import Sequence
from math import ceil, comb, hypot, inf, sqrt
from statistics import NormalDist, fmean
from typing import Literal, TypeAlias, TypeVar

from scipy.special import betaincinv, stdtrit

from sokoban_ladder.common.record import Record

ALPHA = 0.05
_POWER = 0.8  # the chance that a suggested number of samples shows a true difference
# The variance allowed for events too rare to have been seen. When none was seen, up to three could
# still be expected at 95% confidence, and 1.96 × √2.3 is about three.
_UNSEEN = 2.3

Bound: TypeAlias = Literal["or less", "or more"]  # said of a figure that is only a bound


class Estimate(Record):
    """An estimate is a mean with its confidence interval. A value that is unknown is None."""

    mean: float | None = None
    low: float | None = None
    high: float | None = None

    @property
    def place(self) -> float | None:
        """Return the value at which to plot this estimate on a chart.

        That is the mean. If the mean is unknown, it is the interval's low end, or else its high
        end. Return None if all three are unknown.
        """
        known = (value for value in (self.mean, self.low, self.high) if value is not None)
        return next(known, None)

    def as_bound(self, bound: Bound | None) -> "Estimate":
        """Return this estimate with its mean turned into a bound, or unchanged for no `bound`."""
        if bound is None or self.mean is None:
            return self
        return Estimate(high=self.mean) if bound == "or less" else Estimate(low=self.mean)


class Share(Estimate):
    """A `Share` is a success rate with its confidence interval.

    The field `count` is the number of successes, and the field `of` is the number of trials.
    """

    count: int | float
    of: int


AnyEstimate = TypeVar("AnyEstimate", bound=Estimate)


def widened(seen: AnyEstimate, at_worst: Estimate, at_best: Estimate) -> AnyEstimate:
    """Return the estimate `seen`, with its confidence interval widened to cover two extremes.

    The interval reaches down to the low end of `at_worst`, and up to the high end of `at_best`.
    """
    if seen.low is None or seen.high is None or at_worst.low is None or at_best.high is None:
        return seen
    ends = {"low": min(seen.low, at_worst.low), "high": max(seen.high, at_best.high)}
    return seen.model_copy(update=ends)


def student_quantile(count: int, alpha: float = ALPHA) -> float:
    """Return the critical value of Student's t for a two-sided interval on `count` values."""
    return float(stdtrit(count - 1, 1 - alpha / 2))


def _normal_quantile(alpha: float) -> float:
    """Return the z-score for a two-sided confidence interval, such as 1.96 for `alpha` 0.05."""
    return NormalDist().inv_cdf(1 - alpha / 2)


def _variance(values: Sequence[float]) -> float:
    mean = fmean(values)
    return sum((value - mean) ** 2 for value in values) / (len(values) - 1)


def mean_of(
    values: Sequence[float],
    least: float = 0,
    most: float = inf,
    step: float = 0,
    alpha: float = ALPHA,
) -> Estimate:
    """Return the mean of `values` with its Student's t confidence interval.

    The interval is clipped to the range from `least` to `most`. `alpha` is the chance that it
    misses the true mean.

    The interval also allows for rare outcomes that have not been seen yet, and `step` is how far
    such an outcome would lie from the other values. Without that allowance, a model that has solved
    nothing so far would seem certain never to solve anything.
    """
    if not values:
        return Estimate()
    mean = fmean(values)
    least, most = min(least, mean), max(most, mean)  # a bound may be off by its rounding
    if len(values) == 1:
        return Estimate(mean=mean, low=least, high=None if most == inf else most)
    seen_margin = student_quantile(len(values), alpha) * sqrt(_variance(values) / len(values))
    unseen_margin = _normal_quantile(alpha) * sqrt(_UNSEEN) * step / len(values)
    margin = hypot(seen_margin, unseen_margin)
    return Estimate(mean=mean, low=max(least, mean - margin), high=min(most, mean + margin))


def linearized(counts: Sequence[float], totals: Sequence[float]) -> list[float]:
    """Return a list of values whose mean is the ratio sum(counts) / sum(totals).

    There is one value for each count and its total. This is the delta method: to first order, the
    mean of the values has the same variance as the ratio. So a confidence interval for that mean is
    also one for the ratio.
    """
    if not any(totals):
        return []
    ratio = sum(counts) / sum(totals)
    mean_total = fmean(totals)
    return [
        ratio + (count - ratio * total) / mean_total
        for count, total in zip(counts, totals, strict=True)
    ]


def share_of(counts: Sequence[float], totals: Sequence[float]) -> Share:
    """Return the success rate sum(counts) / sum(totals), with its 95% confidence interval.

    For each sample (a puzzle or an episode), `counts` has the number of successes and `totals` the
    number of trials. One sample's trials are correlated, so the Clopper-Pearson interval is
    computed on an effective number of independent trials.

    A rare kind of sample may not have come up yet. The interval is wide enough to allow for such
    samples, supposing that half of their trials would have the opposite outcome. At a rate of 0% or
    100%, this allowance alone sets the width. It is applied at every rate, so that a worse result
    never gets a better bound.
    """
    count = sum(counts)
    total = round(sum(totals))
    if not total:
        return Share(count=0, of=0)
    share = count / sum(totals)
    samples = sum(map(bool, totals))
    unseen = (1 - (ALPHA / 2) ** (1 / samples)) * max(0.5, samples / total)
    low = share * (1 - unseen)
    high = share + (1 - share) * unseen
    if 0 < share < 1:
        trials = _effective_trials(counts, totals)
        successes = share * trials
        failures = (1 - share) * trials
        low = min(low, float(betaincinv(successes, failures + 1, ALPHA / 2)))
        high = max(high, float(betaincinv(successes + 1, failures, 1 - ALPHA / 2)))
    return Share(mean=share, low=low, high=high, count=round(count, 3), of=total)


def _effective_trials(counts: Sequence[float], totals: Sequence[float]) -> float:
    """Return the effective sample size of the success rate sum(counts) / sum(totals).

    Sample i had `counts[i]` successes in `totals[i]` trials, which may be correlated. The result is
    how many independent trials would measure the rate just as precisely.
    """
    samples = sum(map(bool, totals))
    if samples <= 1:
        return 1.0
    total = round(sum(totals))
    share = sum(counts) / sum(totals)
    variance = _variance(linearized(counts, totals)) / len(totals)
    trials = min(total, share * (1 - share) / variance) if variance else total
    # This factor is Korn and Graubard's allowance for having few samples.
    return trials * (student_quantile(total) / student_quantile(samples)) ** 2


def samples_to_tell(
    differences: Sequence[float], step: float, alpha: float = ALPHA, size: float | None = None
) -> int | None:
    """Return how many puzzles or games are needed to tell which of two players is better.

    If both play that many, a test at significance `alpha` detects their true difference 80% of the
    time. That difference is taken to be `size`, or else the mean of `differences`.

    `differences` has one player's score minus the other's, for each puzzle or game played so far.
    The estimate allows for a rare jump of `step` in a score, even if none was seen.

    Return None if the true difference is taken to be 0, or if `differences` has under two items.
    """
    if len(differences) < 2:
        return None
    if size is None:
        size = fmean(differences)
    if not size:
        return None
    z = _normal_quantile(alpha) + NormalDist().inv_cdf(_POWER)
    # The answer n solves n × size² = z² × (variance + unseen / n), or n² = linear × n + constant.
    linear = (z / size) ** 2 * _variance(differences)
    constant = (z / size) ** 2 * _UNSEEN * step**2
    needed = ceil((linear + sqrt(linear * linear + 4 * constant)) / 2)
    return max(len(differences) + 1, needed)


def range_to_tell(
    differences: Sequence[float], step: float, alpha: float = ALPHA
) -> tuple[int, int | None]:
    """Estimate how many puzzles or games it takes to tell two players apart, as (low, high).

    `differences` has one player's score minus the other's on each puzzle or game played so far. The
    true mean difference is uncertain, so one estimate is made for each end of its 80% confidence
    interval. The high estimate is None if that interval includes 0.

    The estimates allow for a rare jump of `step` in a score, even if none was seen. `alpha` is the
    significance level of the statistical test that would tell the players apart.
    """
    one_more = len(differences) + 1
    likely = mean_of(differences, least=-inf, step=step, alpha=0.2)
    if likely.low is None or likely.high is None:
        return one_more, None
    smallest, largest = sorted([abs(likely.low), abs(likely.high)])
    least = samples_to_tell(differences, step, alpha, size=largest) or one_more
    if likely.low * likely.high > 0:
        return least, samples_to_tell(differences, step, alpha, size=smallest)
    return least, None


def pass_at(k: int, samples: int, right: int) -> float:
    """Return pass@k: the chance that at least one of k answers to a puzzle is right.

    The estimate is the unbiased one, from `samples` answers of which `right` were right.
    """
    return 1 - comb(samples - right, k) / comb(samples, k)
