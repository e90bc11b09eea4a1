"""What every report's page shares, and a folder's own."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sokoban_ladder.common.files import write_whole, writing
from sokoban_ladder.common.text import in_flags
from sokoban_ladder.experiments.reading import Snapshot
from sokoban_ladder.reports.tables import write_tables
from sokoban_ladder.tasks.display import Line
from sokoban_ladder.viewer.page import asset

SUMMARY, REPORT = "summary.json", "report.html"


def write_reports(results: Snapshot) -> None:
    """A folder's tables, its page, and last its summary."""
    path, summary, folder = results.path, results.summary, results.folder
    write_tables(folder, path)
    write_page(
        f"{results.kind.name}.html",
        path / REPORT,
        replace=True,
        results=results,
        summary=summary,
        chart=results.kind.chart([(summary.policy, summary)]),
        records=map(folder.played, results.measured.keys),
    )
    write_whole(path / SUMMARY, summary.model_dump_json(indent=2) + "\n", replace=True)


@cache
def _pages() -> Environment:
    pages = Environment(
        loader=PackageLoader("sokoban_ladder.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals.update(line=Line.of, theme=asset("theme.css"), format=format)
    pages.filters["in_flags"] = in_flags
    return pages


def write_page(template: str, path: Path, *, replace: bool, **data: Any) -> None:
    with writing(path, replace=replace) as file:
        for part in _pages().get_template(template).generate(**data):
            file.write(part.encode(errors="replace"))
