"""This module lays out the scale that shows where a player stands among the reference players."""

from typing import NamedTuple

from sokoban_ladder.reports.scale import Scale
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.display import mean_text
from sokoban_ladder.tasks.lead import Lead

_MOST_DOUBLINGS_LABELLED = 6


class ScaleRow(NamedTuple):
    """A `ScaleRow` is one player's row of a scale. Its places are shares of the scale's width."""

    name: str
    figure: str
    place: float
    interval: tuple[float, float] | None = None
    is_own: bool = False  # it is the folder's player, and not a reference


class ReferenceScale(NamedTuple):
    """A `ReferenceScale` has a row for each player, the best first, over one axis."""

    rows: list[ScaleRow]
    ticks: dict[str, float]  # the place of each label


def scale_of(lead: Lead) -> ReferenceScale | None:
    """Return a folder's scale, or None if it has no figure, or no reference to set that against."""
    own = lead.estimate
    references = {name: each for name, each in lead.references.items() if each.mean is not None}
    if own.place is None or not references:
        return None
    figures = [own.place, own.low, own.high, *(each.mean for each in references.values())]
    values = [*lead.axis.span, *(figure for figure in figures if figure is not None)]
    ticks = _doublings(max(values)) if lead.axis.is_logarithmic else _round_steps(values)
    place = Scale(lead.axis, [Estimate(mean=value) for value in (*values, *ticks)]).share

    interval = None
    if own.low is not None and own.high is not None:
        interval = (place(own.low), place(own.high))
    rows = [ScaleRow("this player", lead.line.mean, place(own.place), interval, is_own=True)]
    rows += [
        ScaleRow(name, mean_text(estimate, lead.style), place(estimate.mean or 0))
        for name, estimate in references.items()
    ]
    return ReferenceScale(
        rows=sorted(rows, key=lambda row: -row.place),
        ticks={lead.axis.tick.format(x=tick, millions=tick / 1e6): place(tick) for tick in ticks},
    )


def _doublings(largest: float) -> list[float]:
    """Return a few powers of two, from 1 to the first that reaches `largest`."""
    factor = 2 if largest <= 2**_MOST_DOUBLINGS_LABELLED else 4
    ticks = [1.0, factor]
    while ticks[-1] < largest:
        ticks.append(ticks[-1] * factor)
    return ticks


def _round_steps(values: list[float]) -> list[float]:
    """Return a few evenly spaced round numbers among `values`, from 0 upwards."""
    largest = max(1, *values)
    steps = (digit * 10**power / 10 for power in range(20) for digit in (1, 2, 5))
    step = next(step for step in steps if largest / step <= 4)
    return [step * count for count in range(int(largest / step) + 1)]
