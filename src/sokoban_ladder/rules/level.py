"""This module defines a level, and the tiers of difficulty that levels belong to."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.rules.room import LEAGUE_CRATES, Position, Room, draw


class Tier(StrEnum):
    """A tier is a level's difficulty, judged by the fewest pushes that solve the level."""

    UNFILTERED = "unfiltered"
    MEDIUM = "medium"
    HARD = "hard"

    @property
    def band(self) -> tuple[int, int]:
        """Return the range of this difficulty, as its least and its most pushes.

        The shortest solution of a generated level must lie in that range.
        """
        return {"unfiltered": (6, 12), "medium": (13, 22), "hard": (23, 34)}[self]

    @property
    def rung(self) -> "Rung":
        """Return the number of crates and the range of pushes for a level of this difficulty."""
        low, high = self.band
        return Rung(crates=LEAGUE_CRATES, low=low, high=high)

    @property
    def weight(self) -> int:
        """Return the weight (1, 2 or 3) of a level of this difficulty in an episode's score."""
        return {"unfiltered": 1, "medium": 2, "hard": 3}[self]


LEAGUE_LADDERS = {
    "ladder": (Tier.UNFILTERED, Tier.UNFILTERED, Tier.MEDIUM, Tier.MEDIUM, Tier.HARD, Tier.HARD),
    "hard": (Tier.MEDIUM, Tier.MEDIUM, Tier.HARD, Tier.HARD, Tier.HARD, Tier.HARD),
}


class Rung(NamedTuple):
    """A `Rung` describes a level to generate: its number of crates and its difficulty.

    The level's shortest solution must take from `low` to `high` pushes.
    """

    crates: int
    low: int
    high: int


def tier_named(name: str) -> Tier:
    """Return the `Tier` (difficulty) with this name, such as "hard", or raise InputError."""
    if name not in list(Tier):
        raise InputError(f"unknown tier {name!r}; choose from {', '.join(Tier)}")
    return Tier(name)


def tier_of(opt_pushes: int) -> Tier:
    """Return the difficulty of a level whose shortest solution takes `opt_pushes` pushes."""
    return next((tier for tier in Tier if opt_pushes <= tier.band[1]), Tier.HARD)


@dataclass(frozen=True)
class Level:
    """A level is a room, a starting position, and the fewest pushes that solve it.

    Printing a level draws its board.
    """

    room: Room
    start: Position
    tier: Tier
    opt_pushes: int
    title: str = ""
    relaxed: bool = False  # the level missed its number of pushes; only the league allows that

    def __str__(self) -> str:
        return "\n".join(self.rows)

    def __repr__(self) -> str:
        return f"Level(rows={self.rows!r}, tier='{self.tier}', opt_pushes={self.opt_pushes})"

    @property
    def rows(self) -> list[str]:
        """Return the starting board as rows of text, in XSB notation."""
        return draw(self.room, self.start)
