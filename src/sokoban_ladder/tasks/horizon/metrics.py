"""A horizon's metrics, and their words."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Self

from sokoban_ladder.analysis.checking import Failure
from sokoban_ladder.common.records import Record
from sokoban_ladder.common.text import counted
from sokoban_ladder.stats.comparison import Difference
from sokoban_ladder.stats.horizon import Fit, Trial, mean_doublings
from sokoban_ladder.stats.intervals import Estimate, Share
from sokoban_ladder.tasks.display import (
    SHARES,
    Axis,
    Chart,
    Curve,
    Line,
    Point,
    mean_text,
    means_text,
)
from sokoban_ladder.tasks.horizon.puzzles import OTHER_BOARDS
from sokoban_ladder.tasks.horizon.records import BASELINES
from sokoban_ladder.tasks.metrics import Figure, PassAtK, Ranking, ShareOf, share_lines, shares
from sokoban_ladder.tasks.results import ResultSet, Value
from sokoban_ladder.tasks.summary import Summary

_SOLVED = attrgetter("solved")
PUSHES = ".1f"
_MANY_UNUSABLE = 0.2
_ADVICE = {
    Failure.NO_USABLE_REPLY: "have each reply end with its whole answer, in the form asked for",
    Failure.CUT_OFF: "allow more tokens, or ask for less reasoning",
    Failure.BLOCKED_MOVE: "have it write down where the cog and the crates are after each push",
    Failure.IMPOSSIBLE_ENTRY: "have it check each push's landing square, and the cog's way round",
    Failure.FATAL_PUSH: "have it check that every crate can still reach a mark after each push",
    Failure.STOPPED_SHORT: "have it check that every crate ends on a mark",
}


class Horizon(Record):
    """If the answers bound it on one side only, `pushes` and the other bound are None."""

    pushes: float | None
    low: float | None
    high: float | None

    @classmethod
    def of(cls, estimate: Estimate) -> Self:
        return cls(pushes=estimate.mean, low=estimate.low, high=estimate.high)

    @property
    def estimate(self) -> Estimate:
        return Estimate(mean=self.pushes, low=self.low, high=self.high)


class AtLength(Record):
    """The share of the answers of one length that solved, and the fitted curve there."""

    pushes: int
    solved: Share
    fitted: float


class HorizonFigures(Record):
    """One player's curve."""

    horizon: Horizon
    slope: float | None
    by_pushes: list[AtLength]


def _fit(results: ResultSet, solved: Value = _SOLVED) -> Fit:
    return Fit(
        Trial(row.pushes, bool(solved(row)), 1 / len(rows))
        for rows in results.clusters.values()
        for row in rows
        if row.pushes
    )


def _figures(results: ResultSet, solved: Value = _SOLVED) -> HorizonFigures:
    fit = _fit(results, solved)

    def at_length(pushes: int) -> AtLength:
        share = results.where(lambda row: row.pushes == pushes).share(solved)
        return AtLength(pushes=pushes, solved=share, fitted=fit.chance_at(pushes))

    return HorizonFigures(
        horizon=Horizon.of(fit.horizon),
        slope=fit.horizon.mean and fit.slope,
        by_pushes=[*map(at_length, sorted({result.row.pushes for result in results} - {None}))],
    )


@dataclass(frozen=True)
class _HorizonFit(Ranking):
    is_paired = False  # since each player is asked at its own edge

    def figure(self, results: ResultSet) -> Horizon:
        return Horizon.of(self.estimate(results))

    def estimate(self, results: ResultSet) -> Estimate:
        return _fit(results).horizon

    def numbers(self, results: ResultSet) -> Mapping[str, float | None]:
        found = self.estimate(results)
        return {"horizon": found.mean, "horizon low": found.low, "horizon high": found.high}

    def strength(self, results: ResultSet) -> float:
        fit = _fit(results)
        return round((fit.horizon.low or 0) if fit.horizon.high is None else fit.median, 6)

    def difference(self, before: ResultSet, after: ResultSet, alpha: float) -> Difference:
        return Difference(_fit(after).less(_fit(before), alpha))

    def pooled(
        self, pairs: Sequence[tuple[ResultSet, ResultSet]], alpha: float
    ) -> tuple[Estimate, int]:
        """In doublings, so that no strong player outweighs the rest. A mere bound cannot count."""
        fits = [(_fit(before), _fit(after)) for before, after in pairs]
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
    unusable = summary.fallback_turns
    if unusable.count <= _MANY_UNUSABLE * unusable.of:
        return ""
    share = f"{unusable.mean:.0%} of the replies"
    return f"{share} were unusable or cut off, so the figure measures that too"


def _advice(summary: Summary) -> str:
    for failure in summary.failures:
        return f"The commonest failure: {failure.words}; {_ADVICE[failure]}."
    return ""


def _chart(folders: Sequence[tuple[str, Summary]]) -> Chart:
    """Several folders' answers would hide one another, so then it has only their curves."""

    def curve(name: str, style: int | str, found: Summary | HorizonFigures) -> Curve:
        points = [
            Point(
                at.pushes,
                Estimate(mean=at.solved.mean),
                f"{at.solved.count:.0f} of {at.solved.of}",
                at.solved.of,
            )
            for at in found.by_pushes
            if len(folders) == 1
        ]
        if len(folders) > 1 and found.horizon.pushes:
            points = [Point(found.horizon.pushes, Estimate(mean=0.5), "horizon", 4)]
        return Curve(name, style, points, [(at.pushes, at.fitted) for at in found.by_pushes])

    curves = [curve(name, number, summary) for number, (name, summary) in enumerate(folders)]
    curves += [curve(name, name, found) for name, found in folders[0][1].baselines.items()]
    lengths = [x for curve in curves for x, _ in curve.line or ()]
    x = Axis.logarithmic("fewest pushes that solve the puzzle", [1, 8, *lengths], "g")
    return Chart(x, SHARES._replace(label="puzzles solved"), curves)


METRICS = (
    _HorizonFit(
        *("horizon", "Horizon, in pushes", _SOLVED, "planning horizon", PUSHES),
        headline=_headline,
        caveat=_caveat,
    ),
    Figure("slope", lambda results: _figures(results).slope),
    Figure("by_pushes", lambda results: _figures(results).by_pushes, chart=_chart),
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
        "baselines",
        lambda results: {name: _figures(results, attrgetter(name)) for name in BASELINES},
    ),
)
