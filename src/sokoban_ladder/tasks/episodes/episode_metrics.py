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
from sokoban_ladder.common.text import counted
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
    fullest,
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
    """Return a function that takes an episode's row of results and sums `count` over its levels.

    The returned function passes any further arguments on, so `f(row, group)` is the sum of
    `count(level, group)`.
    """
    return lambda row, *group: sum(count(level, *group) for level in row.levels)


_LEVEL_COUNT = _summed_over_levels(lambda *_: 1)
_JUDGED_PUSHES = _summed_over_levels(lambda level: level.best + level.slow + level.fatal)


def _heaviest_level(results: ResultSet) -> float:
    """Return the points for solving one level of the hardest difficulty tier in `results`."""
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
    """Return the share of levels solved in each of the `groups`.

    `belongs(level, group)` says whether a level is in a group, and `solved(level)` whether it was
    solved.
    """
    return shares(
        results,
        groups,
        count=_summed_over_levels(lambda level, group: belongs(level, group) and solved(level)),
        out_of=_summed_over_levels(belongs),
    )


def _by_tier(results: ResultSet) -> dict[Tier, Share]:
    """Return the share of levels solved in each tier of difficulty."""
    return _solve_rates(
        results, Tier, belongs=lambda level, tier: level.tier is tier, solved=_SOLVED
    )


def _by_pushes(results: ResultSet, solved: Value = _SOLVED) -> dict[str, Share]:
    """Return the share of levels solved, grouped by the fewest pushes that solve a level.

    The keys are ranges of pushes, such as "6-8". `solved(level)` says whether a level was solved.
    """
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
    """Return a metric for the mean number of tokens that an episode used.

    `tokens(usage)` picks the count to average, such as the input tokens. The mean is unknown unless
    every reply has an exact count. A summary stores it in the field `key`, and reports call it
    `title`.
    """

    def mean_tokens(results: ResultSet) -> Estimate:
        if not results.have_exact_tokens:
            return Estimate()
        return mean_of([tokens(result.usage) for result in results])

    def to_lines(estimate: Estimate) -> list[Line]:
        return [Line.of(title, estimate, WHOLE)] if estimate.mean else []

    return Figure(key, mean_tokens, to_lines=to_lines, is_detail=True)


class BaselineFigures(Record):
    """`BaselineFigures` holds a scripted player's mean score and its share of levels solved.

    It plays the same levels as the player that is being evaluated, to give a scale for comparison.
    """

    score: Estimate
    solve_rate: Share
    solve_rate_by_opt_pushes: dict[str, Share]


class EpisodesSummary(Summary):
    """An `EpisodesSummary` holds a player's overall results on whole episodes, such as its score.

    It has a field for the value of each metric in this module's `METRICS`.
    """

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
    """Return the scores and solve rates of three scripted players, by name, for comparison.

    They cover only the episodes that the evaluated player finished.
    """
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
    """Return a function that formats one statistic, such as the score, of the scripted players.

    The function takes a summary of results, which includes scripted players for comparison. `key`
    names the statistic, and `style` is the format for its numbers.
    """

    def text(summary: EpisodesSummary) -> str:
        estimates = {name: getattr(figures, key) for name, figures in summary.baselines.items()}
        return means_text(estimates, style)

    return text


def _chart(folders: Sequence[tuple[str, EpisodesSummary]]) -> Chart:
    """Return a chart of the share of levels solved (y) by the pushes that a level needs (x).

    `folders` has the name and summary of each folder of results, and each gets a curve. The
    scripted baselines in the largest folder get curves too.
    """
    series = [
        BandedSeries(name, style=number, by_band=summary.solve_rate_by_opt_pushes)
        for number, (name, summary) in enumerate(folders)
    ]
    largest = fullest(folders, size=lambda summary: summary.episodes)
    series += [
        BandedSeries(name, style=name, by_band=figures.solve_rate_by_opt_pushes)
        for name, figures in largest.baselines.items()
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
        """Return how many more points the candidate player earned here than the baseline player."""
        return self.candidate.points - self.baseline.points


@dataclass(frozen=True)
class _LargestDifferences(Metric[EpisodesSummary]):
    """This metric lists the ten levels on which two players' points differ most."""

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


def _headline(summary: EpisodesSummary) -> str:
    """Return a sentence on how many levels a player solved, and how near to perfect it scored."""
    solved = summary.solve_rate
    share = summary.perfect_share.mean
    if share is None or not solved.of:
        return ""
    return (
        f"It solved {solved.count:,.0f} of {counted(solved.of, 'level')},"
        f" and earned {share:{PERCENT}} of a perfect score."
    )


_SCORE = Ranking[EpisodesSummary](
    key="score",
    title="Score",
    value=attrgetter("score"),
    words="mean score",
    style=WHOLE,
    beside=_baselines_text("score", WHOLE),
    headline=_headline,
    meaning="An episode is a ladder of levels, and a harder level earns more.",
    references=lambda summary: {name: each.score for name, each in summary.baselines.items()},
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
