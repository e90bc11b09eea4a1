"""This module relates a model's horizon to the tokens that it spends.

It gives the horizon within a budget of tokens, and says which of two models needs fewer.

Every figure here needs the true count for every answer. An estimate would flatter a model whose
thinking is hidden, so one estimated or missing count leaves a player with none of them.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from math import inf
from statistics import fmean

from sokoban_ladder.stats.difference import Difference
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.display import WHOLE, Axis, Chart, Curve, Line, Point
from sokoban_ladder.tasks.horizon.figures import HorizonWithin, bound_of, horizon_in, lengths_of
from sokoban_ladder.tasks.horizon.horizon_summary import HorizonSummary
from sokoban_ladder.tasks.pairing import Pair, TokenVerdict, gains_of
from sokoban_ladder.tasks.result_set import Result, ResultSet

TYPICAL_PUSHES = 16
HORIZON_AXIS = Axis("planning horizon, in pushes", is_logarithmic=True)
_LEAST_BUDGET = 1024
_WIN_TO_LOSS = 2  # the jump from needing fewer tokens on a puzzle, +1, to needing more, -1


def _cost(result: Result) -> float:
    """Return the output tokens that a solution took, or infinity if the puzzle was not solved."""
    return result.usage.reply_output_tokens if result.row.solved else inf


def _saving(result: Result) -> float:
    """Return the cost of a solution as a score, in which more is better."""
    return -_cost(result)


def _costs_of_solutions(results: ResultSet) -> list[float]:
    """Return the output tokens of each answer that solved its puzzle, the fewest first."""
    return sorted(_cost(result) for result in results if result.row.solved)


def _horizon_within(results: ResultSet, budget: float) -> Estimate:
    """Return how many pushes ahead a player can plan within `budget` output tokens per answer.

    Every answer that used more tokens counts as failed.
    """
    within = (
        result._replace(row=result.row._replace(solved=_cost(result) <= budget))
        for result in results
    )
    return horizon_in(ResultSet(within, missing=results.missing))


def horizon_by_tokens(results: ResultSet) -> list[HorizonWithin]:
    """Return how many pushes ahead a player can plan within each of several budgets of tokens.

    The budgets double from 1,024 output tokens until one covers the longest answer. The list is
    empty unless every token count is exact and some board's shortest solution is known.
    """
    if not (results.have_exact_tokens and lengths_of(results)):
        return []
    longest = max(result.usage.reply_output_tokens for result in results)
    doublings = ((longest - 1) // _LEAST_BUDGET).bit_length()
    budgets = [_LEAST_BUDGET << doubling for doubling in range(doublings + 1)]
    return [HorizonWithin.of(_horizon_within(results, budget), tokens=budget) for budget in budgets]


def tokens_needed(results: ResultSet) -> Estimate:
    """Return the fewest output tokens per answer that a player needs to plan 16 pushes ahead.

    To test a budget of tokens, every answer that used more is counted as failed. In the result,
    `low` is the smallest budget that might be enough. `high` is the smallest that we are confident
    is enough, or None if there is no such budget.

    The returned `Estimate` is empty in three cases:

    - No budget is enough.
    - The token counts in `results` are not exact.
    - No puzzle in `results` is known to need fewer than 16 pushes.
    """
    shortest = min(lengths_of(results).values(), default=inf)
    if not results.have_exact_tokens or shortest >= TYPICAL_PUSHES:  # then no budget is too small
        return Estimate()
    budgets = _costs_of_solutions(results)

    def least_budget(pushes_of: Callable[[Estimate], float | None]) -> float | None:
        def reaches(budget: float) -> bool:
            pushes = pushes_of(_horizon_within(results, budget))
            return pushes is not None and pushes >= TYPICAL_PUSHES

        place = bisect_left(budgets, True, key=reaches)
        return budgets[place] if place < len(budgets) else None

    if (needed := least_budget(lambda horizon: horizon.mean)) is None:
        return Estimate()
    low = least_budget(lambda horizon: horizon.high)
    high = least_budget(lambda horizon: horizon.low)
    if high:
        high = max(high, needed)
    return Estimate(mean=needed, low=min(low or needed, needed), high=high)


def mean_cost(results: ResultSet) -> float:
    """Return the mean output tokens of the answers in `results` that solved their puzzle.

    Return infinity if no puzzle was solved, or if any token count is not exact.
    """
    costs = _costs_of_solutions(results)
    return fmean(costs) if costs and results.have_exact_tokens else inf


def token_verdict(pairs: Sequence[Pair], alpha: float) -> TokenVerdict | None:
    """Return which of two players more often solves a puzzle in fewer tokens than the other.

    Each of the `pairs` holds the two players' results, and only puzzles that both answered count.
    `alpha` is the chance that the confidence interval misses the true difference. Return None if
    any token count is not exact.
    """
    for pair in pairs:
        if not all(results.among(pair.shared).have_exact_tokens for results in pair):
            return None
    with_usage = [Pair(pair.baseline.whole, pair.candidate.whole) for pair in pairs]
    gains = gains_of(with_usage, _saving, least=-inf, gain=_wins_less_losses)
    difference = Difference.of(gains, widest=1, step=_WIN_TO_LOSS, alpha=alpha)
    return TokenVerdict(
        verdict=difference.verdict,
        cheaper=sum(gain > 0 for gain in gains.seen),
        dearer=sum(gain < 0 for gain in gains.seen),
        difference=difference.estimate,
    )


def _wins_less_losses(baseline_values: Sequence[float], candidate_values: Sequence[float]) -> float:
    """Return the chance that a candidate's value beats a baseline's, minus the reverse chance.

    One value is drawn at random from each of the two sequences, and the higher one wins. The
    result is from -1 to 1.
    """
    if len(baseline_values) == len(candidate_values) == 1:  # the usual case, and a hot one
        old, new = baseline_values[0], candidate_values[0]
        return float((new > old) - (new < old))
    ascending = sorted(baseline_values)
    margins = []
    for value in candidate_values:
        wins = bisect_left(ascending, value)
        losses = len(ascending) - bisect_right(ascending, value)
        margins.append(wins - losses)
    return fmean(margins) / len(ascending)


def budget_lines(budgets: list[HorizonWithin]) -> list[Line]:
    """Return report rows that say how many pushes ahead a player can plan, by tokens allowed.

    Each of `budgets` gives one row, such as "Horizon within 4,000 tokens". There are no rows if
    there are fewer than two budgets.
    """
    if len(budgets) < 2:
        return []
    first, *others = (
        Line.of(f"Horizon within {within.tokens:,} tokens", within.estimate, ".1f")
        for within in budgets
    )
    return [first._replace(beside="the model was not told of these budgets"), *others]


def needed_lines(needed: Estimate) -> list[Line]:
    """Return a list with one report row: the tokens needed for a puzzle of 16 pushes.

    The list is empty if that number, `needed`, is unknown.
    """
    return [Line.of(f"Tokens for {TYPICAL_PUSHES} pushes", needed, WHOLE)] if needed.mean else []


def _as_charted(within: HorizonWithin, summary: HorizonSummary) -> Estimate:
    """Return the horizon within a budget, as a bound if no puzzle or every puzzle was solved."""
    lengths = [length.pushes for length in summary.by_pushes]
    bound = bound_of(summary.by_pushes)
    if within.pushes and len(lengths) > 1:
        if within.pushes <= min(lengths):
            bound = "or less"
        elif within.pushes < max(lengths):
            bound = None
    return within.estimate.as_bound(bound)


def budget_chart(folders: Sequence[tuple[str, HorizonSummary]]) -> Chart:
    """Return a chart of how far ahead players plan, for each limit on output tokens.

    How far is measured in pushes. `folders` has the name and summary of each folder of results,
    and each gets a curve.
    """
    curves = []
    for number, (name, summary) in enumerate(folders):
        points = [
            Point(
                x=within.tokens, y=_as_charted(within, summary), title=f"{within.tokens:,} tokens"
            )
            for within in summary.horizon_by_tokens
            if within.estimate.place
        ]
        if points:
            curves.append(Curve(name, style=number, points=points))
    note = "Longer answers count as failures. The model was not told of these budgets."
    x = Axis("output tokens allowed", span=(_LEAST_BUDGET,), is_logarithmic=True)
    return Chart("by-tokens", x=x, y=HORIZON_AXIS, curves=curves, note=note)
