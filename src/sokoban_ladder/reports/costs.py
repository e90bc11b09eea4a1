"""This module charts each ranked folder's result against the dollars and tokens that it used."""

from collections import defaultdict
from collections.abc import Iterator

from sokoban_ladder.experiments.leaderboard import Leaderboard
from sokoban_ladder.experiments.names import settings_of
from sokoban_ladder.tasks.display import Axis, Chart, Curve, Point

# The fields of a `Standing` that are charted, each with the format of its axis's ticks.
_TICKS = {"dollars": "${x:,.10g}", "output_tokens": "{x:,.10g}"}


def cost_charts(board: Leaderboard) -> Iterator[Chart]:
    """Yield two charts of a leaderboard's scores: against dollars, and against output tokens."""
    for cost_field in _TICKS:
        yield _cost_chart(board, cost_field)


def _cost_chart(board: Leaderboard, cost_field: str) -> Chart:
    """Return a chart of score against cost, with one point for each player on a leaderboard.

    `cost_field` chooses the cost, and is "dollars" or "output_tokens".
    """
    cost_name = cost_field.replace("_", " ")
    marks = []
    places_by_settings = defaultdict(list)  # the settings leave out the effort
    undrawn = defaultdict(list)  # the players' names, by the reason
    for standing in board.ranking:
        cost = getattr(standing, cost_field)
        result = board.leading_figure(standing)
        if cost is None or result.place is None:
            undrawn[f"Not drawn, with no {cost_name} known"].append(standing.name)
            continue
        if cost == 0:  # a logarithmic axis has no place for it
            undrawn["Not drawn, at no cost"].append(standing.name)
            continue
        is_estimated = cost_field == "dollars" and standing.dollars_estimated
        name = f"{standing.name} (estimated)" if is_estimated else standing.name
        style = board.index_of(standing.folder)
        marks.append(Curve(name, style, points=[Point(cost, result)], line=()))
        settings = settings_of(board.folder_at(standing.folder))
        if settings["model"]:
            places_by_settings[str(settings | {"effort": None})].append((cost, result.place))

    effort_lines = [
        Curve(name="", style="", points=[], line=sorted(places))
        for places in places_by_settings.values()
        if len(places) > 1
    ]
    notes = ["A line joins folders that differ only in effort."] if effort_lines else []
    notes += [f"{reason}: {'; '.join(names)}." for reason, names in undrawn.items()]
    label = f"{cost_name} for each {board.task.unit}"
    return Chart(
        name=f"by-{cost_name.replace(' ', '-')}-used",
        x=Axis(label, tick=_TICKS[cost_field], is_logarithmic=True),
        y=board.axis,
        curves=marks + effort_lines,
        note=" ".join(notes),
    )
