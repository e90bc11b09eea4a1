"""A leaderboard's page, with all that it needs beside it, so that its folder can be sent alone."""

import shutil
from collections.abc import Iterator
from functools import partial
from heapq import nlargest
from operator import itemgetter
from pathlib import Path
from urllib.parse import quote

from sokoban_ladder.common.files import refuse_existing, write_whole
from sokoban_ladder.common.paths import link_to
from sokoban_ladder.experiments.comparison import Comparison
from sokoban_ladder.experiments.leaderboard import Leaderboard
from sokoban_ladder.experiments.names import SETTING_NAMES
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.reports.charts import write_charts
from sokoban_ladder.reports.costs import cost_charts
from sokoban_ladder.reports.diffs import DiffLine, diff_lines
from sokoban_ladder.reports.pages import charts_of, write_page
from sokoban_ladder.reports.ranking import ranking_chart, ranking_columns
from sokoban_ladder.reports.tables import table, write_tables
from sokoban_ladder.runs.finished_run import PAGE
from sokoban_ladder.runs.loading import load_replay
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.result_set import Result
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.sample_records import PuzzleRecord

LEVELS_SHOWN = 5
_RANKING_COLUMNS = (
    "rank",
    "number",
    "name",
    "folder",
    "policy",
    "mean",
    "low",
    "high",
    "solved",
    "outOf",
    "playerKind",
    "againstNext",
    "tokensAgainstNext",
    "puzzleSet",
    "tasks",
    "missing",
    "unusable",
    "dollars",
    "dollarsEstimated",
    "outputTokens",
    "tokensNeeded",
    *SETTING_NAMES,
)
_PAIR_COLUMNS = (
    "baseline",
    "candidate",
    "figure",
    "pairs",
    "mean",
    "low",
    "high",
    "verdict",
    "ratio",
    "ratioLow",
    "ratioHigh",
    "tokenVerdict",
)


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
            board.folders[number].folder.place(SampleId.parse(key)),
        )
        if not copy.exists():
            write_whole(copy, load_replay(place).files[PAGE])
        return f"{quote(copy.relative_to(page.parent).as_posix(), errors='replace')}#tick={tick}"

    def from_page(folder: Snapshot, link: str) -> str:
        """To a page in the folder itself, which is not copied."""
        return f"{link_to(folder.path.resolve(), page.parent.resolve())}/{link}"

    named = [(board.names[str(folder.path)], folder.summary) for folder in board.folders]
    charts = (ranking_chart(board), *charts_of(board.task, named), *cost_charts(board))
    try:
        _write_tables(files, board)
        write_page(
            "leaderboard.html",
            page,
            replace=False,
            board=board,
            files=files.name,
            charts=write_charts(charts, files, page),
            from_page=from_page,
            puzzles_apart=partial(_puzzles_apart, board),
            columns=ranking_columns(board),
            diffs=list(_prompt_diffs(board)),
            link=link,
            levels_shown=LEVELS_SHOWN,
        )
    except BaseException:  # half of a report would block the next try
        shutil.rmtree(files, ignore_errors=True)
        raise


def _puzzles_apart(board: Leaderboard, pair: Comparison) -> list[tuple[Result, Result]]:
    """The puzzles on which two folders' answers differ most."""
    if not (pair.pairs and issubclass(board.task.scorer, PuzzleRecord)):
        return []
    value = board.task.ranking.value
    olds, news = (
        {result.cluster: result for result in reversed([*board.folder_at(path).results])}
        for path in (pair.baseline, pair.candidate)
    )
    both = [(olds[cluster], news[cluster]) for cluster in reversed(olds) if cluster in news]
    gaps = [(abs(value(old.row) - value(new.row)), old, new) for old, new in both]
    return [(old, new) for gap, old, new in nlargest(LEVELS_SHOWN, gaps, itemgetter(0)) if gap]


def _prompt_diffs(board: Leaderboard) -> Iterator[tuple[str, list[DiffLine]]]:
    models = [
        (board.names[str(folder.path)], folder.settings)
        for folder in board.folders
        if folder.settings.model
    ]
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
    with table(files / "ranking.csv", _RANKING_COLUMNS) as write:
        for standing in board.ranking:
            cells = standing.as_dict() | standing.result.as_dict()
            if standing.solved:
                cells |= {"solved": round(standing.solved.count), "outOf": standing.solved.of}
            write(cells | {"number": places[standing.folder]})
    with table(files / "pairs.csv", _PAIR_COLUMNS) as write:
        for pair in board.comparisons:
            ratio = pair.ratio or Estimate()
            cells = pair.as_dict() | pair.difference.as_dict()
            cells |= {"ratio": ratio.mean, "ratioLow": ratio.low, "ratioHigh": ratio.high}
            write(cells | {"tokenVerdict": pair.tokens and pair.tokens.verdict})
