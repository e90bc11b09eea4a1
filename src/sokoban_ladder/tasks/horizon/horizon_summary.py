"""This module holds the formats of a horizon's `summary.json`, today's and earlier releases'."""

from pydantic import Field

from sokoban_ladder.analysis.checking import Failure
from sokoban_ladder.common.record import Json
from sokoban_ladder.stats.intervals import Estimate, Share
from sokoban_ladder.tasks.horizon.figures import AtLength, Horizon, HorizonWithin, Reference
from sokoban_ladder.tasks.summary import Summary


class HorizonSummary(Summary):
    """A `HorizonSummary` holds a player's overall results at solving whole puzzles.

    The main one is its horizon: how many pushes ahead it can plan. There is a field for each metric
    in `horizon_metrics.py`.
    """

    horizon: Horizon
    by_pushes: list[AtLength]
    puzzles: int  # answers that were scored
    boards: int  # different boards among those answers
    fitted_boards: int  # of those, the ones of known length, on which the horizon rests
    solve_rate: Share
    pass_at_k: dict[str, Share]
    by_attempt: list[Share]
    failures: dict[Failure, Share]
    horizon_by_tokens: list[HorizonWithin]
    tokens_needed: Estimate
    errors_by_pushes: dict[str, int]
    baselines: dict[str, Reference]

    @classmethod
    def keeping_fit(cls, figures: Json, stored: Json) -> "FittedSummary":
        """Return a summary for results from an earlier release, keeping that release's estimates.

        Earlier releases fitted a curve to estimate how many pushes ahead a player can plan. The
        fields that came from that fit are copied from `stored`, the old summary. The others come
        from `figures`, which are newly computed.
        """
        fit = {
            "horizon": stored.get("horizon", Horizon()),
            "by_pushes": stored.get("byPushes", []),
            "horizon_by_tokens": stored.get("horizonByTokens", []),
            "tokens_needed": stored.get("tokensNeeded", Estimate()),
            "baselines": stored.get("baselines", {}),
            "slope": stored.get("slope"),
            "slips": stored.get("slips"),
            "fitted_answers": stored.get("fittedAnswers", stored.get("puzzles", 0)),
        }
        return FittedSummary(**(figures | fit))


class FittedSummary(HorizonSummary):
    """A `FittedSummary` holds results that an older release computed by fitting a curve.

    The curve gave the player's horizon: how many pushes ahead it can plan. Older releases asked
    each player different puzzles, and today's code cannot repeat the fit. So the stored values are
    kept permanently, like the player's answers.
    """

    slope: float | None
    slips: float | None
    fitted_answers: int = Field(ge=0)  # fewer than the folder has, if its last command was killed
