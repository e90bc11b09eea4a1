"""The horizon: the length of puzzle that a player solves half of the time.

The chance of solving falls along a logistic curve in the logarithm of the length, from a height
that slips lower. A grid holds the posterior of the curve's horizon, slope and slips, and also says
which lengths to ask next.
"""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from math import log2
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from sokoban_ladder.stats.intervals import ALPHA, Estimate

_STEP = 1 / 32
_HORIZONS = np.arange(-3, 9 + _STEP, _STEP)  # in doublings: 1/8 of a push to 512
_SLOPES = np.geomspace(0.5, 32, 19)  # for each doubling
# Real models' slopes are 1.7 to 3.1. The tails are heavy, so that a sharp edge is found too.
_SLOPE_PRIOR = (1 + (np.log(_SLOPES / 2.0) / 0.5) ** 2 / 4) ** -2.5
# The chance of failing a puzzle however short, and its prior.
_SLIPS = np.array([0.02, 0.01, 0.1, 0.2, 0.3, 0.4, 0.46])
_SLIPS_PRIOR = np.array([0, 0.5, 0.06, 0.06, 0.08, 0.16, 0.14])
_FEW_SLIPS = np.array([1.0, 0, 0, 0, 0, 0, 0])
_LUCK = 1e-4  # the chance of solving one however long
_REACH = 8  # a bound this many times past every length that was asked is only a guess
_LEAST_GAP = 0.1
_CAUTION = 0.7  # on a verdict's error rate, since a posterior's is right only on average


class Trial(NamedTuple):
    """One answer. The answers to one board share a `weight` of 1."""

    pushes: int
    solved: bool
    weight: float = 1


def _chance(horizon: Any, slope: Any, slips: Any, pushes: float) -> NDArray[np.float64]:
    """It is exactly one half at the horizon, slips included."""
    odds = slope * (horizon - log2(pushes)) + logit(0.5 / (1 - slips))
    chance: NDArray[np.float64] = (1 - slips) * expit(odds)
    return chance


@lru_cache(maxsize=80)
def _log_chances(pushes: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    chance = _chance(_HORIZONS[:, None, None], _SLOPES[:, None], _SLIPS, pushes)
    return np.log1p(-chance), np.log(chance + _LUCK)


@lru_cache(maxsize=256)  # a study fits each folder for every pair
def _posterior(
    tally: tuple[tuple[int, float, float], ...], fits_slips: bool
) -> list[NDArray[np.float64]]:
    logs = np.zeros((len(_HORIZONS), len(_SLOPES), len(_SLIPS)))
    for pushes, failures, successes in tally:
        for weight, chances in zip((failures, successes), _log_chances(pushes), strict=True):
            if weight:
                logs += weight * chances
    prior = _SLOPE_PRIOR[:, None] * (_SLIPS_PRIOR if fits_slips else _FEW_SLIPS)
    joint = (
        np.exp(logs - logs[..., prior[0] > 0].max(), where=prior > 0, out=np.zeros_like(logs))
        * prior
    )
    return [joint.sum(others) / joint.sum() for others in ((1, 2), (0, 2), (0, 1))]


@cache
def _gaps() -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Every difference between two horizons of the grid, in order, and where each is from."""
    gaps = np.subtract.outer(2**_HORIZONS, 2**_HORIZONS).ravel()
    order = gaps.argsort()
    return gaps[order], order


class Fit:
    """What some answers say of a player's curve. Unless it `fits_slips`, they are taken as 2%."""

    def __init__(self, trials: Iterable[Trial], fits_slips: bool = True) -> None:
        self._tally: dict[int, list[float]] = {}  # by length, the weight failed and solved
        for pushes, solved, weight in trials:
            self._tally.setdefault(pushes, [0, 0])[bool(solved)] += weight
        tally = tuple((pushes, *weights) for pushes, weights in sorted(self._tally.items()))
        self._masses, self._slope_masses, slip_masses = _posterior(tally, fits_slips)
        self._fits_slips = fits_slips
        self.slips = float(slip_masses @ _SLIPS)

    def _quantile(self, share: float) -> float:
        return float(2 ** np.interp(share, self._masses.cumsum(), _HORIZONS + _STEP / 2))

    @property
    def median(self) -> float:
        """The best guess, however loose."""
        return self._quantile(0.5)

    @property
    def slope(self) -> float:
        below = self._slope_masses.cumsum() - self._slope_masses / 2
        return float(np.interp(0.5, below, _SLOPES))

    @property
    def horizon(self) -> Estimate:
        """If the answers bound it on one side only, the mean and the other bound are None."""
        if not self._tally:
            return Estimate()
        low, mean, high = map(self._quantile, (ALPHA / 2, 0.5, 1 - ALPHA / 2))
        shortest, longest = min(self._tally), max(self._tally)
        failures, successes = map(sum, zip(*self._tally.values(), strict=True))
        failed, solved = self._tally[shortest]
        is_within = mean >= shortest or (self._fits_slips and solved > failed)
        has_low = successes and is_within and low >= shortest / _REACH
        has_high = failures and mean <= longest and high <= longest * _REACH
        if has_low and has_high:
            return Estimate(mean=mean, low=low, high=high)
        return Estimate(
            low=min(low, longest) if has_low else None,
            high=max(high, shortest) if has_high else None,
        )

    @property
    def is_above_all(self) -> bool:
        """Whether the answers show the horizon to be past the longest puzzle that was asked."""
        horizon = self.horizon
        return horizon.high is None and horizon.low == max(self._tally, default=0)

    def chance_at(self, pushes: float) -> float:
        """The fitted curve."""
        return float(_chance(np.log2(self.median), self.slope, self.slips, pushes))

    def lengths(self, shares: Sequence[float], longest: int) -> list[int]:
        """Lengths at these quantiles of the horizon, where an answer tells most."""
        return [min(longest, max(1, round(self._quantile(it)))) for it in shares]

    def less(self, other: "Fit", alpha: float) -> Estimate:
        """This horizon less another's. It is open on a side where the two leave it so."""
        ours, theirs = self.horizon, other.horizon
        gaps, order = _gaps()
        below = np.outer(self._masses, other._masses).ravel()[order].cumsum()
        tail = _CAUTION * alpha / 2
        low, mean, high = map(float, np.interp((tail, 0.5, 1 - tail), below, gaps))
        if ours.mean is not None and theirs.mean is not None:
            return Estimate(mean=mean, low=low, high=high)
        # Past the lengths asked only the prior speaks, so a gap is no wider than its bounds say.
        return Estimate(
            low=min(low, max(ours.low - theirs.high, _LEAST_GAP))
            if ours.low and theirs.high
            else None,
            high=max(high, min(ours.high - theirs.low, -_LEAST_GAP))
            if ours.high and theirs.low
            else None,
        )


def mean_doublings(pairs: Sequence[tuple[Fit, Fit]], alpha: float) -> Estimate:
    """By how many doublings the second horizon of a pair passes the first, on average."""
    masses = np.ones(1)
    for before, after in pairs:
        masses = np.convolve(masses, np.convolve(after._masses, before._masses[::-1]))
    means = (np.arange(len(masses)) - (len(masses) - 1) / 2 + 0.5) * _STEP / len(pairs)
    tail = _CAUTION * alpha / 2
    low, mean, high = map(float, np.interp((tail, 0.5, 1 - tail), masses.cumsum(), means))
    return Estimate(mean=mean, low=low, high=high)
