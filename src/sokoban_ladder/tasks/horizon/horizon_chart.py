"""This module describes the horizon's main chart, of the share solved at each puzzle length."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import geometric_mean

import numpy as np

from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.display import (
    Axis,
    Chart,
    Curve,
    Point,
    Rule,
    fullest,
    mean_text,
    share_axis,
)
from sokoban_ladder.tasks.horizon.figures import (
    AtLength,
    Reference,
    bound_of,
)
from sokoban_ladder.tasks.horizon.horizon_summary import HorizonSummary
from sokoban_ladder.tasks.horizon.horizon_words import PUSHES


def _by_doubling(lengths: Sequence[AtLength]) -> list[tuple[float, float]]:
    """Return the points of a chart, with pushes needed as x and the share solved as y.

    Each item of `lengths` holds the results on puzzles that need one particular number of pushes.
    The items are merged into groups that double in width: 1, 2, 3 to 4, 5 to 8 pushes, and so on.
    Each group gives one point, whose x is the geometric mean of the pushes that its puzzles need.
    """
    bands = defaultdict(list)
    for length in lengths:
        bands[(length.pushes - 1).bit_length()].append(length)
    line = []
    for band in bands.values():
        pushes_of_answers = [length.pushes for length in band for _ in range(length.solved.of)]
        solved = sum(length.solved.count for length in band)
        line.append((geometric_mean(pushes_of_answers), solved / len(pushes_of_answers)))
    return line


def _curve_marking_lengths(name: str, summary: HorizonSummary) -> Curve:
    """Return a chart curve that shows what share of puzzles a player solved at each length.

    A puzzle's length is the number of pushes in its shortest solution, and each length gets a dot.
    This curve is used when a chart shows the results of only one evaluation.
    """
    points = [
        Point(
            x=length.pushes,
            y=Estimate(mean=length.solved.mean),
            title=f"{length.pushes} pushes",
            size=length.solved.of,
        )
        for length in summary.by_pushes
    ]
    return Curve(name, style=0, points=points, line=_by_doubling(summary.by_pushes))


def _curve_marking_horizon(
    name: str, style: int | str, figures: HorizonSummary | Reference
) -> Curve:
    """Return a chart curve that shows what share of puzzles a player solved at each length.

    A puzzle's length is the number of pushes in its shortest solution. One dot on the curve marks
    the player's horizon: how many pushes ahead it can plan. `figures` holds the player's results,
    and `style` decides how the curve and the dot are drawn.
    """
    line = _by_doubling(figures.by_pushes)
    lengths, shares_solved = zip(*line, strict=True)
    horizon = figures.horizon.estimate.as_bound(bound_of(figures.by_pushes))
    height = float(np.interp(np.log(horizon.place or 1), np.log(lengths), shares_solved))
    mark = Point(x=horizon, y=Estimate(mean=height), title="horizon")
    return Curve(name, style, points=[mark], line=line)


def _rule_at_horizon(summary: HorizonSummary) -> Rule | None:
    """Return the line that marks a player's horizon on its own chart, if it has a horizon."""
    horizon = summary.horizon.estimate
    if not horizon.place:
        return None
    label = f"horizon {mean_text(horizon, PUSHES)}"
    if horizon.mean and (bound := bound_of(summary.by_pushes)):
        label += f" {bound}"
    return Rule(horizon, label)


def length_chart(folders: Sequence[tuple[str, HorizonSummary]]) -> Chart:
    """Return a chart of the share of puzzles solved against the fewest pushes that they need.

    `folders` has the name and summary of each folder of results, and each gets a curve. The
    scripted players in the largest folder get curves too.
    """
    curves = []
    for number, (name, summary) in enumerate(folders):
        if not summary.by_pushes:
            continue
        if len(folders) == 1:
            curves.append(_curve_marking_lengths(name, summary))
        else:
            curves.append(_curve_marking_horizon(name, style=number, figures=summary))
    largest = fullest(folders, size=lambda summary: summary.puzzles if summary.baselines else 0)
    if curves:
        for name, reference in largest.baselines.items():
            curves.append(_curve_marking_horizon(name, style=name, figures=reference))
    note = "A line joins the shares solved in each doubling of the length. "
    rule = None
    if len(folders) > 1:
        note += "A mark is a horizon, on all the puzzles of its own folder."
    else:
        note += "A dot is the share solved at one length, and is larger for more answers."
        if rule := _rule_at_horizon(largest):
            note += " The upright line is the horizon, and the shading is its 95% interval."
    x = Axis("fewest pushes that solve the puzzle", span=(1, 8), is_logarithmic=True)
    y = share_axis("puzzles solved")
    return Chart("by-length", x=x, y=y, curves=curves, note=note, rule=rule)
