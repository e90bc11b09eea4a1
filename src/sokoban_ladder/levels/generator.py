"""This module generates levels as a pure function of a seed, an index and a rung.

A rung gives a level's crates and its range of pushes. For a tier's rung, the levels are the
league's own.

Each attempt draws a room and a number of pushes, searches backward from the solved board to that
depth, and draws a start from the positions there. Every random number has a fixed key, which must
not change, or a seed would give other levels.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import count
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

MAX_GENERATED_CRATES = 6
MAX_GENERATED_PUSHES = 100
LEAGUE_EXPANSIONS = 200_000
LEAGUE_ATTEMPTS = 8
# With more crates a search has no cap, so a room is passed over if it has more placements than
# four crates can have. That finds deep levels several times as fast.
MOST_PLACEMENTS = comb(SEARCH_FLOOR, LEAGUE_CRATES)
MOST_MOVES = 200  # ten turns
# For each number of crates, the attempts that take about two seconds. A rung is in reach if that
# many attempts yield two levels.
_PROBE_ATTEMPTS = {1: 5000, 2: 5000, 3: 2500, 4: 600, 5: 300, 6: 1500}
_TRIES_IN_A_ROOM = 8
_WORD = (1 << 64) - 1
_UNLIMITED_EXPANSIONS = 1 << 62

Draw = Callable[[int], int]  # returns the random number that has a given key


def generate_level(seed: int, index: int, tier: str) -> Level:
    """Generate level number `index`, from 0, of the sequence of levels that `seed` determines.

    `tier` is the level's difficulty: "unfiltered", "medium" or "hard".

    >>> 13 <= generate_level(42, 2, "medium").opt_pushes <= 22
    True
    """
    return generate_on(tier_named(tier).rung, seed, index, to_judge=False)


def generate_on(rung: Rung, seed: int, index: int, *, to_judge: bool = True) -> Level:
    """Generate level number `index`, from 0, of the sequence of levels that `seed` determines.

    `rung` gives the level's number of crates, and a range for the pushes in its shortest solution.
    `to_judge` says that the solver will grade play on this level. The positions searched while
    generating it are then kept, for the solver to reuse.
    """
    seed = checked_seed(seed)
    if index < 0:
        raise InputError(f"a level's index must be 0 or more, not {index}")
    level = None
    attempt = 0
    while not level:
        if attempt == _PROBE_ATTEMPTS.get(rung.crates, 0):
            check_in_reach(rung)
        level = _attempt(rung, _draws(seed, int(index), attempt), keep=to_judge)
        attempt += 1
    return level


@cache
def check_in_reach(rung: Rung) -> None:
    """Raise InputError if levels with the crates and pushes in `rung` are too rare to generate.

    The check makes a fixed set of attempts, so its result does not depend on the user's seed.
    """
    crates, low, high = rung
    is_possible = crates - 1 <= high <= MAX_GENERATED_PUSHES
    attempts = _PROBE_ATTEMPTS.get(crates, 0) if is_possible else 0
    levels_found = 0
    for attempt in range(attempts):
        if _attempt(rung, _draws(seed=0, index=0, attempt=attempt)):
            levels_found += 1
            if levels_found == 2:
                return
    advice = "more pushes or fewer crates" if high < 2 * crates else "fewer pushes or more crates"
    raise InputError(
        f"levels of {low} to {high} pushes with {counted(crates, 'crate')} are out of reach;"
        f" ask for {advice}"
    )


def _attempt(rung: Rung, draw: Draw, keep: bool = False) -> Level | None:
    """Try to generate a level with the crates and pushes in `rung`, in one random room.

    Return None if the attempt fails. `draw` supplies the random numbers. With `keep`, the positions
    searched on the way are kept for the solver to reuse.
    """
    room = _draw_room(draw, rung.crates)
    if not room or (rung.crates > LEAGUE_CRATES and room.placements > MOST_PLACEMENTS):
        return None
    depth = rung.low + draw(300) % (rung.high - rung.low + 1)
    start = _draw_start(draw, room, depth, keep)
    if not start:
        return None
    is_leagues = rung.crates <= LEAGUE_CRATES and depth <= Tier.HARD.band[1]
    if not is_leagues and len(fewest_pushes(room, start) or "") > MOST_MOVES:
        return None
    return Level(room, start, tier=tier_of(depth), opt_pushes=depth)


def levels_at_depth(pushes: int, seed: int, index: int) -> Iterator[Level]:
    """Yield an endless stream of four-crate levels whose shortest solutions take `pushes` pushes.

    `seed` and `index` determine the stream. Each random room is used for a few levels in a row.
    """
    for attempt in count():
        draw = _draws(seed, index, attempt)
        room = _draw_room(draw, LEAGUE_CRATES)
        if room and (layer := layer_at(room, pushes, _UNLIMITED_EXPANSIONS, keep=True)):
            picks = [draw(400 + number) % len(layer.crates) for number in range(_TRIES_IN_A_ROOM)]
            # The next search overwrites the layer, so all the starts are read before yielding.
            starts = [_start_at(draw, layer, pick) for pick in picks]
            for start in starts:
                yield Level(room, start, tier=tier_of(pushes), opt_pushes=pushes)


def league_may_relax(seed: int, index: int, level: Level) -> bool:
    """Return whether the Sokoban league could have used `level` in place of a harder one.

    That competition generates a level by trying a fixed number of random rooms, which depend on the
    game's `seed` and the level's `index`. If no room yields a level that is hard enough, it settles
    for an easier level in one of them.
    """
    rooms = [
        _draw_room(_draws(seed, index, attempt), LEAGUE_CRATES)
        for attempt in range(LEAGUE_ATTEMPTS)
    ]
    return level.room in rooms and generate_level(seed, index, level.tier).room not in rooms


def _draws(seed: int, index: int, attempt: int) -> Draw:
    """Return the source of random numbers for one attempt at generating level `index` of `seed`.

    It is a function that maps an integer key to a 64-bit number, always the same for the same key.
    """
    start = seed * 0x9E3779B97F4A7C15 & _WORD
    start ^= (index + 0xBF58476D1CE4E5B9 + (start << 6) + (start >> 2)) & _WORD
    start ^= (attempt + 0x94D049BB133111EB + (start << 6) + (start >> 2)) & _WORD
    salt = 0xD6E8FEB86659FD93 + (start << 6) + (start >> 2)

    def draw(key: int) -> int:
        x = start ^ ((key + salt) & _WORD)
        # These three steps are SplitMix64's mixing function.
        x = ((x ^ (x >> 30)) * 0xBF58476D1CE4E5B9) & _WORD
        x = ((x ^ (x >> 27)) * 0x94D049BB133111EB) & _WORD
        return x ^ (x >> 31)

    return draw


def _draw_room(draw: Draw, crates: int) -> Room | None:
    """Return a room with random walls and `crates` goal squares, or None if its floor is split.

    `draw` supplies the random numbers.
    """
    floor = INTERIOR
    for wall in range(8 + draw(1) % 5):
        x = 1 + draw(10 + wall) % 8
        y = 1 + draw(100 + wall) % 8
        floor &= ~(1 << (x + SIZE * y))
    first_cell = floor & -floor
    if flood(first_cell, free=floor, width=SIZE) != floor:
        return None
    cells = ascending(floor)
    keys = count(200)
    marks = 0
    while marks.bit_count() < crates:
        marks |= 1 << cells[draw(next(keys)) % len(cells)]
    return Room(walls=BOARD ^ floor, marks=marks)


def _draw_start(draw: Draw, room: Room, depth: int, keep: bool) -> Position | None:
    """Return a random starting position in `room` whose shortest solution takes `depth` pushes.

    At most one of its crates is on a goal square. Return None if no such position is found. `draw`
    supplies the random numbers. With `keep`, the positions searched are kept for the solver to
    reuse.
    """
    cap = LEAGUE_EXPANSIONS if room.marks.bit_count() <= LEAGUE_CRATES else _UNLIMITED_EXPANSIONS
    layer = layer_at(room, depth, max_expansions=cap, keep=keep)
    if layer is None:
        return None
    parked_counts = np.bitwise_count(layer.crates & np.uint64(to_word(room.marks)))
    eligible = np.flatnonzero(parked_counts <= 1)
    if not len(eligible):
        return None
    # Take the first eligible position from a random place onward, wrapping round at the end.
    place = draw(400) % len(layer.crates)
    pick = eligible[eligible.searchsorted(place) % len(eligible)]
    return _start_at(draw, layer, pick)


def _start_at(draw: Draw, layer: Layer, pick: int) -> Position:
    """Return a starting position for a new level, taken from index `pick` of `layer`.

    `layer` is a batch of positions found by the solver. Each gives the crates' squares, and an area
    in which the player's figure can walk. The figure is put on a square of that area, chosen with
    the random number function `draw`.
    """
    region = ascending(to_cells(int(layer.regions[pick])))
    return Position(to_cells(int(layer.crates[pick])), region[draw(500) % len(region)])
