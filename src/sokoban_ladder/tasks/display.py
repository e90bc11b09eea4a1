"""Figures as lines of text and as charts, the same for the terminal and the pages."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from math import ceil, floor, log, log10
from typing import NamedTuple, Self, TypeAlias

from sokoban_ladder.stats.intervals import Estimate

WHOLE, POINTS, PERCENT = ",.0f", ".2f", ".1%"


def mean_text(estimate: Estimate, style: str) -> str:
    if estimate.place is None:
        return "none"
    side = "" if estimate.mean is not None else "below " if estimate.low is None else "above "
    return side + format(estimate.place, style)


def means_text(estimates: Mapping[str, Estimate], style: str) -> str:
    return ", ".join(f"{name} {mean_text(found, style)}" for name, found in estimates.items())


def bands(*starts: int) -> dict[str, range]:
    closed = {f"{low}-{end - 1}": range(low, end) for low, end in pairwise(starts)}
    return closed | {f"{starts[-1]}+": range(starts[-1], 1 << 16)}


class Line(NamedTuple):
    """One row of a table of figures."""

    name: str
    mean: str
    interval: str = ""
    beside: str = ""

    @classmethod
    def of(cls, name: str, estimate: Estimate, style: str = PERCENT, beside: str = "") -> Self:
        known = estimate.low is not None and estimate.high is not None
        interval = f"{estimate.low:{style}} to {estimate.high:{style}}" if known else ""
        return cls(name, mean_text(estimate, style), interval, beside)


class Axis(NamedTuple):
    """One side of a chart, from `low` to `high`, with the words of its ticks."""

    label: str
    ticks: Mapping[float, str]
    low: float
    high: float
    is_logarithmic: bool = False

    @classmethod
    def linear(cls, label: str, values: Sequence[float], least_step: float = 0) -> Self:
        span = max(values) - min(values) or 1
        step = max(least_step, next(it for it in _round_numbers(span / 6) if it >= span / 6))
        ticks = [step * it for it in range(ceil(min(values) / step), ceil(max(values) / step) + 1)]
        words = {it: f"{it / 1e6:g}M" if abs(it) >= 1e6 else f"{it:,g}" for it in ticks}
        return cls(label, words, min(values), max(ticks[-1], min(values) + step))

    @classmethod
    def logarithmic(cls, label: str, values: Sequence[float], style: str) -> Self:
        low, high = min(values) / 1.15, max(values) * 1.15
        while len(ticks := [it for it in _round_numbers(low) if low <= it <= high]) < 2:
            low, high = low / 1.2, high * 1.2
        ticks = ticks[:: ceil(len(ticks) / 7)]
        return cls(label, {it: format(it, style) for it in ticks}, low, high, True)

    def share(self, value: float) -> float:
        """How far along it a value lies, from 0 to 1."""
        ends = self.low, min(max(value, self.low), self.high), self.high
        low, at, high = map(log, ends) if self.is_logarithmic else ends
        return (at - low) / (high - low)


def _round_numbers(near: float) -> list[float]:
    return [it * 10.0 ** (floor(log10(near)) + power) for power in range(12) for it in (1, 2, 5)]


SHARES = Axis("", {it / 4: f"{it / 4:.0%}" for it in range(5)}, 0, 1)


class Point(NamedTuple):
    """A mark on a chart. Its area follows its `size`."""

    x: float
    y: Estimate
    title: str = ""
    size: float = 4
    is_labelled: bool = False


class Curve(NamedTuple):
    """Some points, joined unless it has a `line`. `style` is a folder's number or a baseline."""

    name: str
    style: int | str
    points: list[Point]
    line: Sequence[tuple[float, float]] | None = None


Banded: TypeAlias = tuple[
    str, int | str, Mapping[str, Estimate]
]  # a curve's name, style and values


class Chart(NamedTuple):
    x: Axis
    y: Axis
    curves: list[Curve]

    @classmethod
    def by_bands(cls, label: str, bands: Iterable[str], y: Axis, series: Sequence[Banded]) -> Self:
        """Curves over bands of difficulty, set a little apart so that their intervals show."""
        used = [band for band in bands if any(band in values for *_, values in series)]
        x = Axis(label, dict(enumerate(used)), -0.5, max(len(used), 1) - 0.5)
        apart, curves = min(0.1, 0.7 / len(series)), []
        for number, (name, style, values) in enumerate(series):
            shift = apart * (number - (len(series) - 1) / 2)
            points = [Point(used.index(band) + shift, it, band) for band, it in values.items()]
            curves.append(Curve(name, style, points))
        return cls(x, y, curves)
