"""A player's curve, from its rows."""

import json
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Self

from sokoban_ladder.common.records import Record
from sokoban_ladder.stats.horizon import Fit, Trial
from sokoban_ladder.stats.intervals import Estimate, Share, share_of
from sokoban_ladder.tasks.results import Result, ResultSet

REFERENCES = Path(__file__).with_name("references.json")


class Horizon(Record):
    """If the answers bound it on one side only, `pushes` and the other bound are None."""

    pushes: float | None
    low: float | None
    high: float | None

    @classmethod
    def of(cls, estimate: Estimate, **more: object) -> Self:
        return cls(pushes=estimate.mean, low=estimate.low, high=estimate.high, **more)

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

    @classmethod
    def of(cls, fit: Fit, shares: Iterable[tuple[int, Share]]) -> Self:
        return cls(
            horizon=Horizon.of(fit.horizon),
            slope=fit.horizon.mean and fit.slope,
            by_pushes=[
                AtLength(pushes=pushes, solved=share, fitted=fit.chance_at(pushes))
                for pushes, share in shares
            ],
        )


def is_of_first_release(results: ResultSet) -> bool:
    """Such a folder had baselines on its own puzzles, and keeps the figures that it was given."""
    return any(result.row.pusher is not None for result in results)


def fit_of(
    results: ResultSet, solved: Callable[[Result], object] = lambda result: result.row.solved
) -> Fit:
    trials = (
        Trial(result.row.pushes, bool(solved(result)), 1 / len(results.clusters[result.cluster]))
        for result in results
        if result.row.pushes
    )
    return Fit(trials, fits_slips=not is_of_first_release(results))


def figures_of(results: ResultSet, column: str = "solved") -> HorizonFigures:
    def share(pushes: int) -> tuple[int, Share]:
        return pushes, results.where(lambda row: row.pushes == pushes).share(
            lambda row: getattr(row, column)
        )

    fit = fit_of(results, lambda result: getattr(result.row, column))
    return HorizonFigures.of(
        fit, map(share, sorted({result.row.pushes for result in results} - {None}))
    )


@cache
def references() -> dict[str, HorizonFigures]:
    """Players that look so many pushes ahead. The benchmark measures them once for the set."""
    measured = json.loads(REFERENCES.read_text(encoding="utf-8"))
    asked = measured["puzzles"]

    def figures(solved: list[int]) -> HorizonFigures:
        answers = {
            pushes: [n < count for n in range(asked)]
            for pushes, count in zip(measured["lengths"], solved, strict=True)
        }
        fit = Fit(Trial(pushes, answer) for pushes in answers for answer in answers[pushes])
        return HorizonFigures.of(
            fit, ((pushes, share_of(answers[pushes], [1] * asked)) for pushes in answers)
        )

    return {name: figures(solved) for name, solved in measured["solved"].items()}
