"""A ranking as one table, the same in the terminal and on the page, and as a chart."""

from sokoban_ladder.common.text import words_for
from sokoban_ladder.experiments.leaderboard import Leaderboard
from sokoban_ladder.experiments.names import TEXT_SETTINGS, differing
from sokoban_ladder.experiments.standings import Standing
from sokoban_ladder.models.prices import dollars_text
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.display import Chart, Curve, Line, Point
from sokoban_ladder.tasks.horizon.tokens import TYPICAL_PUSHES

_WORTH_SAYING = 0.05  # of turns with no usable reply


def ranking_columns(board: Leaderboard) -> dict[str, list[str]]:
    """Return each column by its heading, which starts with ">" if it holds numbers."""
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
    """Return a column for each setting that differs, but for long ones that the names spell out."""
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
    metric = board.task.ranking
    line = Line.of("", standing.result, metric.style)
    result = {f">{metric.title}": line.mean, ">95% interval": line.interval}
    solved = {">Solved": Line.counting("", standing.solved).beside if standing.solved else ""}
    cost = "" if standing.dollars is None else dollars_text(standing.dollars)
    needed = standing.tokens_needed
    return {
        **(solved | result if board.leads_with_share else result | solved),
        ">Missing": f"{standing.missing:,}" if standing.missing else "",
        f">Tokens for {TYPICAL_PUSHES} pushes": f"{needed:,.0f}" if needed else "",
        ">Unusable": f"{standing.unusable:.0%}" if standing.unusable else "",
        ">Cost each": f"{cost} (estimated)" if standing.dollars_estimated else cost,
        "Against the next": standing.against_next or "",
        "In tokens": standing.tokens_against_next or "",
    }


def ranking_chart(board: Leaderboard) -> Chart:
    curves = []
    for standing in board.ranking:
        name = standing.name
        if (standing.unusable or 0) >= _WORTH_SAYING:
            name += f" ({standing.unusable:.0%} unusable)"
        point = Point(board.leading_figure(standing), Estimate())
        curves.append(Curve(name, [*board.names].index(standing.folder), [point]))
    note = ""
    if any(board.leading_figure(standing).mean is None for standing in board.ranking):
        note = "A hollow mark is only a bound, on the side of its arrow."
    return Chart("ranking", board.axis, None, curves, note)
