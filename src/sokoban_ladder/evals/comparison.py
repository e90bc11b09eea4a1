"""Compare evaluations on the episodes that they share."""

import heapq
from collections.abc import Iterator
from statistics import fmean
from typing import Literal

from sokoban_ladder.analysis.summary import LevelSummary
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.records import Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.evals import metrics
from sokoban_ladder.evals.figures import ceiling_of
from sokoban_ladder.evals.folder import Folder
from sokoban_ladder.evals.intervals import Estimate, episodes_to_tell, linearized, mean_of
from sokoban_ladder.evals.metrics import Column, Metric
from sokoban_ladder.evals.records import Scored
from sokoban_ladder.evals.wording import PERCENT, POINTS, Line, line
from sokoban_ladder.game.history import Outcome
from sokoban_ladder.game.score import WEIGHT_POINTS, Score

_LEVELS_LISTED = 10


class LevelDifference(Record):
    episode: str
    name: str
    level: int
    points: int
    baseline: LevelSummary
    candidate: LevelSummary


class Comparison(Record):
    """Two evaluations side by side. A difference is the candidate's figure less the baseline's."""

    baseline: str
    candidate: str
    pairs: int
    unpaired: int
    errors: int
    verdict: Literal["better", "worse", "cannot tell"]
    seeds_to_tell: int | None
    score: Estimate
    solve_rate: Estimate
    best_share: Estimate
    safe_share: Estimate
    partings: list[LevelDifference]

    @property
    def sentence(self) -> str:
        if self.verdict != "cannot tell":
            return f"{self.candidate} is {self.verdict} than {self.baseline}."
        start = f"{self.candidate} against {self.baseline}: cannot tell."
        if self.seeds_to_tell is None:
            return (
                f"{start} {'Their mean scores are the same.' if self.pairs > 1 else 'Play more.'}"
            )
        return (
            f"{start} A difference of this size takes about {self.seeds_to_tell:,} episodes each."
        )

    @property
    def basis(self) -> str:
        errors = counted(self.errors, "error")
        return f"{counted(self.pairs, 'pair')}; {self.unpaired:,} unpaired and {errors} left out"

    @property
    def lines(self) -> list[Line]:
        return [
            line("Score", self.score, f"+{POINTS}"),
            line("Levels solved", self.solve_rate, f"+{PERCENT}"),
            line("Best pushes", self.best_share, f"+{PERCENT}"),
            line("Safe pushes", self.safe_share, f"+{PERCENT}"),
        ]


def compare(baseline: Folder, candidate: Folder) -> Comparison:
    variants = baseline.settings().variant, candidate.settings().variant
    if variants[0] != variants[1]:
        raise InputError(
            f"{baseline.path} played variant {variants[0]} and {candidate.path} played"
            f" {variants[1]}, so their episodes do not pair"
        )
    before, after = baseline.sample, candidate.sample
    shared = set(after.keys)
    if not (keys := [key for key in before.keys if key in shared]):
        raise InputError(f"{baseline.path} and {candidate.path} have no scored episode in common")
    errors = before.errors.keys() | after.errors.keys()
    unpaired = len(shared.symmetric_difference(before.keys) - errors)

    def share_difference(metric: Metric) -> Estimate:
        return _share_difference(before.among(metric, keys), after.among(metric, keys))

    olds, news = (sample.among(metrics.SCORE, keys).counts for sample in (before, after))
    differences = [new - old for old, new in zip(olds, news, strict=True)]
    score = mean_of(differences, -ceiling_of(before), ceiling_of(before), WEIGHT_POINTS)
    verdict = verdict_on(score)
    apart = (it for key in keys for it in _differences(baseline.record(key), candidate.record(key)))
    return Comparison(
        baseline=str(baseline.path),
        candidate=str(candidate.path),
        pairs=len(keys),
        unpaired=unpaired,
        errors=len(errors),
        verdict=verdict,
        seeds_to_tell=episodes_to_tell(differences, WEIGHT_POINTS)
        if verdict == "cannot tell"
        else None,
        score=score,
        solve_rate=share_difference(metrics.SOLVED.overall),
        best_share=share_difference(metrics.BEST),
        safe_share=share_difference(metrics.SAFE),
        partings=heapq.nlargest(_LEVELS_LISTED, apart, lambda it: abs(it.points)),
    )


def verdict_on(difference: Estimate) -> Literal["better", "worse", "cannot tell"]:
    if (difference.low or 0) > 0:
        return "better"
    return "worse" if (difference.high or 0) < 0 else "cannot tell"


def _share_difference(before: Column, after: Column) -> Estimate:
    olds, news = linearized(*before), linearized(*after)
    if not olds or not news:
        return Estimate()
    one_more = 1 / min(fmean(before.totals), fmean(after.totals))
    return mean_of([new - old for old, new in zip(olds, news, strict=True)], -1, 1, one_more)


def _differences(old: object, new: object) -> Iterator[LevelDifference]:
    assert isinstance(old, Scored) and isinstance(new, Scored)
    for index, (was, now) in enumerate(zip(old.analysis.levels, new.analysis.levels, strict=True)):
        if points := _points(new, index) - _points(old, index):
            yield LevelDifference(
                episode=old.key,
                name=old.name,
                level=index + 1,
                points=points,
                baseline=was,
                candidate=now,
            )


def _points(record: Scored, index: int) -> int:
    level, results = record.analysis.levels[index], record.results
    solved = level.outcome is Outcome.SOLVED
    saved = results.step_budget - level.moves
    return Score(
        solved * level.tier.weight, results.level_boxes_placed[index], solved * saved
    ).total
