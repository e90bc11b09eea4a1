"""This module holds the horizon's metrics, each of which fills a field of `HorizonSummary`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sokoban_ladder.analysis.checking import Failure
from sokoban_ladder.common.record import Json
from sokoban_ladder.common.text import counted
from sokoban_ladder.stats.intervals import Estimate, Share
from sokoban_ladder.tasks.display import (
    Axis,
    Line,
    means_text,
    with_interval,
)
from sokoban_ladder.tasks.horizon import horizon_words, tokens
from sokoban_ladder.tasks.horizon.figures import (
    SOLVED,
    Horizon,
    Reference,
    bound_of,
    by_pushes,
    horizon_in,
    lengths_of,
    ratio_of_horizons,
    references,
)
from sokoban_ladder.tasks.horizon.horizon_chart import length_chart
from sokoban_ladder.tasks.horizon.horizon_summary import HorizonSummary
from sokoban_ladder.tasks.horizon.horizon_words import PUSHES
from sokoban_ladder.tasks.lead import Lead
from sokoban_ladder.tasks.metrics import (
    Figure,
    Metrics,
    PassAtK,
    Ranking,
    ShareOf,
    share_lines,
    shares,
)
from sokoban_ladder.tasks.pairing import Gap, Pair
from sokoban_ladder.tasks.result_set import ResultSet


@dataclass(frozen=True)
class _ShareSolved(Ranking[HorizonSummary]):
    """This metric ranks players by the share of puzzles that they solved.

    For reports, it converts that share into an estimate of how many pushes ahead a player can plan.
    """

    def figure(self, results: ResultSet) -> Horizon:
        return Horizon.of(horizon_in(results))

    def standing(self, results: ResultSet) -> Json:
        return {
            "result": horizon_in(results),
            "bound": bound_of(by_pushes(results)),
            "solved": results.share(SOLVED),
            "tokens_needed": tokens.tokens_needed(results).mean,
        }

    def cost(self, results: ResultSet) -> float:
        return tokens.mean_cost(results)

    def numbers(self, results: ResultSet) -> Mapping[str, float | None]:
        horizon = horizon_in(results)
        budgets = tokens.horizon_by_tokens(results)
        return {
            "horizon": horizon.mean,
            "horizon low": horizon.low,
            "horizon high": horizon.high,
            **{f"horizon within {budget.tokens} tokens": budget.pushes for budget in budgets},
        }

    def lines(self, summary: HorizonSummary) -> Iterable[Line]:
        beside = means_text(self.references(summary), PUSHES)
        horizon = horizon_words.horizon_line(self.title, summary.horizon.estimate, summary, beside)
        solved = Line.counting("Solved", summary.solve_rate)
        return [solved, horizon] if summary.is_on_other_boards else [horizon, solved]

    def lead(self, summary: HorizonSummary) -> Lead:
        estimate = summary.horizon.estimate
        lengths = [length.pushes for length in summary.by_pushes]
        return Lead(
            line=horizon_words.horizon_line(self.title, estimate, summary),
            meaning=self.meaning,
            estimate=estimate,
            style=self.style,
            axis=Axis("pushes", span=(1, *lengths), is_logarithmic=True),
            references=self.references(summary),
            failings=self.failings(summary),
            attempts=horizon_words.attempt_bars(summary),
            failings_counted="the first thing that went wrong in each failed answer",
        )

    def gap(self, pairs: Sequence[Pair], alpha: float) -> Gap:
        """Return how many more puzzles a candidate player solved than a baseline player.

        Each of the `pairs` holds a baseline's results and a candidate's. The returned `Gap` also
        compares how many pushes ahead they can plan, and how many tokens they need. `alpha` is the
        chance that a confidence interval misses the true value.
        """
        difference = self.difference(pairs, alpha)
        puzzle_count = difference.pairs
        in_puzzles = {
            name: share * puzzle_count for name, share in difference.estimate if share is not None
        }
        more_solved = Estimate(**in_puzzles)
        is_whole_number = round(more_solved.mean or 0, 6) % 1 == 0
        style = "+.0f" if is_whole_number else "+.1f"
        size = f"{with_interval(more_solved, style)} of {counted(puzzle_count, 'puzzle')}"
        ratio = self._ratio(pairs, alpha, difference.estimate)
        if ratio.mean is not None:
            size += f", and {with_interval(ratio, '.2f')} times the horizon"
        return Gap(
            difference=difference._replace(estimate=more_solved),
            size=size,
            ratio=ratio,
            tokens=tokens.token_verdict(pairs, alpha),
        )

    def _ratio(self, pairs: Sequence[Pair], alpha: float, gain: Estimate) -> Estimate:
        """Return how many times further ahead a candidate player can plan than a baseline player.

        Each of the `pairs` holds a baseline's results and a candidate's. Only boards with a known
        shortest solution count. `alpha` is the chance that the interval misses the true ratio.
        `gain` is the difference in the share solved, on all the boards.
        """
        narrowed_pairs = []
        shared_results = []
        for pair in pairs:
            boards = lengths_of(pair.baseline) | lengths_of(pair.candidate)
            narrowed = Pair(pair.baseline.among(boards), pair.candidate.among(boards))
            narrowed_pairs.append(narrowed)
            shared_results += [results.among(narrowed.shared) for results in narrowed]
        if narrowed_pairs != list(pairs):
            gain = self.difference(narrowed_pairs, alpha).estimate
        return ratio_of_horizons(shared_results, gain)

    def progress(self, mean: float) -> str:
        return f"{mean:.0%} solved"


@dataclass(frozen=True)
class _WithinTokens(Figure[HorizonSummary]):
    """This metric gives the horizon within each of several budgets of output tokens."""

    def lines(self, summary: HorizonSummary) -> Iterable[Line]:
        for line, within in zip(super().lines(summary), summary.horizon_by_tokens, strict=False):
            yield horizon_words.horizon_line(line.name, within.estimate, summary, line.beside)


def _baselines(results: ResultSet) -> dict[str, Reference]:
    """Return the stored results of scripted players on the built-in puzzles, for comparison.

    Return an empty dict if `results` are on a user's own boards.
    """
    is_our_set = any(result.row.strict for result in results)
    return references() if is_our_set else {}


def _errors_by_pushes(results: ResultSet) -> dict[str, int]:
    """Return how many samples ended in an error, keyed by the fewest pushes their puzzles need."""
    lengths = (missing.pushes for missing in results.missing if missing.is_error and missing.pushes)
    return {str(pushes): count for pushes, count in sorted(Counter(lengths).items())}


def _by_attempt(results: ResultSet) -> list[Share]:
    """Return the share of puzzles solved within one attempt, within two, and so on."""

    def solved_by(attempt: int) -> Share:
        return results.share(lambda row: row.solved and row.attempt <= attempt)

    allowed = max((result.row.attempts for result in results), default=1)
    return [solved_by(attempt) for attempt in range(1, allowed + 1)]


def _attempt_lines(by_attempt: list[Share]) -> list[Line]:
    """Return a report's rows for the share of puzzles solved by attempt 1, attempt 2 and so on.

    There are no rows if only one attempt was allowed.
    """
    if len(by_attempt) < 2:
        return []
    return [
        Line.counting(f"Solved by attempt {attempt}", share)
        for attempt, share in enumerate(by_attempt, start=1)
    ]


def _failures(results: ResultSet) -> dict[Failure, Share]:
    """Return each kind of failure's share of the failed answers, the commonest first."""
    failed = results.where(lambda row: not row.solved)
    by_kind = shares(
        failed, Failure, count=lambda row, kind: row.failure is kind, out_of=lambda row, kind: 1
    )
    commonest_first = sorted(by_kind, key=lambda kind: -by_kind[kind].count)
    return {kind: by_kind[kind] for kind in commonest_first if by_kind[kind].count}


METRICS: Metrics[HorizonSummary] = (
    _ShareSolved(
        key="horizon",
        title="Horizon, in pushes",
        value=SOLVED,
        words="puzzles solved",
        style=PUSHES,
        axis=tokens.HORIZON_AXIS,
        meaning="A horizon is how far a player plans: the length at which puzzles get too hard.",
        references=lambda summary: {
            name: figures.horizon.estimate for name, figures in summary.baselines.items()
        },
        failings=horizon_words.failure_bars,
        headline=horizon_words.headline,
        caveat=horizon_words.caveat,
        left_out=horizon_words.boards_left_out,
    ),
    Figure("by_pushes", by_pushes, chart=length_chart),
    Figure("puzzles", len),
    Figure("boards", lambda results: len(results.clusters)),
    Figure("fitted_boards", lambda results: len(lengths_of(results))),
    ShareOf("solve_rate", title="Solved", count=SOLVED, is_contrasted=True, is_shown=False),
    PassAtK("pass_at_k", is_right=SOLVED),
    Figure("by_attempt", _by_attempt, to_lines=_attempt_lines),
    Figure(
        "failures",
        _failures,
        to_lines=share_lines(horizon_words.failure_title),
        is_detail=True,
        note=horizon_words.advice,
    ),
    _WithinTokens(
        "horizon_by_tokens",
        tokens.horizon_by_tokens,
        to_lines=tokens.budget_lines,
        chart=tokens.budget_chart,
    ),
    Figure("tokens_needed", tokens.tokens_needed, to_lines=tokens.needed_lines),
    Figure("errors_by_pushes", _errors_by_pushes),
    Figure("baselines", _baselines),
)
