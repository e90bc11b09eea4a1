"""The tables of metrics: what each counts in a task, and what that is a count out of."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any, Literal, NamedTuple

from sokoban_ladder.analysis.causes import Cause
from sokoban_ladder.analysis.summary import LevelSummary
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.evals.episodes import Scored
from sokoban_ladder.evals.folder import Folder
from sokoban_ladder.evals.puzzles import Graded
from sokoban_ladder.evals.records import Played
from sokoban_ladder.evals.sample import Metric, Sample, Table
from sokoban_ladder.game.history import Outcome
from sokoban_ladder.game.score import WEIGHT_POINTS
from sokoban_ladder.rules.level import Tier


def _bands(*starts: int) -> dict[str, range]:
    closed = {f"{low}-{end - 1}": range(low, end) for low, end in pairwise(starts)}
    return closed | {f"{starts[-1]}+": range(starts[-1], 1 << 16)}


BANDS = _bands(1, 6, 9, 13, 18, 23, 29, 35)  # halves of the tiers' bands, and what lies outside
DISTANCE_BANDS = _bands(1, 4, 6, 9, 13, 19, 35)

REPLIES = Table[Played]()


def _missed_by(reason: Miss) -> Metric[Played]:
    return REPLIES.add(lambda it: it.misses.get(reason, 0), lambda it: it.usage.replies)


MISSES = {reason: _missed_by(reason) for reason in Miss}
LATENCY = REPLIES.add(lambda it: it.usage.latency_ms, lambda it: it.usage.replies)

PUZZLES = Table[Graded](REPLIES)
POINTS = PUZZLES.add(lambda it: it.analysis.points, lambda it: it.analysis.most)
BESIDE = {
    "random": PUZZLES.add(lambda it: it.analysis.random),
    "pusher": PUZZLES.add(lambda it: it.analysis.pusher),
    "most": PUZZLES.add(lambda it: it.analysis.most),
}
DISTANCE = PUZZLES.add(lambda it: it.analysis.distance)
FATAL = PUZZLES.add(lambda it: it.analysis.points < 0)
NO_PLAN = PUZZLES.add(lambda it: it.plan is None)

EPISODES = Table[Scored](REPLIES)


def _of_levels(
    count: Callable[[LevelSummary], float], out_of: Callable[[LevelSummary], float]
) -> Metric[Scored]:
    return EPISODES.add(
        lambda it: sum(map(count, it.analysis.levels)),
        lambda it: sum(map(out_of, it.analysis.levels)),
    )


class SolveRates(NamedTuple):
    """One player's share of levels solved."""

    overall: Metric[Scored]
    by_tier: dict[Tier, Metric[Scored]]
    by_band: dict[str, Metric[Scored]]


def _solve_rates(solved: Callable[[Scored], Sequence[bool]]) -> SolveRates:
    def among(counts: Callable[[LevelSummary], bool]) -> Metric[Scored]:
        return EPISODES.add(
            lambda it: sum(
                did and counts(level)
                for level, did in zip(it.analysis.levels, solved(it), strict=True)
            ),
            lambda it: sum(map(counts, it.analysis.levels)),
        )

    def in_tier(tier: Tier) -> Metric[Scored]:
        return among(lambda level: level.tier is tier)

    def in_band(band: range) -> Metric[Scored]:
        return among(lambda level: level.opt_pushes in band)

    by_band = {name: in_band(band) for name, band in BANDS.items()}
    return SolveRates(among(lambda _: True), {tier: in_tier(tier) for tier in Tier}, by_band)


def _lost_to(cause: Cause) -> Metric[Scored]:
    return _of_levels(lambda level: level.cause is cause, lambda _: 1)


SCORE = EPISODES.add(lambda it: it.results.scores[0], lambda it: it.analysis.perfect_score)
PUSHER_SCORE = EPISODES.add(lambda it: it.pusher.score)
WINS = EPISODES.add(lambda it: it.results.win[0])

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

HEAVIEST = EPISODES.add(lambda it: max(tier.weight for tier in it.results.level_tier))
FALLBACK_TURNS = EPISODES.add(
    lambda it: it.results.fallback_turns, lambda it: it.results.turns_played
)
INPUT_TOKENS = EPISODES.add(lambda it: it.usage.input_tokens, lambda it: it.usage.tokens > 0)
OUTPUT_TOKENS = EPISODES.add(lambda it: it.usage.output_tokens, lambda it: it.usage.tokens > 0)


def sample_of(folder: Folder) -> Sample:
    return Sample(folder, PUZZLES if folder.settings.is_exam else EPISODES)


class Scale(NamedTuple):
    """The figure that ranks a folder, its mean's bounds, and the jump that a rare task makes."""

    figure: Literal["score", "points"]
    metric: Metric[Any]
    least: float
    most: float
    step: float


def scale_of(sample: Sample, keys: Sequence[str]) -> Scale:
    if sample.folder.settings.is_exam:
        return Scale("points", POINTS, -1, fmean(sample.among(POINTS, keys).totals or [0]), 3)
    heaviest = max(sample.among(HEAVIEST, keys).counts, default=1)
    perfect = fmean(sample.among(SCORE, keys).totals or [0])
    return Scale("score", SCORE, 0, perfect, heaviest * WEIGHT_POINTS)
