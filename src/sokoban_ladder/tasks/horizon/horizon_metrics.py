"""A horizon's metrics, and their words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

import numpy as np

from sokoban_ladder.analysis.checking import Failure
from sokoban_ladder.common.record import Json
from sokoban_ladder.common.text import counted, listed
from sokoban_ladder.stats.intervals import Estimate, Share
from sokoban_ladder.tasks.display import (
    Axis,
    Chart,
    Curve,
    Line,
    Point,
    mean_text,
    means_text,
    share_axis,
    with_interval,
)
from sokoban_ladder.tasks.horizon import tokens
from sokoban_ladder.tasks.horizon.figures import (
    SOLVED,
    AtLength,
    Horizon,
    Reference,
    by_pushes,
    horizon_in,
    lengths_of,
    ratio_of_horizons,
    references,
)
from sokoban_ladder.tasks.horizon.horizon_summary import FittedSummary, HorizonSummary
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

PUSHES = ".1f"
_MANY_UNUSABLE = 0.2
_MANY_ERRORS = 0.1
_ADVICE = {
    Failure.NO_USABLE_REPLY: "have each reply end with its whole answer, in the form asked for",
    Failure.CUT_OFF: "allow more tokens, or ask for less reasoning",
    Failure.BLOCKED_MOVE: "have it write down where the cog and the crates are after each push",
    Failure.IMPOSSIBLE_ENTRY: "have it check each push's landing square, and the cog's way round",
    Failure.FATAL_PUSH: "have it check that every crate can still reach a mark after each push",
    Failure.STOPPED_SHORT: "have it check that every crate ends on a mark",
}


@dataclass(frozen=True)
class _ShareSolved(Ranking[HorizonSummary]):
    """Players are ranked by the share of puzzles that they solve, which is shown as a horizon."""

    def figure(self, results: ResultSet) -> Horizon:
        return Horizon.of(horizon_in(results))

    def standing(self, results: ResultSet) -> Json:
        return {
            "result": horizon_in(results),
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
        others = {name: found.horizon.estimate for name, found in summary.baselines.items()}
        horizon = Line.of(self.title, summary.horizon.estimate, PUSHES, means_text(others, PUSHES))
        solved = Line.counting("Solved", summary.solve_rate)
        return [solved, horizon] if summary.is_on_other_boards else [horizon, solved]

    def gap(self, pairs: Sequence[Pair], alpha: float) -> Gap:
        share = self.difference(pairs, alpha)
        puzzles = Estimate(**{end: value and value * share.pairs for end, value in share.estimate})
        style = "+.0f" if round(puzzles.mean or 0, 6) % 1 == 0 else "+.1f"
        size = f"{with_interval(puzzles, style)} of {counted(share.pairs, 'puzzle')}"
        ratio = self._ratio(pairs, alpha)
        if ratio.mean is not None:
            size += f", and {with_interval(ratio, '.2f')} times the horizon"
        return Gap(
            share._replace(estimate=puzzles), size, ratio, tokens.token_verdict(pairs, alpha)
        )

    def _ratio(self, pairs: Sequence[Pair], alpha: float) -> Estimate:
        """Return the candidates' horizon over the baselines', on the boards of known length."""
        known, shared = [], []
        for pair in pairs:
            boards = lengths_of(pair.baseline) | lengths_of(pair.candidate)
            known.append(both := Pair(pair.baseline.among(boards), pair.candidate.among(boards)))
            shared += [results.among(both.shared) for results in both]
        return ratio_of_horizons(shared, self.difference(known, alpha).estimate)

    def progress(self, mean: float) -> str:
        return f"{mean:.0%} solved"


def _baselines(results: ResultSet) -> dict[str, Reference]:
    is_our_set = any(result.row.strict for result in results)
    return references() if is_our_set else {}


def _errors_by_pushes(results: ResultSet) -> dict[str, int]:
    lengths = (missing.pushes for missing in results.missing if missing.is_error and missing.pushes)
    return {str(pushes): count for pushes, count in sorted(Counter(lengths).items())}


def _by_attempt(results: ResultSet) -> list[Share]:
    def solved_by(attempt: int) -> Share:
        return results.share(lambda row: row.solved and row.attempt <= attempt)

    allowed = max((result.row.attempts for result in results), default=1)
    return [*map(solved_by, range(1, allowed + 1))]


def _attempt_lines(shares: list[Share]) -> list[Line]:
    return [Line.of(f"Solved by attempt {n}", share) for n, share in enumerate(shares[:-1], 1)]


def _failures(results: ResultSet) -> dict[Failure, Share]:
    failed = results.where(lambda row: not row.solved)
    found = shares(failed, Failure, lambda row, kind: row.failure is kind, lambda *_: 1)
    commonest_first = sorted(found, key=lambda failure: -found[failure].count)
    return {failure: found[failure] for failure in commonest_first if found[failure].count}


def _headline(summary: HorizonSummary) -> str:
    solved = summary.solve_rate
    if not solved.of:
        return "It has no answers yet."
    unit = "board" if summary.is_on_other_boards else "puzzle"
    count = f"It solved {solved.count:,.0f} of {counted(solved.of, unit)}."
    if solved.of > summary.boards:
        count = f"Of its {solved.of:,} answers to {counted(summary.boards, unit)}, it got"
        count += f" {solved.count:,.0f} right."
    horizon = (
        _fitted_words(summary) if isinstance(summary, FittedSummary) else _horizon_words(summary)
    )
    told = [count, horizon] if summary.is_on_other_boards else [horizon, count]
    if (attempts := len(summary.by_attempt)) > 1:
        told.append(f"That is by the last of {attempts} attempts, each told of the fault before.")
    if summary.is_on_other_boards:
        told.append(
            "These are other boards than ours, and blocked moves are forgiven on them,"
            " so the result is not ranked with horizons on ours."
        )
    if caveat := _caveat(summary):
        told.append(f"But {caveat}.")
    return " ".join(told)


def _horizon_words(summary: HorizonSummary) -> str:
    if (pushes := summary.horizon.pushes) is None:
        return "It has no horizon, because we know the fewest pushes of none of these boards."
    told = f"Its horizon is {pushes:{PUSHES}} pushes"
    if summary.fitted_boards < summary.boards:
        known = counted(summary.fitted_boards, "board")
        told = (
            f"On the {known} whose fewest pushes we know, its horizon is {pushes:{PUSHES}} pushes"
        )
    shares_solved = {at.solved.mean for at in summary.by_pushes}
    if shares_solved == {0}:
        return f"{told}, or less: it solved none, and that is the shortest that it answered."
    if shares_solved == {1}:
        return f"{told}, or more: it solved all that it answered, and that is the longest."
    return f"{told}."


def _fitted_words(summary: FittedSummary) -> str:
    release = f"release {summary.fitted_by}"
    if summary.horizon.estimate.place is None:
        return f"It has no horizon, because {release} stored none, and later ones fit no curve."
    told = f"Its horizon is {mean_text(summary.horizon.estimate, PUSHES)} pushes, as {release}"
    if summary.fitted_answers < summary.puzzles:
        return f"{told} fitted it to the first {counted(summary.fitted_answers, 'answer')}."
    return f"{told} fitted it."


def _caveat(summary: HorizonSummary) -> str:
    caveats = []
    unusable = summary.fallback_turns
    if unusable.count > _MANY_UNUSABLE * unusable.of:
        share = f"{unusable.mean:.0%} of the replies"
        caveats.append(f"{share} were unusable or cut off, so the figure measures that too")
    errors = summary.errors_by_pushes
    if (failed := sum(errors.values())) > _MANY_ERRORS * summary.puzzles:
        shortest = counted(min(map(int, errors)), "push", "pushes")
        missing = counted(failed, "answer")
        caveats.append(f"errors left {missing} missing, at {shortest} or more, which may bias it")
    return "; and ".join(caveats)


def _of_unknown_length(results: ResultSet) -> str:
    """Return a sentence on the boards that the horizon leaves out, with their commonest sizes."""
    unknown = results.where(lambda row: row.pushes is None).clusters
    if not unknown:
        return ""
    boards = (answers[0].board.split("|") for answers in unknown.values())
    sizes = dict(Counter(f"{len(rows[0])} × {len(rows)}" for rows in boards).most_common(5))
    parts = [f"{count} of {size}" for size, count in sizes.items()]
    if others := len(unknown) - sum(sizes.values()):
        parts.append(f"{others} more")
    return (
        f"The horizon leaves out {counted(len(unknown), 'board')} past the solver's limits"
        f" ({listed(parts)}), whose pushes in puzzles.csv are empty."
        " They count in the share solved."
    )


def _advice(summary: HorizonSummary) -> str:
    counts = [share.count for share in summary.failures.values()]
    if not counts or counts.count(counts[0]) > 1:
        return ""
    failure = next(iter(summary.failures))
    return f"The commonest failure: {failure.words}; {_ADVICE[failure]}."


def _by_doubling(lengths: Sequence[AtLength]) -> list[tuple[float, float]]:
    """Return the mean length and the share solved at 1, 2, 3 to 4, 5 to 8 pushes, and so on."""
    bands = defaultdict(list)
    for at in lengths:
        bands[(at.pushes - 1).bit_length()].append(at)
    return [
        (
            geometric_mean([at.pushes for at in band for _ in range(at.solved.of)]),
            sum(at.solved.count for at in band) / sum(at.solved.of for at in band),
        )
        for band in bands.values()
    ]


def _chart(folders: Sequence[tuple[str, HorizonSummary]]) -> Chart:
    """Return the chart of the share solved by length. Several folders mark only their horizons."""

    def curve(name: str, style: int | str, found: HorizonSummary | Reference) -> Curve:
        line = _by_doubling(found.by_pushes)
        if isinstance(style, int) and len(folders) == 1:
            points = [
                Point(at.pushes, Estimate(mean=at.solved.mean), f"{at.pushes} pushes", at.solved.of)
                for at in found.by_pushes
            ]
            return Curve(name, style, points, line)
        horizon = found.horizon.estimate
        lengths, solved = zip(*line, strict=True)
        height = float(np.interp(np.log(horizon.place or 1), np.log(lengths), solved))
        return Curve(name, style, [Point(horizon, Estimate(mean=height), "horizon")], line)

    curves = [
        curve(name, number, summary)
        for number, (name, summary) in enumerate(folders)
        if summary.by_pushes
    ]
    if curves:
        curves += [curve(name, name, found) for name, found in folders[0][1].baselines.items()]
    x = Axis("fewest pushes that solve the puzzle", (1, 8), is_logarithmic=True)
    note = "A line joins the shares solved in each doubling of the length. "
    if len(folders) > 1:
        note += "A mark is a horizon, on all the puzzles of its own folder."
    else:
        note += "A mark is the share solved at one length, and is larger for more answers."
    return Chart("by-length", x, share_axis("puzzles solved"), curves, note)


METRICS: Metrics[HorizonSummary] = (
    _ShareSolved(
        key="horizon",
        title="Horizon, in pushes",
        value=SOLVED,
        words="puzzles solved",
        style=PUSHES,
        axis=tokens.HORIZON_AXIS,
        headline=_headline,
        caveat=_caveat,
        left_out=_of_unknown_length,
    ),
    Figure("by_pushes", by_pushes, chart=_chart),
    Figure("puzzles", len),
    Figure("boards", lambda results: len(results.clusters)),
    Figure("fitted_boards", lambda results: len(lengths_of(results))),
    ShareOf("solve_rate", "Solved", SOLVED, is_contrasted=True, is_shown=False),
    PassAtK("pass_at_k", SOLVED),
    Figure("by_attempt", _by_attempt, _attempt_lines),
    Figure(
        "failures",
        _failures,
        share_lines(lambda failure: f"First wrong: {failure.words}"),
        is_detail=True,
        note=_advice,
    ),
    Figure(
        "horizon_by_tokens",
        tokens.horizon_by_tokens,
        tokens.budget_lines,
        chart=tokens.budget_chart,
    ),
    Figure("tokens_needed", tokens.tokens_needed, tokens.needed_lines),
    Figure("errors_by_pushes", _errors_by_pushes),
    Figure("baselines", _baselines),
)
