"""Two players' results side by side, puzzle by puzzle. A missing answer never helps its player."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple, TypeAlias

from sokoban_ladder.common.record import Record
from sokoban_ladder.stats.difference import Conclusion, Difference, Gains
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.result_set import ResultSet, Value

Values: TypeAlias = Mapping[str, Sequence[float]]  # by cluster; more is better
Gain: TypeAlias = Callable[[Sequence[float], Sequence[float]], float]  # the baseline's come first


class Pair(NamedTuple):
    """A pair is the results of two folders. A difference is the candidate's less the baseline's."""

    baseline: ResultSet
    candidate: ResultSet

    @property
    def shared(self) -> list[str]:
        """These are the clusters in which both have a score."""
        return [name for name in self.baseline.clusters if name in self.candidate.clusters]


class TokenVerdict(Record):
    """A token verdict says who needs fewer tokens, where a failure is dearer than any solution."""

    verdict: Conclusion  # "better" if the candidate does
    cheaper: int  # puzzles on which the candidate is
    dearer: int
    difference: (
        Estimate  # the share of puzzles on which it is cheaper, less that on which it is not
    )


class Gap(NamedTuple):
    """A gap is all that a task's ranking says of a candidate against a baseline."""

    difference: Difference
    size: str  # in words, with its interval
    ratio: Estimate | None = None  # of two horizons
    tokens: TokenVerdict | None = None


def mean_gain(olds: Sequence[float], news: Sequence[float]) -> float:
    return fmean(news) - fmean(olds)


def gains_of(pairs: Sequence[Pair], value: Value, least: float, gain: Gain = mean_gain) -> Gains:
    """Return the candidates' gain in each cluster, as the mean over the pairs that share it.

    The pairs may all find the same puzzle hard, so the puzzle stays the unit.
    """
    seen, at_worst, at_best = [], [], []
    for baseline, candidate in pairs:
        olds = baseline.values(value)
        news = candidate.values(value)
        seen.append((olds, news))
        at_worst.append((olds, _at_worst(candidate, value, least, rival=olds)))
        at_best.append((_at_worst(baseline, value, least, rival=news), news))
    return Gains(_pooled(seen, gain), _pooled(at_worst, gain), _pooled(at_best, gain))


def _at_worst(results: ResultSet, value: Value, least: float, rival: Values) -> Values:
    """Return a player's values, had each of its missing answers earned the least.

    An answer whose board was not noted is taken to be to one on which the rival did best.
    """
    values = results.values(value, missing=least)
    unplaced = sum(missing.cluster is None for missing in results.missing)
    unmatched = sorted(rival.keys() - values.keys(), key=lambda name: (max(rival[name]), name))
    return values | {name: [least] for name in unmatched[::-1][:unplaced]}


def _pooled(pairs: Sequence[tuple[Values, Values]], gain: Gain) -> list[float]:
    gains = defaultdict(list)
    for olds, news in pairs:
        for cluster in olds.keys() & news.keys():
            gains[cluster].append(gain(olds[cluster], news[cluster]))
    return [fmean(gains[cluster]) for cluster in sorted(gains)]
