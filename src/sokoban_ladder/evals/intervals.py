"""95% intervals whose unit is the episode, since a seed's levels and pushes are not independent."""

from collections.abc import Sequence
from math import ceil, inf, sqrt
from statistics import NormalDist, fmean

from scipy.special import stdtrit

from sokoban_ladder.common.records import Record

_UPPER = 0.975
_POWER = 0.8
# Three events could hide behind none at 95%, and 1.96 × √2.3 is about three.
_UNSEEN = 2.3


class Estimate(Record):
    """All None if there is nothing to take the mean of."""

    mean: float | None = None
    low: float | None = None
    high: float | None = None


class Share(Estimate):
    count: int | float
    of: int


def _t(episodes: int) -> float:
    return float(stdtrit(episodes - 1, _UPPER))


def _variance(values: Sequence[float], step: float = 0) -> float:
    mean = fmean(values)
    return sum((value - mean) ** 2 for value in values) / (
        len(values) - 1
    ) + _UNSEEN * step**2 / len(values)


def mean_of(
    values: Sequence[float], least: float = 0, most: float = inf, step: float = 0
) -> Estimate:
    """Student's interval, widened for a jump of `step` too rare to have shown up yet.

    Without that, a model that has solved nothing so far would seem sure never to.
    """
    if not values:
        return Estimate()
    mean = fmean(values)
    if len(values) == 1:
        return Estimate(mean=mean, low=least, high=None if most == inf else most)
    margin = _t(len(values)) * sqrt(_variance(values, step) / len(values))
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
    """Wilson's interval, on as many independent trials as the episodes' spread is worth."""
    count, total = sum(counts), int(sum(totals))
    if not total:
        return Share(count=0, of=0)
    share, episodes = count / total, sum(map(bool, totals))
    trials, z = float(episodes), NormalDist().inv_cdf(_UPPER)
    if episodes > 1 and 0 < share < 1:
        variance = _variance(linearized(counts, totals)) / len(totals)
        trials = min(total, share * (1 - share) / variance if variance else total)
        z = _t(episodes)
    centre = share + z * z / (2 * trials)
    margin = z * sqrt(share * (1 - share) / trials + (z / (2 * trials)) ** 2)
    low, high = ((centre + side) / (1 + z * z / trials) for side in (-margin, margin))
    return Share(
        mean=share,
        low=low if share > 0 else 0,
        high=high if share < 1 else 1,
        count=round(count, 3),
        of=total,
    )


def episodes_to_tell(differences: Sequence[float], step: float) -> int | None:
    """How many pairs would show a difference of the size seen, four times in five."""
    if len(differences) < 2 or not (mean := fmean(differences)):
        return None
    z = NormalDist().inv_cdf(_UPPER) + NormalDist().inv_cdf(_POWER)
    # Solves n × mean² = z² × (variance + unseen / n).
    a, b = (z / mean) ** 2 * _variance(differences), (z / mean) ** 2 * _UNSEEN * step**2
    return max(len(differences) + 1, ceil((a + sqrt(a * a + 4 * b)) / 2))
