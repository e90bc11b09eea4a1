"""`summary.json`: an evaluation's figures, each with its interval."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import Any, Literal

from sokoban_ladder.analysis.causes import Cause
from sokoban_ladder.common.records import Record
from sokoban_ladder.evals.intervals import Estimate, Share, linearized, mean_of, share_of
from sokoban_ladder.evals.records import Broken, Scored
from sokoban_ladder.evals.settings import Settings
from sokoban_ladder.game.config import MAX_STEP_BUDGET
from sokoban_ladder.game.history import Outcome
from sokoban_ladder.game.plan import Miss
from sokoban_ladder.game.score import WEIGHT_POINTS
from sokoban_ladder.rules.level import Tier

# Halves of the tiers' bands, and what lies outside them. Each is named, and ends at its number.
BANDS = {"1-5": 5, "6-8": 8, "9-12": 12, "13-17": 17, "18-22": 22, "23-28": 28, "29-34": 34}
LAST_BAND = "35+"


class BaselineFigures(Record):
    score: Estimate
    solve_rate: Share
    solve_rate_by_opt_pushes: dict[str, Share]


class Figures(Record):
    """`episodes` counts the scored ones, which are all that the figures rest on."""

    format: Literal["sokoban-ladder/summary"] = "sokoban-ladder/summary"
    version: Literal[1] = 1
    policy: str
    variant: str
    hide: tuple[str, ...]
    league: bool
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
    unusable_replies: dict[Miss, Share]
    requests: int
    total_tokens: int
    uncounted_requests: int
    input_tokens_per_episode: Estimate
    output_tokens_per_episode: Estimate
    latency_ms: Estimate
    baselines: dict[str, BaselineFigures]


def counts_of(record: Scored) -> Iterator[tuple[Any, float, float]]:
    """An episode's part in each figure: a name, a count, and what it is a count out of."""
    results, usage = record.results, record.usage
    yield "score", results.scores[0], record.analysis.perfect_score
    yield "pusher score", record.pusher.score, 1
    yield "win", results.win[0], 1
    yield "fallback", results.fallback_turns, results.turns_played
    yield "latency", usage.latency_ms, usage.requests
    yield "input", usage.input_tokens, usage.tokens > 0
    yield "output", usage.output_tokens, usage.tokens > 0
    yield "uncounted", usage.uncounted, 1
    for miss in Miss:
        yield ("miss", miss), record.misses.get(miss, 0), usage.requests
    for level, pusher_solved in zip(record.analysis.levels, record.pusher.solved, strict=True):
        band = next((name for name, most in BANDS.items() if level.opt_pushes <= most), LAST_BAND)
        # The optimal policy solves whatever can be solved within the budget.
        solved = {"policy": level.outcome is Outcome.SOLVED, "pusher": pusher_solved}
        solved["optimal"] = level.opt_moves <= results.step_budget
        for who, did in solved.items():
            for group in ("all", level.tier, band):
                yield (who, group), did, 1
        yield "best", level.best, level.judged
        yield "safe", level.best + level.slow, level.judged
        yield "best by chance", level.best_by_chance, level.judged
        yield "safe by chance", level.safe_by_chance, level.judged
        for cause in Cause:
            yield ("cause", cause), level.cause is cause, 1


class Columns:
    """For each figure, a count and a total from each episode."""

    def __init__(self) -> None:
        self.episodes = 0
        self._columns: dict[Any, tuple[array[float], array[float]]] = defaultdict(
            lambda: (array("d"), array("d"))
        )

    def add(self, record: Scored) -> None:
        self.episodes += 1
        for name, count, total in counts_of(record):
            counts, totals = self[name]
            counts[-1] += count
            totals[-1] += total

    def __getitem__(self, name: Any) -> "tuple[array[float], array[float]]":
        for column in self._columns[name]:
            column.extend([0] * (self.episodes - len(column)))
        return self._columns[name]

    def share(self, name: Any) -> Share:
        return share_of(*self[name])

    def shares(self, prefix: str, names: Iterable[Any]) -> dict[Any, Share]:
        return {name: share for name in names if (share := self.share((prefix, name))).of}

    @property
    def ceiling(self) -> float:
        """No episode of this kind scores more."""
        return max(self["score"][1], default=0) + MAX_STEP_BUDGET


def figures_of(
    settings: Settings, records: Iterable[Scored | Broken], unfinished: int = 0
) -> Figures:
    columns, errors = Columns(), defaultdict[str, int](int)
    for record in records:
        if isinstance(record, Scored):
            columns.add(record)
        else:
            errors[record.error] += 1
    scores, perfect = columns["score"]
    bands = [*BANDS, LAST_BAND]

    def baseline(name: str, score: Estimate) -> BaselineFigures:
        by_band = columns.shares(name, bands)
        return BaselineFigures(
            score=score, solve_rate=columns.share((name, "all")), solve_rate_by_opt_pushes=by_band
        )

    def tokens(name: str) -> Estimate:
        return mean_of([count for count, counted in zip(*columns[name], strict=True) if counted])

    return Figures(
        policy=settings.policy,
        variant=settings.variant,
        hide=settings.hide,
        league=bool(settings.model and settings.model.league),
        episodes=columns.episodes,
        errors=sum(errors.values()),
        unfinished=unfinished,
        error_causes=errors,
        score=mean_of(scores, 0, columns.ceiling, WEIGHT_POINTS),
        perfect_share=mean_of(
            linearized(scores, perfect), 0, 1, WEIGHT_POINTS / fmean(perfect or [1])
        ),
        win_rate=columns.share("win"),
        solve_rate=columns.share(("policy", "all")),
        solve_rate_by_tier=columns.shares("policy", Tier),
        solve_rate_by_opt_pushes=columns.shares("policy", bands),
        best_share=columns.share("best"),
        best_share_by_chance=columns.share("best by chance"),
        safe_share=columns.share("safe"),
        safe_share_by_chance=columns.share("safe by chance"),
        causes=columns.shares("cause", Cause),
        fallback_turns=columns.share("fallback"),
        unusable_replies={
            miss: it for miss, it in columns.shares("miss", Miss).items() if it.count
        },
        requests=int(sum(columns["latency"][1])),
        total_tokens=int(sum(columns["input"][0]) + sum(columns["output"][0])),
        uncounted_requests=int(sum(columns["uncounted"][0])),
        input_tokens_per_episode=tokens("input"),
        output_tokens_per_episode=tokens("output"),
        latency_ms=mean_of(linearized(*columns["latency"])),
        baselines={
            "pusher": baseline(
                "pusher", mean_of(columns["pusher score"][0], 0, columns.ceiling, WEIGHT_POINTS)
            ),
            "optimal": baseline("optimal", mean_of(perfect, 0, columns.ceiling)),
        },
    )
