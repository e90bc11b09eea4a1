"""This module finds the fewest pushes from one position, without making its room's whole table.

Idea: this is A* by pushes. Its estimate of the pushes left is the cheapest matching of crates to
marks, were each crate alone. Positions with a crate frozen off its mark are dropped.

Layout: row 0 of `crates` and `cogs` holds the positions already expanded, in a hash table that is
chained through `heads` and `links`. Row 1 holds the waiting positions, in one stack for each total
of pushes made and pushes estimated. `tops` has the top of each stack, and `below` the rest.
`distances` has a lone crate's pushes, by square and then by mark. `costs` is indexed by a set of
marks, with a bit for each mark.

Why it is right: the estimate never exceeds the truth, and one push lowers it by one at most. So
each position is first expanded by a shortest way, and the first solved position that is taken from
a stack is the nearest. A dropped position can never be solved.

`astar.py` does the same for a room of any size, but takes three times as long in a small one.
"""

from typing import NamedTuple

from sokoban_ladder.search.jit import helper, shaped_kernel
from sokoban_ladder.search.words import (
    NONE,
    ONE,
    Array,
    Shape,
    Word,
    bit_number,
    count,
    flood,
    i64,
    lowest,
    pullable,
    pushable,
    shift,
    step,
    u64,
)
from sokoban_ladder.search.workspace import workspace

LOST = -1  # no solution exists
UNDECIDED = -2  # the search gave up
_FAR = 1 << 12  # more than any matching that exists
_MIXER = u64(0x9E3779B97F4A7C15)  # the multiplier of the hash


class Effort(NamedTuple):
    """An `Effort` holds a search's answer, `pushes`, and its cost in positions generated, `work`.

    `pushes` is the fewest pushes that solve the position. It is `LOST` if no solution exists, and
    `UNDECIDED` if the search gave up.
    """

    pushes: int
    work: int


def search_forward(
    shape: Shape, floor: Word, marks: Word, crates: Word, cog: Word, limit: int
) -> Effort:
    """Return the fewest pushes that solve a position, and how many positions the search took.

    `marks` is the goal squares, and `cog` is the cog's square. With fewer crates than goals, any
    of the goals will do. The search gives up after `limit` positions.
    """
    space = workspace
    limit = min(limit, space.capacity - 64)
    hash_bits = min(limit.bit_length(), len(space.newest).bit_length() - 1)
    heads = space.newest[: 1 << hash_bits]
    pushes = _search(
        shape,
        floor,
        marks,
        crates,
        cog,
        limit,
        space.crates,
        space.cogs,
        space.links,
        space.stops.ravel(),
        heads,
        space.layers,
    )
    return Effort(pushes=pushes, work=int(space.layers[1, -1]))


@helper
def _fill_distances(shape: Shape, floor: Word, marks: Word, distances: Array) -> Word:
    """Fill `distances` with the pushes that a lone crate needs from each square to each goal.

    Each square has 8 items, one for each goal in `marks`, so the index is `8 * square + goal`.
    Return a bitmask of the squares from which some goal can be reached.
    """
    alive = NONE
    mark = 0
    for item in range(8 * 64):
        distances[item] = _FAR
    while marks:
        reached = frontier = lowest(marks)
        marks ^= frontier
        pushes = 0
        while frontier:
            rest = frontier
            beyond = NONE
            while rest:
                distances[8 * i64(bit_number(rest)) + mark] = pushes
                rest &= rest - ONE
            for direction in range(4):
                beyond |= shift(
                    shape, pullable(shape, frontier, floor, floor, direction), direction
                )
            frontier = beyond & ~reached
            reached |= beyond
            pushes += 1
        alive |= reached
        mark += 1
    return alive


@helper
def _fill_costs(crates: Word, mark_count: int, distances: Array, costs: Array) -> None:
    """Fill `costs` with the fewest pushes needed to put `crates` on each possible set of goals.

    Each crate goes to a different goal. `distances` gives the pushes that it needs, ignoring other
    crates. `costs` is indexed by a bitmask with a bit for each of the `mark_count` goals.
    """
    costs[0] = 0
    size = 0
    while crates:
        row = 8 * i64(bit_number(crates))
        size += 1
        crates &= crates - ONE
        mark_set = (1 << size) - 1
        while mark_set < 1 << mark_count:
            least = _FAR
            marks_left = u64(mark_set)
            while marks_left:
                mark = i64(bit_number(marks_left))
                least = min(least, costs[mark_set ^ (1 << mark)] + distances[row + mark])
                marks_left &= marks_left - ONE
            costs[mark_set] = least
            mark_set = _next_set(mark_set)


@helper
def _next_set(mark_set: int) -> int:
    """Return the next larger number that has as many bits set (Gosper's hack)."""
    carried = mark_set + (mark_set & -mark_set)
    low_bits = (mark_set ^ carried) >> (i64(bit_number(u64(mark_set))) + 2)
    return carried | low_bits


@helper
def _bound(crate: Word, other_count: int, mark_count: int, distances: Array, costs: Array) -> int:
    """Return a lower bound on the pushes still needed: the cheapest matching of crates to goals.

    One crate, on the square `crate`, is treated separately from the `other_count` others.
    `distances` says how many pushes it needs to reach each goal. `costs` says how many the others
    need to fill each set of goals. `mark_count` is the number of goals.
    """
    least = _FAR
    row = 8 * i64(bit_number(crate))
    mark_set = (1 << (other_count + 1)) - 1
    while mark_set < 1 << mark_count:
        marks_left = u64(mark_set)
        while marks_left:
            mark = i64(bit_number(marks_left))
            least = min(least, costs[mark_set ^ (1 << mark)] + distances[row + mark])
            marks_left &= marks_left - ONE
        mark_set = _next_set(mark_set)
    return least


@helper
def _frozen(shape: Shape, floor: Word, alive: Word, crates: Word) -> Word:
    """Return a bitmask of those `crates` that are stuck for good, blocked by walls or each other.

    They are found by removing every crate that can be pushed, and repeating until none can. A push
    counts only if it lands on one of the `alive` squares, from which a goal can be reached.
    """
    while True:
        free = floor ^ crates
        movable = NONE
        for direction in range(4):
            movable |= pushable(shape, crates, free, free & alive, direction)
        if not movable:
            return crates
        crates ^= movable


@helper
def _slot(crates: Word, heads: Array) -> int:
    """Return the slot of the hash table in which positions with these crates are kept."""
    return i64(crates * _MIXER >> u64(40)) & (len(heads) - 1)


@helper
def _latest(slot: int, done: int, done_crates: Array, heads: Array) -> int:
    """Return the number of the newest position in a hash table's `slot`, or -1 if it is empty.

    The table holds `done` positions, whose crates are in `done_crates`.
    """
    entry = i64(heads[slot])
    # `heads` is never cleared, so an item counts only if its position belongs in this slot.
    return entry if 0 <= entry < done and _slot(done_crates[entry], heads) == slot else -1


@helper
def _is_among(
    crates: Word, cog: Word, entry: int, done_crates: Array, regions: Array, links: Array
) -> bool:
    """Return whether a hash table holds the position with these `crates` and the cog on `cog`.

    Only one bucket is searched: the linked list that starts at `entry` and follows `links`.
    """
    while entry >= 0 and not (done_crates[entry] == crates and regions[entry] & cog):
        entry = links[entry]
    return entry >= 0


@shaped_kernel(
    "i8(u8, u8, u8, u8, i8, u8[:, ::1], u8[:, ::1], i4[:, ::1], i4[::1], i4[::1], i8[:, ::1])"
)
def _search(
    shape: Shape,
    floor: Word,
    goal: Word,
    start: Word,
    cog: Word,
    limit: int,
    crates: Array,
    cogs: Array,
    all_links: Array,
    pushes: Array,
    heads: Array,
    scratch: Array,
) -> int:
    """Return the fewest pushes that bring the crates from `start` onto the squares `goal`.

    This is an A* search, and `cog` is the cog's square. Return `LOST` if no solution exists, or
    `UNDECIDED` on giving up after `limit` positions. The arrays are scratch space.
    """
    done_crates = crates[0]
    regions = cogs[0]
    links = all_links[0]
    below = all_links[1]
    tops = scratch[0]
    distances = scratch[1, :512]
    costs = scratch[1, 512:]
    alive = _fill_distances(shape, floor, goal, distances)
    mark_count = count(goal)
    other_count = count(start) - 1
    crates[1, 0] = start
    cogs[1, 0] = cog
    below[0] = -1
    pushes[0] = 0
    tops[0] = 0
    least_total = i64(0)
    greatest_total = i64(0)
    done = i64(0)
    made = i64(1)
    while least_total <= greatest_total:
        top = tops[least_total]
        if top < 0:
            least_total += 1
            continue
        before = crates[1, top]
        cog = cogs[1, top]
        tops[least_total] = below[top]
        scratch[1, -1] = made  # the work so far, which the caller reads
        if not before & ~goal:
            return int(pushes[top])
        if made > limit or greatest_total + _FAR >= len(tops):
            return UNDECIDED
        slot = _slot(before, heads)
        latest = _latest(slot, done, done_crates, heads)
        if _is_among(before, cog, latest, done_crates, regions, links):
            continue
        free = floor ^ before
        region = flood(shape, cog, free)
        done_crates[done] = before
        regions[done] = region
        links[done] = latest
        heads[slot] = done
        done += 1
        crates_left = before
        while crates_left:
            crate = lowest(crates_left)
            has_costs = False
            crates_left ^= crate
            for direction in range(4):
                if not pushable(shape, crate, region, free & alive, direction):
                    continue
                landing = step(shape, crate, direction)
                after = before ^ crate ^ landing
                latest = _latest(_slot(after, heads), done, done_crates, heads)
                if _is_among(after, crate, latest, done_crates, regions, links):
                    continue
                if _frozen(shape, floor, alive, after) & ~goal:
                    continue
                if not has_costs:
                    _fill_costs(before ^ crate, mark_count, distances, costs)
                    has_costs = True
                bound = _bound(landing, other_count, mark_count, distances, costs)
                if bound >= _FAR:
                    continue
                total = pushes[top] + 1 + bound
                while greatest_total < total:
                    greatest_total += 1
                    tops[greatest_total] = -1
                crates[1, made] = after
                cogs[1, made] = crate
                pushes[made] = pushes[top] + 1
                below[made] = tops[total]
                tops[total] = made
                made += 1
    return LOST
