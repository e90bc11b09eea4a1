"""How hard generated levels are: a named variant, or a choice of crates and pushes."""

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

VARIANTS = {name: tuple(tier.rung for tier in tiers) for name, tiers in LEAGUE_LADDERS.items()} | {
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
_FEW_CRATES_BANDS = {1: (2, 10), 2: (4, 20), 3: (6, 28)}  # they cannot take the ladder's pushes
_LEVELS = 6
_BAND = re.compile(r"\s*([0-9]{1,9})\s*(?:(?:\.\.|-)\s*([0-9]{1,9})\s*)?")


class Difficulty(NamedTuple):
    """A ladder's rungs, each within one tier, under the name that results carry."""

    name: str
    rungs: tuple[Rung, ...]

    @classmethod
    def chosen(
        cls, variant: str | None = None, crates: int | None = None, pushes: Pushes | None = None
    ) -> Self:
        """A variant, with `crates` and `pushes` in place of its own. It is known to be in reach."""
        if (name := "ladder" if variant is None else variant) not in VARIANTS:
            raise InputError(f"unknown variant {variant!r}; choose from {', '.join(VARIANTS)}")
        rungs = VARIANTS[name]
        if crates is None and pushes is None:
            return cls(name, rungs)
        count = rungs[-1].crates if crates is None else checked_crates(crates)
        if pushes is not None or (name == "ladder" and count in _FEW_CRATES_BANDS):
            band = _FEW_CRATES_BANDS[count] if pushes is None else checked_band(pushes)
            rungs = _spread(count, *band)
        rungs = tuple(rung._replace(crates=count) for rung in rungs)
        if known := next((name for name, its in VARIANTS.items() if its == rungs), None):
            return cls(known, rungs)
        for rung in reversed(rungs):
            check_in_reach(rung)
        pushing = (
            f"{rungs[0].low}..{rungs[-1].high} pushes"
            if pushes is not None or name == "ladder"
            else name
        )
        return cls(f"{counted(count, 'crate')}, {pushing}", rungs)

    @property
    def is_leagues(self) -> bool:
        return self.name in LEAGUE_LADDERS

    @property
    def tiers(self) -> list[Tier]:
        return [tier_of(rung.low) for rung in self.rungs]


def _spread(crates: int, low: int, high: int) -> tuple[Rung, ...]:
    """Six rungs, shared evenly among the tiers that the band meets."""
    ends = [
        *(tier.band[1] for tier in Tier if low <= tier.band[1] < high and tier is not Tier.HARD),
        high,
    ]
    parts = [
        Rung(crates, start, end)
        for start, end in zip([low, *(it + 1 for it in ends)], ends, strict=False)
    ]
    return tuple(parts[level * len(parts) // _LEVELS] for level in range(_LEVELS))


def checked_crates(crates: int) -> int:
    if isinstance(crates, bool) or crates not in range(1, MAX_GENERATED_CRATES + 1):
        raise InputError(f"`crates=` is from 1 to {MAX_GENERATED_CRATES}, not {crates!r:.40}")
    return int(crates)


def checked_band(pushes: Pushes, longest: int = MAX_GENERATED_PUSHES) -> tuple[int, int]:
    """The least and the most pushes, from `5..9`, `(5, 9)` or one number."""
    with suppress(TypeError, ValueError):
        if isinstance(pushes, range):
            low, high = pushes.start, pushes.stop - 1
        elif isinstance(pushes, Sequence) and not isinstance(pushes, str):
            low, high = map(index, pushes)
        elif found := _BAND.fullmatch(str(pushes)):
            low, high = int(found[1]), int(found[2] or found[1])
        else:
            raise ValueError
        if 1 <= low <= high <= longest:
            return low, high
    raise InputError(
        f"`pushes=` is the least and the most, from 1 to {longest}, such as 5..9;"
        f" not {pushes!r:.40}"
    )
