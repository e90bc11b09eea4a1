"""This module describes figures as table lines and charts, for both the terminal and the pages."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, Self, TypeVar

from sokoban_ladder.stats.intervals import Estimate, Share

# A `style` is a format for numbers, such as one of these.
WHOLE = ",.0f"
POINTS = ".2f"
PERCENT = ".1%"

_NO_UPPER_END = 1 << 16  # more than any number of pushes or moves
_Summary = TypeVar("_Summary")


def mean_text(estimate: Estimate, style: str) -> str:
    """Return an estimate's mean as text, with the number in the format `style`, such as ".1f".

    If only a bound on the mean is known, return text such as "above 3.0". If not even that is
    known, return "unknown".
    """
    if estimate.place is None:
        return "unknown"
    number = format(estimate.place, style)
    if estimate.mean is not None:
        return number
    return f"below {number}" if estimate.low is None else f"above {number}"


def means_text(estimates: Mapping[str, Estimate], style: str) -> str:
    """Return several named means as text, such as "random 0.10, pusher 0.85"."""
    return ", ".join(f"{name} {mean_text(estimate, style)}" for name, estimate in estimates.items())


def with_interval(estimate: Estimate, style: str) -> str:
    """Return an estimate as text, such as "+1.68 (+1.44 to +1.92)"."""
    line = Line.of("", estimate, style)
    return f"{line.mean} ({line.interval})" if line.interval else line.mean


def bands(*starts: int) -> dict[str, range]:
    """Return consecutive ranges by their labels: `bands(1, 4, 6)` has "1-3", "4-5" and "6+"."""
    closed = {f"{low}-{end - 1}": range(low, end) for low, end in pairwise(starts)}
    return closed | {f"{starts[-1]}+": range(starts[-1], _NO_UPPER_END)}


class Line(NamedTuple):
    """A `Line` is one row of a report's table of results, with each cell as text."""

    name: str
    mean: str
    interval: str = ""
    beside: str = ""  # a remark in the last column, such as the baselines' figures

    @classmethod
    def of(cls, name: str, estimate: Estimate, style: str = PERCENT, beside: str = "") -> Self:
        """Return the table row that shows an estimate, with its numbers in the format `style`."""
        interval = ""
        if estimate.low is not None and estimate.high is not None:
            interval = f"{estimate.low:{style}} to {estimate.high:{style}}"
        elif estimate.low is not None and estimate.mean is not None:
            interval = f"{estimate.low:{style}} or more"
        return cls(name, mean_text(estimate, style), interval, beside)

    @classmethod
    def counting(cls, name: str, share: Share) -> Self:
        """Return a table row that shows a proportion, with its count, such as "3 of 8"."""
        return cls.of(name, share, beside=f"{share.count:,.0f} of {share.of:,}")


class Axis(NamedTuple):
    """An `Axis` describes the label, the range and the ticks of one axis of a chart."""

    label: str
    span: Sequence[float] = ()  # values that the axis must reach, even if the data do not
    tick: str = "{x:,.10g}"  # the format of a tick's label
    is_logarithmic: bool = False
    bands: Sequence[str] = ()  # labels for ticks at 0, 1, 2 and so on, in place of numbers


def share_axis(label: str) -> Axis:
    """Return an axis that runs from 0% to 100%."""
    return Axis(label, span=(0, 1), tick="{x:.0%}")


SHARE = share_axis("share")


class Point(NamedTuple):
    """A `Point` is one plotted point of a chart. Either coordinate may have an interval."""

    x: float | Estimate
    y: Estimate
    title: str = ""
    size: float = 4  # the mark's area grows with this
    label: str = ""  # if given, the mark is ringed, and has this text beside it


class Curve(NamedTuple):
    """A `Curve` is one named series of points on a chart."""

    name: str
    style: int | str  # a folder's number or a baseline's name, which decides how it is drawn
    points: list[Point]
    line: Sequence[tuple[float, float]] | None = None  # by default the line joins the points
    panel: str = ""  # the title of the panel that it is in; with none, it is in every panel


class Rule(NamedTuple):
    """A `Rule` is a labelled upright line across a chart, with its interval shaded."""

    x: Estimate
    label: str


class BandedSeries(NamedTuple):
    """A `BandedSeries` holds one player's results for a chart, grouped by difficulty.

    A band is a range of difficulty, such as "4-5" pushes. `by_band` has an estimate for each.
    """

    name: str
    style: int | str  # as in Curve
    by_band: Mapping[str, Estimate]


class Chart(NamedTuple):
    """A `Chart` describes what a chart shows, and leaves the drawing to the reports."""

    name: str  # the name of its image files
    x: Axis
    y: Axis | None  # if None, each curve is drawn as one named row
    curves: list[Curve]
    note: str = ""
    rule: Rule | None = None
    legend: Sequence[Curve] | None = None  # by default it lists the curves that have names

    @classmethod
    def by_bands(
        cls, label: str, bands: Iterable[str], y: Axis, series: Sequence[BandedSeries]
    ) -> Self:
        """Return a chart of each of the `series`, with ranges such as "4-5" along its x axis.

        `bands` lists those ranges in order, and one with no data is left out. `label` names the x
        axis.
        """
        used_bands = [band for band in bands if any(band in each.by_band for each in series)]
        x = Axis(label, span=(-0.4, len(used_bands) - 0.6), bands=used_bands)
        curves = []
        for name, style, by_band in series:
            points = [
                Point(x=used_bands.index(band), y=estimate, title=band)
                for band, estimate in by_band.items()
            ]
            if points:
                curves.append(Curve(name, style, points))
        return cls(name="by-length", x=x, y=y, curves=curves)


def fullest(folders: Sequence[tuple[str, _Summary]], size: Callable[[_Summary], int]) -> _Summary:
    """Return the summary with the greatest `size`, from which a chart takes its baselines.

    `folders` has each player's name and summary. Names break a tie, so the order never matters.
    """
    _, summary = max(folders, key=lambda folder: (size(folder[1]), folder[0]))
    return summary
