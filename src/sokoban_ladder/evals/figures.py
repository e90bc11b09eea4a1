"""`summary.json`: an evaluation's figures, each with its interval."""

from collections import Counter
from collections.abc import Mapping
from statistics import fmean
from typing import Literal, TypeVar

from sokoban_ladder.analysis.causes import Cause
from sokoban_ladder.analysis.diagnosis import Finding
from sokoban_ladder.common.records import Record
from sokoban_ladder.evals import metrics
from sokoban_ladder.evals.intervals import Estimate, Share, linearized, mean_of, share_of
from sokoban_ladder.evals.metrics import Metric, Sample, SolveRates
from sokoban_ladder.evals.settings import Settings
from sokoban_ladder.game.config import MAX_STEP_BUDGET
from sokoban_ladder.game.plan import NoPlanReason
from sokoban_ladder.game.score import WEIGHT_POINTS
from sokoban_ladder.rules.level import Tier

Name = TypeVar("Name")


class BaselineFigures(Record):
    score: Estimate
    solve_rate: Share
    solve_rate_by_opt_pushes: dict[str, Share]


class Figures(Record):
    """An evaluation's figures. They rest on the scored episodes alone, which `episodes` counts."""

    format: Literal["sokoban-ladder/summary"] = "sokoban-ladder/summary"
    version: Literal[1] = 1
    policy: str
    variant: str
    hide: tuple[str, ...]
    league: bool
    mended: bool
    episodes: int
    errors: int
    unfinished: int
    error_causes: dict[str, int]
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
    fallback_turns: Share
    unusable_replies: dict[NoPlanReason, Share]
    requests: int
    total_tokens: int
    uncounted_requests: int
    input_tokens_per_episode: Estimate
    output_tokens_per_episode: Estimate
    latency_ms: Estimate
    baselines: dict[str, BaselineFigures]
    diagnosis: list[Finding]


def ceiling_of(sample: Sample) -> float:
    """A score that no episode of this kind passes."""
    return max(sample[metrics.SCORE].totals, default=0) + MAX_STEP_BUDGET


def figures_of(settings: Settings, sample: Sample, unfinished: int = 0) -> Figures:
    scores, perfect = sample[metrics.SCORE]
    ceiling = ceiling_of(sample)

    def share(metric: Metric) -> Share:
        return share_of(*sample[metric])

    def shares(table: Mapping[Name, Metric]) -> dict[Name, Share]:
        return {name: found for name, metric in table.items() if (found := share(metric)).of}

    def total(metric: Metric) -> int:
        return int(sum(sample[metric].counts))

    def per_episode(metric: Metric) -> Estimate:
        return mean_of([count for count, counted in zip(*sample[metric], strict=True) if counted])

    def baseline(score: Estimate, rates: SolveRates) -> BaselineFigures:
        return BaselineFigures(
            score=score,
            solve_rate=share(rates.overall),
            solve_rate_by_opt_pushes=shares(rates.by_band),
        )

    pusher_score = mean_of(sample[metrics.PUSHER_SCORE].counts, 0, ceiling, WEIGHT_POINTS)
    return Figures(
        policy=settings.policy,
        variant=settings.variant,
        hide=settings.hide,
        league=bool(settings.model and settings.model.league),
        mended=settings.mended,
        episodes=len(sample.keys),
        errors=len(sample.errors),
        unfinished=unfinished,
        error_causes=Counter(sample.errors.values()),
        score=mean_of(scores, 0, ceiling, WEIGHT_POINTS),
        perfect_share=mean_of(
            linearized(scores, perfect), 0, 1, WEIGHT_POINTS / fmean(perfect or [1])
        ),
        win_rate=share(metrics.WINS),
        solve_rate=share(metrics.SOLVED.overall),
        solve_rate_by_tier=shares(metrics.SOLVED.by_tier),
        solve_rate_by_opt_pushes=shares(metrics.SOLVED.by_band),
        best_share=share(metrics.BEST),
        best_share_by_chance=share(metrics.BEST_BY_CHANCE),
        safe_share=share(metrics.SAFE),
        safe_share_by_chance=share(metrics.SAFE_BY_CHANCE),
        causes=shares(metrics.CAUSES),
        fallback_turns=share(metrics.FALLBACK_TURNS),
        unusable_replies={miss: it for miss, it in shares(metrics.MISSES).items() if it.count},
        requests=int(sum(sample[metrics.LATENCY].totals)),
        total_tokens=total(metrics.INPUT_TOKENS) + total(metrics.OUTPUT_TOKENS),
        uncounted_requests=total(metrics.UNCOUNTED),
        input_tokens_per_episode=per_episode(metrics.INPUT_TOKENS),
        output_tokens_per_episode=per_episode(metrics.OUTPUT_TOKENS),
        latency_ms=mean_of(linearized(*sample[metrics.LATENCY])),
        diagnosis=sample.diagnosis.findings,
        baselines={
            "pusher": baseline(pusher_score, metrics.PUSHER_SOLVED),
            "optimal": baseline(mean_of(perfect, 0, ceiling), metrics.OPTIMAL_SOLVED),
        },
    )
