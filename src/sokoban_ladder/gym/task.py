"""What the single and the vector environment share: their levels and their rewards."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.config import STEP_BUDGET
from sokoban_ladder.levels.collection import playable_levels
from sokoban_ladder.levels.generator import generate_in_band
from sokoban_ladder.rules.board import MAX_CRATES
from sokoban_ladder.rules.level import Level, tier_named

# A ladder uses the indices below twelve, so training never meets an evaluation's level.
FIRST_TRAINING_INDEX = 1000
DEADLOCK_COST = 2.0  # the most that did not slow learning: see docs/training.md


class Rewards(NamedTuple):
    """gym-sokoban's, and a cost for a deadlock."""

    step: float = -0.1
    park: float = 1.0
    solve: float = 10.0
    deadlock: float = -DEADLOCK_COST


@dataclass
class LevelSource:
    """Generated levels of a tier, or of a band of `pushes`; or the `levels` of a file."""

    tier: str | None = None
    levels: str | PathLike[str] | None = None
    crates: int | None = None
    pushes: tuple[int, int] | None = None
    from_file: list[Level] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        if self.levels is not None:
            if (self.tier, self.crates, self.pushes) != (None, None, None):
                raise InputError("levels= comes in place of tier=, crates= and pushes=")
            self.from_file = playable_levels(Path(self.levels), STEP_BUDGET)
        if self.tier is not None and self.pushes is not None:
            raise InputError("give tier= or pushes=, not both")
        self._band = self.pushes or tier_named(self.tier or "unfiltered").band
        if len(self._band) != 2 or not 1 <= self._band[0] <= self._band[1]:
            raise InputError(f"pushes= is (least, most), from 1 up, not {self.pushes!r}")
        if self.crates not in (None, *range(1, MAX_CRATES + 1)):
            raise InputError(f"crates= is 1 to {MAX_CRATES}, not {self.crates!r}")

    def generate(self, seed: int, number: int = 0) -> Level:
        index = FIRST_TRAINING_INDEX + number
        return generate_in_band(seed, index, self._band, self.crates or MAX_CRATES)
