"""The table of metrics: what each one counts in an episode, and what that is a count out of."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sokoban_ladder.analysis.causes import Cause
from sokoban_ladder.analysis.diagnosis import Diagnosis
from sokoban_ladder.analysis.summary import LevelSummary
from sokoban_ladder.evals.records import EPISODES, Broken, Scored
from sokoban_ladder.game.history import Outcome
from sokoban_ladder.game.plan import NoPlanReason
from sokoban_ladder.rules.level import Tier
from sokoban_ladder.runs.files import PAGE

# Halves of the tiers' bands, and what lies outside them.
BANDS = {
    f"{low}-{high}": range(low, high + 1)
    for low, high in ((1, 5), (6, 8), (9, 12), (13, 17), (18, 22), (23, 28), (29, 34))
} | {"35+": range(35, 1 << 16)}


@dataclass(frozen=True, eq=False)
class Metric:
    count: Callable[[Scored], float]
    out_of: Callable[[Scored], float]


METRICS: list[Metric] = []


def _metric(count: Callable[[Scored], float], out_of: Callable[[Scored], float]) -> Metric:
    METRICS.append(Metric(count, out_of))
    return METRICS[-1]


def _of_levels(
    count: Callable[[LevelSummary], float], out_of: Callable[[LevelSummary], float]
) -> Metric:
    return _metric(
        lambda it: sum(map(count, it.analysis.levels)),
        lambda it: sum(map(out_of, it.analysis.levels)),
    )


class SolveRates(NamedTuple):
    """One player's share of levels solved."""

    overall: Metric
    by_tier: dict[Tier, Metric]
    by_band: dict[str, Metric]


def _solve_rates(solved: Callable[[Scored], Sequence[bool]]) -> SolveRates:
    def among(counts: Callable[[LevelSummary], bool]) -> Metric:
        return _metric(
            lambda it: sum(
                did and counts(level)
                for level, did in zip(it.analysis.levels, solved(it), strict=True)
            ),
            lambda it: sum(map(counts, it.analysis.levels)),
        )

    def in_tier(tier: Tier) -> Metric:
        return among(lambda level: level.tier is tier)

    def in_band(band: range) -> Metric:
        return among(lambda level: level.opt_pushes in band)

    by_band = {name: in_band(band) for name, band in BANDS.items()}
    return SolveRates(among(lambda _: True), {tier: in_tier(tier) for tier in Tier}, by_band)


def _lost_to(cause: Cause) -> Metric:
    return _of_levels(lambda level: level.cause is cause, lambda _: 1)


def _missed_by(miss: NoPlanReason) -> Metric:
    return _metric(lambda it: it.misses.get(miss, 0), lambda it: it.usage.requests)


SCORE = _metric(lambda it: it.results.scores[0], lambda it: it.analysis.perfect_score)
PUSHER_SCORE = _metric(lambda it: it.pusher.score, lambda _: 1)
WINS = _metric(lambda it: it.results.win[0], lambda _: 1)

SOLVED = _solve_rates(lambda it: [each is Outcome.SOLVED for each in it.results.level_outcome])
PUSHER_SOLVED = _solve_rates(lambda it: it.pusher.solved)
# The optimal policy solves whatever can be solved within the budget.
OPTIMAL_SOLVED = _solve_rates(
    lambda it: [level.opt_moves <= it.results.step_budget for level in it.analysis.levels]
)
CAUSES = {cause: _lost_to(cause) for cause in Cause}

BEST = _of_levels(lambda level: level.best, lambda level: level.judged)
SAFE = _of_levels(lambda level: level.best + level.slow, lambda level: level.judged)
BEST_BY_CHANCE = _of_levels(lambda level: level.best_by_chance, lambda level: level.judged)
SAFE_BY_CHANCE = _of_levels(lambda level: level.safe_by_chance, lambda level: level.judged)

FALLBACK_TURNS = _metric(lambda it: it.results.fallback_turns, lambda it: it.results.turns_played)
MISSES = {miss: _missed_by(miss) for miss in NoPlanReason}
LATENCY = _metric(lambda it: it.usage.latency_ms, lambda it: it.usage.requests)
UNCOUNTED = _metric(lambda it: it.usage.uncounted, lambda it: it.usage.requests)
INPUT_TOKENS = _metric(lambda it: it.usage.input_tokens, lambda it: it.usage.tokens > 0)
OUTPUT_TOKENS = _metric(lambda it: it.usage.output_tokens, lambda it: it.usage.tokens > 0)


class Column(NamedTuple):
    """A metric's count and total from each episode."""

    counts: Sequence[float]
    totals: Sequence[float]


class Sample:
    """Every metric of some episodes, from one pass over their records."""

    def __init__(self, records: Iterable[Scored | Broken]) -> None:
        self.keys: list[str] = []
        self.errors: dict[str, str] = {}
        self.diagnosis = Diagnosis()
        self._columns = {metric: (array("d"), array("d")) for metric in METRICS}
        for record in records:
            if isinstance(record, Broken):
                self.errors[record.key] = record.error
                continue
            self.keys.append(record.key)
            found, page = record.analysis, f"{EPISODES}/{record.key}/{PAGE}"
            self.diagnosis.add_findings(found.diagnosis, found.totals, record.name, page)
            for metric, (counts, totals) in self._columns.items():
                counts.append(metric.count(record))
                totals.append(metric.out_of(record))

    def __getitem__(self, metric: Metric) -> Column:
        return Column(*self._columns[metric])

    def among(self, metric: Metric, keys: Sequence[str]) -> Column:
        rows = {key: row for row, key in enumerate(self.keys)}
        return Column(*([column[rows[key]] for key in keys] for column in self[metric]))
