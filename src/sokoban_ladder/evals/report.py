"""`report.html` for one folder, and what every report's page shares."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from sokoban_ladder.common.files import writing
from sokoban_ladder.evals import wording
from sokoban_ladder.evals.episodes import Scored
from sokoban_ladder.evals.figures import ExamFigures, Figures, FolderFigures
from sokoban_ladder.evals.folder import Folder
from sokoban_ladder.evals.intervals import Estimate
from sokoban_ladder.evals.metrics import BANDS, DISTANCE_BANDS
from sokoban_ladder.viewer.page import asset


class Curve(NamedTuple):
    """One line of a chart. Its `style` is a folder's number, or a baseline's name."""

    name: str
    values: Mapping[str, Estimate]
    style: int | str


class Chart(NamedTuple):
    curves: list[Curve]
    bands: list[str]
    ticks: Sequence[float]
    style: str
    about: str


def chart_of(runs: Sequence[tuple[str, FolderFigures]]) -> Chart:
    """The folders' results by difficulty, with the first one's baselines."""
    curves, first = [], runs[0][1]
    for number, (name, figures) in enumerate(runs):
        if isinstance(figures, ExamFigures):
            curves.append(
                Curve(name, {band: it.points for band, it in figures.by_distance.items()}, number)
            )
        elif isinstance(figures, Figures):
            curves.append(Curve(name, figures.solve_rate_by_opt_pushes, number))
    if isinstance(first, ExamFigures):
        by_band = first.by_distance.items()
        curves += [
            Curve(who, {band: it.baselines[who] for band, it in by_band}, who)
            for who in first.baselines
        ]
        top = max((it.mean or 0 for curve in curves for it in curve.values.values()), default=0)
        ticks = [-1, *range(0, int(top) + 3, 2)]
        return Chart(
            curves, _used(DISTANCE_BANDS, curves), ticks, ".0f", "points, by pushes from solved"
        )
    assert isinstance(first, Figures)
    curves += [Curve(who, it.solve_rate_by_opt_pushes, who) for who, it in first.baselines.items()]
    about = "levels solved, by the fewest pushes that solve them"
    return Chart(curves, _used(BANDS, curves), [0, 0.25, 0.5, 0.75, 1], ".0%", about)


def _used(bands: Mapping[str, range], curves: list[Curve]) -> list[str]:
    return [band for band in bands if any(band in curve.values for curve in curves)]


def write_report(path: Path, folder: Folder, figures: FolderFigures) -> None:
    unit, chart = folder.settings.unit, chart_of([(figures.policy, figures)])
    episodes = folder.records(Scored) if unit == "episode" else ()
    write_page(
        "folder.html",
        path,
        replace=True,
        figures=figures,
        unit=unit,
        chart=chart,
        episodes=episodes,
    )


@cache
def _pages() -> Environment:
    pages = Environment(
        loader=PackageLoader("sokoban_ladder.evals"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals.update(wording=wording, theme=asset("theme.css"), format=format)
    return pages


def write_page(template: str, path: Path, *, replace: bool, **data: Any) -> None:
    with writing(path, replace=replace) as file:
        for part in _pages().get_template(template).generate(**data):
            file.write(part.encode(errors="replace"))
