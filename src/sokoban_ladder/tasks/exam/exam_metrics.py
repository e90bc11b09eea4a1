"""This module holds the exam's metrics, and the summary that stores their figures."""

from collections.abc import Sequence
from operator import attrgetter

from sokoban_ladder.common.record import Record
from sokoban_ladder.stats.intervals import Estimate, Share
from sokoban_ladder.tasks.display import (
    POINTS,
    Axis,
    BandedSeries,
    Chart,
    Line,
    bands,
    fullest,
    means_text,
)
from sokoban_ladder.tasks.metrics import Figure, Metrics, Ranking, ShareOf
from sokoban_ladder.tasks.result_set import ResultSet
from sokoban_ladder.tasks.summary import Summary

_RARE_JUMP = 3  # points that one rare puzzle may add
_BANDS = bands(1, 4, 6, 9, 13, 19, 35)


class BandFigures(Record):
    """`BandFigures` holds the mean points earned on puzzles that need a similar number of pushes.

    An example is the puzzles whose shortest solutions have 6 to 8 pushes. `points` is the evaluated
    player's mean, and `baselines` has the scripted players' means by name.
    """

    puzzles: int
    points: Estimate
    baselines: dict[str, Estimate]


class ExamSummary(Summary):
    """An `ExamSummary` holds a player's overall results on an exam of one-turn puzzles.

    It has a field for the value of each metric in this module's `METRICS`.
    """

    puzzles: int
    points: Estimate
    baselines: dict[str, Estimate]
    by_distance: dict[str, BandFigures]
    fatal_rate: Share


def _baselines(results: ResultSet) -> dict[str, Estimate]:
    """Return a dict from each scripted player's name to its mean points on these puzzles.

    The extra key "most" gives the highest possible mean.
    """
    names = "random", "straight", "pusher", "most"
    return {name: _POINTS.mean_of(results, attrgetter(name)) for name in names}


def _by_distance(results: ResultSet) -> dict[str, BandFigures]:
    """Return the mean points earned, with puzzles grouped by the fewest pushes that solve them.

    The keys are ranges of pushes, such as "6-8". A range with no puzzles is left out.
    """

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
    """Return a report's rows of mean points, one for each group of puzzles in `by_distance`.

    Puzzles are grouped by the fewest pushes that solve them, under keys such as "6-8".
    """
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
    """Return a chart of the mean points earned against the fewest pushes that solve a puzzle.

    `folders` has the name and summary of each folder of results, and each gets a curve. The
    scripted players in the largest folder get curves too.
    """
    series = []
    for number, (name, summary) in enumerate(folders):
        points = {band: figures.points for band, figures in summary.by_distance.items()}
        series.append(BandedSeries(name, style=number, by_band=points))
    largest = fullest(folders, size=lambda summary: summary.puzzles)
    for name in largest.baselines:
        points = {band: figures.baselines[name] for band, figures in largest.by_distance.items()}
        series.append(BandedSeries(name, style=name, by_band=points))
    return Chart.by_bands("pushes from solved", _BANDS, y=_POINTS.axis, series=series)


def _headline(summary: ExamSummary) -> str:
    """Return a sentence that sets a player's mean points against the most that it could earn."""
    points = summary.points.mean
    if points is None:
        return ""
    most = summary.baselines["most"].mean
    return f"It earns {points:{POINTS}} points a puzzle, where the best turn earns {most:{POINTS}}."


_POINTS = Ranking[ExamSummary](
    key="points",
    title="Points",
    value=attrgetter("points"),
    words="mean exam points",
    style=POINTS,
    beside=lambda summary: means_text(summary.baselines, POINTS),
    axis=Axis("points a puzzle", span=(0, 1)),
    headline=_headline,
    meaning="A turn earns a point for each push by which it ends nearer to solved.",
    references=attrgetter("baselines"),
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
