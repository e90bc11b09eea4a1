"""An evaluation's metrics, and the levels on which two evaluations part most."""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean
from typing import Any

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
    Banded,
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
from sokoban_ladder.tasks.result_set import ResultSet, Value
from sokoban_ladder.tasks.summary import Summary

_BANDS = bands(1, 6, 9, 13, 18, 23, 29, 35)  # halves of the tiers' bands, and what lies outside
_LEVELS_LISTED = 10
_SOLVED = attrgetter("solved")
_PERFECT = attrgetter("perfect_score")


def _of_levels(count: Callable[..., float]) -> Callable[..., float]:
    return lambda row, *group: sum(count(level, *group) for level in row.levels)


_LEVELS = _of_levels(lambda *_: 1)
_JUDGED = _of_levels(lambda level: level.best + level.slow + level.fatal)


def _heaviest_level(results: ResultSet) -> float:
    weights = (level.tier.weight for result in results for level in result.row.levels)
    return max(weights, default=1) * WEIGHT_POINTS


def _perfect_share(results: ResultSet) -> Estimate:
    perfect = fmean(results.means(_PERFECT) or [1])
    step = _heaviest_level(results) / perfect

    def had_the_missing_earned(score: float | None) -> Estimate:
        scores = results.sums(_SCORE.value, missing=score)
        perfects = results.sums(_PERFECT, missing=None if score is None else perfect)
        return mean_of(linearized(scores, perfects), 0, 1, step)

    return widened(*map(had_the_missing_earned, (None, 0, perfect)))


def _solved_in(
    results: ResultSet, groups: Sequence[Any], holds: Callable[[LevelRow, Any], bool], solved: Value
) -> dict[Any, Share]:
    count = _of_levels(lambda level, group: holds(level, group) and solved(level))
    return shares(results, groups, count, _of_levels(holds))


def _by_tier(results: ResultSet) -> dict[Tier, Share]:
    return _solved_in(results, [*Tier], lambda level, tier: level.tier is tier, _SOLVED)


def _by_pushes(results: ResultSet, solved: Value = _SOLVED) -> dict[str, Share]:
    return _solved_in(
        results, [*_BANDS], lambda level, band: level.opt_pushes in _BANDS[band], solved
    )


def _causes(results: ResultSet) -> dict[Cause, Share]:
    return shares(results, Cause, _of_levels(lambda level, cause: level.cause is cause), _LEVELS)


def _cause_lines(causes: dict[Cause, Share]) -> list[Line]:
    seen = {cause: share for cause, share in causes.items() if share.count}
    return share_lines(lambda cause: f"Lost: {cause.words}")(seen)


def _tokens(key: str, title: str, tokens: Value) -> "Figure[EpisodesSummary]":
    def figure(results: ResultSet) -> Estimate:
        return mean_of([tokens(result.usage) for result in results] if results.are_counted else [])

    return Figure(
        key,
        figure,
        lambda found: [Line.of(title, found, WHOLE)] if found.mean else [],
        is_detail=True,
    )


class BaselineFigures(Record):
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
    results = ResultSet(results)  # the player's missing answers are not the baselines'
    return {
        name: BaselineFigures(
            score=_SCORE.mean_of(results, attrgetter(f"{name}_score")),
            solve_rate=results.share(_of_levels(attrgetter(f"{name}_solved")), _LEVELS),
            solve_rate_by_opt_pushes=_by_pushes(results, attrgetter(f"{name}_solved")),
        )
        for name in ("straight", "pusher", "optimal")
    }


def _of_baselines(key: str, style: str) -> Words[EpisodesSummary]:
    return lambda summary: means_text(
        {name: getattr(figures, key) for name, figures in summary.baselines.items()}, style
    )


def _chart(folders: Sequence[tuple[str, EpisodesSummary]]) -> Chart:
    series: list[Banded] = [
        (name, number, summary.solve_rate_by_opt_pushes)
        for number, (name, summary) in enumerate(folders)
    ]
    baselines = folders[0][1].baselines.items()
    series += [(name, name, figures.solve_rate_by_opt_pushes) for name, figures in baselines]
    solved = share_axis("levels solved")
    return Chart.by_bands("fewest pushes that solve the level", _BANDS, solved, series)


class LevelDifference(Record):
    episode: str
    name: str
    level: int
    points: int
    baseline: LevelAnalysis
    candidate: LevelAnalysis
    ticks: tuple[int, int]  # where to open the two replays


@dataclass(frozen=True)
class _Partings(Metric[EpisodesSummary]):
    """This metric finds the levels on which two evaluations differ most."""

    has_figure = False

    def contrast(self, before: ResultSet, after: ResultSet) -> list[LevelDifference]:
        apart = [
            (result, old, new)
            for result, other in zip(before, after, strict=True)
            for old, new in zip(result.row.levels, other.row.levels, strict=True)
            if new.points != old.points
        ]
        widest = heapq.nlargest(
            _LEVELS_LISTED,
            apart,
            lambda pair: (abs(pair[2].points - pair[1].points), -pair[1].level),
        )
        return [
            LevelDifference(
                episode=str(result.id),
                name=result.name,
                level=old.level,
                points=new.points - old.points,
                baseline=before.record(result.id).analysis.levels[old.level - 1],
                candidate=after.record(result.id).analysis.levels[old.level - 1],
                ticks=(old.tick_to_see, new.tick_to_see),
            )
            for result, old, new in widest
        ]


_SCORE = Ranking[EpisodesSummary](
    key="score",
    title="Score",
    value=attrgetter("score"),
    words="mean score",
    style=WHOLE,
    beside=_of_baselines("score", WHOLE),
    most=_PERFECT,
    step=_heaviest_level,
    axis=Axis("score, in millions of points", (0,), "{millions:g}"),
)
METRICS: Metrics[EpisodesSummary] = (
    _SCORE,
    Figure("episodes", len),
    Figure("perfect_share", _perfect_share, lambda share: [Line.of("Share of perfect", share)]),
    ShareOf("win_rate", "Win rate", attrgetter("win")),
    ShareOf(
        *("solve_rate", "Levels solved", _of_levels(_SOLVED), _LEVELS),
        beside=_of_baselines("solve_rate", PERCENT),
        is_contrasted=True,
    ),
    Figure("solve_rate_by_tier", _by_tier, share_lines("Solved: {}".format)),
    Figure("solve_rate_by_opt_pushes", _by_pushes, chart=_chart),
    ShareOf("best_share", "Best pushes", attrgetter("best"), _JUDGED, is_contrasted=True),
    ShareOf(
        "best_share_by_chance", "Best by chance", _of_levels(attrgetter("best_by_chance")), _JUDGED
    ),
    ShareOf(
        "safe_share", "Safe pushes", lambda row: row.best + row.slow, _JUDGED, is_contrasted=True
    ),
    ShareOf(
        "safe_share_by_chance", "Safe by chance", _of_levels(attrgetter("safe_by_chance")), _JUDGED
    ),
    Figure("causes", _causes, _cause_lines, is_detail=True),
    _tokens("input_tokens_per_episode", "Input tokens an episode", attrgetter("input_tokens")),
    _tokens(
        "output_tokens_per_episode", "Output tokens an episode", attrgetter("charged_output_tokens")
    ),
    Figure("baselines", _baselines),
    _Partings("partings"),
)
