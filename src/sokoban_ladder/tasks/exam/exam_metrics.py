"""This module holds the exam's metrics, and the summary that stores their figures."""

from collections.abc import Sequence
from operator import attrgetter

from sokoban_ladder.common.record import Record
from sokoban_ladder.stats.intervals import Estimate, Share
from sokoban_ladder.tasks.display import POINTS, Axis, BandedSeries, Chart, Line, bands, means_text
from sokoban_ladder.tasks.metrics import Figure, Metrics, Ranking, ShareOf
from sokoban_ladder.tasks.result_set import ResultSet
from sokoban_ladder.tasks.summary import Summary

_RARE_JUMP = 3  # points that one rare puzzle may add
_BANDS = bands(1, 4, 6, 9, 13, 19, 35)


class BandFigures(Record):
    """`BandFigures` holds the player's and the baselines' mean points in one band of distance."""

    puzzles: int
    points: Estimate
    baselines: dict[str, Estimate]


class ExamSummary(Summary):
    """An exam's summary has one field for each of its metrics."""

    puzzles: int
    points: Estimate
    baselines: dict[str, Estimate]
    by_distance: dict[str, BandFigures]
    fatal_rate: Share


def _baselines(results: ResultSet) -> dict[str, Estimate]:
    """Return the mean points of each scripted baseline, and the mean of the most possible."""
    names = "random", "straight", "pusher", "most"
    return {name: _POINTS.mean_of(results, attrgetter(name)) for name in names}


def _by_distance(results: ResultSet) -> dict[str, BandFigures]:
    """Return the figures for each band of pushes from solved that has any puzzles."""

    def within(band: range) -> ResultSet:
        return results.where(lambda row: row.distance in band)

    return {
        name: BandFigures(
            puzzles=len(in_band.clusters),
            points=_POINTS.estimate(in_band),
            baselines=_baselines(in_band),
        )
        for name, band in _BANDS.items()
        if (in_band := within(band))
    }


def _band_lines(by_distance: dict[str, BandFigures]) -> list[Line]:
    """Return a table row for each band of pushes from solved."""
    return [
        Line.of(
            f"{band} pushes away ({figures.puzzles:,})",
            figures.points,
            style=POINTS,
            beside=means_text(figures.baselines, POINTS),
        )
        for band, figures in by_distance.items()
    ]


def _chart(folders: Sequence[tuple[str, ExamSummary]]) -> Chart:
    """Return the chart of points by distance, for each folder and the first one's baselines."""
    series = []
    for number, (name, summary) in enumerate(folders):
        points = {band: figures.points for band, figures in summary.by_distance.items()}
        series.append(BandedSeries(name, style=number, by_band=points))
    _, first = folders[0]
    for name in first.baselines:
        points = {band: figures.baselines[name] for band, figures in first.by_distance.items()}
        series.append(BandedSeries(name, style=name, by_band=points))
    return Chart.by_bands("pushes from solved", _BANDS, y=_POINTS.axis, series=series)


_POINTS = Ranking[ExamSummary](
    key="points",
    title="Points",
    value=attrgetter("points"),
    words="mean exam points",
    style=POINTS,
    beside=lambda summary: means_text(summary.baselines, POINTS),
    axis=Axis("points a puzzle", span=(0, 1)),
    least=-1,
    most=attrgetter("most"),
    step=lambda _: _RARE_JUMP,
)
METRICS: Metrics[ExamSummary] = (
    _POINTS,
    Figure("puzzles", lambda results: len(results.clusters)),
    Figure("baselines", _baselines),
    Figure("by_distance", _by_distance, to_lines=_band_lines, chart=_chart),
    ShareOf("fatal_rate", title="Levels lost", count=lambda row: row.points < 0),
)
