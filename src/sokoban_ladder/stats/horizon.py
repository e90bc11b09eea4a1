"""This module computes the horizon: the puzzle length, in pushes, up to which a player succeeds.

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

# The least margin, in puzzles. Even results with no spread, such as all solved, may be so far off.
_UNSEEN = 2.5


class Trial(NamedTuple):
    """A trial is one puzzle: its fewest pushes, and the share of its answers that solved it."""

    pushes: int
    solved: float


class LengthScale:
    """A `LengthScale` converts a share of puzzles solved into a horizon, for one set of lengths."""

    def __init__(self, lengths: Iterable[int]) -> None:
        counts = Counter(lengths)
        shortest, longest = min(counts), max(counts)
        # Puzzles of one length are spread over the half push on each side of it, so that every
        # further puzzle that is solved moves the horizon.
        spread_lengths: list[float] = []
        for pushes, count in sorted(counts.items()):
            start = max(shortest, pushes - 0.5)
            end = min(longest, pushes + 0.5)
            spread_lengths += [
                start + (end - start) * (rank + 0.5) / count for rank in range(count)
            ]
        middles = (np.arange(len(spread_lengths)) + 0.5) / len(spread_lengths)
        self._shares = [0, *middles, 1]
        self._log_lengths = np.log2([shortest, *spread_lengths, longest])

    def length_at(self, share: float) -> float:
        """Return the horizon of a player that solves this share of the puzzles."""
        return round(float(2 ** np.interp(share, self._shares, self._log_lengths)), 9)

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
    """Return the 95% margin of error of the share solved, for puzzles in order of length.

    It is not luck that long puzzles are failed and short ones solved. So the variance is taken
    from the differences between neighbours in length, and not from the spread of them all.
    """
    count = len(solved)
    if count == 1:
        return 1
    variance = fmean((longer - shorter) ** 2 for shorter, longer in pairwise(solved)) / 2
    return hypot(student_quantile(count) * sqrt(variance / count), _UNSEEN / count)
