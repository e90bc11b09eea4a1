"""This module charts each ranked folder's result against the dollars and tokens that it used."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sokoban_ladder.common.text import counted
from sokoban_ladder.experiments.leaderboard import Leaderboard
from sokoban_ladder.experiments.names import settings_of, text_of
from sokoban_ladder.experiments.standings import Standing
from sokoban_ladder.experiments.takeaway import best_buys
from sokoban_ladder.reports.grouping import Grouping, effort_order, in_few_panels
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.display import Axis, Chart, Curve, Point

# The fields of a `Standing` that are charted, each with the format of its axis's ticks.
_TICKS = {"dollars": "${x:,.10g}", "output_tokens": "{x:,.10g}"}
_MOST_NAMED = 4  # a note on more players than this only counts them
_SMALLEST_MARK = 1.8  # the areas of the marks for the least effort and for the most
_LARGEST_MARK = 8


def cost_charts(board: Leaderboard, grouping: Grouping) -> Iterator[Chart]:
    """Yield two charts of a leaderboard's scores: against dollars, and against output tokens."""
    for cost_field in _TICKS:
        yield _cost_chart(board, grouping, cost_field)


def _cost_chart(board: Leaderboard, grouping: Grouping, cost_field: str) -> Chart:
    """Return a chart of score against cost, with one point for each player on a leaderboard.

    `cost_field` chooses the cost, and is "dollars" or "output_tokens".
    """
    cost_name = cost_field.replace("_", " ")
    in_dollars = cost_field == "dollars"
    buys = {standing.folder for standing in best_buys(board)} if in_dollars else set()
    marks = {}  # by their folders' paths
    remarks = defaultdict(list)  # the players, by what is said of them
    for standing in board.ranking:
        cost = getattr(standing, cost_field)
        result = board.leading_figure(standing)
        is_estimated = in_dollars and standing.dollars_estimated
        if cost is None or (is_estimated and not cost):
            remarks[f"Not drawn, with no {cost_name} known"].append(standing)
        elif result.place is None:
            remarks["Not drawn, with no result"].append(standing)
        elif cost == 0:  # a logarithmic axis has no place for it
            remarks["Not drawn, at no cost"].append(standing)
        else:
            number = board.index_of(standing.folder)
            place = grouping.places[number]
            label = str(standing.rank) if standing.folder in buys else ""
            point = Point(cost, result, size=_size_of(place.effort, grouping), label=label)
            name = f"{standing.name} (estimated)" if is_estimated else standing.name
            style = grouping.style_of(number)
            marks[standing.folder] = Curve(name, style, [point], line=(), panel=place.others)
            if is_estimated:
                remarks["Drawn at an estimated cost"].append(standing)

    lines = list(_effort_lines(board, marks))
    # The panels that hold a best buy are the last to be left out.
    in_order = sorted(marks, key=lambda path: path not in buys)
    curves, panels_note = in_few_panels([*(marks[path] for path in in_order), *lines])
    notes = ["A ring marks a best buy, with its rank."] if buys & marks.keys() else []
    if lines:
        notes.append("A line joins folders that differ only in effort.")
    notes += [f"{remark}: {_named(standings)}." for remark, standings in remarks.items()]
    return Chart(
        name=f"by-{cost_name.replace(' ', '-')}-used",
        x=Axis(
            f"{cost_name} for each {board.task.unit}", tick=_TICKS[cost_field], is_logarithmic=True
        ),
        y=board.axis,
        curves=sorted(curves, key=lambda curve: curve.panel),
        note=" ".join([*notes, panels_note]).strip(),
        legend=_legend(grouping, curves),
    )


def _size_of(effort: str, grouping: Grouping) -> float:
    """Return the area of a folder's mark, which grows with its effort."""
    if not effort:
        return (_SMALLEST_MARK + _LARGEST_MARK) / 2
    share = grouping.efforts.index(effort) / (len(grouping.efforts) - 1)
    return _SMALLEST_MARK + share * (_LARGEST_MARK - _SMALLEST_MARK)


def _effort_lines(board: Leaderboard, marks: dict[str, Curve]) -> Iterator[Curve]:
    """Yield a line through each set of `marks` whose folders differ only in effort."""
    groups = defaultdict[str, dict[str, Curve]](dict)
    for path, mark in marks.items():
        settings = settings_of(board.folder_at(path))
        if settings["model"]:
            others = str(settings | {"effort": None, "maxTokens": None}) + mark.panel
            groups[others].setdefault(text_of(settings["effort"]), mark)
    for by_effort in groups.values():
        if len(by_effort) < 2:
            continue
        first, *_ = joined = [by_effort[effort] for effort in sorted(by_effort, key=effort_order)]
        points = [mark.points[0] for mark in joined]
        line = [
            (point.x, point.y.place or 0) for point in points if not isinstance(point.x, Estimate)
        ]
        style = first.style if all(mark.style == first.style for mark in joined) else ""
        yield Curve(name="", style=style, points=[], line=line, panel=first.panel)


def _legend(grouping: Grouping, curves: Sequence[Curve]) -> list[Curve]:
    """Return a legend's entries for the colours of the `curves`, and for the sizes of marks."""

    def grey(name: str, effort: str) -> Curve:
        sample = Point(0, Estimate(), size=_size_of(effort, grouping))
        return Curve(name, style="", points=[sample], line=())

    entries = grouping.legend(curves)
    if any(curve.points and curve.style == "" for curve in curves):
        entries.append(grey("the others", effort=""))
    return entries + [grey(effort, effort) for effort in grouping.efforts]


def _named(standings: Sequence[Standing]) -> str:
    if len(standings) > _MOST_NAMED:
        return counted(len(standings), "player")
    return "; ".join(standing.name for standing in standings)
