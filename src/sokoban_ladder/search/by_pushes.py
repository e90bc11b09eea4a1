"""This module searches breadth first by pushes, for the generator, the tablebase and the solver.

Idea: a position is a set of crates and the region in which the cog can walk, so walking costs
nothing. A pull undoes a push, so pulling from the solved room finds exactly the winnable positions.
To solve one position, a second search pushes forward from it until the two meet.

Layout: the workspace's arrays have a row for each end of the search, `SOLVED` and `START`. `crates`
and `cogs` list the positions in the order found, and depth d runs from `layers[d]` up to `layers[d
+ 1]`. By the rank of a set of crates, `seen` has the union of the regions found with it.

Why it is right: a layer is finished before the next begins, so a position's depth from the solved
room is its exact fewest pushes. The regions of one set of crates do not overlap, so one square of
`seen` tells whether a position is new. Once the ends have met, a position lies on a shortest
solution exactly if both ends reach it, at depths that add up to that solution's length.

Never change the order in which pulls find positions (by parent, then crate, then direction). That
order picks a seed's levels, so it is part of the game.

The search has no tunnel moves, corrals or matching bound. In Microban's slowest levels, tunnels,
the bound and even a perfect test for dead positions would each spare only about a tenth of the
positions.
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

_BOTH = 2  # in place of SOLVED or START: search from both ends
_NO_LIMIT = 1 << 62
# The most sets of crates in a generated level. With more, the order of positions does not matter.
_MOST_GENERATED = comb(SEARCH_FLOOR, LEAGUE_CRATES)
_NO_PAIRS = np.zeros((2, 0), np.uint64)
_SETS_FOR_PAIRS = 100_000  # with fewer, the pairs cost more to search than they save


class _Root(NamedTuple):
    """A `_Root` is a starting point for a search: the crates, and where the cog may stand.

    Its `end` says whether the search pushes forward from it or pulls backward from it.
    """

    end: int  # SOLVED or START
    crates: Word
    cogs: Word  # the squares on which the cog may stand


class Found(NamedTuple):
    """A `Found` holds the positions that a breadth-first search reached, in order of depth.

    Its arrays are views of reused memory, so the thread's next search overwrites them. Call `copy`
    to keep them.
    """

    squares: Word  # where crates were allowed
    crates: Array  # by position
    cogs: Array  # by position: the region in which the cog can walk
    layers: Array  # by depth: its first position; the last item is the number of positions

    @property
    def depth(self) -> int:
        """Return the most pushes between the search's start and any position that it found."""
        return len(self.layers) - 2

    def copy(self) -> "Found":
        """Return a copy that later searches do not overwrite."""
        return Found(self.squares, self.crates.copy(), self.cogs.copy(), self.layers.copy())

    def indexed(self) -> Index:
        """Return a lookup table from each position found to its distance in pushes from the start.

        The start is where the search began, usually the solved room. The table borrows this
        thread's reusable arrays, which may shrink when the search's `with workspace.holding(...)`
        block ends. So call this inside that block.
        """
        sets = comb(self.squares.bit_count(), int(self.crates[0]).bit_count())
        heads = workspace.newest[:sets]
        links = workspace.links[0, : len(self.crates)]
        assert len(heads) == sets
        index = Index(
            ranks=workspace.ranks, heads=heads, links=links, cogs=self.cogs, layers=self.layers
        )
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
    """Return a room's winnable positions, found by pulling crates backward from the goals.

    `start` lists the solved arrangements of the crates, as bitmasks. It may instead be the result
    of an earlier call, whose search is then continued. Crates may move only within `squares`.

    The search stops early when it is `max_depth` pulls deep, or when it has tried the pulls from
    `max_expansions` positions.
    """
    roots: list[_Root] | Found
    if isinstance(start, list):
        roots = [_Root(SOLVED, crates=solved, cogs=floor) for solved in start]
        crate_count = start[0].bit_count()
    else:
        roots = start
        crate_count = int(start.crates[0]).bit_count()
    with workspace.holding(comb(squares.bit_count(), crate_count)):
        return _search(
            shape,
            floor,
            squares,
            ends=SOLVED,
            roots=roots,
            max_depth=max_depth,
            max_expansions=max_expansions,
        )


def search_between(shape: Shape, floor: Word, squares: Word, start: End, goal: End) -> Index:
    """Return a lookup table from positions to the fewest pushes that take them to `goal`.

    It holds every position on a shortest way from `start` to `goal`, and may hold others too.
    Crates may move only within `squares`.

    Call this inside `with workspace.holding(n)`, which makes this thread's search arrays big
    enough. Here n is the number of ways to place the crates on `squares`.
    """
    roots = [_Root(SOLVED, *goal), _Root(START, *start)]
    pairs = _NO_PAIRS
    if comb(squares.bit_count(), goal[0].bit_count()) >= _SETS_FOR_PAIRS:
        # Each end is pruned by the pairs that the other end can reach.
        pairs = np.stack([_pairs(shape, floor, squares, root) for root in reversed(roots)])
    return _search(shape, floor, squares, ends=_BOTH, roots=roots, pairs=pairs).indexed()


def _pairs(shape: Shape, floor: Word, squares: Word, root: _Root) -> Array:
    """Return a table of the pairs of squares that two crates can reach with no others present.

    The two may be any of the crates in `root`, the starting position. Item 64a + b is a bitmask of
    where the cog can stand with the crates on squares a and b. It is 0 if they cannot get there.

    A search uses the table to rule positions out, since more crates only get in the way.
    """
    two_crates = combinations(ascending(root.crates), 2)
    roots = [_Root(root.end, crates=cell_set(pair), cogs=root.cogs) for pair in two_crates]
    positions = _search(shape, floor, squares, ends=root.end, roots=roots)
    lower_crate = positions.crates & -positions.crates
    higher_crate = positions.crates ^ lower_crate
    lower_square = np.bitwise_count(lower_crate - np.uint64(1))
    higher_square = np.bitwise_count(higher_crate - np.uint64(1))
    pairs = np.zeros((SEARCH_FLOOR, SEARCH_FLOOR), np.uint64)
    np.bitwise_or.at(pairs, (lower_square, higher_square), positions.cogs)
    return (pairs | pairs.T).ravel()


def _search(
    shape: Shape,
    floor: Word,
    squares: Word,
    ends: int,
    roots: list[_Root] | Found,
    pairs: Array = _NO_PAIRS,
    max_depth: int = MAX_DEPTH,
    max_expansions: int = _NO_LIMIT,
) -> Found:
    """Search breadth first, one push at a time, and return the positions found.

    `roots` lists the positions to start from, or is an earlier search to continue. `ends` is START
    to push forward, SOLVED to pull backward, or _BOTH to do both until they meet. With _BOTH, only
    the positions of the backward search are returned.
    """

    def search() -> int:
        space = workspace
        depth = 0
        crates = space.crates
        cogs = space.cogs
        layers = space.layers
        layers[:, :2] = 0
        if isinstance(roots, list):
            for root in roots:
                _add_roots(shape, floor, root.end, root.crates, root.cogs, crates, cogs, layers)
        elif (known := len(roots.crates)) > space.capacity:
            return OUT_OF_ROOM
        else:
            depth = roots.depth
            crates[SOLVED, :known] = roots.crates
            cogs[SOLVED, :known] = roots.cogs
            layers[SOLVED, : depth + 2] = roots.layers
        return _deepen(
            shape,
            floor,
            squares,
            ends,
            depth,
            max_depth,
            max_expansions,
            crates,
            cogs,
            layers,
            space.seen,
            pairs,
            space.ranks,
            space.batch,
            space.links,
        )

    end = SOLVED if ends == _BOTH else ends
    layers = workspace.layers[end, : workspace.fitting(search) + 2]
    size = int(layers[-1])
    return Found(squares, workspace.crates[end, :size], workspace.cogs[end, :size], layers)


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
    """Write a search's starting positions into the arrays `crates` and `cogs`.

    In every one, the crates are on the squares `root`, and may cut the floor into separate areas.
    `cells` is the squares on which the cog may start. One position is added
    for each area that has such a square. The arrays have one row for the forward search and one
    for the backward search, and `end` is the row to write.
    """
    unassigned = cells & ~root
    while unassigned:
        region = flood(shape, lowest(unassigned), floor ^ root)
        crates[end, layers[end, 1]], cogs[end, layers[end, 1]] = root, region
        unassigned &= ~region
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
    backward_depth: int,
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
    """Continue a breadth-first search over pushes, and return the depth that it reaches.

    The array arguments hold the positions found so far. Return `OUT_OF_ROOM` if they are too small.
    `ends` says whether to push crates forward from the start, to pull them backward from the solved
    position, or both.

    With both, the forward search advances only when it has clearly fewer positions to expand. Once
    the two meet, the backward search goes on alone. It keeps to the positions that the forward
    search found, and so follows the shortest solutions.
    """
    sets = fill_ranks(squares, count(all_crates[ends % _BOTH, 0]), ranks)
    # For each end in use, mark the positions that the arrays already hold as seen.
    for end in range(ends % _BOTH, min(ends, START) + 1):
        seen = all_seen[end]
        for slot in range(sets):
            seen[slot] = NONE
        for entry in range(layers[end, backward_depth + 1]):
            seen[rank(all_crates[end, entry], ranks)] |= all_cogs[end, entry]

    forward_depth = 0
    has_met = ends == _BOTH and all_crates[SOLVED, 0] == all_crates[START, 0]
    while backward_depth < max_depth and (forward_depth or not has_met):
        backward_width = layers[SOLVED, backward_depth + 1] - layers[SOLVED, backward_depth]
        forward_width = layers[START, forward_depth + 1] - layers[START, forward_depth]
        is_pushing = ends == START or (
            ends == _BOTH and 3 * forward_width < 2 * backward_width and not has_met
        )
        end, depth = (START, forward_depth) if is_pushing else (SOLVED, backward_depth)
        crates = all_crates[end]
        cogs = all_cogs[end]
        seen = all_seen[end]
        expanded, size = layers[end, depth], layers[end, depth + 1]
        if has_met:
            # Keep the positions that the pushes found too, and retire the pushes' deepest layer.
            kept = expanded
            for entry in range(expanded, size):
                crates[kept], cogs[kept] = crates[entry], cogs[entry]
                shared = all_seen[START, rank(crates[entry], ranks)] & cogs[entry]
                kept += shared != NONE
            size = layers[end, depth + 1] = kept
            for entry in range(layers[START, forward_depth], layers[START, forward_depth + 1]):
                all_seen[START, rank(all_crates[START, entry], ranks)] &= ~all_cogs[START, entry]
            forward_depth -= 1
        if sets > _MOST_GENERATED and size - expanded > WORTH_SORTING:
            if 2 * size - expanded > len(crates):
                return OUT_OF_ROOM
            sort_by_rank(crates, cogs, expanded, size, expanded, sets, ranks, buckets)
        stop = min(size, max_expansions)
        while expanded < stop:
            if size + MOST_LISTED >= len(crates):
                return OUT_OF_ROOM
            batch_end = min(expanded + BATCH, stop)
            parents = crates[expanded:batch_end]
            regions = cogs[expanded:batch_end]
            expanded = batch_end
            if is_pushing:  # each is compiled for its own end
                steps = list_steps(shape, START, floor, squares, parents, regions, batch)
            else:
                steps = list_steps(shape, SOLVED, floor, squares, parents, regions, batch)
            steps = keep_unseen(steps, batch, seen, ranks, sets > SETS_IN_CACHE)
            if pairs.size:
                steps = keep_paired(shape, steps, batch, pairs[end])
            if ends == _BOTH:
                met = keep_met(steps, batch, all_seen[1 - end])
                has_met |= met != NONE
                steps = met if has_met else steps
            size = add_new(shape, floor, steps, batch, size, crates, cogs, seen)
        if size == layers[end, depth + 1]:
            break
        layers[end, depth + 2] = size
        if is_pushing:
            forward_depth += 1
        else:
            backward_depth += 1
    return forward_depth if ends == START else backward_depth
