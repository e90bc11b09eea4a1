"""Best first by pushes from one position, for when its room's whole table is not worth making.

The bound is the cheapest matching of crates to marks. One push changes it by one at most, so the
first solved position that is taken up is the nearest. Positions with frozen crates are dropped.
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

LOST, UNDECIDED = -1, -2
_FAR = 1 << 12  # more than any matching that exists
_MIXER = u64(0x9E3779B97F4A7C15)


class Effort(NamedTuple):
    """The fewest pushes, `LOST` or `UNDECIDED`, and how many positions that took."""

    pushes: int
    work: int


def search_forward(
    shape: Shape, floor: Word, marks: Word, crates: Word, cog: Word, limit: int
) -> Effort:
    """It gives up after `limit` positions. With fewer crates than marks, any marks will do."""
    space = workspace
    limit = min(limit, space.capacity - 64)
    heads = space.newest[: 1 << min(limit.bit_length(), len(space.newest).bit_length() - 1)]
    arrays = space.crates, space.cogs, space.links, space.stops.ravel(), heads, space.layers
    pushes = _search(shape, floor, marks, crates, cog, limit, *arrays)
    return Effort(pushes, int(space.layers[1, -1]))


@helper
def _fill_distances(shape: Shape, floor: Word, marks: Word, distances: Array) -> Word:
    """A lone crate's pushes to each mark, in rows of 8. Returns the squares that reach one."""
    alive, mark = NONE, 0
    for at in range(8 * 64):
        distances[at] = _FAR
    while marks:
        reached = edge = lowest(marks)
        marks, pushes = marks ^ edge, 0
        while edge:
            rest, beyond = edge, NONE
            while rest:
                distances[8 * i64(bit_number(rest)) + mark] = pushes
                rest &= rest - ONE
            for way in range(4):
                beyond |= shift(shape, pullable(shape, edge, floor, floor, way), way)
            edge, reached, pushes = beyond & ~reached, reached | beyond, pushes + 1
        alive, mark = alive | reached, mark + 1
    return alive


@helper
def _fill_costs(crates: Word, marks: int, distances: Array, costs: Array) -> None:
    """`costs` gets the cheapest matching onto each set of as many marks."""
    costs[0], size = 0, 0
    while crates:
        row, size = 8 * i64(bit_number(crates)), size + 1
        crates &= crates - ONE
        some = (1 << size) - 1
        while some < 1 << marks:
            least, rest = _FAR, u64(some)
            while rest:
                mark = i64(bit_number(rest))
                least = min(least, costs[some ^ 1 << mark] + distances[row + mark])
                rest &= rest - ONE
            costs[some], some = least, _next_set(some)


@helper
def _next_set(some: int) -> int:
    """The next larger number with as many bits."""
    carried = some + (some & -some)
    return carried | (some ^ carried) >> i64(bit_number(u64(some))) + 2


@helper
def _bound(crate: Word, others: int, marks: int, distances: Array, costs: Array) -> int:
    """For one crate on this square, and the `others` whose matchings `costs` holds."""
    least, row, some = _FAR, 8 * i64(bit_number(crate)), (1 << others + 1) - 1
    while some < 1 << marks:
        rest = u64(some)
        while rest:
            mark = i64(bit_number(rest))
            least = min(least, costs[some ^ 1 << mark] + distances[row + mark])
            rest &= rest - ONE
        some = _next_set(some)
    return least


@helper
def _frozen(shape: Shape, floor: Word, alive: Word, crates: Word) -> Word:
    """The crates that could not move even if all that can were taken away."""
    while True:
        free, movable = floor ^ crates, NONE
        for way in range(4):
            movable |= pushable(shape, crates, free, free & alive, way)
        if not movable:
            return crates
        crates ^= movable


@helper
def _slot(crates: Word, heads: Array) -> int:
    return i64(crates * _MIXER >> u64(40)) & len(heads) - 1


@helper
def _latest(slot: int, done: int, placed: Array, heads: Array) -> int:
    """`heads` is never cleared: one counts only where its position belongs in that slot."""
    entry = i64(heads[slot])
    return entry if 0 <= entry < done and _slot(placed[entry], heads) == slot else -1


@helper
def _is_among(
    crates: Word, cog: Word, entry: int, placed: Array, regions: Array, links: Array
) -> bool:
    while entry >= 0 and not (placed[entry] == crates and regions[entry] & cog):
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
    """Row 0 holds the positions that are done. Row 1 holds a stack for each least total length."""
    placed, regions, links, below = crates[0], cogs[0], all_links[0], all_links[1]
    tops, distances, costs = scratch[0], scratch[1, :512], scratch[1, 512:]
    alive, marks = _fill_distances(shape, floor, goal, distances), count(goal)
    others = count(start) - 1
    crates[1, 0], cogs[1, 0], below[0], pushes[0] = start, cog, -1, 0
    tops[0], length, longest, done, made = 0, i64(0), i64(0), i64(0), i64(1)
    while length <= longest:
        top = tops[length]
        if top < 0:
            length += 1
            continue
        now, cog, tops[length], scratch[1, -1] = crates[1, top], cogs[1, top], below[top], made
        if not now & ~goal:
            return int(pushes[top])
        if made > limit or longest + _FAR >= len(tops):
            return UNDECIDED
        slot = _slot(now, heads)
        latest = _latest(slot, done, placed, heads)
        if _is_among(now, cog, latest, placed, regions, links):
            continue
        free = floor ^ now
        region = flood(shape, cog, free)
        placed[done], regions[done], links[done], heads[slot] = now, region, latest, done
        done += 1
        rest = now
        while rest:
            crate, has_costs = lowest(rest), False
            rest ^= crate
            for way in range(4):
                if not pushable(shape, crate, region, free & alive, way):
                    continue
                landing = step(shape, crate, way)
                after = now ^ crate ^ landing
                latest = _latest(_slot(after, heads), done, placed, heads)
                if _is_among(after, crate, latest, placed, regions, links):
                    continue
                if _frozen(shape, floor, alive, after) & ~goal:
                    continue
                if not has_costs:
                    _fill_costs(now ^ crate, marks, distances, costs)
                    has_costs = True
                bound = _bound(landing, others, marks, distances, costs)
                if bound >= _FAR:
                    continue
                total = pushes[top] + 1 + bound
                while longest < total:
                    longest += 1
                    tops[longest] = -1
                crates[1, made], cogs[1, made], pushes[made] = after, crate, pushes[top] + 1
                below[made], tops[total] = tops[total], made
                made += 1
    return LOST
