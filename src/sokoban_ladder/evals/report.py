"""`report.html`, for one evaluation or a comparison of several."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from sokoban_ladder.common.files import writing
from sokoban_ladder.evals import wording
from sokoban_ladder.evals.comparison import Comparison
from sokoban_ladder.evals.figures import Figures, figures_of
from sokoban_ladder.evals.folder import Folder
from sokoban_ladder.evals.metrics import BANDS
from sokoban_ladder.runs.files import PAGE
from sokoban_ladder.viewer.page import asset


def write_report(path: Path, folder: Folder, figures: Figures) -> None:
    runs = [(figures.policy, figures)]
    _render("evaluation.html", path, runs, replace=True, folder=folder, figures=figures)


def write_comparison(
    path: Path, folders: Sequence[Folder], comparisons: Sequence[Comparison]
) -> None:
    runs = [(str(it.path), figures_of(it.settings(), it.sample)) for it in folders]
    _render("comparison.html", path, runs, replace=False, folders=folders, comparisons=comparisons)


def _render(
    template: str, path: Path, runs: Sequence[tuple[str, Figures]], *, replace: bool, **data: Any
) -> None:
    def link(folder: Folder, key: str, tick: int | None) -> str:
        page = Path(os.path.relpath(folder.episode(key).resolve() / PAGE, path.resolve().parent))
        return f"{quote(page.as_posix())}#tick={tick or 0}"

    first = runs[0][1]
    curves = [
        (name, figures.solve_rate_by_opt_pushes, f"run-{n % 5}")
        for n, (name, figures) in enumerate(runs)
    ]
    curves += [
        (name, it.solve_rate_by_opt_pushes, name)
        for name, it in first.baselines.items()
        if name != first.policy
    ]
    bands = [band for band in BANDS if any(band in rates for _, rates, _ in curves)]
    pages = Environment(
        loader=PackageLoader("sokoban_ladder.evals"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals.update(link=link, wording=wording, theme=asset("theme.css"))
    with writing(path, replace=replace) as file:
        for part in pages.get_template(template).generate(
            runs=runs, curves=curves, bands=bands, **data
        ):
            file.write(part.encode(errors="replace"))
