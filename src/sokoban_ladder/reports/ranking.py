"""A ranking as one table, the same in the terminal and on the page, and as a chart."""

from collections import Counter
from collections.abc import Mapping
from os.path import commonpath, relpath
from pathlib import Path

from sokoban_ladder.common.text import words_for
from sokoban_ladder.experiments.leaderboard import Leaderboard
from sokoban_ladder.experiments.study import differing, settings_of
from sokoban_ladder.models.prices import dollars_text
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.display import Chart, Curve, Line, Point
from sokoban_ladder.tasks.horizon.thinking import TYPICAL_PUSHES
from sokoban_ladder.tasks.summary import Summary

_DEFAULTS = "board game", "reply plan", "attempts 1"
_WORTH_SAYING = 0.05  # of turns with no usable reply


def ranking_columns(board: Leaderboard) -> dict[str, list[str]]:
    """Each column by its heading, which starts with ">" if it holds numbers."""
    ranking = board.ranking
    folders = [board.folder_at(standing.folder) for standing in ranking]
    settings = differing(folders)
    names = [standing.policy for standing in ranking]
    columns = {">Rank": [str(standing.rank) for standing in ranking]}
    models = settings.pop("model", None)
    if settings or models:  # a model's label would only repeat its settings
        models = models or [getattr(standing, "model", "") for standing in ranking]
        names = [model or name for model, name in zip(models, names, strict=True)]
    columns |= {"Player": names} | {
        name[0].upper() + name[1:]: cells for name, cells in settings.items()
    }
    if len({*zip(names, *settings.values(), strict=True)}) < len(ranking):
        columns["Folder"] = [standing.folder for standing in ranking]
    if {standing.player_kind for standing in ranking} != {"model"}:
        columns["Played as"] = [words_for("players")[standing.player_kind] for standing in ranking]
    lines = [Line.of("", standing.result, board.task.ranking.style) for standing in ranking]
    results: dict[str, list[str]] = {
        ">Mean": [line.mean for line in lines],
        ">95% interval": [line.interval for line in lines],
        f">Tokens for {TYPICAL_PUSHES} pushes": [
            f"{standing.tokens_needed:,.0f}" if standing.tokens_needed else ""
            for standing in ranking
        ],
        ">Unusable": [
            f"{standing.unusable:.0%}" if standing.unusable else "" for standing in ranking
        ],
        ">Boards fitted": [_fitted(folder.summary) for folder in folders],
        ">Cost each": [
            dollars_text(standing.dollars) if standing.dollars else "" for standing in ranking
        ],
        "Against the next": [standing.against_next or "" for standing in ranking],
    }
    return columns | {heading: cells for heading, cells in results.items() if any(cells)}


def _fitted(summary: Summary) -> str:
    fitted, boards = getattr(summary, "fitted_boards", 0), getattr(summary, "boards", 0)
    return f"{fitted:,} of {boards:,}" if fitted < boards else ""


def legend_names(board: Leaderboard) -> dict[str, str]:
    """By folder: its player, and whatever tells it from the others."""
    settings, names = differing(board.folders), {}
    has_settings = bool(settings.pop("model", None) or settings)
    for row, folder in enumerate(board.folders):
        model = has_settings and settings_of(folder)["model"]
        parts = [f"{name} {cells[row]}" for name, cells in settings.items() if cells[row]]
        parts = [part for part in parts if part not in _DEFAULTS]
        names[str(folder.path)] = ", ".join([model or folder.settings.policy, *parts])
    counts, top = Counter(names.values()), commonpath([it.path.resolve() for it in board.folders])
    return {
        path: name if counts[name] == 1 else f"{name} ({relpath(Path(path).resolve(), top)})"
        for path, name in names.items()
    }


def ranking_chart(board: Leaderboard, names: Mapping[str, str]) -> Chart:
    curves = []
    for standing in board.ranking:
        name, point = names[standing.folder], Point(standing.result, Estimate())
        if (standing.unusable or 0) >= _WORTH_SAYING:
            name += f" ({standing.unusable:.0%} unusable)"
        curves.append(Curve(name, [*names].index(standing.folder), [point]))
    is_any_bound = any(standing.result.mean is None for standing in board.ranking)
    note = "A hollow mark is only a bound, on the side of its arrow." * is_any_bound
    return Chart("ranking", board.task.ranking.axis, None, curves, note)
