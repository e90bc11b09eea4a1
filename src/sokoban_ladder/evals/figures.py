"""`summary.json`: a folder's figures, each with its interval."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, Literal, TypeVar

from sokoban_ladder.analysis.causes import Cause
from sokoban_ladder.analysis.diagnosis import Finding
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.records import Record
from sokoban_ladder.common.seeds import spans
from sokoban_ladder.evals import metrics
from sokoban_ladder.evals.intervals import Estimate, Share, linearized, mean_of, share_of
from sokoban_ladder.evals.metrics import SolveRates
from sokoban_ladder.evals.sample import Metric, Sample
from sokoban_ladder.levels.collection import Coverage
from sokoban_ladder.models.prices import Price
from sokoban_ladder.rules.level import Tier

Name = TypeVar("Name")


class FolderFigures(Record):
    """What evaluations and exams share. Total tokens and dollars cover all that was paid."""

    version: Literal[2] = 2
    policy: str
    variant: str
    hide: tuple[str, ...]
    turns: int
    league: bool
    fallback: str | None
    mended: bool
    stale: bool  # written when a command began; it has not yet ended, or was killed
    errors: int
    unfinished: int
    unfinished_numbers: str
    error_causes: dict[str, int]
    fallback_turns: Share
    unusable_replies: dict[Miss, Share]
    requests: int
    total_tokens: int | None
    input_tokens: int | None
    output_tokens: int | None
    thinking_tokens: int | None
    wasted_requests: int
    uncounted_requests: int
    price: Price | None
    dollars: float | None
    latency_ms: Estimate
    diagnosis: list[Finding]


class BaselineFigures(Record):
    score: Estimate
    solve_rate: Share
    solve_rate_by_opt_pushes: dict[str, Share]


class Figures(FolderFigures):
    """An evaluation's figures. They rest on the scored episodes alone, which `episodes` counts."""

    format: Literal["sokoban-ladder/summary"] = "sokoban-ladder/summary"
    collection: Coverage | None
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


class PointsFigures(Record):
    """The mean points of some puzzles, and those of the baselines on the same puzzles."""

    puzzles: int
    points: Estimate
    baselines: dict[str, Estimate]


class ExamFigures(FolderFigures, PointsFigures):
    """An exam's figures. They rest on the graded puzzles alone, which `puzzles` counts."""

    format: Literal["sokoban-ladder/exam-summary"] = "sokoban-ladder/exam-summary"
    seed: int
    by_distance: dict[str, PointsFigures]
    fatal_rate: Share


def headline(sample: Sample, keys: Sequence[str], metric: Metric[Any] | None = None) -> Estimate:
    """The mean of the figure that ranks a folder, or of a baseline's, on some of its tasks."""
    scale = metrics.scale_of(sample, keys)
    values = sample.among(metric or scale.metric, keys).counts
    return mean_of(values, scale.least, scale.most, scale.step)


def _shares(sample: Sample, table: Mapping[Name, Metric[Any]]) -> dict[Name, Share]:
    return {name: it for name, metric in table.items() if (it := share_of(*sample[metric])).of}


def _shared_figures(sample: Sample, stale: bool) -> dict[str, Any]:
    settings, ledger, spent = sample.folder.settings, sample.folder.ledger, sample.usage
    is_counted = spent.tokens or not spent.requests  # an agent's own requests cannot be seen
    numbers = [key.rpartition("-")[2] for key in sample.unfinished if not key.startswith("level-")]
    return {
        "policy": settings.policy,
        "variant": settings.variant,
        "hide": settings.hide,
        "league": bool(settings.model and settings.model.league),
        "turns": settings.turns,
        "fallback": settings.fallback,
        "mended": settings.mended,
        "stale": stale,
        "errors": len(sample.errors),
        "unfinished": len(sample.unfinished),
        "unfinished_numbers": spans(map(int, numbers)),
        "error_causes": Counter(sample.errors.values()),
        "unusable_replies": {
            reason: it for reason, it in _shares(sample, metrics.MISSES).items() if it.count
        },
        "requests": spent.requests,
        "total_tokens": spent.tokens if is_counted else None,
        "input_tokens": spent.input_tokens if is_counted else None,
        "output_tokens": spent.output_tokens if is_counted else None,
        "thinking_tokens": spent.thinking_tokens,
        "wasted_requests": spent.wasted,
        "uncounted_requests": spent.uncounted,
        "price": ledger.price or ledger.listed_price,
        "dollars": spent.dollars(ledger.price),
        "latency_ms": mean_of(linearized(*sample[metrics.LATENCY])),
        "diagnosis": sample.diagnosis.findings,
    }


def figures_of(sample: Sample, stale: bool = False) -> Figures:
    (scores, perfect), step = sample[metrics.SCORE], metrics.scale_of(sample, sample.keys).step

    def share(metric: Metric[Any]) -> Share:
        return share_of(*sample[metric])

    def per_episode(metric: Metric[Any]) -> Estimate:
        return mean_of([count for count, counted in zip(*sample[metric], strict=True) if counted])

    def baseline(score: Estimate, rates: SolveRates) -> BaselineFigures:
        by_band = _shares(sample, rates.by_band)
        return BaselineFigures(
            score=score, solve_rate=share(rates.overall), solve_rate_by_opt_pushes=by_band
        )

    return Figures(
        **_shared_figures(sample, stale),
        collection=sample.folder.ledger.collection,
        episodes=len(sample.keys),
        score=headline(sample, sample.keys),
        perfect_share=mean_of(linearized(scores, perfect), 0, 1, step / fmean(perfect or [1])),
        win_rate=share(metrics.WINS),
        solve_rate=share(metrics.SOLVED.overall),
        solve_rate_by_tier=_shares(sample, metrics.SOLVED.by_tier),
        solve_rate_by_opt_pushes=_shares(sample, metrics.SOLVED.by_band),
        best_share=share(metrics.BEST),
        best_share_by_chance=share(metrics.BEST_BY_CHANCE),
        safe_share=share(metrics.SAFE),
        safe_share_by_chance=share(metrics.SAFE_BY_CHANCE),
        causes=_shares(sample, metrics.CAUSES),
        fallback_turns=share(metrics.FALLBACK_TURNS),
        input_tokens_per_episode=per_episode(metrics.INPUT_TOKENS),
        output_tokens_per_episode=per_episode(metrics.OUTPUT_TOKENS),
        baselines={
            "pusher": baseline(
                headline(sample, sample.keys, metrics.PUSHER_SCORE), metrics.PUSHER_SOLVED
            ),
            "optimal": baseline(mean_of(perfect, 0, fmean(perfect or [0])), metrics.OPTIMAL_SOLVED),
        },
    )


def exam_figures_of(sample: Sample, stale: bool = False) -> ExamFigures:
    def points_of(keys: Sequence[str]) -> PointsFigures:
        baselines = {name: headline(sample, keys, it) for name, it in metrics.BESIDE.items()}
        return PointsFigures(puzzles=len(keys), points=headline(sample, keys), baselines=baselines)

    distances = dict(zip(sample.keys, map(int, sample[metrics.DISTANCE].counts), strict=True))
    bands = {
        name: [key for key, distance in distances.items() if distance in band]
        for name, band in metrics.DISTANCE_BANDS.items()
    }
    return ExamFigures(
        **_shared_figures(sample, stale),
        **dict(points_of(sample.keys)),
        seed=sample.folder.settings.seed or 0,
        by_distance={name: points_of(keys) for name, keys in bands.items() if keys},
        fatal_rate=share_of(*sample[metrics.FATAL]),
        fallback_turns=share_of(*sample[metrics.NO_PLAN]),
    )
