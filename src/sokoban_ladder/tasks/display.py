"""Figures as lines of text and as charts, the same for the terminal and the pages."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from sokoban_ladder.stats.intervals import Estimate

WHOLE, POINTS, PERCENT = ",.0f", ".2f", ".1%"


def mean_text(estimate: Estimate, style: str) -> str:
    return "none" if estimate.mean is None else format(estimate.mean, style)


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


class Curve(NamedTuple):
    """One line of a chart. Its `style` is a folder's number, or a baseline's name."""

    name: str
    values: Mapping[str, Estimate]
    style: int | str


class Chart(NamedTuple):
    """Curves over bands of difficulty."""

    curves: list[Curve]
    all_bands: Sequence[str]
    ticks: Sequence[float]
    style: str
    about: str

    @property
    def bands(self) -> list[str]:
        return [band for band in self.all_bands if any(band in it.values for it in self.curves)]
