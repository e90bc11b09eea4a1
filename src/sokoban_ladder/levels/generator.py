"""Levels as a pure function of a seed, an index and a rung. A tier's are the league's own."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import count, islice
from math import comb

import numpy as np

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.seeds import checked_seed
from sokoban_ladder.common.text import counted
from sokoban_ladder.rules.level import Level, Rung, Tier, tier_named, tier_of
from sokoban_ladder.rules.moves import flood
from sokoban_ladder.rules.room import (
    BOARD,
    INTERIOR,
    LEAGUE_CRATES,
    SIZE,
    Position,
    Room,
    ascending,
)
from sokoban_ladder.rules.solver_limits import SEARCH_FLOOR
from sokoban_ladder.search.solver import fewest_pushes
from sokoban_ladder.search.tablebase import Layer, layer_at
from sokoban_ladder.search.words import to_cells, to_word

MAX_GENERATED_CRATES, MAX_GENERATED_PUSHES = 6, 100
LEAGUE_EXPANSIONS, LEAGUE_ATTEMPTS = 200_000, 8
# With more crates a search has no cap, so a room is passed over if it has more placements than
# four crates can have. That finds deep levels several times as fast.
MOST_PLACEMENTS = comb(SEARCH_FLOOR, LEAGUE_CRATES)
MOST_MOVES = 200  # ten turns
# By crates, the attempts of about two seconds. A band that yields two levels in them is in reach.
_PROBE_ATTEMPTS = {1: 5000, 2: 5000, 3: 2500, 4: 600, 5: 300, 6: 1500}
_TRIES_IN_A_ROOM = 8
_WORD = (1 << 64) - 1

Draw = Callable[[int], int]


def generate_level(seed: int, index: int, tier: str) -> Level:
    """Level number `index`, from 0, of a seed's ladder.

    >>> 13 <= generate_level(42, 2, "medium").opt_pushes <= 22
    True
    """
    return generate_on(tier_named(tier).rung, seed, index, to_judge=False)


def generate_on(rung: Rung, seed: int, index: int, *, to_judge: bool = True) -> Level:
    """A rung's level. If play on it is to be judged, its search is kept for the solver."""
    seed = checked_seed(seed)
    if index < 0:
        raise InputError(f"a level's index counts from 0, not from {index}")
    level, attempt = None, 0
    while not level:
        if attempt == _PROBE_ATTEMPTS.get(rung.crates, 0):
            check_in_reach(rung)
        level, attempt = _attempt(rung, _draws(seed, int(index), attempt), to_judge), attempt + 1
    return level


@cache
def check_in_reach(rung: Rung) -> None:
    """Refuse a rung whose levels are too rare to find. The answer is the same for every seed."""
    crates, low, high = rung
    attempts = range(
        _PROBE_ATTEMPTS.get(crates, 0) if crates - 1 <= high <= MAX_GENERATED_PUSHES else 0
    )
    found = filter(None, (_attempt(rung, _draws(0, 0, it)) for it in attempts))
    if len([*islice(found, 2)]) < 2:
        way = "more pushes or fewer crates" if high < 2 * crates else "fewer pushes or more crates"
        raise InputError(
            f"levels of {low} to {high} pushes with {counted(crates, 'crate')} are out of reach;"
            f" ask for {way}"
        )


def _attempt(rung: Rung, draw: Draw, keep: bool = False) -> Level | None:
    room, depth = _draw_room(draw, rung.crates), rung.low + draw(300) % (rung.high - rung.low + 1)
    if not room or (rung.crates > LEAGUE_CRATES and room.placements > MOST_PLACEMENTS):
        return None
    start = _draw_start(draw, room, depth, keep)
    is_leagues = rung.crates <= LEAGUE_CRATES and depth <= Tier.HARD.band[1]
    if not start or not (is_leagues or len(fewest_pushes(room, start) or "") <= MOST_MOVES):
        return None
    return Level(room, start, tier_of(depth), depth)


def positions_at(pushes: int, seed: int, index: int) -> Iterator[Level]:
    """Four-crate positions exactly so many pushes from solved, a few from each of endless rooms."""
    for attempt in count():
        draw = _draws(seed, index, attempt)
        room = _draw_room(draw, LEAGUE_CRATES)
        if room and (layer := layer_at(room, pushes, 1 << 62, keep=True)):
            picks = [draw(400 + it) % len(layer.crates) for it in range(_TRIES_IN_A_ROOM)]
            starts = [_start_at(draw, layer, it) for it in picks]  # before another search
            yield from (Level(room, it, tier_of(pushes), pushes) for it in starts)


def league_may_relax(seed: int, index: int, level: Level) -> bool:
    """Whether the league's attempts all miss, and the level's room is that of one of them."""
    rooms = [_draw_room(_draws(seed, index, n), LEAGUE_CRATES) for n in range(LEAGUE_ATTEMPTS)]
    return level.room in rooms and generate_level(seed, index, level.tier).room not in rooms


def _draws(seed: int, index: int, attempt: int) -> Draw:
    """An attempt's random numbers, each by its key."""
    start = seed * 0x9E3779B97F4A7C15 & _WORD
    start ^= index + 0xBF58476D1CE4E5B9 + (start << 6) + (start >> 2) & _WORD
    start ^= attempt + 0x94D049BB133111EB + (start << 6) + (start >> 2) & _WORD
    salt = 0xD6E8FEB86659FD93 + (start << 6) + (start >> 2)

    def draw(key: int) -> int:
        x = start ^ key + salt & _WORD
        x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & _WORD
        x = (x ^ x >> 27) * 0x94D049BB133111EB & _WORD
        return x ^ x >> 31

    return draw


def _draw_room(draw: Draw, crates: int) -> Room | None:
    floor = INTERIOR
    for wall in range(8 + draw(1) % 5):
        floor &= ~(1 << 1 + draw(10 + wall) % 8 + SIZE * (1 + draw(100 + wall) % 8))
    if flood(floor & -floor, floor, SIZE) != floor:
        return None
    cells, marks, keys = ascending(floor), 0, count(200)
    while marks.bit_count() < crates:
        marks |= 1 << cells[draw(next(keys)) % len(cells)]
    return Room(BOARD ^ floor, marks)


def _draw_start(draw: Draw, room: Room, depth: int, keep: bool) -> Position | None:
    cap = LEAGUE_EXPANSIONS if room.marks.bit_count() <= LEAGUE_CRATES else 1 << 62
    if (layer := layer_at(room, depth, cap, keep)) is None:
        return None
    fresh = np.flatnonzero(np.bitwise_count(layer.crates & np.uint64(to_word(room.marks))) <= 1)
    if not len(fresh):
        return None
    pick = fresh[fresh.searchsorted(draw(400) % len(layer.crates)) % len(fresh)]
    return _start_at(draw, layer, pick)


def _start_at(draw: Draw, layer: Layer, pick: int) -> Position:
    region = ascending(to_cells(int(layer.regions[pick])))
    return Position(to_cells(int(layer.crates[pick])), region[draw(500) % len(region)])
