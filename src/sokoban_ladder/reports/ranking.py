"""This module lays out a ranking as a chart, and as tables for the terminal and the page."""

from typing import TypeAlias

from sokoban_ladder.common.text import counted, flag_word, words_for
from sokoban_ladder.experiments.leaderboard import Leaderboard
from sokoban_ladder.experiments.names import TEXT_SETTINGS, differing
from sokoban_ladder.experiments.standings import Standing
from sokoban_ladder.experiments.takeaway import best_buys, priced
from sokoban_ladder.models.prices import dollars_text
from sokoban_ladder.reports.grouping import Grouping
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.display import Chart, Curve, Line, Point, with_interval
from sokoban_ladder.tasks.horizon.tokens import TYPICAL_PUSHES

_WORTH_SAYING = 0.05  # from this share of turns with no usable reply, the chart mentions them
_MOST_CHARTED = 40  # players

# A table maps each column's heading to its cells' text. The heading of a column of numbers starts
# with ">", which aligns it to the right.
Columns: TypeAlias = dict[str, list[str]]


def ranking_columns(board: Leaderboard) -> Columns:
    """Return a leaderboard's whole table: who each player is, and then its results."""
    return {
        ">Rank": [str(standing.rank) for standing in board.ranking],
        "Player": [standing.name for standing in board.ranking],
        **setting_columns(board),
        **result_columns(board),
    }


def setting_columns(board: Leaderboard) -> Columns:
    """Return a column for each way in which the players differ that their names do not show."""
    ranking = board.ranking
    folders = [board.folder_at(standing.folder) for standing in ranking]
    varied = differing(folders)
    columns = {}
    for setting, cells in varied.items():
        prefix = "" if setting in ("model", *TEXT_SETTINGS) else f"{flag_word(setting)} "
        is_in_names = all(
            not cell or prefix + cell in standing.name
            for cell, standing in zip(cells, ranking, strict=True)
        )
        if not is_in_names:
            columns[flag_word(setting).capitalize()] = cells
    # A few words of a prompt may not remind a reader which run it was.
    if any("…" in cell for setting in TEXT_SETTINGS for cell in varied.get(setting, ())):
        columns["Folder"] = [standing.folder for standing in ranking]
    if {standing.player_kind for standing in ranking} != {"model"}:
        columns["Played as"] = [words_for("players")[standing.player_kind] for standing in ranking]
    return columns


def result_columns(board: Leaderboard) -> Columns:
    """Return the columns of the players' scores, costs and verdicts."""
    return _columns_of([_result_cells(board, standing) for standing in board.ranking])


def _columns_of(rows: list[dict[str, str]]) -> Columns:
    """Return some rows of cells as columns, without those that are empty."""
    columns = {heading: [row[heading] for row in rows] for heading in (rows[0] if rows else ())}
    return {heading: cells for heading, cells in columns.items() if any(cells)}


def _score_cells(board: Leaderboard, standing: Standing) -> dict[str, str]:
    """Return the cells of one player's score, keyed by column heading."""
    metric = board.task.ranking
    line = Line.of("", standing.result, metric.style)
    result = {f">{metric.title}": line.mean, ">95% interval": line.interval}
    if standing.bound:  # its interval would stop at the shortest or the longest puzzle
        result = {f">{metric.title}": f"{line.mean} {standing.bound}", ">95% interval": ""}
    solved = {">Solved": Line.counting("", standing.solved).beside if standing.solved else ""}
    return solved | result if board.leads_with_share else result | solved


def _result_cells(board: Leaderboard, standing: Standing) -> dict[str, str]:
    """Return one player's score, cost and verdict cells, keyed by column heading."""
    cost = dollars_text(standing.dollars)
    if standing.dollars_estimated:
        cost = f"{cost} (estimated)" if standing.dollars else "unknown"
    if all(row.dollars is None for row in board.ranking):
        cost = ""
    tokens = standing.tokens_needed
    beaten_by = sum(board.verdict(standing, rival) == "worse" for rival in board.ranking)
    is_many = len(board.ranking) > 2
    return _score_cells(board, standing) | {
        ">Missing": f"{standing.missing:,}" if standing.missing else "",
        f">Tokens for {TYPICAL_PUSHES} pushes": f"{tokens:,.0f}" if tokens else "",
        ">Unusable": f"{standing.unusable:.0%}" if standing.unusable else "",
        ">Cost each": cost,
        ">Beats": f"{len(standing.better_than):,}" if is_many else "",
        ">Beaten by": f"{beaten_by:,}" if is_many else "",
    }


def buy_columns(board: Leaderboard) -> Columns:
    """Return the table of best buys, the cheapest first. It is empty for under three players."""
    buys = best_buys(board)
    if len(board.ranking) < 3 or not buys:
        return {}
    rows = [
        {
            ">Cost each": dollars_text(buy.dollars),
            "Best buy": buy.name,
            ">Rank": str(buy.rank),
            **_score_cells(board, buy),
            "Against the costliest": "" if buy is buys[-1] else board.verdict(buy, buys[-1]),
        }
        for buy in buys
    ]
    return _columns_of(rows)


def buy_note(board: Leaderboard) -> str:
    """Return the sentences that explain the table of best buys."""
    note = "Each scored more than every cheaper player, though a small lead may be luck."
    if unpriced := len(board.ranking) - len(priced(board)):
        note += f" This leaves out {counted(unpriced, 'player')} with an unknown or estimated cost."
    return note


def effect_columns(board: Leaderboard) -> Columns:
    """Return the table of the settings' effects, which is empty if there are none."""
    metric = board.task.ranking
    rows = []
    for effect in board.effects:
        ratio = effect.ratio
        setting = flag_word(effect.setting)
        rows.append(
            {
                "Change": f"{setting} {effect.candidate} against {effect.baseline}",
                "Verdict": effect.verdict + (", so far" if effect.is_unfinished else ""),
                f">{metric.words.capitalize()}": with_interval(
                    effect.difference, f"+{metric.style}"
                ),
                ">Times the horizon": with_interval(ratio, ".2f") if ratio and ratio.mean else "",
                "Solving in few tokens": effect.tokens.verdict if effect.tokens else "",
                ">Pairs": f"{effect.groups:,}",
            }
        )
    return _columns_of(rows)


def effect_note(board: Leaderboard) -> str:
    """Return the sentences that explain the table of effects."""
    note = (
        "An effect pools the pairs of folders that differ in that setting alone,"
        " so it may show a difference that no one pair does."
    )
    if any(effect.is_unfinished for effect in board.effects):
        note += " The missing answers could change a verdict, so finish the folders first."
    if any(effect.tokens for effect in board.effects):
        note += " At solving in few tokens, a failure loses to any solution, however short it was."
    return note


def ranking_chart(board: Leaderboard, grouping: Grouping) -> Chart:
    """Return a chart with a row for each ranked player: its score and confidence interval."""
    curves = []
    for standing in board.ranking[:_MOST_CHARTED]:
        name = standing.name
        if (standing.unusable or 0) >= _WORTH_SAYING:
            name += f" ({standing.unusable:.0%} unusable)"
        point = Point(x=board.leading_figure(standing), y=Estimate())
        style = grouping.style_of(board.index_of(standing.folder))
        curves.append(Curve(name, style, points=[point]))
    note = ""
    if any(board.leading_figure(standing).mean is None for standing in board.ranking):
        note = "A hollow mark is only a bound, on the side of its arrow."
    if len(board.ranking) > _MOST_CHARTED:
        note += f" The chart for a paper has the first {_MOST_CHARTED} players."
    return Chart("ranking", x=board.axis, y=None, curves=curves, note=note.strip())
