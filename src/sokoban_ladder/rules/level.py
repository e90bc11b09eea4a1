"""Levels, and the tiers that grade them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.rules.room import LEAGUE_CRATES, Position, Room, draw


class Tier(StrEnum):
    UNFILTERED = "unfiltered"
    MEDIUM = "medium"
    HARD = "hard"

    @property
    def band(self) -> tuple[int, int]:
        """The least and the most optPushes of a generated level."""
        return {"unfiltered": (6, 12), "medium": (13, 22), "hard": (23, 34)}[self]

    @property
    def rung(self) -> "Rung":
        return Rung(LEAGUE_CRATES, *self.band)

    @property
    def weight(self) -> int:
        return {"unfiltered": 1, "medium": 2, "hard": 3}[self]


_U, _M, _H = Tier
LEAGUE_LADDERS = {"ladder": (_U, _U, _M, _M, _H, _H), "hard": (_M, _M, _H, _H, _H, _H)}


class Rung(NamedTuple):
    """What a generated level is to be: its crates, and the least and the most optPushes."""

    crates: int
    low: int
    high: int


def tier_named(name: str) -> Tier:
    if name not in list(Tier):
        raise InputError(f"unknown tier {name!r}; choose from {', '.join(Tier)}")
    return Tier(name)


def tier_of(opt_pushes: int) -> Tier:
    return next((tier for tier in Tier if opt_pushes <= tier.band[1]), Tier.HARD)


@dataclass(frozen=True)
class Level:
    """A room with its start, and the fewest pushes that solve it. It prints as its rows."""

    room: Room
    start: Position
    tier: Tier
    opt_pushes: int
    title: str = ""
    relaxed: bool = False  # only the league ships a level that missed its depth

    def __str__(self) -> str:
        return "\n".join(self.rows)

    def __repr__(self) -> str:
        return f"Level(rows={self.rows!r}, tier='{self.tier}', opt_pushes={self.opt_pushes})"

    @property
    def rows(self) -> list[str]:
        return draw(self.room, self.start)
