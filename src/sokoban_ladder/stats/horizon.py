"""The horizon: how far down a list of puzzles, from the shortest, a player's successes would reach.

A player that solves k of n puzzles has the horizon of one that solves exactly the k shortest. So
the figure rises with the share solved and with nothing else, and no curve is assumed.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import hypot, sqrt
from statistics import fmean
from typing import NamedTuple

import numpy as np

from sokoban_ladder.stats.intervals import Estimate, student_quantile

# In puzzles. A record with no surprise in it, such as a clean sweep, may still hide this many.
_UNSEEN = 2.5


class Trial(NamedTuple):
    """A trial is one puzzle: its fewest pushes, and the share of its answers that solved it."""

    pushes: int
    solved: float


class LengthScale:
    """A scale turns a share of some puzzles into the length at which the shortest ones end."""

    def __init__(self, lengths: Iterable[int]) -> None:
        counts = Counter(lengths)
        shortest, longest = min(counts), max(counts)
        # Puzzles of one length are spread over the half push on each side of it, so that every
        # further puzzle that is solved moves the horizon.
        places: list[float] = []
        for pushes, count in sorted(counts.items()):
            start = max(shortest, pushes - 0.5)
            end = min(longest, pushes + 0.5)
            places += [start + (end - start) * (rank + 0.5) / count for rank in range(count)]
        middles = (np.arange(len(places)) + 0.5) / len(places)
        self._shares = [0, *middles, 1]
        self._doublings = np.log2([shortest, *places, longest])

    def length_at(self, share: float) -> float:
        """Return the horizon of a player that solves this share of the puzzles."""
        return round(float(2 ** np.interp(share, self._shares, self._doublings)), 9)

    def ratio_at(self, middle: float, gain: float) -> float:
        """Return the ratio of two horizons whose shares are `gain` apart, around `middle`."""
        half = abs(gain) / 2
        middle = min(max(middle, half), 1 - half)
        return self.length_at(middle + gain / 2) / self.length_at(middle - gain / 2)


def horizon_of(trials: Sequence[Trial]) -> Estimate:
    """Return the horizon with its 95% interval. The trials are in order of length."""
    if not trials:
        return Estimate()
    scale = LengthScale(trial.pushes for trial in trials)
    solved = [trial.solved for trial in trials]
    share = fmean(solved)
    margin = _margin(solved)
    return Estimate(
        mean=scale.length_at(share),
        low=scale.length_at(share - margin),
        high=scale.length_at(share + margin),
    )


def _margin(solved: Sequence[float]) -> float:
    """Return the margin of the share solved, for puzzles whose lengths are fixed.

    That long puzzles are failed and short ones solved is no matter of luck. So the variance is
    taken from the differences between neighbours in length, and not from the spread of them all.
    """
    count = len(solved)
    if count == 1:
        return 1
    variance = fmean((longer - shorter) ** 2 for shorter, longer in pairwise(solved)) / 2
    return hypot(student_quantile(count) * sqrt(variance / count), _UNSEEN / count)
