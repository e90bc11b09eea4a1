"""A horizon's metrics, and their words."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import log2
from operator import attrgetter

import numpy as np

from sokoban_ladder.analysis.checking import Failure
from sokoban_ladder.common.text import counted, listed
from sokoban_ladder.levels.deep import LONGEST
from sokoban_ladder.stats.comparison import Difference
from sokoban_ladder.stats.horizon import mean_doublings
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
)
from sokoban_ladder.tasks.horizon import thinking
from sokoban_ladder.tasks.horizon.fitting import (
    Horizon,
    HorizonFigures,
    figures_of,
    fit_of,
    is_of_first_release,
    references,
)
from sokoban_ladder.tasks.horizon.puzzles import OTHER_BOARDS
from sokoban_ladder.tasks.metrics import Figure, PassAtK, Ranking, ShareOf, share_lines, shares
from sokoban_ladder.tasks.results import ResultSet
from sokoban_ladder.tasks.summary import Summary

_SOLVED = attrgetter("solved")
PUSHES = ".1f"
_MANY_UNUSABLE, _MANY_ERRORS = 0.2, 0.1
_ABOVE_THE_TOP = 1000  # more than any horizon
_ADVICE = {
    Failure.NO_USABLE_REPLY: "have each reply end with its whole answer, in the form asked for",
    Failure.CUT_OFF: "allow more tokens, or ask for less reasoning",
    Failure.BLOCKED_MOVE: "have it write down where the cog and the crates are after each push",
    Failure.IMPOSSIBLE_ENTRY: "have it check each push's landing square, and the cog's way round",
    Failure.FATAL_PUSH: "have it check that every crate can still reach a mark after each push",
    Failure.STOPPED_SHORT: "have it check that every crate ends on a mark",
}


@dataclass(frozen=True)
class _HorizonFit(Ranking):
    is_paired = False  # since each player is asked at its own edge

    def figure(self, results: ResultSet) -> Horizon:
        return Horizon.of(self.estimate(results))

    def estimate(self, results: ResultSet) -> Estimate:
        return fit_of(results).horizon

    def numbers(self, results: ResultSet) -> Mapping[str, float | None]:
        found = self.estimate(results)
        return {"horizon": found.mean, "horizon low": found.low, "horizon high": found.high}

    def strength(self, results: ResultSet) -> float:
        """Those above the top come first, by the tokens that they need."""
        if not (fit := fit_of(results)).is_above_all:
            return round(fit.median, 6)
        if _is_cut_short(results):
            return round(fit.horizon.low or 0, 6)
        needed = thinking.tokens_needed(results).mean
        return _ABOVE_THE_TOP + (round(64 - log2(needed), 6) if needed else 0)

    def difference(self, before: ResultSet, after: ResultSet, alpha: float) -> Difference:
        old, new = fit_of(before), fit_of(after)
        estimate = new.less(old, alpha)
        if _is_cut_short(before) or _is_cut_short(after):  # only bounds that are apart can tell
            ours, theirs = new.horizon, old.horizon
            low = ours.low and theirs.high and ours.low - theirs.high
            high = ours.high and theirs.low and ours.high - theirs.low
            return Difference(Estimate(low=low, high=high))
        # So few answers may leave the prior's far tail in it, which no puzzle could measure.
        low, high = (
            end if abs(end or 0) <= LONGEST else None for end in (estimate.low, estimate.high)
        )
        if estimate.mean is not None and (low, high) != (estimate.low, estimate.high):
            estimate = Estimate(mean=estimate.mean, low=low, high=high)
        return Difference(estimate, tiebreak=thinking.by_tokens_needed(before, after, alpha))

    def pooled(
        self, pairs: Sequence[tuple[ResultSet, ResultSet]], alpha: float
    ) -> tuple[Estimate, int]:
        """In doublings, so that no strong player outweighs the rest. A mere bound cannot count."""
        fits = [(fit_of(before), fit_of(after)) for before, after in pairs]
        fits = [pair for pair in fits if all(fit.horizon.mean for fit in pair)]
        return mean_doublings(fits, alpha) if fits else Estimate(), len(fits)

    def effect_text(self, effect: Estimate) -> str:
        mean, low, high = (2 ** (end or 0) for end in (effect.mean, effect.low, effect.high))
        return f"{mean:.2f} times as far ({low:.2f} to {high:.2f})"

    def lines(self, summary: Summary) -> Iterable[Line]:
        others = {name: found.horizon.estimate for name, found in summary.baselines.items()}
        return [Line.of(self.title, summary.horizon.estimate, PUSHES, means_text(others, PUSHES))]

    def progress(self, mean: float) -> str:
        return f"{mean:.0%} solved"


def _is_cut_short(results: ResultSet) -> bool:
    """Whether it may be above all its puzzles only because the longer ones got no answer."""
    answered = max((result.row.pushes or 0 for result in results), default=0)
    return (
        fit_of(results).horizon.high is None and max(results.failed_lengths, default=0) > answered
    )


def _baselines(results: ResultSet) -> dict[str, HorizonFigures]:
    if is_of_first_release(results):
        return {name: figures_of(results, name) for name in ("straight", "pusher")}
    return references() if any(result.row.strict for result in results) else {}


def _errors_by_pushes(results: ResultSet) -> dict[str, int]:
    return {str(pushes): count for pushes, count in sorted(Counter(results.failed_lengths).items())}


def _by_attempt(results: ResultSet) -> list[Share]:
    def solved_by(attempt: int) -> Share:
        return results.share(lambda row: row.solved and row.attempt <= attempt)

    allowed = max((result.row.attempts for result in results), default=1)
    return [*map(solved_by, range(1, allowed + 1))]


def _attempt_lines(shares: list[Share]) -> list[Line]:
    return [Line.of(f"Solved by attempt {n}", share) for n, share in enumerate(shares[:-1], 1)]


def _failures(results: ResultSet) -> dict[Failure, Share]:
    found = shares(
        results, Failure, lambda row, kind: row.failure is kind, lambda row, _: not row.solved
    )
    commonest_first = sorted(found, key=lambda failure: -found[failure].count)
    return {failure: found[failure] for failure in commonest_first if found[failure].count}


def _headline(summary: Summary) -> str:
    found = summary.horizon
    if found.pushes is not None:
        told = f"Its horizon is {found.pushes:{PUSHES}} pushes: it solves half of such puzzles."
    elif found.low or found.high:
        told = f"Its horizon is {mean_text(found.estimate, PUSHES)} pushes."
    else:
        told = "There are too few answers to bound its horizon."
    if (attempts := len(summary.by_attempt)) > 1:
        told += f" That is by the last of {attempts} attempts, each told of the fault before."
    if (summary.puzzle_set or "").startswith(OTHER_BOARDS):
        boards, solved = counted(summary.fitted_boards, "board"), summary.solve_rate
        told += f" That is fitted on the {boards} whose fewest pushes we know."
        if not summary.fitted_boards:
            told = "It has no horizon: we know the fewest pushes of 0 of these boards."
        told = f"It solved {solved.count:,.0f} of {solved.of:,}. {told}"
        told += " This is on other boards than ours, and is not ranked with horizons on ours."
    return f"{told} But {caveat}." if (caveat := _caveat(summary)) else told


def _caveat(summary: Summary) -> str:
    unusable, errors, caveats = summary.fallback_turns, summary.errors_by_pushes, []
    if unusable.count > _MANY_UNUSABLE * unusable.of:
        share = f"{unusable.mean:.0%} of the replies"
        caveats.append(f"{share} were unusable or cut off, so the figure measures that too")
    answered = {str(at.pushes) for at in summary.by_pushes}
    if unanswered := [pushes for pushes in errors if pushes not in answered]:
        caveats.append(
            f"no puzzle of {listed(unanswered)} pushes could be answered, which may bias it"
        )
    elif (failed := sum(errors.values())) > _MANY_ERRORS * summary.puzzles:
        puzzles = f"{failed:,} puzzles of {min(errors, key=int)} pushes or more"
        caveats.append(f"{puzzles} got no answer, which may bias it")
    return "; and ".join(caveats)


def _advice(summary: Summary) -> str:
    counts = [share.count for share in summary.failures.values()]
    if not counts or counts.count(counts[0]) > 1:
        return ""
    failure = next(iter(summary.failures))
    return f"The commonest failure: {failure.words}; {_ADVICE[failure]}."


def _chart(folders: Sequence[tuple[str, Summary]]) -> Chart:
    """Several folders' answers would hide one another, so then each has only its horizon."""

    def curve(name: str, style: int | str, found: Summary | HorizonFigures) -> Curve:
        line, horizon = [(at.pushes, at.fitted) for at in found.by_pushes], found.horizon.estimate
        # A bound's mark stays on its own curve, which never crosses one half.
        height = (
            0.5 if horizon.mean else float(np.interp(horizon.place or 0, *zip(*line, strict=True)))
        )
        points = [Point(horizon, Estimate(mean=height), "horizon")]
        if isinstance(style, int) and len(folders) == 1:
            points = [
                Point(at.pushes, Estimate(mean=at.solved.mean), f"{at.pushes} pushes", at.solved.of)
                for at in found.by_pushes
            ]
        return Curve(name, style, points, line)

    fitted = [(number, *folder) for number, folder in enumerate(folders) if folder[1].by_pushes]
    curves = [curve(name, number, summary) for number, name, summary in fitted]
    if curves:
        curves += [curve(name, name, found) for name, found in folders[0][1].baselines.items()]
    x = Axis("fewest pushes that solve the puzzle", (1, 8), is_logarithmic=True)
    note = "A mark is the share solved at one length, and is larger for more answers."
    if len(folders) > 1:
        note = "A mark is a horizon. A hollow one is only a bound, on the side of its arrow."
    return Chart("by-length", x, share_axis("puzzles solved"), curves, note)


METRICS = (
    _HorizonFit(
        *("horizon", "Horizon, in pushes", _SOLVED, "planning horizon", PUSHES),
        axis=thinking.HORIZON_AXIS,
        headline=_headline,
        caveat=_caveat,
    ),
    Figure("slope", lambda results: figures_of(results).slope),
    Figure("by_pushes", lambda results: figures_of(results).by_pushes, chart=_chart),
    Figure("puzzles", len),
    Figure("boards", lambda results: len(results.clusters)),
    Figure("fitted_boards", lambda results: len(results.where(attrgetter("pushes")).clusters)),
    ShareOf("solve_rate", "Solved", _SOLVED, is_contrasted=True),
    PassAtK("pass_at_k", _SOLVED),
    Figure("by_attempt", _by_attempt, _attempt_lines),
    Figure(
        *("failures", _failures, share_lines(lambda failure: f"First wrong: {failure.words}")),
        is_detail=True,
        note=_advice,
    ),
    Figure(
        "horizon_by_tokens",
        thinking.horizon_by_tokens,
        thinking.budget_lines,
        chart=thinking.budget_chart,
    ),
    Figure("tokens_needed", thinking.tokens_needed, thinking.needed_lines),
    Figure("slips", lambda results: fit_of(results).slips if results else None),
    Figure("errors_by_pushes", _errors_by_pushes),
    Figure("baselines", _baselines),
)
