"""Charts of what each folder of a ranking earned against what it used."""

from collections.abc import Callable, Iterator

from sokoban_ladder.experiments.leaderboard import Leaderboard
from sokoban_ladder.tasks.display import Axis, Chart, Curve, Point
from sokoban_ladder.tasks.summary import Summary

_USES: dict[str, tuple[str, Callable[[Summary], float | None]]] = {
    "dollars": ("g", lambda it: it.dollars),
    "output tokens": (",.0f", lambda it: it.output_tokens),
}


def cost_charts(board: Leaderboard) -> Iterator[Chart]:
    """One model's folders, such as those at several efforts, are joined in a curve."""
    task, results = board.task, {it.folder: it.result for it in board.ranking}
    for name, (style, used_by) in _USES.items():
        curves: dict[str, Curve] = {}
        for number, folder in enumerate(board.folders):
            model, result = folder.settings.model, results[str(folder.path)]
            if (used := used_by(folder.summary)) and result.place is not None:
                player = model.name if model else folder.settings.policy
                label = (model and model.effort) or folder.path.name
                point = Point(used / len(folder.results), result, label, is_labelled=True)
                curves.setdefault(player, Curve(player, number, [])).points.append(point)
        if points := [point for it in curves.values() for point in it.points]:
            ends = [end for it in points for end in (it.y.low, it.y.high) if end is not None]
            yield Chart(
                Axis.logarithmic(f"{name} for each {task.unit}", [it.x for it in points], style),
                Axis.linear(task.ranking.words, [0, *ends]),
                [
                    it._replace(points=sorted(it.points, key=lambda p: p.x))
                    for it in curves.values()
                ],
            )
