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
    """A `Trial` is a player's result on one puzzle.

    `pushes` is the length of the puzzle's shortest solution. `solved` is the share of the player's
    answers that solved it, from 0 to 1.
    """

    pushes: int
    solved: float


class LengthScale:
    """A `LengthScale` converts a player's success rate to the longest puzzle that it can solve.

    A puzzle's length is the number of pushes in its shortest solution, and `lengths` has that
    number for each puzzle. If a player solves k of the puzzles, the result is about the length of
    the k-th shortest. It is only an estimate, and is called the player's horizon.
    """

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
        """Return the puzzle length at the quantile `share`, such as the median for 0.5.

        A puzzle's length is the fewest pushes that solve it. If `share` is a player's success
        rate, the result estimates the longest puzzle that the player can solve.
        """
        return round(float(2 ** np.interp(share, self._shares, self._log_lengths)), 9)

    def ratio_at(self, middle: float, gain: float) -> float:
        """Return how many times longer a puzzle one player can solve than another can.

        A puzzle's length is the number of pushes in its shortest solution. The first player's
        success rate is `middle + gain / 2`, and the second's is `middle - gain / 2`. If need be,
        `middle` is moved so that both rates lie between 0 and 1.
        """
        half = abs(gain) / 2
        middle = min(max(middle, half), 1 - half)
        return self.length_at(middle + gain / 2) / self.length_at(middle - gain / 2)


def horizon_of(trials: Sequence[Trial]) -> Estimate:
    """Return a player's horizon, an estimate of the longest puzzle that it can solve.

    A puzzle's length is the number of pushes in its shortest solution. The estimate has a 95%
    confidence interval. `trials` has the player's result on each puzzle, shortest puzzle first.
    """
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
    """Return the 95% margin of error of the share of puzzles that a player solved.

    `solved` has the player's success rate on each puzzle, shortest puzzle first. Long puzzles are
    failed more often than short ones, and that trend is not noise. So the variance is taken from
    the differences between neighbouring puzzles, and not from the spread of all the rates.
    """
    count = len(solved)
    if count == 1:
        return 1
    variance = fmean((longer - shorter) ** 2 for shorter, longer in pairwise(solved)) / 2
    return hypot(student_quantile(count) * sqrt(variance / count), _UNSEEN / count)
