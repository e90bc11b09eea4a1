"""This module sets how hard generated levels are, by a variant's name or by crates and pushes."""

import re
from collections.abc import Sequence
from contextlib import suppress
from operator import index
from typing import NamedTuple, Self

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.text import counted
from sokoban_ladder.levels.generator import (
    MAX_GENERATED_CRATES,
    MAX_GENERATED_PUSHES,
    check_in_reach,
)
from sokoban_ladder.rules.level import LEAGUE_LADDERS, Rung, Tier, tier_of

Pushes = str | int | Sequence[int]

_LEAGUE_VARIANTS = {
    name: tuple(tier.rung for tier in tiers) for name, tiers in LEAGUE_LADDERS.items()
}
VARIANTS = _LEAGUE_VARIANTS | {
    "easy": (
        Rung(1, 2, 4),
        Rung(1, 4, 6),
        Rung(2, 3, 5),
        Rung(2, 5, 8),
        Rung(3, 4, 6),
        Rung(3, 6, 8),
    ),
    "expert": (*[Rung(6, 35, 37)] * 3, *[Rung(6, 38, 40)] * 2, Rung(6, 41, 43)),
}
# The least and most pushes for one to three crates, which are too few for the ladder's pushes.
_FEW_CRATES_BANDS = {1: (2, 10), 2: (4, 20), 3: (6, 28)}
_LEVELS = 6
_BAND = re.compile(r"\s*([0-9]{1,9})\s*(?:(?:\.\.|-)\s*([0-9]{1,9})\s*)?")


class Difficulty(NamedTuple):
    """A `Difficulty` says how hard each generated level of a game is to be.

    `rungs` has one item for each level: its number of crates, and a range for the pushes in its
    shortest solution. Each range lies within one difficulty grade, or `Tier`. `name` labels the
    game's results, as "easy" or "2 crates, 5..9 pushes" do.
    """

    name: str
    rungs: tuple[Rung, ...]

    @classmethod
    def chosen(
        cls, variant: str | None = None, crates: int | None = None, pushes: Pushes | None = None
    ) -> Self:
        """Return the difficulty of a game's levels, from the name of a preset and any overrides.

        `variant` names the preset, such as "easy". The default is "ladder", the standard game of
        ever harder levels. `crates` overrides the preset's number of crates, and `pushes` its range
        for the pushes in a shortest solution. Raise InputError if such levels are too rare to
        generate.
        """
        name = "ladder" if variant is None else variant
        if name not in VARIANTS:
            raise InputError(f"unknown variant {variant!r}; choose from {', '.join(VARIANTS)}")
        rungs = VARIANTS[name]
        if crates is None and pushes is None:
            return cls(name, rungs)
        count = rungs[-1].crates if crates is None else checked_crates(crates)
        if pushes is not None or (name == "ladder" and count in _FEW_CRATES_BANDS):
            low, high = _FEW_CRATES_BANDS[count] if pushes is None else checked_band(pushes)
            rungs = _spread(count, low, high)
        rungs = tuple(rung._replace(crates=count) for rung in rungs)
        for known_name, known_rungs in VARIANTS.items():
            if known_rungs == rungs:
                return cls(known_name, rungs)
        for rung in reversed(rungs):
            check_in_reach(rung)
        if pushes is not None or name == "ladder":
            name = f"{rungs[0].low}..{rungs[-1].high} pushes"
        return cls(f"{counted(count, 'crate')}, {name}", rungs)

    @property
    def is_leagues(self) -> bool:
        """Return whether this is a difficulty preset that Softmax's Sokoban league plays."""
        return self.name in LEAGUE_LADDERS

    @property
    def tiers(self) -> list[Tier]:
        return [tier_of(rung.low) for rung in self.rungs]


def _spread(crates: int, low: int, high: int) -> tuple[Rung, ...]:
    """Return the difficulty of each of a game's six levels, from the easiest to the hardest.

    A difficulty is the number of `crates`, with a range for the pushes in the level's shortest
    solution. The whole range, `low` to `high`, is split at the boundaries between the difficulty
    grades (`Tier`), and each part gets an equal share of the levels.
    """
    parts = []
    start = low
    for tier in Tier:
        tier_end = tier.band[1]
        if tier is not Tier.HARD and low <= tier_end < high:
            parts.append(Rung(crates, start, tier_end))
            start = tier_end + 1
    parts.append(Rung(crates, start, high))
    return tuple(parts[level * len(parts) // _LEVELS] for level in range(_LEVELS))


def checked_crates(crates: int) -> int:
    """Return `crates` as an int, or raise InputError if levels cannot be generated with so many."""
    if isinstance(crates, bool) or crates not in range(1, MAX_GENERATED_CRATES + 1):
        raise InputError(f"`crates=` must be from 1 to {MAX_GENERATED_CRATES}, not {crates!r:.40}")
    return int(crates)


def checked_band(pushes: Pushes, longest: int = MAX_GENERATED_PUSHES) -> tuple[int, int]:
    """Return a user's range of pushes as (least, most), or raise InputError if it is invalid.

    `pushes` may be a text such as "5..9", a pair such as `(5, 9)`, or one number. It must lie
    within 1 to `longest`.
    """
    with suppress(TypeError, ValueError):
        if isinstance(pushes, range):
            low, high = pushes.start, pushes.stop - 1
        elif isinstance(pushes, Sequence) and not isinstance(pushes, str):
            low, high = map(index, pushes)
        elif band := _BAND.fullmatch(str(pushes)):
            low, high = int(band[1]), int(band[2] or band[1])
        else:
            raise ValueError
        if 1 <= low <= high <= longest:
            return low, high
    raise InputError(
        f"`pushes=` must be a number or a range such as 5..9, from 1 to {longest},"
        f" not {pushes!r:.40}"
    )
