"""What a model's thinking buys: its horizon within a budget, and which of two needs fewer tokens.

Every figure here needs the true count for every answer. An estimate would flatter a model whose
thinking is hidden, so one estimated or missing count leaves a player with none of them.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from math import inf
from statistics import fmean

from sokoban_ladder.stats.difference import Difference
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.display import WHOLE, Axis, Chart, Curve, Line, Point
from sokoban_ladder.tasks.horizon.figures import HorizonWithin, horizon_in, lengths_of
from sokoban_ladder.tasks.horizon.horizon_summary import HorizonSummary
from sokoban_ladder.tasks.pairing import Pair, TokenVerdict, gains_of
from sokoban_ladder.tasks.result_set import Result, ResultSet

TYPICAL_PUSHES = 16
HORIZON_AXIS = Axis("planning horizon, in pushes", (0, 1))
_LEAST_BUDGET = 1024
_TURNABOUT = 2  # from the cheaper on a puzzle, +1, to the dearer, -1


def _cost(result: Result) -> float:
    """Return the output tokens of a solution's replies. A failure is dearer than any solution."""
    return result.usage.reply_output_tokens if result.row.solved else inf


def _costs_of_solutions(results: ResultSet) -> list[float]:
    return sorted(_cost(result) for result in results if result.row.solved)


def _horizon_within(results: ResultSet, budget: float) -> Estimate:
    within = (
        result._replace(row=result.row._replace(solved=_cost(result) <= budget))
        for result in results
    )
    return horizon_in(ResultSet(within, missing=results.missing))


def horizon_by_tokens(results: ResultSet) -> list[HorizonWithin]:
    """Return the horizon within budgets that double, up to one that holds every answer."""
    if not (results.are_counted and lengths_of(results)):
        return []
    longest = max(result.usage.reply_output_tokens for result in results)
    doublings = ((longest - 1) // _LEAST_BUDGET).bit_length()
    budgets = [_LEAST_BUDGET << doubling for doubling in range(doublings + 1)]
    return [HorizonWithin.of(_horizon_within(results, budget), tokens=budget) for budget in budgets]


def tokens_needed(results: ResultSet) -> Estimate:
    """Return the least budget within which the horizon reaches 16 pushes, if there is one.

    The interval runs from the budget at which the top of the horizon's interval gets there to that
    at which its bottom does. It has no upper end if the bottom never does.
    """
    shortest = min(lengths_of(results).values(), default=inf)
    if not results.are_counted or shortest >= TYPICAL_PUSHES:  # then no budget is too small
        return Estimate()
    budgets = _costs_of_solutions(results)

    def least_budget(end: Callable[[Estimate], float | None]) -> float | None:
        def reaches(budget: float) -> bool:
            return (end(_horizon_within(results, budget)) or 0) >= TYPICAL_PUSHES

        place = bisect_left(budgets, True, key=reaches)
        return budgets[place] if place < len(budgets) else None

    if (needed := least_budget(lambda horizon: horizon.mean)) is None:
        return Estimate()
    low = least_budget(lambda horizon: horizon.high)
    high = least_budget(lambda horizon: horizon.low)
    return Estimate(mean=needed, low=min(low or needed, needed), high=high and max(high, needed))


def mean_cost(results: ResultSet) -> float:
    """Return the mean tokens of a solution, which breaks ties. A player with no counts is last."""
    costs = _costs_of_solutions(results)
    return fmean(costs) if costs and results.are_counted else inf


def token_verdict(pairs: Sequence[Pair], alpha: float) -> TokenVerdict | None:
    """Return who is the cheaper on more puzzles, or None if a count is estimated or missing."""
    for pair in pairs:
        if not all(results.among(pair.shared).are_counted for results in pair):
            return None
    whole = [Pair(pair.baseline.whole, pair.candidate.whole) for pair in pairs]
    gains = gains_of(whole, lambda result: -_cost(result), least=-inf, gain=_wins_less_losses)
    difference = Difference.of(gains, widest=1, step=_TURNABOUT, alpha=alpha)
    return TokenVerdict(
        verdict=difference.verdict,
        cheaper=sum(gain > 0 for gain in gains.seen),
        dearer=sum(gain < 0 for gain in gains.seen),
        difference=difference.estimate,
    )


def _wins_less_losses(olds: Sequence[float], news: Sequence[float]) -> float:
    """Return how often one of the new values beats one of the old, less how often it loses."""
    ordered = sorted(olds)
    reversed_order = sorted(-old for old in olds)
    margins = (bisect_left(ordered, new) - bisect_left(reversed_order, -new) for new in news)
    return fmean(margins) / len(olds)


def budget_lines(budgets: list[HorizonWithin]) -> list[Line]:
    if len(budgets) < 2:
        return []
    first, *others = (
        Line.of(f"Horizon within {within.tokens:,} tokens", within.estimate, ".1f")
        for within in budgets
    )
    return [first._replace(beside="the model was not told of these budgets"), *others]


def needed_lines(needed: Estimate) -> list[Line]:
    return [Line.of(f"Tokens for {TYPICAL_PUSHES} pushes", needed, WHOLE)] if needed.mean else []


def budget_chart(folders: Sequence[tuple[str, HorizonSummary]]) -> Chart:
    curves = []
    for number, (name, summary) in enumerate(folders):
        points = [
            Point(within.tokens, within.estimate, f"{within.tokens:,} tokens")
            for within in summary.horizon_by_tokens
            if within.estimate.place
        ]
        if points:
            curves.append(Curve(name, number, points))
    note = "The model was not told of these budgets."
    x = Axis("output tokens allowed", (_LEAST_BUDGET,), is_logarithmic=True)
    return Chart("by-tokens", x, HORIZON_AXIS, curves, note)
