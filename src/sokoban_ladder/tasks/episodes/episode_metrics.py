"""This module holds an evaluation's metrics, and the summary that stores their figures."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean
from typing import Any, NamedTuple

from sokoban_ladder.analysis.causes import Cause
from sokoban_ladder.analysis.episode_analysis import LevelAnalysis
from sokoban_ladder.common.record import Record
from sokoban_ladder.game.score import WEIGHT_POINTS
from sokoban_ladder.rules.level import Tier
from sokoban_ladder.stats.intervals import Estimate, Share, linearized, mean_of, widened
from sokoban_ladder.tasks.display import (
    PERCENT,
    WHOLE,
    Axis,
    BandedSeries,
    Chart,
    Line,
    bands,
    means_text,
    share_axis,
)
from sokoban_ladder.tasks.episodes.episode_record import LevelRow
from sokoban_ladder.tasks.metrics import (
    Figure,
    Metric,
    Metrics,
    Ranking,
    ShareOf,
    Words,
    share_lines,
    shares,
)
from sokoban_ladder.tasks.result_set import Result, ResultSet, Value
from sokoban_ladder.tasks.summary import Summary

_BANDS = bands(1, 6, 9, 13, 18, 23, 29, 35)  # halves of the tiers' bands, and what lies outside
_LEVELS_LISTED = 10
_SOLVED = attrgetter("solved")
_PERFECT_SCORE = attrgetter("perfect_score")


def _summed_over_levels(count: Callable[..., float]) -> Callable[..., float]:
    """Return a function that sums `count(level)` over the levels of an episode's row.

    Any further argument of that function, such as a tier, is passed on to `count`.
    """
    return lambda row, *group: sum(count(level, *group) for level in row.levels)


_LEVEL_COUNT = _summed_over_levels(lambda *_: 1)
_JUDGED_PUSHES = _summed_over_levels(lambda level: level.best + level.slow + level.fatal)


def _heaviest_level(results: ResultSet) -> float:
    """Return the points for solving a level of the highest tier that was played."""
    weights = (level.tier.weight for result in results for level in result.row.levels)
    return max(weights, default=1) * WEIGHT_POINTS


def _perfect_share(results: ResultSet) -> Estimate:
    """Return the total score as a share of what perfect play would have scored."""
    mean_perfect = fmean(results.means(_PERFECT_SCORE) or [1])
    step = _heaviest_level(results) / mean_perfect

    def had_the_missing_earned(score: float | None) -> Estimate:
        scores = results.sums(_SCORE.value, missing=score)
        perfects = results.sums(_PERFECT_SCORE, missing=None if score is None else mean_perfect)
        return mean_of(linearized(scores, perfects), least=0, most=1, step=step)

    return widened(
        seen=had_the_missing_earned(None),
        at_worst=had_the_missing_earned(0),
        at_best=had_the_missing_earned(mean_perfect),
    )


def _solve_rates(
    results: ResultSet,
    groups: Iterable[Any],
    belongs: Callable[[LevelRow, Any], bool],
    solved: Value,
) -> dict[Any, Share]:
    """Return the share of levels solved in each group. `belongs(level, group)` sorts the levels."""
    return shares(
        results,
        groups,
        count=_summed_over_levels(lambda level, group: belongs(level, group) and solved(level)),
        out_of=_summed_over_levels(belongs),
    )


def _by_tier(results: ResultSet) -> dict[Tier, Share]:
    """Return the share of levels solved in each tier."""
    return _solve_rates(
        results, Tier, belongs=lambda level, tier: level.tier is tier, solved=_SOLVED
    )


def _by_pushes(results: ResultSet, solved: Value = _SOLVED) -> dict[str, Share]:
    """Return the share of levels solved in each band of the fewest pushes that solve a level."""
    return _solve_rates(
        results, _BANDS, belongs=lambda level, band: level.opt_pushes in _BANDS[band], solved=solved
    )


def _causes(results: ResultSet) -> dict[Cause, Share]:
    """Return, for each cause of failure, the share of all levels that were lost to it."""
    levels_lost = _summed_over_levels(lambda level, cause: level.cause is cause)
    return shares(results, Cause, count=levels_lost, out_of=_LEVEL_COUNT)


def _cause_lines(causes: dict[Cause, Share]) -> list[Line]:
    """Return a table row for each cause of failure that occurred."""
    return [
        Line.counting(f"Lost: {cause.words}", share)
        for cause, share in causes.items()
        if share.count
    ]


def _tokens_metric(key: str, title: str, tokens: Value) -> "Figure[EpisodesSummary]":
    """Return a metric for the mean of `tokens(usage)`, which is unknown unless counts are exact."""

    def mean_tokens(results: ResultSet) -> Estimate:
        if not results.have_exact_tokens:
            return Estimate()
        return mean_of([tokens(result.usage) for result in results])

    def to_lines(estimate: Estimate) -> list[Line]:
        return [Line.of(title, estimate, WHOLE)] if estimate.mean else []

    return Figure(key, mean_tokens, to_lines=to_lines, is_detail=True)


class BaselineFigures(Record):
    """`BaselineFigures` says how a scripted policy does on the levels of an evaluation."""

    score: Estimate
    solve_rate: Share
    solve_rate_by_opt_pushes: dict[str, Share]


class EpisodesSummary(Summary):
    """An evaluation's summary has one field for each of the `METRICS` below."""

    episodes: int
    score: Estimate
    perfect_share: Estimate
    win_rate: Share
    solve_rate: Share
    solve_rate_by_tier: dict[Tier, Share]
    solve_rate_by_opt_pushes: dict[str, Share]
    best_share: Share
    best_share_by_chance: Share
    safe_share: Share
    safe_share_by_chance: Share
    causes: dict[Cause, Share]
    input_tokens_per_episode: Estimate
    output_tokens_per_episode: Estimate
    baselines: dict[str, BaselineFigures]


def _baselines(results: ResultSet) -> dict[str, BaselineFigures]:
    """Return the figures of each scripted baseline, on the episodes that the player finished."""
    results = ResultSet(results)  # the player's missing answers are not the baselines'
    return {
        name: BaselineFigures(
            score=_SCORE.mean_of(results, attrgetter(f"{name}_score")),
            solve_rate=results.share(
                _summed_over_levels(attrgetter(f"{name}_solved")), _LEVEL_COUNT
            ),
            solve_rate_by_opt_pushes=_by_pushes(results, attrgetter(f"{name}_solved")),
        )
        for name in ("straight", "pusher", "optimal")
    }


def _baselines_text(key: str, style: str) -> Words[EpisodesSummary]:
    """Return a function that lists each baseline's figure called `key`, such as its score."""

    def text(summary: EpisodesSummary) -> str:
        estimates = {name: getattr(figures, key) for name, figures in summary.baselines.items()}
        return means_text(estimates, style)

    return text


def _chart(folders: Sequence[tuple[str, EpisodesSummary]]) -> Chart:
    """Return the chart of levels solved by length, for each folder and the first's baselines."""
    series = [
        BandedSeries(name, style=number, by_band=summary.solve_rate_by_opt_pushes)
        for number, (name, summary) in enumerate(folders)
    ]
    _, first = folders[0]
    series += [
        BandedSeries(name, style=name, by_band=figures.solve_rate_by_opt_pushes)
        for name, figures in first.baselines.items()
    ]
    y = share_axis("levels solved")
    return Chart.by_bands("fewest pushes that solve the level", _BANDS, y=y, series=series)


class LevelDifference(Record):
    """A `LevelDifference` describes one level on which two players earned different points."""

    episode: str
    name: str
    level: int
    points: int  # the candidate's less the baseline's
    baseline: LevelAnalysis
    candidate: LevelAnalysis
    ticks: tuple[int, int]  # where to open the two replays


class _LevelPair(NamedTuple):
    """A `_LevelPair` is one level of an episode, as each of two players played it."""

    episode: Result
    baseline: LevelRow
    candidate: LevelRow

    @property
    def gain(self) -> int:
        """Return the candidate's points less the baseline's."""
        return self.candidate.points - self.baseline.points


@dataclass(frozen=True)
class _LargestDifferences(Metric[EpisodesSummary]):
    """This metric finds the levels on which two evaluations differ most."""

    has_figure = False

    def contrast(self, before: ResultSet, after: ResultSet) -> list[LevelDifference]:
        differing = [
            _LevelPair(episode, baseline=old, candidate=new)
            for episode, other in zip(before, after, strict=True)
            for old, new in zip(episode.row.levels, other.row.levels, strict=True)
            if new.points != old.points
        ]
        largest = heapq.nlargest(
            _LEVELS_LISTED, differing, key=lambda pair: (abs(pair.gain), -pair.baseline.level)
        )
        return [
            LevelDifference(
                episode=str(episode.id),
                name=episode.name,
                level=old.level,
                points=new.points - old.points,
                baseline=before.record(episode.id).analysis.levels[old.level - 1],
                candidate=after.record(episode.id).analysis.levels[old.level - 1],
                ticks=(old.tick_to_see, new.tick_to_see),
            )
            for episode, old, new in largest
        ]


_SCORE = Ranking[EpisodesSummary](
    key="score",
    title="Score",
    value=attrgetter("score"),
    words="mean score",
    style=WHOLE,
    beside=_baselines_text("score", WHOLE),
    most=_PERFECT_SCORE,
    step=_heaviest_level,
    axis=Axis("score, in millions of points", span=(0,), tick="{millions:g}"),
)
METRICS: Metrics[EpisodesSummary] = (
    _SCORE,
    Figure("episodes", len),
    Figure(
        "perfect_share", _perfect_share, to_lines=lambda share: [Line.of("Share of perfect", share)]
    ),
    ShareOf("win_rate", title="Win rate", count=attrgetter("win")),
    ShareOf(
        "solve_rate",
        title="Levels solved",
        count=_summed_over_levels(_SOLVED),
        out_of=_LEVEL_COUNT,
        beside=_baselines_text("solve_rate", PERCENT),
        is_contrasted=True,
    ),
    Figure("solve_rate_by_tier", _by_tier, to_lines=share_lines("Solved: {}".format)),
    Figure("solve_rate_by_opt_pushes", _by_pushes, chart=_chart),
    ShareOf(
        "best_share",
        title="Best pushes",
        count=attrgetter("best"),
        out_of=_JUDGED_PUSHES,
        is_contrasted=True,
    ),
    ShareOf(
        "best_share_by_chance",
        title="Best by chance",
        count=_summed_over_levels(attrgetter("best_by_chance")),
        out_of=_JUDGED_PUSHES,
    ),
    ShareOf(
        "safe_share",
        title="Safe pushes",
        count=lambda row: row.best + row.slow,
        out_of=_JUDGED_PUSHES,
        is_contrasted=True,
    ),
    ShareOf(
        "safe_share_by_chance",
        title="Safe by chance",
        count=_summed_over_levels(attrgetter("safe_by_chance")),
        out_of=_JUDGED_PUSHES,
    ),
    Figure("causes", _causes, to_lines=_cause_lines, is_detail=True),
    _tokens_metric(
        "input_tokens_per_episode",
        title="Input tokens an episode",
        tokens=attrgetter("input_tokens"),
    ),
    _tokens_metric(
        "output_tokens_per_episode",
        title="Output tokens an episode",
        tokens=attrgetter("charged_output_tokens"),
    ),
    Figure("baselines", _baselines),
    _LargestDifferences("partings"),
)
