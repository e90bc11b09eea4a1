"""95% intervals whose unit is the task, since a seed's levels and pushes are not independent."""

from collections.abc import Sequence
from math import ceil, comb, hypot, inf, sqrt
from statistics import NormalDist, fmean
from typing import TypeVar

from scipy.special import betaincinv, stdtrit

from sokoban_ladder.common.record import Record

ALPHA = 0.05
_POWER = 0.8
# Three events could hide behind none at 95%, and 1.96 × √2.3 is about three.
_UNSEEN = 2.3


class Estimate(Record):
    """A mean and its interval. What the data do not bound is None."""

    mean: float | None = None
    low: float | None = None
    high: float | None = None

    @property
    def place(self) -> float | None:
        """Where it is drawn: at its mean, or else at the one bound that it has."""
        return next((it for it in (self.mean, self.low, self.high) if it is not None), None)


class Share(Estimate):
    count: int | float
    of: int


AnyEstimate = TypeVar("AnyEstimate", bound=Estimate)


def widened(seen: AnyEstimate, at_worst: Estimate, at_best: Estimate) -> AnyEstimate:
    """Return an estimate whose interval also takes in those of its worst and its best case."""
    if seen.low is None or seen.high is None or at_worst.low is None or at_best.high is None:
        return seen
    ends = {"low": min(seen.low, at_worst.low), "high": max(seen.high, at_best.high)}
    return seen.model_copy(update=ends)


def student_quantile(tasks: int, alpha: float = ALPHA) -> float:
    return float(stdtrit(tasks - 1, 1 - alpha / 2))


def _z(alpha: float) -> float:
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
    """Student's interval, widened for a jump of `step` too rare to have shown up yet.

    Without that, a model that has solved nothing so far would seem sure never to.
    """
    if not values:
        return Estimate()
    mean = fmean(values)
    least, most = min(least, mean), max(most, mean)  # a bound may be off by its rounding
    if len(values) == 1:
        return Estimate(mean=mean, low=least, high=None if most == inf else most)
    seen = student_quantile(len(values), alpha) * sqrt(_variance(values) / len(values))
    margin = hypot(seen, _z(alpha) * sqrt(_UNSEEN) * step / len(values))
    return Estimate(mean=mean, low=max(least, mean - margin), high=min(most, mean + margin))


def linearized(counts: Sequence[float], totals: Sequence[float]) -> list[float]:
    """Values with the mean, and to first order the variance, of sum(counts) / sum(totals)."""
    if not any(totals):
        return []
    ratio, mean_total = sum(counts) / sum(totals), fmean(totals)
    return [
        ratio + (count - ratio * total) / mean_total
        for count, total in zip(counts, totals, strict=True)
    ]


def share_of(counts: Sequence[float], totals: Sequence[float]) -> Share:
    """Clopper and Pearson's interval, on as many independent trials as the spread is worth.

    It also allows for tasks too rare to have shown up, in which half of the trials go the other
    way. That alone bounds a perfect record, so no worse record gets a better bound.
    """
    count, total = sum(counts), round(sum(totals))
    if not total:
        return Share(count=0, of=0)
    share, tasks = count / sum(totals), sum(map(bool, totals))
    unseen = (1 - (ALPHA / 2) ** (1 / tasks)) * max(0.5, tasks / total)
    low, high = share * (1 - unseen), share + (1 - share) * unseen
    if 0 < share < 1:
        trials = 1.0
        if tasks > 1:
            variance = _variance(linearized(counts, totals)) / len(totals)
            trials = min(total, share * (1 - share) / variance if variance else total)
            trials *= (
                student_quantile(total) / student_quantile(tasks)
            ) ** 2  # Korn and Graubard's allowance for few tasks
        hits, misses = share * trials, (1 - share) * trials
        low = min(low, float(betaincinv(hits, misses + 1, ALPHA / 2)))
        high = max(high, float(betaincinv(hits + 1, misses, 1 - ALPHA / 2)))
    return Share(mean=share, low=low, high=high, count=round(count, 3), of=total)


def tasks_to_tell(
    differences: Sequence[float], step: float, alpha: float = ALPHA, size: float | None = None
) -> int | None:
    """How many pairs would show a difference of `size`, or of that seen, four times in five."""
    if len(differences) < 2 or not (size := fmean(differences) if size is None else size):
        return None
    z = _z(alpha) + NormalDist().inv_cdf(_POWER)
    # Solves n × size² = z² × (variance + unseen / n).
    a, b = (z / size) ** 2 * _variance(differences), (z / size) ** 2 * _UNSEEN * step**2
    return max(len(differences) + 1, ceil((a + sqrt(a * a + 4 * b)) / 2))


def range_to_tell(
    differences: Sequence[float], step: float, alpha: float = ALPHA
) -> tuple[int, int | None]:
    """`tasks_to_tell` at both ends of the difference's 80% interval. If that holds 0, no end."""
    likely = mean_of(differences, -inf, inf, step, alpha=0.2)
    if likely.low is None or likely.high is None:
        return len(differences) + 1, None
    small, large = sorted([abs(likely.low), abs(likely.high)])
    least = tasks_to_tell(differences, step, alpha, large) or len(differences) + 1
    return least, tasks_to_tell(differences, step, alpha, small * (likely.low * likely.high > 0))


def pass_at(k: int, samples: int, right: int) -> float:
    """The chance that one of k of a puzzle's samples is right, by the unbiased estimator."""
    return 1 - comb(samples - right, k) / comb(samples, k)
