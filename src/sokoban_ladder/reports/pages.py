"""What every report's page shares, and a folder's own."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sokoban_ladder.analysis.diagnosis import unexplained_words
from sokoban_ladder.common.files import write_whole, writing
from sokoban_ladder.common.text import in_flags, printable, words_for
from sokoban_ladder.experiments.folder import SUMMARY, Folder, puzzle_at
from sokoban_ladder.experiments.folder_words import FolderWords
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.policies.forms import picture_of
from sokoban_ladder.reports.charts import write_charts
from sokoban_ladder.reports.tables import headings_of, write_tables
from sokoban_ladder.runs.loading import load_replay
from sokoban_ladder.runs.own_words import add_words, page_with_words
from sokoban_ladder.tasks.display import Chart, mean_text
from sokoban_ladder.tasks.sample_records import PUZZLE_PAGE, PuzzleRecord
from sokoban_ladder.tasks.summary import Summary
from sokoban_ladder.tasks.task import AnyTask
from sokoban_ladder.viewer.page import asset, page, replay_page

REPORT = "report.html"
CHARTS = "charts"


def write_reports(snapshot: Snapshot) -> None:
    """A folder's tables, its page, and last its summary."""
    path, summary, task = snapshot.path, snapshot.summary, snapshot.task
    write_tables(snapshot, path)
    charts = [] if snapshot.stale else charts_of(task, [(summary.policy, summary)])
    if issubclass(task.scorer, PuzzleRecord):
        write_whole(path / PUZZLE_PAGE, page("open-puzzle"), replace=True)
    write_page(
        "folder.html",
        path / REPORT,
        replace=True,
        folder=snapshot,
        charts=write_charts(charts, path / CHARTS, path / REPORT),
        picture=_first_picture(snapshot),
        remarks=dict.fromkeys(remark for result in snapshot.results for remark in result.remarks),
        headings=headings_of(task),
        has_diagnosis=task.has_diagnosis,
    )
    write_whole(path / SUMMARY, summary.model_dump_json(indent=2) + "\n", replace=True)


def charts_of(task: AnyTask, folders: Sequence[tuple[str, Summary]]) -> list[Chart]:
    return [metric.chart(folders) for metric in task.metrics if metric.chart]


def _first_picture(snapshot: Snapshot) -> str | None:
    if snapshot.settings.board != "image" or not snapshot.results:
        return None
    place = snapshot.folder.place(next(iter(snapshot.results)).id)
    puzzle = puzzle_at(place)
    return picture_of(puzzle.board if puzzle else load_replay(place).episode.plays[0].level.rows)


def page_for(path: Path) -> tuple[str, bool]:
    """The viewer's page for a replay or a puzzle, and whether it has the player's own words."""
    if not (puzzle := puzzle_at(path)):
        return page_with_words(load_replay(path))
    settings, shown = Folder(path.resolve().parents[1]).settings, puzzle.presentation()
    own = [side["level"] for side in shown["sides"][: puzzle.turns_without_reply[1]]]
    is_private = add_words(own, path, settings.seed)
    if settings.board == "image":
        own[0]["turns"][0]["picture"] = picture_of(puzzle.board)
    return replay_page(shown | {"private": is_private}, "open-puzzle"), is_private


@cache
def _pages() -> Environment:
    pages = Environment(
        loader=PackageLoader("sokoban_ladder.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    pages.globals.update(
        players=words_for("players"),
        words_of=FolderWords,
        mean_text=mean_text,
        unexplained_words=unexplained_words,
        theme=asset("theme.css"),
        format=format,
    )
    pages.filters["in_flags"] = in_flags
    return pages


def write_page(template: str, path: Path, *, replace: bool, **data: Any) -> None:
    with writing(path, replace=replace) as file:
        for part in _pages().get_template(template).generate(**data):
            file.write(part.encode(errors="replace"))
