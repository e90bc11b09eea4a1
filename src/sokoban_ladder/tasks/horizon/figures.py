"""This module computes a player's horizon, and the share that it solved at each length.

A puzzle's length is the fewest pushes that solve it.
"""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from operator import attrgetter
from pathlib import Path
from statistics import fmean, median_low
from typing import Self

from pydantic import ConfigDict

from sokoban_ladder.common.record import Record
from sokoban_ladder.stats.horizon import LengthScale, Trial, horizon_of
from sokoban_ladder.stats.intervals import Bound, Estimate, Share, share_of, widened
from sokoban_ladder.tasks.result_set import ResultSet, Value

REFERENCES = Path(__file__).with_name("references.json")
SOLVED: Value = attrgetter("solved")


class Horizon(Record):
    """A `Horizon` is how many pushes ahead a player can plan, with its confidence interval.

    It is estimated from puzzles whose shortest solutions are known. If the player answered no such
    puzzle, `pushes`, `low` and `high` are all None. Earlier releases estimated it by fitting a
    curve, and in their stored results any of the three may be None.
    """

    pushes: float | None = None
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, estimate: Estimate, **more: object) -> Self:
        """Return a `Horizon` whose pushes and confidence interval are copied from `estimate`.

        `more` gives the further fields of a subclass.
        """
        return cls(pushes=estimate.mean, low=estimate.low, high=estimate.high, **more)

    @property
    def estimate(self) -> Estimate:
        """Return how many pushes ahead the player can plan, with its confidence interval.

        The result is an `Estimate`, the form that tables and charts take.
        """
        return Estimate(mean=self.pushes, low=self.low, high=self.high)


class HorizonWithin(Horizon):
    """A `HorizonWithin` is how many pushes ahead a player can plan within a budget of tokens.

    Every answer with more output tokens than `tokens` counts as failed.
    """

    tokens: int


class AtLength(Record):
    """An `AtLength` holds a player's success rate on puzzles that need the same number of pushes.

    `pushes` is the number of pushes in their shortest solutions. `solved` is the share of the
    player's answers that solved them.
    """

    model_config = ConfigDict(extra="allow")  # earlier releases stored their curve here too

    pushes: int
    solved: Share


class Reference(Record):
    """A `Reference` holds a scripted player's results, against which a model's can be compared.

    `horizon` is how many pushes ahead the scripted player can plan. `by_pushes` has its share of
    puzzles solved, with puzzles grouped by the fewest pushes that solve them.
    """

    model_config = ConfigDict(extra="allow")  # as in AtLength

    horizon: Horizon
    by_pushes: list[AtLength]


def lengths_of(results: ResultSet) -> dict[str, int]:
    """Return the fewest pushes that solve each board in `results`, leaving out any not known."""
    return {board: rows[0].pushes for board, rows in results.clusters.items() if rows[0].pushes}


def horizon_in(results: ResultSet) -> Estimate:
    """Return a player's horizon, or how many pushes ahead it can plan, estimated from `results`.

    The confidence interval is widened to allow for puzzles that were asked but got no score.
    """
    lengths = lengths_of(results)
    if not lengths:
        return Estimate()

    def had_the_missing_earned(earned: float | None) -> Estimate:
        values = results.values(SOLVED, missing=earned)
        # The board settles the order within a length, so that the order of asking does not.
        boards = sorted(values.keys() & lengths.keys(), key=lambda name: (lengths[name], name))
        return horizon_of([Trial(lengths[board], fmean(values[board])) for board in boards])

    seen = had_the_missing_earned(None)
    if not results.missing:
        return seen
    # A missing answer counts at its board's length, or at the median if its board was not noted.
    median_length = median_low(lengths.values())
    for missing in results.missing:
        if missing.pushes or not missing.cluster:
            lengths.setdefault(missing.cluster or str(missing.id), missing.pushes or median_length)
    return widened(seen, at_worst=had_the_missing_earned(0), at_best=had_the_missing_earned(1))


def bound_of(lengths: Iterable[AtLength]) -> Bound | None:
    """Return on which side of its figure a player's horizon lies, if the figure is only a bound.

    It is a bound if the player solved none of the puzzles in `lengths`, or all of them.
    """
    shares_solved = {length.solved.mean for length in lengths}
    if shares_solved == {0}:
        return "or less"
    return "or more" if shares_solved == {1} else None


def ratio_of_horizons(results: Sequence[ResultSet], gain: Estimate) -> Estimate:
    """Return how many times further ahead, in pushes, one player can plan than another.

    `gain` is the share of puzzles that the first player solved, minus the share that the second
    solved. `results` holds both players' results on the boards that both were given.
    """
    lengths = {board: pushes for part in results for board, pushes in lengths_of(part).items()}
    if gain.mean is None or gain.low is None or gain.high is None:
        return Estimate()
    scale = LengthScale(lengths.values())
    mean_share = fmean(share for part in results for share in part.means(SOLVED))
    return Estimate(
        mean=scale.ratio_at(mean_share, gain.mean),
        low=scale.ratio_at(mean_share, gain.low),
        high=scale.ratio_at(mean_share, gain.high),
    )


def by_pushes(results: ResultSet) -> list[AtLength]:
    """Return a player's success rates, with puzzles grouped by the fewest pushes that solve them.

    Each item has a number of pushes, and the share of the answers in `results` that solved such
    puzzles. The list is in order of increasing pushes.
    """

    def at_length(pushes: int) -> AtLength:
        asked = results.where(lambda row: row.pushes == pushes)
        return AtLength(pushes=pushes, solved=asked.share(SOLVED))

    return [at_length(pushes) for pushes in sorted(set(lengths_of(results).values()))]


@cache
def references() -> dict[str, Reference]:
    """Return the stored results of scripted players that look a fixed number of pushes ahead."""
    measured = json.loads(REFERENCES.read_text(encoding="utf-8"))

    def reference(solved: list[int]) -> Reference:
        trials = []
        shares = []
        for pushes, asked, right in zip(
            measured["lengths"], measured["asked"], solved, strict=True
        ):
            # Spread evenly, the successes differ from their neighbours' as much as they can.
            answers = [(n + 1) * right // asked - n * right // asked for n in range(asked)]
            trials += [Trial(pushes, answer) for answer in answers]
            shares.append(AtLength(pushes=pushes, solved=share_of(answers, totals=[1] * asked)))
        return Reference(horizon=Horizon.of(horizon_of(trials)), by_pushes=shares)

    return {name: reference(solved) for name, solved in measured["solved"].items()}
