"""This module holds what the environments share: levels, rewards and checks of arguments."""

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
    """`Rewards` holds the reward for each event in the Gymnasium environment `Sokoban-v0`.

    `park` is for pushing a crate onto a goal square. The values are those of the gym-sokoban
    package, with an added penalty for a deadlock that ends the level.
    """

    step: float = -0.1
    park: float = 1.0
    solve: float = 10.0
    deadlock: float = -DEADLOCK_COST

    @classmethod
    def chosen(cls, deadlock_cost: float | None, end_on_deadlock: bool) -> Self:
        """Return the default rewards, with `deadlock_cost` as the deadlock penalty if it is given.

        Raise InputError if the cost is invalid, or is above 0 while `end_on_deadlock` is false.
        """
        if deadlock_cost is None:
            return cls()
        if not isinstance(deadlock_cost, Real) or not 0 <= deadlock_cost < inf:
            raise InputError(f"deadlock_cost= must be a number from 0 up, not {deadlock_cost!r}")
        if deadlock_cost and not end_on_deadlock:
            raise InputError(
                "deadlock_cost= is paid when a deadlock ends the level,"
                " so it cannot be used with end_on_deadlock=False"
            )
        return cls(deadlock=-deadlock_cost)


@dataclass
class LevelSource:
    """A `LevelSource` supplies the levels of the Gymnasium environment `Sokoban-v0`.

    It reads them from the files in `levels`, if given, and otherwise generates them. The difficulty
    of generated levels is set by `tier`, a name such as "medium", or by `pushes`, a range for the
    number of pushes in the shortest solution.
    """

    tier: str | None = None
    levels: Places | None = None
    crates: int | None = None
    pushes: Pushes | None = None
    from_files: Pool | None = field(init=False, default=None)

    @classmethod
    def chosen(cls, given: Mapping[str, Any], form: str) -> Self:
        """Return a `LevelSource` made from `given`, the keyword arguments that choose the levels.

        Raise TypeError for an unknown argument. The error message includes `form`, the kind of
        Gymnasium environment that got the arguments: "single" or "vector".
        """
        known = {setting.name for setting in fields(cls) if setting.init}
        if unknown := given.keys() - known:
            names = ", ".join(f"{name}=" for name in sorted(unknown))
            raise TypeError(f"the {form} form of Sokoban-v0 does not take {names}")
        return cls(**given)

    def __post_init__(self) -> None:
        if self.levels is not None:
            if (self.tier, self.crates, self.pushes) != (None, None, None):
                raise InputError("levels= cannot be used with tier=, crates= or pushes=")
            self.from_files = read_pool(self.levels)
        if self.tier is not None and self.pushes is not None:
            raise InputError("give tier= or pushes=, not both")
        if self.pushes is None:
            low, high = tier_named(self.tier or "unfiltered").band
        else:
            low, high = checked_band(self.pushes)
        crates = LEAGUE_CRATES if self.crates is None else checked_crates(self.crates)
        self._rung = Rung(crates=crates, low=low, high=high)
        if (self.crates, self.pushes) != (None, None):
            check_in_reach(self._rung)

    def generate(self, seed: int, number: int = 0) -> Level:
        """Generate a level for training. The same `seed` and `number` always give the same level.

        `number` is shifted into a range that the benchmark does not use, so that training levels
        stay separate from evaluation levels.
        """
        return generate_on(self._rung, seed, FIRST_TRAINING_INDEX + number)

    def pool(self, size: int | None, seed: int) -> Pool:
        """Return the set of levels from which a vector environment picks at each reset.

        The levels are sampled from this source's files if it has any, and are otherwise generated.
        `seed` decides which they are, and `size` how many. A `size` of None means all the 10 × 10
        levels in the files, or `POOL_SIZE` generated levels.
        """
        if self.from_files:
            fitting = self.from_files.ten_by_ten()
            return fitting.sample(size or len(fitting), seed)
        return Pool([GeneratedLevels(partial(self.generate, seed), size or POOL_SIZE)])


def check_switches(**switches: object) -> None:
    """Raise InputError if any of the keyword arguments is neither True nor False."""
    for name, value in switches.items():
        if value not in (True, False):
            raise InputError(f"{name}= must be True or False, not {value!r}")


def check_options(options: Info | None, *known: str) -> None:
    """Raise InputError if `reset` was given an option that is not one of the `known` names."""
    if unknown := [name for name in options or () if name not in known]:
        takes = f"only the option {', '.join(map(repr, known))}" if known else "no options"
        raise InputError(f"reset takes {takes}, and was given {unknown[0]!r}")
