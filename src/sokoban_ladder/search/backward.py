"""Breadth first by pulls from the solved room: the one search under generator, tablebase, solver.

A position is the crates and the region that the cog can walk in. Its depth is its exact fewest
pushes. The order in which positions are found is part of the game, since it picks the level.
"""

from math import comb
from typing import NamedTuple

from sokoban_ladder.search.index import Index, chain
from sokoban_ladder.search.jit import helper, shaped_kernel
from sokoban_ladder.search.ranks import fill_ranks, rank
from sokoban_ladder.search.words import (
    NONE,
    Array,
    Shape,
    Word,
    count,
    flood,
    lowest,
    pullable,
    step,
    u64,
    widen,
)
from sokoban_ladder.search.workspace import BATCH, MAX_DEPTH, MOST_LISTED, OUT_OF_ROOM, workspace

_NO_LIMIT = 1 << 62


class Found(NamedTuple):
    """A search's positions. Unless copied, they last only until this thread's next search."""

    squares: Word
    crates: Array
    cogs: Array
    layers: Array

    @property
    def depth(self) -> int:
        return len(self.layers) - 2

    def copy(self) -> "Found":
        return Found(self.squares, self.crates.copy(), self.cogs.copy(), self.layers.copy())

    def indexed(self) -> Index:
        """Its arrays are the workspace's, which must still be `holding` this search's sets."""
        sets = comb(self.squares.bit_count(), int(self.crates[0]).bit_count())
        heads, links = workspace.newest[0, :sets], workspace.links[0, : len(self.crates)]
        assert len(heads) == sets
        index = Index(workspace.ranks, heads, links, self.cogs, self.layers)
        chain(self.crates, *index)
        return index


def search_backward(
    shape: Shape,
    floor: Word,
    start: list[Word] | Found,
    squares: Word,
    max_depth: int = MAX_DEPTH,
    max_expansions: int = _NO_LIMIT,
    until: tuple[Word, Word] = (0, 0),
) -> Found:
    """Search from each of the solved sets of crates, or on from an earlier search.

    Crates keep to `squares`. It ends at `max_depth`, after `max_expansions`, or as soon as it
    holds `until`, which is crates and a cog.
    """

    def search() -> int:
        crates, cogs, layers = workspace.crates[0], workspace.cogs[0], workspace.layers[0]
        depth = layers[0] = layers[1] = 0
        if isinstance(start, list):
            for goal in start:
                _add_roots(shape, floor, goal, crates, cogs, layers)
        elif (known := len(start.crates)) > len(crates):
            return OUT_OF_ROOM
        else:
            depth = start.depth
            crates[:known], cogs[:known], layers[: depth + 2] = start[1:]
        arrays = crates, cogs, layers, workspace.seen[0], workspace.ranks, workspace.batch
        return _deepen(shape, floor, squares, depth, max_depth, max_expansions, *until, *arrays)

    goal = start[0] if isinstance(start, list) else int(start.crates[0])
    with workspace.holding(comb(squares.bit_count(), goal.bit_count())):
        layers = workspace.layers[0, : workspace.fitting(search) + 2]
        found = int(layers[-1])
        return Found(squares, workspace.crates[0, :found], workspace.cogs[0, :found], layers)


# A batch of positions is expanded in passes. Whether a pull is legal, and whether it is new, are
# coin flips to a branch predictor, so the passes write every candidate and only count the good.


@helper
def _list_pulls(
    shape: Shape,
    floor: Word,
    squares: Word,
    crates: Array,
    cogs: Array,
    pulled: Array,
    standing: Array,
) -> int:
    pulls = NONE
    for parent in range(len(crates)):
        before = crates[parent]
        free, landings = floor ^ before, cogs[parent] & squares
        ways = (
            pullable(shape, before, landings, free, 0),
            pullable(shape, before, landings, free, 1),
            pullable(shape, before, landings, free, 2),
            pullable(shape, before, landings, free, 3),
        )
        rest = before
        while rest:
            crate = lowest(rest)
            rest ^= crate
            for direction in range(4):
                landing = step(shape, crate, direction)
                pulled[pulls] = before ^ crate ^ landing
                standing[pulls] = step(shape, landing, direction)
                pulls += u64(ways[direction] & crate != NONE)
    return pulls


@helper
def _keep_unseen(
    pulls: int, pulled: Array, standing: Array, slots: Array, seen: Array, ranks: Array
) -> int:
    kept = NONE
    for pull in range(pulls):
        after, cog = pulled[pull], standing[pull]
        slot = rank(after, ranks)
        pulled[kept], standing[kept], slots[kept] = after, cog, slot
        kept += u64(seen[slot] & cog == NONE)
    return kept


@helper
def _start_floods(shape: Shape, floor: Word, pulls: int, batch: Array, seen: Array) -> None:
    """Widen the cog's cell to about its region, for the first pull that makes each set of crates.

    Later pulls to the same crates mostly land in that region, and then need no flood at all.
    """
    pulled, standing, slots = batch[0], batch[1], batch[2]
    firsts, frees, regions = batch[3], batch[4], batch[5]
    listed = NONE
    for pull in range(pulls):
        after, known = pulled[pull], seen[slots[pull]]
        firsts[listed], frees[listed], regions[listed] = pull, floor ^ after, standing[pull]
        listed += u64(known == NONE)
        seen[slots[pull]] = known | after  # no cog stands on a crate, so this only marks the slot
    # A fixed number of steps compiles to vector code.
    for _ in range(3):
        for first in range(listed):
            free = frees[first]
            regions[first] = widen(
                shape,
                widen(shape, widen(shape, widen(shape, regions[first], free), free), free),
                free,
            )
    for first in range(listed):
        standing[firsts[first]] = regions[first]


@shaped_kernel("void(u8, u8, u8[::1], u8[::1], i8[::1])")
def _add_roots(
    shape: Shape, floor: Word, goal: Word, crates: Array, cogs: Array, layers: Array
) -> None:
    rest = floor ^ goal
    while rest:
        crates[layers[1]], cogs[layers[1]] = goal, flood(shape, lowest(rest), rest)
        rest ^= cogs[layers[1]]
        layers[1] += 1


@shaped_kernel(
    "i8(u8, u8, i8, i8, i8, u8, u8, u8[::1], u8[::1], i8[::1], u8[::1], u4[::1], u8[:, ::1])"
)
def _deepen(
    shape: Shape,
    floor: Word,
    squares: Word,
    depth: int,
    max_depth: int,
    max_expansions: int,
    goal_crates: Word,
    goal_cog: Word,
    crates: Array,
    cogs: Array,
    layers: Array,
    seen: Array,
    ranks: Array,
    batch: Array,
) -> int:
    """Go on from the layers up to `depth`, which the arrays hold. Returns the deepest found."""
    for slot in range(fill_ranks(squares, count(crates[0]), ranks)):
        seen[slot] = NONE
    expanded, found = layers[depth], layers[depth + 1]
    for entry in range(found):
        seen[rank(crates[entry], ranks)] |= cogs[entry]
    goal = rank(goal_crates, ranks)
    pulled, standing, slots = batch[0], batch[1], batch[2]

    while True:
        layers[depth + 1] = found
        if depth == max_depth or seen[goal] & goal_cog:
            return depth
        end = min(found, max_expansions)
        while expanded < end and not seen[goal] & goal_cog:
            if found + MOST_LISTED >= len(crates):
                return OUT_OF_ROOM
            last = min(expanded + BATCH, end)
            pulls = _list_pulls(
                shape, floor, squares, crates[expanded:last], cogs[expanded:last], pulled, standing
            )
            expanded = last
            pulls = _keep_unseen(pulls, pulled, standing, slots, seen, ranks)
            _start_floods(shape, floor, pulls, batch, seen)
            for pull in range(pulls):
                after, region, known = pulled[pull], standing[pull], seen[slots[pull]]
                new = u64(known & region == NONE)
                if (widen(shape, region, floor ^ after) ^ region) * new:
                    region = flood(shape, region, floor ^ after)
                crates[u64(found)], cogs[u64(found)] = after, region
                seen[slots[pull]] = known | region
                found += known & region == NONE
        if found == layers[depth + 1]:
            return depth
        depth += 1
