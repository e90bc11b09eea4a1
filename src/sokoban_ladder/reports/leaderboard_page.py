"""A leaderboard's page, with all that it needs beside it, so that its folder can be sent alone."""

import shutil
from collections.abc import Iterator
from functools import partial
from heapq import nlargest
from operator import itemgetter
from os.path import relpath
from pathlib import Path
from urllib.parse import quote

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import refuse_existing, write_whole
from sokoban_ladder.experiments.leaderboard import Comparison, Leaderboard
from sokoban_ladder.experiments.reading import Snapshot
from sokoban_ladder.experiments.study import SETTING_NAMES
from sokoban_ladder.reports.charts import write_charts
from sokoban_ladder.reports.costs import cost_charts
from sokoban_ladder.reports.diffs import DiffLine, diff_lines
from sokoban_ladder.reports.pages import charts_of, write_page
from sokoban_ladder.reports.ranking import legend_names, ranking_chart, ranking_columns
from sokoban_ladder.reports.tables import table, write_tables
from sokoban_ladder.runs.files import PAGE
from sokoban_ladder.runs.loading import load_replay
from sokoban_ladder.tasks.records import PuzzleRecord
from sokoban_ladder.tasks.results import Result
from sokoban_ladder.tasks.settings import Settings

LEVELS_SHOWN = 5


def page_path(out: Path) -> Path:
    """The page for `out`, which is a page or a folder. Refuses what exists."""
    page = out if out.suffix.lower() in (".html", ".htm") else out / "report.html"
    for path in (page, _files_of(page)):
        refuse_existing(path)
    return page


def _files_of(page: Path) -> Path:
    return page.with_name(f"{page.stem}-files")


def write_leaderboard(page: Path, board: Leaderboard) -> None:
    files, names = _files_of(page), [str(it.path) for it in board.folders]

    def link(name: str, key: str, tick: int) -> str:
        number = names.index(name)
        copy, place = (
            files / str(number + 1) / f"{key}.html",
            board.folders[number].folder.place(key),
        )
        if not copy.exists():
            write_whole(copy, load_replay(place).files[PAGE])
        return f"{quote(copy.relative_to(page.parent).as_posix(), errors='replace')}#tick={tick}"

    def from_page(folder: Snapshot, link: str) -> str:
        """To a page in the folder itself, which is not copied."""
        way = relpath(folder.path.resolve(), page.parent.resolve())
        return f"{quote(Path(way).as_posix(), errors='replace')}/{link}"

    settings, legend = [it.settings for it in board.folders], legend_names(board)
    named = [(legend[str(folder.path)], folder.summary) for folder in board.folders]
    charts = (
        ranking_chart(board, legend),
        *charts_of(board.task, named),
        *cost_charts(board, legend),
    )
    try:
        _write_tables(files, board)
        write_page(
            "leaderboard.html",
            page,
            replace=False,
            board=board,
            names=names,
            legend=legend,
            files=files.name,
            charts=write_charts(charts, files, page),
            from_page=from_page,
            puzzles_apart=partial(_puzzles_apart, board),
            columns=ranking_columns(board),
            diffs=list(_prompt_diffs(names, settings)),
            link=link,
            levels_shown=LEVELS_SHOWN,
        )
    except (InputError, KeyboardInterrupt):
        shutil.rmtree(files, ignore_errors=True)
        raise


def _puzzles_apart(board: Leaderboard, pair: Comparison) -> list[tuple[Result, Result]]:
    """The puzzles on which two folders' answers differ most."""
    if not (board.task.ranking.is_paired and issubclass(board.task.scorer, PuzzleRecord)):
        return []
    value = board.task.ranking.value
    olds, news = (
        {result.key: result for result in board.folder_at(path).results}
        for path in (pair.baseline, pair.candidate)
    )
    both = [(olds[key], news[key]) for key in olds if key in news]
    gaps = [(abs(value(old.row) - value(new.row)), old, new) for old, new in both]
    return [(old, new) for gap, old, new in nlargest(LEVELS_SHOWN, gaps, itemgetter(0)) if gap]


def _prompt_diffs(
    names: list[str], settings: list[Settings]
) -> Iterator[tuple[str, list[DiffLine]]]:
    models = [(name, it) for name, it in zip(names, settings, strict=True) if it.model]
    shown = set()
    for name, other in models[1:]:
        first_name, first = models[0]
        for what in ("prompt", "system"):
            old, new = getattr(first, what) or "", getattr(other, what) or ""
            if old != new and (what, new) not in shown:
                shown.add((what, new))
                yield f"The {what} of {name}, against {first_name}", diff_lines(old, new)


def _write_tables(files: Path, board: Leaderboard) -> None:
    for number, results in enumerate(board.folders, 1):
        write_tables(results, files / str(number))
    places = {str(it.path): number for number, it in enumerate(board.folders, 1)}
    columns = ["rank", "number", "folder", "policy", "mean", "low", "high", "playerKind"]
    columns += [
        "againstNext",
        "puzzleSet",
        "tasks",
        "unusable",
        "dollars",
        "outputTokens",
        "tokensNeeded",
        *SETTING_NAMES,
    ]
    with table(files / "ranking.csv", columns) as write:
        for standing in board.ranking:
            write(
                standing.as_dict() | standing.result.as_dict() | {"number": places[standing.folder]}
            )
    columns = ["baseline", "candidate", "figure", "pairs", "mean", "low", "high", "verdict"]
    with table(files / "pairs.csv", columns) as write:
        for pair in board.comparisons:
            write(pair.as_dict() | pair.difference.as_dict())
