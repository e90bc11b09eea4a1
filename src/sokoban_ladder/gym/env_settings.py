"""What the environments share: their levels, their rewards, and the checks of their arguments."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from math import inf
from numbers import Real
from typing import Any, NamedTuple, Self

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.gym.pool import GeneratedLevels, Places, Pool, read_pool
from sokoban_ladder.levels.difficulty import Pushes, checked_band, checked_crates
from sokoban_ladder.levels.generator import check_in_reach, generate_on
from sokoban_ladder.rules.level import Level, Rung, tier_named
from sokoban_ladder.rules.room import LEAGUE_CRATES

# A ladder uses the indices below twelve, so training never meets an evaluation's level.
FIRST_TRAINING_INDEX = 1000
POOL_SIZE = 1000
DEADLOCK_COST = 2.0  # more than the +1 for a parked crate that freezes another

Info = dict[str, Any]


class Rewards(NamedTuple):
    """gym-sokoban's rewards, and a cost for a deadlock that ends the level."""

    step: float = -0.1
    park: float = 1.0
    solve: float = 10.0
    deadlock: float = -DEADLOCK_COST

    @classmethod
    def chosen(cls, deadlock_cost: float | None, end_on_deadlock: bool) -> Self:
        if deadlock_cost is None:
            return cls()
        if not isinstance(deadlock_cost, Real) or not 0 <= deadlock_cost < inf:
            raise InputError(f"deadlock_cost= is a number from 0 up, not {deadlock_cost!r}")
        if deadlock_cost and not end_on_deadlock:
            raise InputError("deadlock_cost= is paid on ending, so not with end_on_deadlock=False")
        return cls(deadlock=-deadlock_cost)


@dataclass
class LevelSource:
    """Generated levels of a tier, or of a band of `pushes`; or the `levels` of files."""

    tier: str | None = None
    levels: Places | None = None
    crates: int | None = None
    pushes: Pushes | None = None
    from_files: Pool | None = field(init=False, default=None)

    @classmethod
    def chosen(cls, given: Mapping[str, Any], form: str) -> Self:
        """The source for the arguments that an environment has left over."""
        if unknown := given.keys() - {it.name for it in fields(cls) if it.init}:
            names = ", ".join(f"{name}=" for name in sorted(unknown))
            raise TypeError(f"the {form} form of Sokoban-v0 does not take {names}")
        return cls(**given)

    def __post_init__(self) -> None:
        if self.levels is not None:
            if (self.tier, self.crates, self.pushes) != (None, None, None):
                raise InputError("levels= comes in place of tier=, crates= and pushes=")
            self.from_files = read_pool(self.levels)
        if self.tier is not None and self.pushes is not None:
            raise InputError("give tier= or pushes=, not both")
        band = (
            tier_named(self.tier or "unfiltered").band
            if self.pushes is None
            else checked_band(self.pushes)
        )
        self._rung = Rung(
            LEAGUE_CRATES if self.crates is None else checked_crates(self.crates), *band
        )
        if (self.crates, self.pushes) != (None, None):
            check_in_reach(self._rung)

    def generate(self, seed: int, number: int = 0) -> Level:
        return generate_on(self._rung, seed, FIRST_TRAINING_INDEX + number)

    def pool(self, size: int | None, seed: int) -> Pool:
        """The vector form's levels."""
        if self.from_files:
            fitting = self.from_files.ten_by_ten()
            return fitting.sample(size or len(fitting), seed)
        return Pool([GeneratedLevels(partial(self.generate, seed), size or POOL_SIZE)])


def check_switches(**switches: object) -> None:
    for name, value in switches.items():
        if value not in (True, False):
            raise InputError(f"{name}= is True or False, not {value!r}")


def check_options(options: Info | None, *known: str) -> None:
    """Refuse any option of `reset` that would otherwise be ignored."""
    if unknown := [name for name in options or () if name not in known]:
        takes = f"only the option {', '.join(map(repr, known))}" if known else "no options"
        raise InputError(f"reset takes {takes}, and was given {unknown[0]!r}")
