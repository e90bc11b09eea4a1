"""This module writes a leaderboard's page, and beside it a folder of the files that it needs."""

import shutil
from collections.abc import Iterator
from functools import partial
from heapq import nlargest
from pathlib import Path
from urllib.parse import quote

from sokoban_ladder.common.files import refuse_existing, write_whole
from sokoban_ladder.common.paths import link_to
from sokoban_ladder.common.text import encodable
from sokoban_ladder.experiments.comparison import Comparison
from sokoban_ladder.experiments.leaderboard import Leaderboard
from sokoban_ladder.experiments.names import SETTING_NAMES
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.experiments.takeaway import takeaway_of
from sokoban_ladder.models.transcript import TRANSCRIPT
from sokoban_ladder.policies.forms import picture_of
from sokoban_ladder.reports.charts import write_charts
from sokoban_ladder.reports.colours import MUTED, SERIES, in_either_theme
from sokoban_ladder.reports.costs import cost_charts
from sokoban_ladder.reports.diffs import DiffLine, diff_lines
from sokoban_ladder.reports.grouping import Grouping
from sokoban_ladder.reports.pages import CHARTS, REPORT, charts_of, write_page
from sokoban_ladder.reports.ranking import (
    buy_columns,
    buy_note,
    effect_columns,
    effect_note,
    ranking_chart,
    result_columns,
    setting_columns,
)
from sokoban_ladder.reports.scale import Scale
from sokoban_ladder.reports.tables import table, write_tables
from sokoban_ladder.runs.loading import load_replay
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.result_set import Result, Value
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.sample_records import PuzzleRecord
from sokoban_ladder.viewer.page import replay_page

LEVELS_SHOWN = 5  # of the levels or puzzles on which a pair of folders differs most
_MOST_PAIRS = 15  # that are all given in full, as among six folders
_RIVALS_SHOWN = 5  # of the first player, among more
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
    "bound",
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

    try:
        _write_tables(files, board)
        grouping = Grouping(board)
        summaries = [(board.names[str(folder.path)], folder.summary) for folder in board.folders]
        charts = [ranking_chart(board, grouping), *cost_charts(board, grouping)]
        charts += map(grouping.grouped, charts_of(board.task, summaries))
        ranking, *others = write_charts(charts, place=files, page=page)
        write_page(
            "leaderboard.html",
            page,
            replace=False,
            board=board,
            answer=takeaway_of(board),
            buys=buy_columns(board),
            buy_note=buy_note(board),
            effects=effect_columns(board),
            effect_note=effect_note(board),
            settings=setting_columns(board),
            results=result_columns(board),
            scale=Scale(board.axis, map(board.leading_figure, board.ranking)),
            colour_of=partial(_colour_of, board, grouping),
            ranking_chart=ranking,
            charts=others,
            files=files.name,
            pairs=_pairs_shown(board),
            puzzles_apart=partial(_puzzles_apart, board),
            copy_of=partial(_copy_of, board, page),
            report_of=partial(_report_of, page),
            diffs=list(_prompt_diffs(board)),
            levels_shown=LEVELS_SHOWN,
        )
    except BaseException:  # half of a report would block the next try
        shutil.rmtree(files, ignore_errors=True)
        raise


def _colour_of(board: Leaderboard, grouping: Grouping, path: str) -> str:
    """Return the CSS colour that the folder at `path` has in the charts."""
    style = grouping.style_of(board.index_of(path))
    return in_either_theme(SERIES[style] if isinstance(style, int) else MUTED)


def _copy_of(board: Leaderboard, page: Path, path: str, sample_name: str) -> str:
    """Write the page of one sample of the folder at `path` beside `page`, and return its link.

    The copy needs no other file, and holds none of the player's own words.
    """
    copy = _files_of(page) / str(board.index_of(path) + 1) / f"{sample_name}.html"
    if not copy.exists():
        folder = board.folder_at(path).folder
        sample_id = SampleId.parse(sample_name)
        place = folder.place(sample_id)
        has_words = (place / TRANSCRIPT).exists()
        origin = {
            "reportUrl": f"../../{quote(page.name, errors='replace')}",
            "copiedFrom": encodable(place.as_posix()),
        }
        if issubclass(board.task.scorer, PuzzleRecord):
            record = folder.played(sample_id)
            presentation = record.presentation() | origin | {"hidesWords": has_words}
            if folder.settings.board == "image":
                presentation["picture"] = picture_of(record.board)
            write_whole(copy, replay_page(presentation, entry="open-puzzle"))
        else:
            presentation = load_replay(place).presentation | origin
            if has_words:
                presentation["transcript"] = "elsewhere"
            write_whole(copy, replay_page(presentation))
    return quote(copy.relative_to(page.parent).as_posix(), errors="replace")


def _report_of(page: Path, folder: Snapshot) -> tuple[str, str] | None:
    """Return the URLs of a folder's own report and of one of its charts, if it has both.

    The report is not sent with `page`, so the page links to it only if it can load the chart.
    """
    chart = min((folder.path / CHARTS).glob("*.svg"), default=None)
    report = folder.path / REPORT
    if not (chart and report.is_file()):
        return None
    place = page.parent.resolve()
    return link_to(report.resolve(), place), link_to(chart.resolve(), place)


def _pairs_shown(board: Leaderboard) -> list[Comparison]:
    """Return the pairs that the page gives in full: all of a few, or the leader's with the next."""
    if len(board.comparisons) <= _MOST_PAIRS:
        return board.comparisons
    by_paths = {frozenset((pair.baseline, pair.candidate)): pair for pair in board.comparisons}
    first, *others = (standing.folder for standing in board.ranking)
    return [by_paths[frozenset((first, other))] for other in others[:_RIVALS_SHOWN]]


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
    parts = board.comparisons[0].part_verdicts if board.comparisons else {}
    columns = [*_PAIR_COLUMNS, *(f"{part}Verdict" for part in parts)]
    with table(files / "pairs.csv", columns) as write:
        for pair in board.comparisons:
            ratio = pair.ratio or Estimate()
            cells = dict(pair) | dict(pair.difference)
            cells |= {f"{part}Verdict": verdict for part, verdict in pair.part_verdicts.items()}
            cells |= {"ratio": ratio.mean, "ratioLow": ratio.low, "ratioHigh": ratio.high}
            write(cells | {"tokenVerdict": pair.tokens.verdict if pair.tokens else None})
