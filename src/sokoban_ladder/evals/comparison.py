"""Two folders side by side, on the tasks that both have played."""

import heapq
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any, Literal, TypeAlias

from sokoban_ladder.analysis.summary import LevelSummary
from sokoban_ladder.common.records import Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.evals import metrics
from sokoban_ladder.evals.episodes import Scored
from sokoban_ladder.evals.intervals import (
    ALPHA,
    Estimate,
    linearized,
    mean_of,
    range_to_tell,
    tasks_to_tell,
)
from sokoban_ladder.evals.sample import Column, Metric, Sample

Verdict: TypeAlias = Literal["better", "worse", "cannot tell"]
_LEVELS_LISTED = 10


class LevelDifference(Record):
    episode: str
    name: str
    level: int
    points: int
    baseline: LevelSummary
    candidate: LevelSummary
    ticks: tuple[int, int]  # where to open the two replays


class Comparison(Record):
    """A verdict on one `figure`. A difference is the candidate's less the baseline's."""

    baseline: str
    candidate: str
    pairs: int
    unpaired: int
    errors: int
    figure: Literal["score", "points"]
    difference: Estimate  # at the level that the number of verdicts calls for
    verdict: Verdict
    needed: tuple[int, int | None] | None
    seeds_to_tell: int | None
    score: Estimate | None = None
    solve_rate: Estimate | None = None
    best_share: Estimate | None = None
    safe_share: Estimate | None = None
    partings: list[LevelDifference]

    @property
    def sentence(self) -> str:
        figure = "mean score" if self.figure == "score" else "mean exam points"
        if self.needed is None:
            return f"{self.candidate} is {self.verdict} than {self.baseline} in {figure}."
        (least, most), unit = self.needed, "episodes" if self.figure == "score" else "puzzles"
        size = f"{least:,} {unit} each or many more, since they may be equal"
        if most is not None:
            size = f"{least:,} to {most:,} {unit} each"
        cheaper = " `sokoban exam` needs far fewer requests." * (self.figure == "score")
        start = f"{self.candidate} against {self.baseline}: cannot tell by {figure}."
        return f"{start} That would take {size}.{cheaper}"

    @property
    def basis(self) -> str:
        errors = counted(self.errors, "error")
        return f"{counted(self.pairs, 'pair')}; {self.unpaired:,} unpaired and {errors} left out"


def compare(
    before: Sample, after: Sample, alpha: float = ALPHA, keys: Sequence[str] | None = None
) -> Comparison:
    """The paired comparison of two samples that share a task, on all such or on `keys`."""
    theirs = set(after.keys)
    keys = keys or [key for key in before.keys if key in theirs]
    errors = before.errors.keys() | after.errors.keys()
    scale = metrics.scale_of(before, keys)
    olds, news = (sample.among(scale.metric, keys).counts for sample in (before, after))
    differences = [new - old for old, new in zip(olds, news, strict=True)]
    widest = scale.most - scale.least
    difference = mean_of(differences, -widest, widest, scale.step, alpha)
    verdict = verdict_on(difference)
    is_open = verdict == "cannot tell"
    return Comparison(
        baseline=str(before.folder.path),
        candidate=str(after.folder.path),
        pairs=len(keys),
        unpaired=len(theirs.symmetric_difference(before.keys) - errors),
        errors=len(errors),
        figure=scale.figure,
        difference=difference,
        verdict=verdict,
        needed=range_to_tell(differences, scale.step, alpha) if is_open else None,
        seeds_to_tell=tasks_to_tell(differences, scale.step, alpha) if is_open else None,
        **(
            {"partings": []}
            if scale.figure == "points"
            else _of_episodes(before, after, keys, difference)
        ),
    )


def verdict_on(difference: Estimate) -> Verdict:
    if (difference.low or 0) > 0:
        return "better"
    return "worse" if (difference.high or 0) < 0 else "cannot tell"


def _of_episodes(
    before: Sample, after: Sample, keys: Sequence[str], score: Estimate
) -> dict[str, Any]:
    def share(metric: Metric[Scored]) -> Estimate:
        return _share_difference(before.among(metric, keys), after.among(metric, keys))

    def apart(key: str) -> Iterator[tuple[int, str, int]]:
        points = zip(before.level_points[key], after.level_points[key], strict=True)
        return ((new - old, key, index) for index, (old, new) in enumerate(points) if new != old)

    largest = heapq.nlargest(
        _LEVELS_LISTED, (it for key in keys for it in apart(key)), lambda it: abs(it[0])
    )
    return {
        "score": score,
        "solve_rate": share(metrics.SOLVED.overall),
        "best_share": share(metrics.BEST),
        "safe_share": share(metrics.SAFE),
        "partings": [_level_difference(before, after, *it) for it in largest],
    }


def _share_difference(before: Column, after: Column) -> Estimate:
    olds, news = linearized(*before), linearized(*after)
    if not olds or not news:
        return Estimate()
    one_more = 1 / min(fmean(before.totals), fmean(after.totals))
    return mean_of([new - old for old, new in zip(olds, news, strict=True)], -1, 1, one_more)


def _level_difference(
    before: Sample, after: Sample, points: int, key: str, index: int
) -> LevelDifference:
    old, new = before.folder.record(key), after.folder.record(key)
    assert isinstance(old, Scored) and isinstance(new, Scored)
    return LevelDifference(
        episode=key,
        name=old.name,
        level=index + 1,
        points=points,
        baseline=old.analysis.levels[index],
        candidate=new.analysis.levels[index],
        ticks=(old.tick_to_see(index), new.tick_to_see(index)),
    )
