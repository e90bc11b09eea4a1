"""Charts of what each folder of a ranking earned against what it used."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from sokoban_ladder.experiments.leaderboard import Leaderboard
from sokoban_ladder.experiments.study import settings_of
from sokoban_ladder.tasks.display import Axis, Chart, Curve, Point

_TICKS = {"dollars": "${x:,.10g}", "output_tokens": "{x:,.10g}"}


def cost_charts(board: Leaderboard, names: Mapping[str, str]) -> Iterator[Chart]:
    """`names` are by folder, in the folders' order."""
    for use, tick in _TICKS.items():
        curves, missing, words = list[Curve](), [], use.replace("_", " ")
        efforts = defaultdict(list)
        for standing in board.ranking:
            name, result = names[standing.folder], standing.result
            if not (used := getattr(standing, use)) or result.place is None:
                missing.append(name)
                continue
            curves.append(Curve(name, [*names].index(standing.folder), [Point(used, result)], ()))
            if (settings := settings_of(board.folder_at(standing.folder)))["model"]:
                efforts[str(settings | {"effort": None})].append((used, result.place))
        lines = [Curve("", "", [], sorted(line)) for line in efforts.values() if len(line) > 1]
        notes = ["A line joins folders that differ only in effort."] * bool(lines)
        if missing:
            notes.append(f"Not drawn, with no {words} known: {'; '.join(missing)}.")
        x = Axis(f"{words} for each {board.task.unit}", (), tick, is_logarithmic=True)
        name = f"by-{words.replace(' ', '-')}-used"
        yield Chart(name, x, board.task.ranking.axis, curves + lines, " ".join(notes))
