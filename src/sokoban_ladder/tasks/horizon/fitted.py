"""The figures of a horizon that an earlier release fitted, which its folder keeps for good.

Those releases asked each player other puzzles, and fitted a curve. Today's code has no such fit,
so what they stored is a fact, as the answers are.
"""

from typing import Any

from pydantic import ConfigDict

from sokoban_ladder.common.record import Json, Record
from sokoban_ladder.stats.intervals import Estimate
from sokoban_ladder.tasks.horizon.figures import AtLength, Horizon, Reference
from sokoban_ladder.tasks.horizon.tokens import HorizonWithin


class FittedFigures(Record):
    """These are the keys of a stored summary that rest on the fit."""

    model_config = ConfigDict(extra="ignore")

    horizon: Horizon = Horizon()
    slope: float | None = None
    slips: float | None = None
    by_pushes: list[AtLength] = []  # noqa: RUF012
    horizon_by_tokens: list[HorizonWithin] = []  # noqa: RUF012
    tokens_needed: Estimate = Estimate()
    baselines: dict[str, Reference] = {}  # noqa: RUF012
    fitted_answers: int = 0  # fewer than the folder has, if its last command was killed


def fitted_figures(summary: Json) -> dict[str, Any]:
    """Return those figures from a stored summary, by the names of their fields."""
    return dict(
        FittedFigures.model_validate({"fittedAnswers": summary.get("puzzles", 0)} | summary)
    )
