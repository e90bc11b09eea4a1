"""This module fills the reports' templates, and makes the pages of one folder or one sample."""

import shlex
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sokoban_ladder.analysis.diagnosis import unexplained_words
from sokoban_ladder.common.files import write_whole, writing
from sokoban_ladder.common.parallel import map_in_order
from sokoban_ladder.common.progress import progress
from sokoban_ladder.common.text import in_flags, printable, words_for
from sokoban_ladder.experiments.folder import SUMMARY, Folder, puzzle_at
from sokoban_ladder.experiments.folder_words import FolderWords
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.policies.forms import picture_of
from sokoban_ladder.reports.charts import write_charts
from sokoban_ladder.reports.puzzle_page import write_puzzle_page
from sokoban_ladder.reports.reference_scale import scale_of
from sokoban_ladder.reports.small_boards import board_svg, puzzle_wall
from sokoban_ladder.reports.tables import headings_of, write_tables
from sokoban_ladder.runs.loading import load_replay
from sokoban_ladder.runs.transcript_replies import add_replies, page_with_replies
from sokoban_ladder.tasks.display import Chart, mean_text
from sokoban_ladder.tasks.horizon.horizon_summary import HorizonSummary
from sokoban_ladder.tasks.sample_records import PuzzleRecord
from sokoban_ladder.tasks.summary import Summary
from sokoban_ladder.tasks.task import AnyTask
from sokoban_ladder.viewer.page import asset, replay_page

REPORT = "report.html"
CHARTS = "charts"
_REPORTS_FOR_A_WORKER = 5  # a process takes about as long to start as these take to draw


def write_reports(snapshot: Snapshot) -> None:
    """Write a results folder's CSV files, charts and HTML report, and last its `summary.json`."""
    path = snapshot.path
    summary = snapshot.summary
    task = snapshot.task
    write_tables(snapshot, path)
    charts = [] if snapshot.stale else charts_of(task, [(summary.policy, summary)])
    if issubclass(task.scorer, PuzzleRecord):
        write_puzzle_page(snapshot)
    wall = None
    if isinstance(summary, HorizonSummary):
        wall = puzzle_wall(snapshot.results, summary.horizon.pushes)
    write_page(
        "folder.html",
        path / REPORT,
        replace=True,
        folder=snapshot,
        charts=write_charts(charts, place=path / CHARTS, page=path / REPORT),
        wall=wall,
        groups=dict.fromkeys(sample_id.group for sample_id in snapshot.ids),
        picture=_first_picture(snapshot),
        drawing=_first_drawing(snapshot),
        remarks=dict.fromkeys(remark for result in snapshot.results for remark in result.remarks),
        headings=headings_of(task),
        has_diagnosis=task.has_diagnosis,
    )
    write_whole(path / SUMMARY, summary.model_dump_json(indent=2) + "\n", replace=True)


def write_every_report(snapshots: Sequence[Snapshot], workers: int = 1) -> None:
    """Write the reports of several folders in up to `workers` processes, and show the progress."""
    workers = min(workers, len(snapshots) // _REPORTS_FOR_A_WORKER)
    written = map_in_order(write_reports, snapshots, workers=1)
    if workers > 1:
        written = map_in_order(_write_reports_at, [each.path for each in snapshots], workers)
    with progress("Reports", len(snapshots)) as advance, closing(written):
        for done, _ in enumerate(written, 1):
            advance(done)


def _write_reports_at(path: Path) -> None:
    write_reports(Snapshot(Folder(path)))


def charts_of(task: AnyTask, folders: Sequence[tuple[str, Summary]]) -> list[Chart]:
    """Return the charts of a task's metrics, given each player's name and summary."""
    return [metric.chart(folders) for metric in task.metrics if metric.chart]


def _first_picture(snapshot: Snapshot) -> str | None:
    """Return a picture of the first board, if the player was shown boards as images."""
    if snapshot.settings.board != "image" or not snapshot.results:
        return None
    first_result = next(iter(snapshot.results))
    place = snapshot.folder.place(first_result.id)
    if puzzle := puzzle_at(place):
        return picture_of(puzzle.board)
    return picture_of(load_replay(place).episode.plays[0].level.rows)


def _first_drawing(snapshot: Snapshot) -> str | None:
    """Return the text of the first board, if the player was shown a user's own drawing."""
    if not (snapshot.settings.drawing and snapshot.results):
        return None
    first_result = next(iter(snapshot.results))
    exchanges = snapshot.folder.transcript(first_result.id).exchanges
    return next((exchange.drawn.text for exchange in exchanges if exchange.drawn), None)


def page_for(path: Path) -> tuple[str, bool]:
    """Return an HTML page that replays the game or puzzle at `path`, and whether it is private.

    A page is private if it quotes the player's replies, since they may reveal the player's prompt.
    """
    if not (puzzle := puzzle_at(path)):
        return page_with_replies(load_replay(path))
    settings = Folder(path.resolve().parents[1]).settings
    presentation = puzzle.presentation()
    # The player's turns come first among the sides of the page, before the solver's.
    _, turn_count = puzzle.turns_without_reply
    player_levels = [side["level"] for side in presentation["sides"][:turn_count]]
    is_private = add_replies(player_levels, path, settings.seed)
    if settings.board == "image":
        presentation["picture"] = picture_of(puzzle.board)
    return replay_page(presentation | {"private": is_private}, entry="open-puzzle"), is_private


@cache
def _templates() -> Environment:
    """Return the Jinja environment, with the names that every template may use."""
    environment = Environment(
        loader=PackageLoader("sokoban_ladder.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.globals.update(
        players=words_for("players"),
        words_of=FolderWords,
        mean_text=mean_text,
        scale_of=scale_of,
        board_svg=board_svg,
        unexplained_words=unexplained_words,
        theme=asset("theme.css"),
        format=format,
    )
    environment.filters["in_flags"] = in_flags
    environment.filters["shell_word"] = shlex.quote
    return environment


def write_page(template: str, path: Path, *, replace: bool, **data: Any) -> None:
    """Fill the named template with `data`, and write it to a path.

    An existing file is overwritten only if `replace` is true.
    """
    with writing(path, replace=replace) as file:
        for part in _templates().get_template(template).generate(**data):
            file.write(part.encode(errors="replace"))
