"""This module groups a comparison's folders by their settings, so that its charts can be read.

A model has one colour and shape, its efforts differ in size, and each combination of the other
settings has a panel. Folders that do not form such a grid each have a colour of their own.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sokoban_ladder.common.text import flag_word
from sokoban_ladder.experiments.leaderboard import Leaderboard
from sokoban_ladder.experiments.names import differing, values_in_short
from sokoban_ladder.experiments.takeaway import best_buys
from sokoban_ladder.reports.colours import SERIES
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.display import Chart, Curve, Point

# The efforts from least to most. Any other comes before these.
_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
_MOST_PANELS = 11  # with the legend, they fill three rows of four


class ChartPlace(NamedTuple):
    """A `ChartPlace` says where a folder belongs in a comparison's charts."""

    family: str  # the name of the folders that share its colour, such as their model
    effort: str  # such as "effort low", or "" if the efforts do not differ
    others: str  # its other settings that differ, or "" if it belongs in every panel


class Grouping:
    """A `Grouping` gives each folder of a leaderboard its colour and its panel.

    `places` has a `ChartPlace` for each of the leaderboard's folders, in the same order.
    """

    def __init__(self, board: Leaderboard) -> None:
        self.places = _places(board)
        self._by_rank = [self.places[board.index_of(row.folder)] for row in board.ranking]
        first, *_ = board.ranking
        # There are few colours, and they go to the players that a reader will look for.
        favoured = (first, *reversed(best_buys(board)), *board.ranking)
        families = dict.fromkeys(self.places[board.index_of(row.folder)].family for row in favoured)
        coloured = list(families)[: len(SERIES)]
        by_rank = dict.fromkeys(place.family for place in self._by_rank)
        self.families = [family for family in by_rank if family in coloured]
        self.efforts = sorted({place.effort for place in self.places} - {""}, key=effort_order)

    def style_of(self, number: int) -> int | str:
        """Return the style of the folder with this index, which is grey if no colour is left."""
        family = self.places[number].family
        return self.families.index(family) if family in self.families else ""

    def legend(self, curves: Sequence[Curve]) -> list[Curve]:
        """Return a legend's entries for those of the families that have one of the `curves`."""
        samples = {curve.style: curve for curve in curves if curve.points}
        return [
            samples[style]._replace(name=family, points=[Point(0, Estimate())])
            for style, family in enumerate(self.families)
            if style in samples
        ]

    def grouped(self, chart: Chart) -> Chart:
        """Return a task's chart with a colour for each family, and a panel for each setting.

        Each of the chart's curves has its folder's index as its style, or is a baseline's.
        """
        players = []
        baselines = []
        is_any_grey = False
        for curve in chart.curves:
            if isinstance(curve.style, str):
                baselines.append(curve)
            elif (style := self.style_of(curve.style)) == "":
                is_any_grey = True
            else:
                place = self.places[curve.style]
                panel = ", ".join(filter(None, (place.effort, place.others)))
                order = (place.others, effort_order(place.effort), style)
                players.append((order, curve._replace(style=style, panel=panel)))
        curves, note = in_few_panels(
            curve for _, curve in sorted(players, key=lambda pair: pair[0])
        )
        notes = [chart.note, note]
        if is_any_grey:
            notes.append(
                f"Only {len(SERIES)} colours are drawn: the best buys, then the highest ranked."
            )
        return chart._replace(
            curves=curves + baselines if curves else [],
            legend=self.legend(curves) + baselines,
            note=" ".join(filter(None, notes)),
        )


def effort_order(effort: str) -> tuple[int, str]:
    """Return a key that sorts texts such as "effort low" from the least effort to the most."""
    value = effort.removeprefix("effort ")
    return _EFFORTS.index(value) if value in _EFFORTS else -1, value


def in_few_panels(curves: Iterable[Curve]) -> tuple[list[Curve], str]:
    """Return the curves of as many panels as can be read, and a note if any were left out."""
    curves = list(curves)
    panels = list(dict.fromkeys(curve.panel for curve in curves if curve.panel))
    if len(panels) <= _MOST_PANELS:
        return curves, ""
    kept = [curve for curve in curves if curve.panel in ("", *panels[:_MOST_PANELS])]
    share = f"{_MOST_PANELS} of {len(panels)}"
    return kept, f"Only {share} panels are drawn. Compare fewer folders to see the others."


def _places(board: Leaderboard) -> list[ChartPlace]:
    """Return the place of each of a leaderboard's folders."""
    apart = [
        ChartPlace(board.names[str(folder.path)], effort="", others="") for folder in board.folders
    ]
    models = [folder for folder in board.folders if folder.settings.model]
    varied = differing(models)
    varied.pop("maxTokens", None)  # it follows from the model and the effort, unless it was set
    has_several_models = varied.pop("model", None) is not None
    has_efforts = varied.pop("effort", None) is not None

    def in_words(setting: str, value: str) -> str:
        return f"{flag_word(setting)} {value or 'unset'}"

    places = dict(zip(board.folders, apart, strict=True))
    names = values_in_short("model", models)
    efforts = values_in_short("effort", models)
    for row, folder in enumerate(models):
        effort = in_words("effort", efforts[row]) if has_efforts else ""
        others = ", ".join(in_words(setting, values[row]) for setting, values in varied.items())
        if has_several_models:
            places[folder] = ChartPlace(names[row], effort, others)
        else:
            places[folder] = ChartPlace(others, effort, others="")
    grid = [places[folder] for folder in models]
    family_count = len({place.family for place in grid})
    panel_count = len({(place.effort, place.others) for place in grid})
    # Most panels must have two curves to compare, and no two folders may look the same.
    is_grid = 1 < family_count < len(grid) and len(grid) >= 1.5 * panel_count
    return list(places.values()) if is_grid and len(set(grid)) == len(grid) else apart
