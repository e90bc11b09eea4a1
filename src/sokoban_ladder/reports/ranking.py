"""This module lays out a ranking as a chart, and as one table for the terminal and the page."""

from sokoban_ladder.common.text import words_for
from sokoban_ladder.experiments.leaderboard import Leaderboard
from sokoban_ladder.experiments.names import TEXT_SETTINGS, differing
from sokoban_ladder.experiments.standings import Standing
from sokoban_ladder.models.prices import dollars_text
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.display import Chart, Curve, Line, Point
from sokoban_ladder.tasks.horizon.tokens import TYPICAL_PUSHES

_WORTH_SAYING = 0.05  # from this share of turns with no usable reply, the chart mentions them


def ranking_columns(board: Leaderboard) -> dict[str, list[str]]:
    """Return a leaderboard's table, as a dict from each column's heading to its cells' text.

    The heading of a column of numbers starts with ">", which aligns it to the right.
    """
    ranking = board.ranking
    columns = {
        ">Rank": [str(standing.rank) for standing in ranking],
        "Player": [standing.name for standing in ranking],
        **_setting_columns(board),
    }
    # A few words of a prompt may not remind a reader which run it was.
    if differing(board.folders).keys() & TEXT_SETTINGS:
        columns["Folder"] = [standing.folder for standing in ranking]
    if {standing.player_kind for standing in ranking} != {"model"}:
        columns["Played as"] = [words_for("players")[standing.player_kind] for standing in ranking]
    rows = [_result_cells(board, standing) for standing in ranking]
    results = {heading: [row[heading] for row in rows] for heading in rows[0]}
    return columns | {heading: cells for heading, cells in results.items() if any(cells)}


def _setting_columns(board: Leaderboard) -> dict[str, list[str]]:
    """Return a table column for each setting that differs among a leaderboard's players.

    The column for the model or for a prompt is omitted if the players' names already show it.
    """
    folders = [board.folder_at(standing.folder) for standing in board.ranking]
    columns = {}
    for setting, cells in differing(folders).items():
        is_in_names = all(
            cell in standing.name for cell, standing in zip(cells, board.ranking, strict=True)
        )
        if not (is_in_names and setting in ("model", *TEXT_SETTINGS)):
            columns[setting[0].upper() + setting[1:]] = cells
    return columns


def _result_cells(board: Leaderboard, standing: Standing) -> dict[str, str]:
    """Return one player's score and cost cells for a leaderboard, keyed by column heading.

    Some of the cells compare the player with the one ranked just below it.
    """
    metric = board.task.ranking
    line = Line.of("", standing.result, metric.style)
    result = {f">{metric.title}": line.mean, ">95% interval": line.interval}
    solved = {">Solved": Line.counting("", standing.solved).beside if standing.solved else ""}
    leading = solved | result if board.leads_with_share else result | solved
    cost = "" if standing.dollars is None else dollars_text(standing.dollars)
    tokens = standing.tokens_needed
    return leading | {
        ">Missing": f"{standing.missing:,}" if standing.missing else "",
        f">Tokens for {TYPICAL_PUSHES} pushes": f"{tokens:,.0f}" if tokens else "",
        ">Unusable": f"{standing.unusable:.0%}" if standing.unusable else "",
        ">Cost each": f"{cost} (estimated)" if standing.dollars_estimated else cost,
        "Against the next": standing.against_next or "",
        "In tokens": standing.tokens_against_next or "",
    }


def ranking_chart(board: Leaderboard) -> Chart:
    """Return a chart with a row for each ranked player: its score and confidence interval."""
    curves = []
    for standing in board.ranking:
        name = standing.name
        if (standing.unusable or 0) >= _WORTH_SAYING:
            name += f" ({standing.unusable:.0%} unusable)"
        point = Point(x=board.leading_figure(standing), y=Estimate())
        curves.append(Curve(name, style=board.index_of(standing.folder), points=[point]))
    note = ""
    if any(board.leading_figure(standing).mean is None for standing in board.ranking):
        note = "A hollow mark is only a bound, on the side of its arrow."
    return Chart("ranking", x=board.axis, y=None, curves=curves, note=note)
