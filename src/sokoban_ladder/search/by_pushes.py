"""Breadth first by pushes: the one search under the generator, the tablebase and `fewest_pushes`.

A position is the crates and the region that the cog can walk in. Its depth from the solved room is
its exact fewest pushes. The order in which pulls find positions is part of the game, since it picks
the level.

It has no tunnel moves, corrals or matching bound. In Microban's slowest levels, tunnels, the bound
and even a perfect test for dead positions would each spare only about a tenth of the positions.
"""

from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from sokoban_ladder.rules.room import LEAGUE_CRATES, ascending, cell_set
from sokoban_ladder.rules.solver_limits import SEARCH_FLOOR
from sokoban_ladder.search.expansion import add_new, keep_met, keep_paired, keep_unseen, list_steps
from sokoban_ladder.search.index import Index, chain
from sokoban_ladder.search.jit import shaped_kernel
from sokoban_ladder.search.ranks import WORTH_SORTING, fill_ranks, rank, sort_by_rank
from sokoban_ladder.search.words import (
    NONE,
    Array,
    End,
    Shape,
    Word,
    count,
    flood,
    lowest,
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
_MOST_GENERATED = comb(SEARCH_FLOOR, LEAGUE_CRATES)  # sets; in larger rooms the order is free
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


def search_between(shape: Shape, floor: Word, squares: Word, start: End, goal: End) -> Index:
    """An index that holds every position on a way from a start to solved in the fewest pushes.

    It searches from both ends. The workspace must be `holding` the sets of crates on `squares`.
    """
    roots, pairs = [(SOLVED, *goal), (START, *start)], _NO_PAIRS
    if comb(squares.bit_count(), goal[0].bit_count()) >= _SETS_FOR_PAIRS:
        pairs = np.stack([_pairs(shape, floor, squares, *it) for it in reversed(roots)])
    return _search(shape, floor, squares, _BOTH, roots, pairs).indexed()


def _pairs(shape: Shape, floor: Word, squares: Word, end: int, crates: Word, cogs: Word) -> Array:
    """For any two squares, where the cog can be once two of an end's crates, alone, are on them."""
    roots = [(end, cell_set(it), cogs) for it in combinations(ascending(crates), 2)]
    found = _search(shape, floor, squares, end, roots, _NO_PAIRS)
    low = found.crates & -found.crates
    one, other = (np.bitwise_count(it - np.uint64(1)) for it in (low, found.crates ^ low))
    pairs = np.zeros((SEARCH_FLOOR, SEARCH_FLOOR), np.uint64)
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
                steps = list_steps(shape, START, floor, squares, some, regions, batch)
            else:
                steps = list_steps(shape, SOLVED, floor, squares, some, regions, batch)
            steps = keep_unseen(steps, batch, seen, ranks, sets > SETS_IN_CACHE)
            if pairs.size:
                steps = keep_paired(shape, steps, batch, pairs[end])
            if ends == _BOTH:
                met = keep_met(steps, batch, all_seen[1 - end])
                has_met |= met != NONE
                steps = met if has_met else steps
            found = add_new(shape, floor, steps, batch, found, crates, cogs, seen)
        if found == layers[end, depth + 1]:
            break
        layers[end, depth + 2] = found
        forward, backward = forward + is_pushing, backward + (not is_pushing)
    return forward if ends == START else backward
