"""This module describes what a folder's page opens with, and leaves the drawing to the reports."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sokoban_ladder.analysis.diagnosis import Finding
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.display import Axis, Line

FEWEST_FOR_ADVICE = 3  # fewer failures than this show no habit


class Bar(NamedTuple):
    """A `Bar` is one row of a small bar chart, such as one kind of failure."""

    name: str
    length: float  # from 0 to 1
    amount: str  # such as "12 of 40"
    meaning: str = ""


class Lead(NamedTuple):
    """A `Lead` holds a player's main figure, where that stands, and why it is not higher."""

    line: Line  # the figure and its interval, as text
    meaning: str  # what the figure measures, for a reader who is new to it
    estimate: Estimate
    style: str  # the format of its numbers
    axis: Axis
    references: Mapping[str, Estimate]  # the same figure for other players, by their names
    failings: Sequence[Bar]  # the largest first
    attempts: Sequence[Bar] = ()  # the share solved by each, if there were several
    failings_counted: str = ""  # what the `failings` count, if their names do not say


def costliest(findings: Iterable[Finding], unexplained: float) -> list[Bar]:
    """Return a bar for each kind of mistake that cost points, with its share of all those lost.

    `unexplained` is the lost points that no mistake accounts for.
    """
    costly = [finding for finding in findings if finding.points]
    total = unexplained + sum(finding.points for finding in costly)
    return [
        Bar(
            name=finding.title,
            length=finding.points / total,
            amount=f"{finding.points / total:.0%} of points lost",
            meaning=f"in {finding.rate_words}",
        )
        for finding in costly
    ]
