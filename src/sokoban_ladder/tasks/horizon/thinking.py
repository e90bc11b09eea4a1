"""What a model's thinking buys: its horizon within a budget of tokens, and the tokens it needs."""

from collections.abc import Sequence
from math import hypot, log2
from statistics import fmean

from sokoban_ladder.stats.comparison import Conclusion, conclusion_on
from sokoban_ladder.stats.intervals import Estimate, around, line_at
from sokoban_ladder.tasks.display import WHOLE, Axis, Chart, Curve, Line, Point
from sokoban_ladder.tasks.horizon.fitting import Horizon, fit_of
from sokoban_ladder.tasks.results import Result, ResultSet
from sokoban_ladder.tasks.summary import Summary

TYPICAL_PUSHES = 16
HORIZON_AXIS = Axis("planning horizon, in pushes", (0, 1))
_LEAST_BUDGET = 1024
_LEAST_ERROR = 0.01  # doublings; a scripted count has no spread at all


class HorizonWithin(Horizon):
    tokens: int


def _tokens(result: Result) -> int:
    """Of all its replies, but not of tries that the provider broke."""
    return result.usage.reply_output_tokens


def _are_counted(results: ResultSet) -> bool:
    solved = results.where(lambda row: row.solved and row.pushes)
    return any(map(_tokens, results)) and all(map(_tokens, solved))


def horizon_by_tokens(results: ResultSet) -> list[HorizonWithin]:
    def within(budget: int) -> HorizonWithin:
        fit = fit_of(results, lambda result: result.row.solved and _tokens(result) <= budget)
        return HorizonWithin.of(fit.horizon, tokens=budget)

    if not _are_counted(results):
        return []
    doublings = ((max(map(_tokens, results)) - 1) // _LEAST_BUDGET).bit_length()
    return [within(_LEAST_BUDGET << doubling) for doubling in range(doublings + 1)]


def _doublings_needed(results: ResultSet) -> tuple[float, float, int] | None:
    """From a line through the solved puzzles: its value, its error, and on how many it rests."""
    solved = results.where(lambda row: row.solved and row.pushes).whole.clusters.values()
    if not _are_counted(results):
        return None
    lengths = [log2(samples[0].row.pushes) for samples in solved]
    tokens = [fmean(log2(_tokens(sample)) for sample in samples) for samples in solved]
    found = line_at(lengths, tokens, log2(TYPICAL_PUSHES))
    return found and (found[0], max(found[1], _LEAST_ERROR), len(lengths))


def tokens_needed(results: ResultSet) -> Estimate:
    """For a puzzle of typical length. It is given only for a player that solves every length."""
    if not (fit_of(results).is_above_all and (found := _doublings_needed(results))):
        return Estimate()
    return Estimate(**{name: 2**end for name, end in around(*found)})


def by_tokens_needed(
    before: ResultSet, after: ResultSet, alpha: float
) -> tuple[Conclusion, str] | None:
    """The verdict between two players that are both above the top."""
    old, new = tokens_needed(before).mean, tokens_needed(after).mean
    olds, news = _doublings_needed(before), _doublings_needed(after)
    if not (old and new and olds and news):
        return None
    saved = around(olds[0] - news[0], hypot(olds[1], news[1]), min(olds[2], news[2]) - 1, alpha)
    return conclusion_on(saved), (
        "Both are above the top, so they are judged by the tokens that they need:"
        f" {new:,.0f} against {old:,.0f} for {TYPICAL_PUSHES} pushes."
    )


def budget_lines(budgets: list[HorizonWithin]) -> list[Line]:
    told = "the model was not told of these budgets"
    return [
        Line.of(
            f"Horizon within {within.tokens:,} tokens",
            within.estimate,
            ".1f",
            "" if place else told,
        )
        for place, within in enumerate(budgets if len(budgets) > 1 else ())
    ]


def needed_lines(needed: Estimate) -> list[Line]:
    return [Line.of(f"Tokens for {TYPICAL_PUSHES} pushes", needed, WHOLE)] if needed.mean else []


def budget_chart(folders: Sequence[tuple[str, Summary]]) -> Chart:
    curves = [
        Curve(name, number, points)
        for number, (name, summary) in enumerate(folders)
        if (
            points := [
                Point(within.tokens, within.estimate, f"{within.tokens:,} tokens")
                for within in summary.horizon_by_tokens
                if within.estimate.place
            ]
        )
    ]
    note = "The model was not told of these budgets. A hollow mark is only a bound."
    x = Axis("output tokens allowed", (_LEAST_BUDGET,), is_logarithmic=True)
    return Chart("by-tokens", x, HORIZON_AXIS, curves, note)
