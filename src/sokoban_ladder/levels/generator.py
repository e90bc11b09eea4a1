"""Levels as a pure function of a seed, an index and a tier, bit for bit the league's."""

from collections.abc import Callable
from functools import partial
from itertools import count

import numpy as np

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.seeds import checked_seed
from sokoban_ladder.rules.board import (
    BOARD,
    INTERIOR,
    MAX_CRATES,
    Position,
    Room,
    ascending,
    cell_at,
)
from sokoban_ladder.rules.level import Level, tier_named, tier_of
from sokoban_ladder.rules.moves import flood
from sokoban_ladder.search.tablebase import layer_at
from sokoban_ladder.search.words import to_cells, to_word

MAX_EXPANSIONS = 200_000
# Only a band that rooms cannot reach, such as 30 pushes of one crate, runs out of attempts.
MAX_ATTEMPTS = 5_000
LEAGUE_ATTEMPTS = 8
_WORD = (1 << 64) - 1

Draw = Callable[[int], int]


def generate_level(seed: int, index: int, tier: str) -> Level:
    """Level number `index`, from 0, of a seed's ladder.

    >>> 13 <= generate_level(42, 2, "medium").opt_pushes <= 22
    True
    """
    return generate_in_band(seed, index, tier_named(tier).band, MAX_CRATES)


def generate_in_band(seed: int, index: int, band: tuple[int, int], crates: int) -> Level:
    seed = checked_seed(seed)
    if index < 0:
        raise InputError(f"a level's index counts from 0, not from {index}")
    low, high = band
    for attempt in range(MAX_ATTEMPTS):
        draw = partial(_mix, seed, int(index), attempt)
        room = _draw_room(draw, crates)
        depth = low + draw(300) % (high - low + 1)
        if room and (start := _draw_start(draw, room, depth)):
            return Level(room, start, tier_of(depth), depth)
    raise InputError(f"found no level of {low} to {high} pushes with crates={crates}")


def league_may_relax(seed: int, index: int, level: Level) -> bool:
    """Whether the league's attempts all miss, and the level's room is that of one of them."""
    rooms = [_draw_room(partial(_mix, seed, index, n), MAX_CRATES) for n in range(LEAGUE_ATTEMPTS)]
    return level.room in rooms and generate_level(seed, index, level.tier).room not in rooms


def _mix(seed: int, index: int, attempt: int, key: int) -> int:
    x = seed * 0x9E3779B97F4A7C15 & _WORD
    x ^= index + 0xBF58476D1CE4E5B9 + (x << 6) + (x >> 2) & _WORD
    x ^= attempt + 0x94D049BB133111EB + (x << 6) + (x >> 2) & _WORD
    x ^= key + 0xD6E8FEB86659FD93 + (x << 6) + (x >> 2) & _WORD
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & _WORD
    x = (x ^ x >> 27) * 0x94D049BB133111EB & _WORD
    return x ^ x >> 31


def _draw_room(draw: Draw, crates: int) -> Room | None:
    floor = INTERIOR
    for wall in range(8 + draw(1) % 5):
        floor &= ~(1 << cell_at(1 + draw(10 + wall) % 8, 1 + draw(100 + wall) % 8))
    if flood(floor & -floor, floor) != floor:
        return None
    cells, marks, keys = ascending(floor), 0, count(200)
    while marks.bit_count() < crates:
        marks |= 1 << cells[draw(next(keys)) % len(cells)]
    return Room(BOARD ^ floor, marks)


def _draw_start(draw: Draw, room: Room, depth: int) -> Position | None:
    if (layer := layer_at(room, depth, MAX_EXPANSIONS)) is None:
        return None
    fresh = np.flatnonzero(np.bitwise_count(layer.crates & np.uint64(to_word(room.marks))) <= 1)
    if not len(fresh):
        return None
    pick = fresh[fresh.searchsorted(draw(400) % len(layer.crates)) % len(fresh)]
    region = ascending(to_cells(int(layer.regions[pick])))
    return Position(to_cells(int(layer.crates[pick])), region[draw(500) % len(region)])
