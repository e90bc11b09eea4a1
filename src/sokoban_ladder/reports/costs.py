"""Charts of what each folder of a ranking earned against what it used."""

from collections import defaultdict
from collections.abc import Iterator

from sokoban_ladder.experiments.leaderboard import Leaderboard
from sokoban_ladder.experiments.names import settings_of
from sokoban_ladder.tasks.display import Axis, Chart, Curve, Point

_TICKS = {"dollars": "${x:,.10g}", "output_tokens": "{x:,.10g}"}


def cost_charts(board: Leaderboard) -> Iterator[Chart]:
    for use, tick in _TICKS.items():
        words = use.replace("_", " ")
        curves = []
        efforts = defaultdict(list)
        remarks = defaultdict(list)  # the names of which each is true
        for standing in board.ranking:
            used, result = getattr(standing, use), board.leading_figure(standing)
            if used is None or result.place is None:
                remarks[f"Not drawn, with no {words} known"].append(standing.name)
                continue
            if used == 0:  # a logarithmic axis has no place for it
                remarks["Not drawn, at no cost"].append(standing.name)
                continue
            is_estimated = use == "dollars" and standing.dollars_estimated
            name = f"{standing.name} (estimated)" if is_estimated else standing.name
            number = [*board.names].index(standing.folder)
            curves.append(Curve(name, number, [Point(used, result)], ()))
            if (settings := settings_of(board.folder_at(standing.folder)))["model"]:
                efforts[str(settings | {"effort": None})].append((used, result.place))
        lines = [Curve("", "", [], sorted(line)) for line in efforts.values() if len(line) > 1]
        notes = ["A line joins folders that differ only in effort."] if lines else []
        notes += [f"{remark}: {'; '.join(names)}." for remark, names in remarks.items()]
        x = Axis(f"{words} for each {board.task.unit}", (), tick, is_logarithmic=True)
        name = f"by-{words.replace(' ', '-')}-used"
        yield Chart(name, x, board.axis, curves + lines, " ".join(notes))
