"""This module writes a leaderboard's page, and beside it a folder of the files that it needs."""

import shutil
from collections.abc import Iterator
from functools import partial
from heapq import nlargest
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
from sokoban_ladder.tasks.result_set import Result, Value
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.sample_records import PuzzleRecord

LEVELS_SHOWN = 5  # of the levels or puzzles on which a pair of folders differs most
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
    """Return the path for a leaderboard's HTML page: `out` itself, or `report.html` inside it.

    `out` is used as it is if it names an HTML file. Raises InputError if the page exists already,
    or if the folder for its charts and CSV files does.
    """
    page = out if out.suffix.lower() in (".html", ".htm") else out / "report.html"
    for path in (page, _files_of(page)):
        refuse_existing(path)
    return page


def _files_of(page: Path) -> Path:
    """Return the folder beside a page that holds its charts, CSV files and copied replays."""
    return page.with_name(f"{page.stem}-files")


def remove_leaderboard(page: Path) -> None:
    """Remove a leaderboard's page and the folder of its files, if they exist."""
    page.unlink(missing_ok=True)
    shutil.rmtree(_files_of(page), ignore_errors=True)


def write_leaderboard(page: Path, board: Leaderboard) -> None:
    """Write a leaderboard's page, and its charts and CSV files in a folder beside it."""
    files = _files_of(page)

    def replay_link(path: str, sample_name: str, tick: int) -> str:
        """Copy an episode's page from the folder at `path`, and return a link to a tick in it."""
        copy = files / str(board.index_of(path) + 1) / f"{sample_name}.html"
        original = board.folder_at(path).folder.place(SampleId.parse(sample_name))
        if not copy.exists():
            write_whole(copy, load_replay(original).files[PAGE])
        url = quote(copy.relative_to(page.parent).as_posix(), errors="replace")
        return f"{url}#tick={tick}"

    def link_into(folder: Snapshot, link: str) -> str:
        """Return a link from the leaderboard to a page that stays in a folder of results."""
        return f"{link_to(folder.path.resolve(), page.parent.resolve())}/{link}"

    summaries = [(board.names[str(folder.path)], folder.summary) for folder in board.folders]
    charts = (ranking_chart(board), *charts_of(board.task, summaries), *cost_charts(board))
    try:
        _write_tables(files, board)
        write_page(
            "leaderboard.html",
            page,
            replace=False,
            board=board,
            files=files.name,
            charts=write_charts(charts, place=files, page=page),
            link_into=link_into,
            puzzles_apart=partial(_puzzles_apart, board),
            columns=ranking_columns(board),
            diffs=list(_prompt_diffs(board)),
            replay_link=replay_link,
            levels_shown=LEVELS_SHOWN,
        )
    except BaseException:  # half of a report would block the next try
        shutil.rmtree(files, ignore_errors=True)
        raise


def _puzzles_apart(board: Leaderboard, pair: Comparison) -> list[tuple[Result, Result]]:
    """Return two players' results on the few puzzles where their scores differ most.

    `pair` names two players of the leaderboard `board`. Each tuple is (the baseline's result, the
    candidate's result) on one puzzle.
    """
    if not (pair.pairs and issubclass(board.task.scorer, PuzzleRecord)):
        return []
    olds = _first_results(board.folder_at(pair.baseline))
    news = _first_results(board.folder_at(pair.candidate))
    score: Value = board.task.ranking.value

    def gap(results: tuple[Result, Result]) -> float:
        old, new = results
        return abs(score(old.row) - score(new.row))

    paired = [(olds[cluster], news[cluster]) for cluster in reversed(olds) if cluster in news]
    return [results for results in nlargest(LEVELS_SHOWN, paired, key=gap) if gap(results)]


def _first_results(folder: Snapshot) -> dict[str, Result]:
    """Return the result of the first attempt at each puzzle in a folder, keyed by puzzle.

    The dict is in reverse order, with the last puzzle first.
    """
    return {result.cluster: result for result in reversed(list(folder.results))}


def _prompt_diffs(board: Leaderboard) -> Iterator[tuple[str, list[DiffLine]]]:
    """Yield titled diffs that show how the prompts of the models on a leaderboard differ.

    Each model's prompt and system prompt are compared with those of the first model that the user
    listed. A prompt that several models share is shown once.
    """
    models = [
        (board.names[str(folder.path)], folder.settings)
        for folder in board.folders
        if folder.settings.model
    ]
    shown = set()
    for name, other in models[1:]:
        first_name, first = models[0]
        for setting in ("prompt", "system"):
            old = getattr(first, setting) or ""
            new = getattr(other, setting) or ""
            if old != new and (setting, new) not in shown:
                shown.add((setting, new))
                yield f"The {setting} of {name}, against {first_name}", diff_lines(old, new)


def _write_tables(files: Path, board: Leaderboard) -> None:
    """Write a leaderboard's CSV files into the folder `files`.

    `ranking.csv` has a row for each player, and `pairs.csv` has one for every two players compared.
    Each player's own results go in a numbered subfolder.
    """
    for number, folder in enumerate(board.folders, 1):
        write_tables(folder, files / str(number))
    with table(files / "ranking.csv", _RANKING_COLUMNS) as write:
        for standing in board.ranking:
            cells = standing.as_dict() | standing.result.as_dict()
            if standing.solved:
                cells |= {"solved": round(standing.solved.count), "outOf": standing.solved.of}
            write(cells | {"number": board.index_of(standing.folder) + 1})
    with table(files / "pairs.csv", _PAIR_COLUMNS) as write:
        for pair in board.comparisons:
            ratio = pair.ratio or Estimate()
            cells = pair.as_dict() | pair.difference.as_dict()
            cells |= {"ratio": ratio.mean, "ratioLow": ratio.low, "ratioHigh": ratio.high}
            write(cells | {"tokenVerdict": pair.tokens.verdict if pair.tokens else None})
