"""Find a puzzle of a given length, by changing a tight room until its table holds one.

Few random rooms hold a long one. A change to a wall or a mark is kept if the table comes no further
from it. Everything here follows from one random word, so that a puzzle never changes.

A climb often meets a room again, or one that differs only in squares that do not matter. So it
keeps each room's size and nearness in a hash table, by marks and essential floor, where a new room
replaces any that has its slot. A remembered room is charged the same work as one that is built, so
the memory changes only how long a climb takes, never where it goes.
"""

from contextlib import nullcontext
from math import comb
from typing import NamedTuple

import numba
import numpy as np

from sokoban_ladder.rules.room import LEAGUE_CRATES
from sokoban_ladder.search.jit import helper, interruptible, kernel
from sokoban_ladder.search.lookahead import (
    Batch,
    Graph,
    build,
    depth_of,
    end_searches,
    essential_floor,
    find,
    greed_solves,
    live_squares,
    mixed,
    parks_one_at_a_time,
    prepare_searches,
)
from sokoban_ladder.search.words import (
    NONE,
    ONE,
    Array,
    Word,
    count,
    flood,
    i64,
    lowest,
    neighbours,
    pushable,
    shift,
    u64,
)

# By crates: the squares that a room may take, its least and most floor, and the most positions
# of a table that is worth its cost.
_ROOMS = {
    1: (0x00003E3E3E3E3E00, 12, 19, 200),
    2: (0x007E7E7E7E7E7E00, 17, 25, 1000),
    3: (0x007F7F7F7F7F7F7F, 23, 32, 4000),
    4: (-1, 30, 40, 10_000),
}
DEEP_FROM, NO_SHORTCUT_FROM = 3, 6  # pushes
_SLOW_FROM = 30  # pushes; such a puzzle may take seconds
_WORK_OF_A_ROOM = 50  # in positions
_WORTH_CLIMBING = 6  # pushes; it is quicker to draw another room than to climb from less
_SETBACK_EVERY = 32  # changes, one may lose two pushes; that halves the time for the longest
_PATIENCE = 800  # changes with no gain, after which it starts afresh
_GREEDY_STYLES = 16
_CANDIDATES = 24  # that are tried in one room
_LEAST_REGION = 6  # squares, or a single move could be a whole solution too often
_REMEMBERED = 4096  # rooms
_TOO_LARGE = -3  # the nearness of a room with too many positions; no setback goes so low


class _Wanted(NamedTuple):
    pushes: int
    crates: int
    depth: int  # at least
    parked: int  # crates that start on marks; -1 is any number
    bars_shortcuts: int
    box: int
    least_floor: int
    most_floor: int
    most_positions: int


# What a climb remembers of a room.
_ENTRY = np.dtype(
    [
        ("essential", np.uint64),  # the essential floor; zero in an empty slot
        ("marks", np.uint64),
        ("floor", np.uint64),
        ("size", np.int64),
        ("nearness", np.int64),
        ("is_exact", np.bool_),  # if not, the nearness is an upper bound
    ],
    align=True,
)


@helper
def _below(chance: Word, limit: int) -> int:
    return i64((chance >> u64(8)) % u64(limit))


@helper
def _one_of(squares: Word, chance: Word) -> Word:
    for _ in range(_below(chance, max(1, count(squares)))):
        squares &= squares - ONE
    return lowest(squares)


@helper
def _new_room(size: int, wanted: _Wanted, chance: Word) -> tuple[Word, Word]:
    """A floor that grows from one square, by blocks of four and by single squares."""
    floor, marks = _one_of(u64(0x00003C3C3C3C0000), chance), NONE
    while count(floor) < size:
        chance = mixed(chance)
        square = _one_of(neighbours(None, floor) & ~floor, chance)
        if chance & u64(3) == NONE and count(floor) + 4 <= size:
            square |= shift(None, square, i64(chance >> u64(2) & ONE))
            square |= shift(None, square, 2 + i64(chance >> u64(3) & ONE))
        floor |= square & u64(wanted.box)
    for _ in range(wanted.crates):
        chance = mixed(chance)
        marks |= _one_of(floor ^ marks, chance)
    return floor, marks


@helper
def _changed(
    floor: Word, marks: Word, size: int, wanted: _Wanted, chance: Word
) -> tuple[Word, Word]:
    """With a mark moved, or a square walled up, or one opened, or both. It stays near its size."""
    while True:
        chance = mixed(chance)
        kind, first, second = _below(chance, 8), mixed(chance ^ ONE), mixed(~chance)
        if kind < 2:
            mark = _one_of(marks, first)
            near = neighbours(None, marks) & floor & ~marks
            return floor, marks ^ mark ^ _one_of(near if kind and near else floor ^ marks, second)
        changed = floor
        if kind < 6:
            changed ^= _one_of(floor ^ marks, first)
        if kind > 3:
            changed |= _one_of(neighbours(None, changed) & ~floor & u64(wanted.box), second)
        least, most = max(wanted.least_floor, size - 2), min(wanted.most_floor, size + 2)
        if least <= count(changed) <= most and flood(None, lowest(changed), changed) == changed:
            return changed, marks


@helper
def _is_a_fair_guess(graph: Graph, live: Word, at: int, wanted: int) -> bool:
    """Of one push: it is the `wanted` crate and way of the sixteen, and any other push loses."""
    crates = later = graph.crates[at]
    for number in range(4):
        crate, later = lowest(later), later & later - ONE
        for way in range(4):
            after = -1
            if pushable(None, crate, graph.regions[at], live & ~crates, way):
                after = find(graph, crates ^ crate ^ shift(None, crate, way), crate)
            if (after >= 0) != (4 * number + way == wanted):
                return False
    return True


@helper
def _has_parked(graph: Graph, marks: Word, at: int, parked: int) -> bool:
    return parked < 0 or count(graph.crates[at] & marks) == parked


@helper
def _choose(graph: Graph, floor: Word, marks: Word, size: int, wanted: _Wanted, key: Word) -> int:
    """Return one of the table's puzzles that is as wanted, or -1."""
    live = live_squares(floor, marks)
    pushes = wanted.pushes
    found = 0
    for at in range(size):
        if graph.pushes[at] != pushes or not _has_parked(graph, marks, at, wanted.parked):
            continue
        if pushes < DEEP_FROM:
            is_fit = count(graph.regions[at]) >= _LEAST_REGION
        else:
            is_fit = depth_of(graph, live, at, wanted.depth, wanted.depth) == wanted.depth
        if is_fit:
            graph.candidates[found] = at
            found += 1
    first = _below(key, max(1, found))
    for number in range(min(found, _CANDIDATES)):
        chosen: int = graph.candidates[(first + number) % found]
        if not wanted.bars_shortcuts:
            return chosen
        has_shortcut = pushes == 1 and not _is_a_fair_guess(graph, live, chosen, i64(key & u64(15)))
        if pushes >= NO_SHORTCUT_FROM:
            has_shortcut = parks_one_at_a_time(graph, marks, live, chosen)
            for style in range(_GREEDY_STYLES):
                has_shortcut = has_shortcut or greed_solves(
                    graph, floor, marks, live, chosen, style
                )
        if not has_shortcut:
            return chosen
    return -1


@helper
def _nearness(
    graph: Graph, floor: Word, marks: Word, size: int, wanted: _Wanted, least: int
) -> int:
    """Return the longest puzzle that the table nearly holds, up to the length that is wanted.

    A deep puzzle counts for at most twice its depth. Any answer below `least` is `least - 1`.
    """
    live = live_squares(floor, marks)
    best = max(0, least - 1)
    for at in range(size - 1, -1, -1):
        length = min(graph.pushes[at], wanted.pushes)
        if length <= best:
            break  # the rest are no longer
        if not _has_parked(graph, marks, at, wanted.parked):
            continue
        if not wanted.depth:
            return length
        depth = depth_of(graph, live, at, best // 2 + 1, (length + 1) // 2)
        best = max(best, min(length, 2 * depth))
    return best


@helper
def _recalls(
    entry: np.void, essential: Word, floor: Word, marks: Word, pushes: int, least: int
) -> bool:
    """Say whether an entry is of this room, and tells enough to spare building its table."""
    if entry["essential"] != essential or entry["marks"] != marks:
        return False
    if entry["nearness"] == _TOO_LARGE:
        # Where a build gives up depends on the positions' order, and so on the whole floor.
        return bool(entry["floor"] == floor)
    if entry["nearness"] < least:
        return True
    # A room that is near enough needs its table, to choose a puzzle from.
    return bool(entry["is_exact"] and entry["nearness"] < pushes)


_TYPES = (
    numba.typeof(Graph.empty(1, 1)),
    numba.typeof(Batch.empty()),
    numba.from_dtype(_ENTRY)[::1],
    numba.typeof(_Wanted(*range(len(_Wanted._fields)))),
)


@kernel((*_TYPES, numba.uint64, numba.int64, numba.uint64[::1]))
def _climb(
    graph: Graph, batch: Batch, memory: Array, wanted: _Wanted, key: Word, work: int, room: Array
) -> None:
    """Fill `room` with a floor, marks, crates and a cog. If it has a floor, look only there."""
    chance = mixed(key)
    floor, marks = room[0], room[1]
    squares = 0
    nearness = 0
    idle = 0
    while work > 0:
        chance = mixed(chance)
        new_floor, new_marks = room[0], room[1]
        if idle >= _PATIENCE or (not room[0] and nearness < min(wanted.pushes, _WORTH_CLIMBING)):
            spread = 1 + wanted.most_floor - wanted.least_floor
            squares = wanted.least_floor + _below(mixed(~chance), spread)
            new_floor, new_marks = _new_room(squares, wanted, chance)
            nearness = 0
            idle = 0
        elif not room[0]:
            new_floor, new_marks = _changed(floor, marks, squares, wanted, chance)
        least = nearness
        if _below(mixed(chance ^ ONE), _SETBACK_EVERY) == 0:
            least -= 2

        essential = essential_floor(new_floor, new_marks)
        entry = memory[_below(mixed(mixed(essential) ^ new_marks), _REMEMBERED)]
        if not _recalls(entry, essential, new_floor, new_marks, wanted.pushes, least):
            size = build(graph, batch, new_floor, new_marks, wanted.most_positions)
            if size > wanted.most_positions:
                reached = _TOO_LARGE
            elif graph.pushes[size - 1] < least:
                reached = graph.pushes[size - 1]
            else:
                prepare_searches(graph, new_floor, new_marks, size)
                reached = _nearness(graph, new_floor, new_marks, size, wanted, least)
                if reached == wanted.pushes:
                    chosen = _choose(graph, new_floor, new_marks, size, wanted, key)
                    if chosen >= 0:
                        room[0], room[1] = new_floor, new_marks
                        room[2] = graph.crates[chosen]
                        room[3] = _one_of(graph.regions[chosen], chance)
                        return
                end_searches(graph, size)
            entry["essential"] = essential
            entry["marks"] = new_marks
            entry["floor"] = new_floor
            entry["size"] = size
            entry["nearness"] = reached
            entry["is_exact"] = reached >= least

        work -= entry["size"] + _WORK_OF_A_ROOM
        reached = entry["nearness"]
        idle = 0 if reached > nearness else idle + 1
        if reached >= least:
            floor, marks = new_floor, new_marks
            nearness = reached


def climbed(
    key: Word,
    pushes: int,
    parked: int = -1,
    work: int = 1,
    room: tuple[Word, Word] = (0, 0),
    crates: int = LEAGUE_CRATES,
    deep: bool = True,
) -> list[Word] | None:
    """A puzzle's floor, marks, crates and cog, unless `work` positions hold none.

    `parked` crates start on marks; -1 is any number. Given a `room`, it looks only there.
    """
    bars_shortcuts = int(deep and crates == LEAGUE_CRATES)
    depth = (pushes + 1) // 2 if deep else 0
    wanted = _Wanted(pushes, crates, depth, parked, bars_shortcuts, *_ROOMS[crates])
    graph = Graph.empty(comb(wanted.most_floor, crates), wanted.most_positions)
    memory = np.zeros(_REMEMBERED, _ENTRY)
    found = np.array([*room, 0, 0], np.uint64)
    with interruptible() if pushes >= _SLOW_FROM else nullcontext():
        _climb(graph, Batch.empty(), memory, wanted, u64(key), work, found)
    return found.tolist() if found[2] else None
