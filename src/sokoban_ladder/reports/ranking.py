"""A ranking as one table, the same in the terminal and on the page."""

from sokoban_ladder.common.text import words_for
from sokoban_ladder.experiments.leaderboard import Leaderboard
from sokoban_ladder.experiments.study import differing
from sokoban_ladder.models.prices import dollars_text
from sokoban_ladder.tasks.display import Line


def ranking_columns(board: Leaderboard) -> dict[str, list[str]]:
    """Each column by its heading, which starts with ">" if it holds numbers."""
    ranking, by_path = board.ranking, {str(folder.path): folder for folder in board.folders}
    settings = differing([by_path[standing.folder] for standing in ranking])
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
        ">Unusable": [
            f"{standing.unusable:.0%}" if standing.unusable else "" for standing in ranking
        ],
        ">Cost each": [
            dollars_text(standing.dollars) if standing.dollars else "" for standing in ranking
        ],
        "Against the next": [standing.against_next or "" for standing in ranking],
    }
    return columns | {heading: cells for heading, cells in results.items() if any(cells)}
