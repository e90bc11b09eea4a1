"""Figures as lines of text and as charts, the same for the terminal and the pages."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, Self, TypeAlias

from sokoban_ladder.stats.intervals import Estimate, Share

WHOLE, POINTS, PERCENT = ",.0f", ".2f", ".1%"


def mean_text(estimate: Estimate, style: str) -> str:
    if estimate.place is None:
        return "unknown"
    side = "" if estimate.mean is not None else "below " if estimate.low is None else "above "
    return side + format(estimate.place, style)


def means_text(estimates: Mapping[str, Estimate], style: str) -> str:
    return ", ".join(f"{name} {mean_text(found, style)}" for name, found in estimates.items())


def with_interval(estimate: Estimate, style: str) -> str:
    """Return an estimate as text, such as "+1.68 (+1.44 to +1.92)"."""
    line = Line.of("", estimate, style)
    return f"{line.mean} ({line.interval})" if line.interval else line.mean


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
        interval = ""
        if estimate.low is not None and estimate.high is not None:
            interval = f"{estimate.low:{style}} to {estimate.high:{style}}"
        elif estimate.low is not None and estimate.mean is not None:
            interval = f"{estimate.low:{style}} or more"
        return cls(name, mean_text(estimate, style), interval, beside)

    @classmethod
    def counting(cls, name: str, share: Share) -> Self:
        """Return the line of a share, with its count beside it."""
        return cls.of(name, share, beside=f"{share.count:,.0f} of {share.of:,}")


class Axis(NamedTuple):
    """One side of a chart, which takes in its `span` and the data. Any `bands` are its ticks."""

    label: str
    span: Sequence[float] = ()
    tick: str = "{x:,.10g}"
    is_logarithmic: bool = False
    bands: Sequence[str] = ()


def share_axis(label: str) -> Axis:
    return Axis(label, (0, 1), "{x:.0%}")


SHARE = share_axis("share")


class Point(NamedTuple):
    """A mark on a chart. Its area follows its `size`. Either of its places may have an interval."""

    x: float | Estimate
    y: Estimate
    title: str = ""
    size: float = 4


class Curve(NamedTuple):
    """Some points, joined unless it has a `line`. `style` is a folder's number or a baseline."""

    name: str
    style: int | str
    points: list[Point]
    line: Sequence[tuple[float, float]] | None = None


# A curve's name, style and values.
Banded: TypeAlias = tuple[str, int | str, Mapping[str, Estimate]]


class Chart(NamedTuple):
    """`name` is that of its files. With no `y`, each curve is one named row."""

    name: str
    x: Axis
    y: Axis | None
    curves: list[Curve]
    note: str = ""

    @classmethod
    def by_bands(cls, label: str, bands: Iterable[str], y: Axis, series: Sequence[Banded]) -> Self:
        """Curves over bands of difficulty, set a little apart so that their intervals show."""
        used = [band for band in bands if any(band in values for *_, values in series)]
        x = Axis(label, (-0.4, len(used) - 0.6), bands=used)
        folders = sum(isinstance(style, int) for _, style, _ in series)
        apart, curves = min(0.05, 0.5 / folders), []
        for name, style, values in series:
            shift = apart * (style - (folders - 1) / 2) if isinstance(style, int) else 0
            points = [Point(used.index(band) + shift, it, band) for band, it in values.items()]
            curves += [Curve(name, style, points)] * bool(points)
        return cls("by-length", x, y, curves)
