"""This module pairs two players' results, puzzle by puzzle, so that they can be compared.

A missing answer never helps its player. A cluster is the answers to one puzzle or episode.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple, TypeAlias

from sokoban_ladder.common.record import Record
from sokoban_ladder.stats.difference import Conclusion, Difference, Gains
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.result_set import ResultSet, Value

Values: TypeAlias = Mapping[str, Sequence[float]]  # by cluster; more is better
# A gain says how far the candidate is ahead in one cluster. The baseline's values come first.
Gain: TypeAlias = Callable[[Sequence[float], Sequence[float]], float]


class Pair(NamedTuple):
    """A `Pair` holds the results of two players that are compared: a baseline and a candidate.

    A difference between them is always the candidate's value minus the baseline's.
    """

    baseline: ResultSet
    candidate: ResultSet

    @property
    def shared(self) -> list[str]:
        """Return the names of the puzzles or episodes for which both players have a score."""
        return [name for name in self.baseline.clusters if name in self.candidate.clusters]


class TokenVerdict(Record):
    """A `TokenVerdict` says which of two players needs fewer tokens to solve the same puzzles.

    Failing a puzzle counts as using more tokens than any solution does.
    """

    verdict: Conclusion  # "better" if the candidate needs fewer
    cheaper: int  # the puzzles on which the candidate needs fewer
    dearer: int  # the puzzles on which it needs more
    difference: Estimate  # how often it needs fewer, less how often it needs more


class Gap(NamedTuple):
    """A `Gap` says how far one player, the candidate, is ahead of another, the baseline.

    It is measured by the task's main metric, such as the mean score.
    """

    difference: Difference
    size: str  # in words, with its interval
    ratio: Estimate | None = None  # the candidate's horizon over the baseline's
    tokens: TokenVerdict | None = None


def _mean(values: Sequence[float]) -> float:
    """Return the mean of `values`. Most lists hold one value, and a study has millions of them."""
    return values[0] if len(values) == 1 else fmean(values)


def mean_gain(baseline_values: Sequence[float], candidate_values: Sequence[float]) -> float:
    """Return the mean of `candidate_values` minus the mean of `baseline_values`."""
    return _mean(candidate_values) - _mean(baseline_values)


def gains_of(pairs: Sequence[Pair], value: Value, least: float, gain: Gain = mean_gain) -> Gains:
    """Return, for each puzzle, how far a candidate player is ahead of a baseline player.

    Each of the `pairs` holds a baseline's results and a candidate's. `value(row)` scores one
    answer, and `gain` turns both players' scores on a puzzle into the candidate's lead. A puzzle
    that is in several pairs counts once, with its mean lead, as those leads are not independent.

    Some answers may be missing, as after an error. So the result also has the candidate's worst and
    best leads, found by giving one player's missing answers the lowest possible score, `least`.
    """
    if not any(results.missing for pair in pairs for results in pair):
        gains = _pooled([(old.values(value), new.values(value)) for old, new in pairs], gain)
        return Gains(seen=gains, at_worst=gains, at_best=gains)
    seen = []
    at_worst = []
    at_best = []
    for baseline, candidate in pairs:
        baseline_values = baseline.values(value)
        candidate_values = candidate.values(value)
        baseline_at_worst = _at_worst(baseline, value, least, rival=candidate_values)
        candidate_at_worst = _at_worst(candidate, value, least, rival=baseline_values)
        seen.append((baseline_values, candidate_values))
        at_worst.append((baseline_values, candidate_at_worst))
        at_best.append((baseline_at_worst, candidate_values))
    return Gains(
        seen=_pooled(seen, gain), at_worst=_pooled(at_worst, gain), at_best=_pooled(at_best, gain)
    )


def _at_worst(results: ResultSet, value: Value, least: float, rival: Values) -> Values:
    """Return a player's scores by puzzle, giving the lowest score, `least`, to missing answers.

    `value(row)` scores the answers in `results`. `rival` has the scores of an opposing player.

    Sometimes it is not known which puzzle a missing answer was for. To assume the worst, it is
    assigned to the unanswered puzzle on which the opponent scored highest.
    """
    values = results.values(value, missing=least)
    without_board = sum(missing.cluster is None for missing in results.missing)
    rivals_best_first = sorted(
        rival.keys() - values.keys(), key=lambda name: (max(rival[name]), name), reverse=True
    )
    return values | {name: [least] for name in rivals_best_first[:without_board]}


def _pooled(pairs: Sequence[tuple[Values, Values]], gain: Gain) -> list[float]:
    """Return how far a candidate player is ahead of a baseline player on each puzzle.

    Each item of `pairs` is (the baseline's scores, the candidate's scores), both keyed by puzzle.
    `gain` computes the lead on one puzzle. That lead is averaged over the pairs in which both
    players have scores on the puzzle.
    """
    gains = defaultdict(list)
    for baseline, candidate in pairs:
        for cluster in baseline.keys() & candidate.keys():
            gains[cluster].append(gain(baseline[cluster], candidate[cluster]))
    return [_mean(gains[cluster]) for cluster in sorted(gains)]
