"""This module places results along the small scales that the reports draw without Matplotlib."""

from collections.abc import Iterable
from math import log

from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.display import Axis

_LEAST_RATIO = 4  # of a logarithmic scale's ends, so that a small difference looks small


class Scale:
    """A `Scale` runs along an axis, far enough to hold some estimates and their intervals."""

    def __init__(self, axis: Axis, estimates: Iterable[Estimate]) -> None:
        self._is_logarithmic = axis.is_logarithmic
        values = [value for each in estimates for value in (each.mean, each.low, each.high)]
        known = [self._along(value) for value in (*values, *axis.span) if value is not None]
        self._start = min(known, default=0)
        self._length = max(known, default=0) - self._start
        if axis.is_logarithmic:
            self._length = max(self._length, log(_LEAST_RATIO))

    def _along(self, value: float) -> float:
        return log(max(value, 0.5)) if self._is_logarithmic else value  # an old fit may be 0

    def share(self, value: float) -> float:
        """Return how far along the scale a value lies, from 0 to 1."""
        return (self._along(value) - self._start) / (self._length or 1)

    def at(self, value: float) -> str:
        """Return how far along the scale a value lies, as a percentage for SVG."""
        return f"{self.share(value):.1%}"
