"""Breadth first by pushes: the one search under the generator, the tablebase and `fewest_pushes`.

A position is the crates and the region that the cog can walk in. Its depth from the solved room is
its exact fewest pushes. The order in which pulls find positions is part of the game, since it picks
the level.
"""

from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from sokoban_ladder.rules.board import LEAGUE_CRATES, MAX_FLOOR, ascending, cell_set
from sokoban_ladder.search.index import Index, chain
from sokoban_ladder.search.jit import helper, prefetch, shaped_kernel
from sokoban_ladder.search.ranks import WORTH_SORTING, fill_ranks, rank, sort_by_rank
from sokoban_ladder.search.words import (
    NONE,
    Array,
    Shape,
    Word,
    around,
    bit_number,
    count,
    flood,
    lowest,
    movable,
    step,
    u64,
    widen,
)
from sokoban_ladder.search.workspace import (
    BATCH,
    MAX_DEPTH,
    MOST_LISTED,
    OUT_OF_ROOM,
    SETS_IN_CACHE,
    SOLVED,
    START,
    workspace,
)

_BOTH = 2  # ends
_NO_LIMIT = 1 << 62
_MOST_GENERATED = comb(MAX_FLOOR, LEAGUE_CRATES)  # sets; in larger rooms the order is free
_NO_PAIRS = np.zeros((2, 0), np.uint64)
_SETS_FOR_PAIRS = 100_000  # with fewer, the pairs cost more to search than they save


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
        heads, links = workspace.newest[:sets], workspace.links[0, : len(self.crates)]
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
) -> Found:
    """Search from each of the solved sets of crates, or on from an earlier search.

    Crates keep to `squares`. It ends at `max_depth`, or after `max_expansions`.
    """
    roots = [(SOLVED, it, floor) for it in start] if isinstance(start, list) else start
    goal = start[0] if isinstance(start, list) else int(start.crates[0])
    with workspace.holding(comb(squares.bit_count(), goal.bit_count())):
        return _search(shape, floor, squares, SOLVED, roots, _NO_PAIRS, max_depth, max_expansions)


def search_between(
    shape: Shape, floor: Word, squares: Word, marks: Word, crates: Word, cog: Word
) -> Index:
    """An index that holds every position on a way from a start to solved in the fewest pushes.

    It searches from both ends. The workspace must be `holding` the sets of crates on `squares`.
    """
    roots, pairs = [(SOLVED, marks, floor), (START, crates, cog)], _NO_PAIRS
    if comb(squares.bit_count(), marks.bit_count()) >= _SETS_FOR_PAIRS:
        pairs = np.stack([_pairs(shape, floor, squares, *it) for it in reversed(roots)])
    return _search(shape, floor, squares, _BOTH, roots, pairs).indexed()


def _pairs(shape: Shape, floor: Word, squares: Word, end: int, crates: Word, cogs: Word) -> Array:
    """For any two squares, where the cog can be once two of an end's crates, alone, are on them."""
    roots = [(end, cell_set(it), cogs) for it in combinations(ascending(crates), 2)]
    found = _search(shape, floor, squares, end, roots, _NO_PAIRS)
    low = found.crates & -found.crates
    one, other = (np.bitwise_count(it - np.uint64(1)) for it in (low, found.crates ^ low))
    pairs = np.zeros((MAX_FLOOR, MAX_FLOOR), np.uint64)
    np.bitwise_or.at(pairs, (one, other), found.cogs)
    return (pairs | pairs.T).ravel()


def _search(
    shape: Shape,
    floor: Word,
    squares: Word,
    ends: int,
    roots: list[tuple[int, Word, Word]] | Found,
    pairs: Array,
    max_depth: int = MAX_DEPTH,
    max_expansions: int = _NO_LIMIT,
) -> Found:
    """A root is an end, its crates, and the cells on which its cog may stand."""

    def search() -> int:
        space, depth = workspace, 0
        crates, cogs, layers = space.crates, space.cogs, space.layers
        layers[:, :2] = 0
        if isinstance(roots, list):
            for root in roots:
                _add_roots(shape, floor, *root, crates, cogs, layers)
        elif (known := len(roots.crates)) > space.capacity:
            return OUT_OF_ROOM
        else:
            depth = roots.depth
            crates[0, :known], cogs[0, :known], layers[0, : depth + 2] = roots[1:]
        arrays = crates, cogs, layers, space.seen, pairs, space.ranks, space.batch, space.links
        return _deepen(shape, floor, squares, ends, depth, max_depth, max_expansions, *arrays)

    end = ends % _BOTH
    layers = workspace.layers[end, : workspace.fitting(search) + 2]
    found = int(layers[-1])
    return Found(squares, workspace.crates[end, :found], workspace.cogs[end, :found], layers)


# A batch of positions is expanded in passes. Whether a step is legal, and whether it is new, are
# coin flips to a branch predictor, so the passes write every candidate and only count the good.


@helper
def _list_steps(
    shape: Shape, end: int, floor: Word, squares: Word, crates: Array, cogs: Array, batch: Array
) -> int:
    """The pushes away from the start, or the pulls away from solved."""
    steps, moved, standing = NONE, batch[0], batch[1]
    for parent in range(len(crates)):
        before, cog = crates[parent], cogs[parent]
        free = floor ^ before
        ways = (
            movable(shape, end == START, before, cog, free, squares, 0),
            movable(shape, end == START, before, cog, free, squares, 1),
            movable(shape, end == START, before, cog, free, squares, 2),
            movable(shape, end == START, before, cog, free, squares, 3),
        )
        rest = before
        while rest:
            crate = lowest(rest)
            rest ^= crate
            for direction in range(4):
                landing = step(shape, crate, direction)
                moved[steps] = before ^ crate ^ landing
                standing[steps] = crate if end == START else step(shape, landing, direction)
                steps += u64(ways[direction] & crate != NONE)
    return steps


@helper
def _keep_unseen(steps: int, batch: Array, seen: Array, ranks: Array, is_large: bool) -> int:
    kept, moved, standing, slots = NONE, batch[0], batch[1], batch[2]
    for each in range(steps if is_large else NONE):
        slots[each] = rank(moved[each], ranks)
        prefetch(seen, slots[each])
    for each in range(steps):
        after, cog = moved[each], standing[each]
        slot = slots[each] if is_large else u64(rank(after, ranks))
        moved[kept], standing[kept], slots[kept] = after, cog, slot
        kept += u64(seen[slot] & cog == NONE)
    return kept


@helper
def _keep_paired(shape: Shape, steps: int, batch: Array, pairs: Array) -> int:
    """Those in which each crate beside the cog, with any other, can have come from the far end."""
    kept, moved, standing, slots = NONE, batch[0], batch[1], batch[2]
    for each in range(steps):
        after, cog = moved[each], standing[each]
        near, allowed = around(shape, cog) & after, cog
        while near:
            row, rest = bit_number(near) * u64(MAX_FLOOR), after ^ lowest(near)
            near ^= lowest(near)
            while rest:
                allowed &= pairs[row + bit_number(rest)]
                rest ^= lowest(rest)
        moved[kept], standing[kept], slots[kept] = after, cog, slots[each]
        kept += u64(allowed != NONE)
    return kept


@helper
def _keep_met(steps: int, batch: Array, other: Array) -> int:
    """Those that the other end has found too. If there are none, the batch is as it was."""
    kept, moved, standing, slots = NONE, batch[0], batch[1], batch[2]
    for each in range(steps):
        if other[slots[each]] & standing[each]:
            moved[kept], standing[kept], slots[kept] = moved[each], standing[each], slots[each]
            kept += u64(1)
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
    # A fixed number of steps compiles to vector code, where they are shifts.
    for _ in range(3 if shape is None else 2):
        for first in range(listed):
            free = frees[first]
            regions[first] = widen(
                shape,
                widen(shape, widen(shape, widen(shape, regions[first], free), free), free),
                free,
            )
    for first in range(listed):
        standing[firsts[first]] = regions[first]


@helper
def _add_new(
    shape: Shape,
    floor: Word,
    steps: int,
    batch: Array,
    found: int,
    crates: Array,
    cogs: Array,
    seen: Array,
) -> int:
    _start_floods(shape, floor, steps, batch, seen)
    moved, standing, slots = batch[0], batch[1], batch[2]
    for each in range(steps):
        after, region, known = moved[each], standing[each], seen[slots[each]]
        new = u64(known & region == NONE)
        if (widen(shape, region, floor ^ after) ^ region) * new:
            region = flood(shape, region, floor ^ after)
        crates[u64(found)], cogs[u64(found)] = after, region
        seen[slots[each]] = known | region
        found += known & region == NONE
    return found


@shaped_kernel("void(u8, i8, u8, u8, u8[:, ::1], u8[:, ::1], i8[:, ::1])")
def _add_roots(
    shape: Shape,
    floor: Word,
    end: int,
    root: Word,
    cells: Word,
    crates: Array,
    cogs: Array,
    layers: Array,
) -> None:
    rest = cells & ~root
    while rest:
        region = flood(shape, lowest(rest), floor ^ root)
        crates[end, layers[end, 1]], cogs[end, layers[end, 1]] = root, region
        rest &= ~region
        layers[end, 1] += 1


@shaped_kernel(
    "i8(u8, u8, i8, i8, i8, i8, u8[:, ::1], u8[:, ::1], i8[:, ::1], u8[:, ::1], u8[:, ::1],"
    " u4[::1], u8[:, ::1], i4[:, ::1])"
)
def _deepen(
    shape: Shape,
    floor: Word,
    squares: Word,
    ends: int,
    backward: int,
    max_depth: int,
    max_expansions: int,
    all_crates: Array,
    all_cogs: Array,
    layers: Array,
    all_seen: Array,
    pairs: Array,
    ranks: Array,
    batch: Array,
    buckets: Array,
) -> int:
    """Go on from the layers that the arrays hold. Returns the deepest found.

    Of both ends, the pushes go on only if their layer is clearly the smaller. Once the ends meet,
    the pulls go on alone through the positions that the pushes found, along the shortest ways.
    """
    sets = fill_ranks(squares, count(all_crates[ends % _BOTH, 0]), ranks)
    for end in range(ends % _BOTH, min(ends, START) + 1):
        seen = all_seen[end]
        for slot in range(sets):
            seen[slot] = NONE
        for entry in range(layers[end, backward + 1]):
            seen[rank(all_crates[end, entry], ranks)] |= all_cogs[end, entry]

    forward, has_met = 0, ends == _BOTH and all_crates[SOLVED, 0] == all_crates[START, 0]
    while backward < max_depth and (forward or not has_met):
        behind = layers[SOLVED, backward + 1] - layers[SOLVED, backward]
        ahead = layers[START, forward + 1] - layers[START, forward]
        is_pushing = ends == START or (ends == _BOTH and 3 * ahead < 2 * behind and not has_met)
        end, depth = (START, forward) if is_pushing else (SOLVED, backward)
        crates, cogs, seen = all_crates[end], all_cogs[end], all_seen[end]
        expanded, found = layers[end, depth], layers[end, depth + 1]
        if has_met:
            kept = expanded
            for entry in range(expanded, found):
                crates[kept], cogs[kept] = crates[entry], cogs[entry]
                kept += all_seen[START, rank(crates[entry], ranks)] & cogs[entry] != NONE
            found = layers[end, depth + 1] = kept
            for entry in range(layers[START, forward], layers[START, forward + 1]):
                all_seen[START, rank(all_crates[START, entry], ranks)] &= ~all_cogs[START, entry]
            forward -= 1
        if sets > _MOST_GENERATED and found - expanded > WORTH_SORTING:
            if 2 * found - expanded > len(crates):
                return OUT_OF_ROOM
            sort_by_rank(crates, cogs, expanded, found, expanded, sets, ranks, buckets)
        stop = min(found, max_expansions)
        while expanded < stop:
            if found + MOST_LISTED >= len(crates):
                return OUT_OF_ROOM
            last = min(expanded + BATCH, stop)
            some, regions, expanded = crates[expanded:last], cogs[expanded:last], last
            if is_pushing:  # each is compiled for its own end
                steps = _list_steps(shape, START, floor, squares, some, regions, batch)
            else:
                steps = _list_steps(shape, SOLVED, floor, squares, some, regions, batch)
            steps = _keep_unseen(steps, batch, seen, ranks, sets > SETS_IN_CACHE)
            if pairs.size:
                steps = _keep_paired(shape, steps, batch, pairs[end])
            if ends == _BOTH:
                met = _keep_met(steps, batch, all_seen[1 - end])
                has_met |= met != NONE
                steps = met if has_met else steps
            found = _add_new(shape, floor, steps, batch, found, crates, cogs, seen)
        if found == layers[end, depth + 1]:
            break
        layers[end, depth + 2] = found
        forward, backward = forward + is_pushing, backward + (not is_pushing)
    return forward if ends == START else backward
