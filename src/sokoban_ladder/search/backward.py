"""Breadth first by pulls from the solved room: the one search under generator, tablebase, solver.

A position is the crates and the region that the cog can walk in. Its depth is its exact fewest
pushes. The order in which positions are found is part of the game, since it picks the level.
"""

from sokoban_ladder.search.jit import helper, kernel
from sokoban_ladder.search.ranks import fill_ranks, rank
from sokoban_ladder.search.words import (
    NONE,
    Array,
    Word,
    count,
    flood,
    lowest,
    pullable,
    shift,
    u64,
    widen,
)
from sokoban_ladder.search.workspace import ARRAYS, BATCH, OUT_OF_ROOM

NO_LIMIT = 1 << 62


# A batch of positions is expanded in passes. Whether a pull is legal, and whether it is new, are
# coin flips to a branch predictor, so the passes write every candidate and only count the good.


@helper
def _list_pulls(
    floor: Word, squares: Word, crates: Array, cogs: Array, pulled: Array, standing: Array
) -> int:
    pulls = NONE
    for parent in range(len(crates)):
        before = crates[parent]
        free, landings = floor ^ before, cogs[parent] & squares
        ways = (
            pullable(before, landings, free, 0),
            pullable(before, landings, free, 1),
            pullable(before, landings, free, 2),
            pullable(before, landings, free, 3),
        )
        rest = before
        while rest:
            crate = lowest(rest)
            rest ^= crate
            for direction in range(4):
                landing = shift(crate, direction)
                pulled[pulls] = before ^ crate ^ landing
                standing[pulls] = shift(landing, direction)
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
def _start_floods(floor: Word, pulls: int, batch: Array, seen: Array) -> None:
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
    for _ in range(4):
        for first in range(listed):
            free = frees[first]
            regions[first] = widen(widen(widen(widen(regions[first], free), free), free), free)
    for first in range(listed):
        standing[firsts[first]] = regions[first]


@kernel(f"i8(u8, u8, u8, i8, i8, u8, u8, {ARRAYS})")
def search_backward(
    floor: Word,
    marks: Word,
    squares: Word,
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
    """Fill the workspace, keeping crates to `squares`. Returns the deepest depth found.

    It ends at `max_depth`, after `max_expansions`, or with the depth that holds the goal, if any.
    """
    for slot in range(fill_ranks(squares, count(marks), ranks)):
        seen[slot] = NONE
    goal = rank(goal_crates, ranks)
    pulled, standing, slots = batch[0], batch[1], batch[2]

    found = 0
    rest = seen[rank(marks, ranks)] = floor ^ marks
    while rest:
        crates[found], cogs[found] = marks, flood(lowest(rest), rest)
        rest ^= cogs[found]
        found += 1

    depth = expanded = layers[0] = 0
    while True:
        layers[depth + 1] = found
        if depth == max_depth or seen[goal] & goal_cog:
            return depth
        end = min(found, max_expansions)
        while expanded < end:
            if found + 16 * BATCH >= len(crates):
                return OUT_OF_ROOM
            last = min(expanded + BATCH, end)
            pulls = _list_pulls(
                floor, squares, crates[expanded:last], cogs[expanded:last], pulled, standing
            )
            expanded = last
            pulls = _keep_unseen(pulls, pulled, standing, slots, seen, ranks)
            _start_floods(floor, pulls, batch, seen)
            for pull in range(pulls):
                after, region, known = pulled[pull], standing[pull], seen[slots[pull]]
                new = u64(known & region == NONE)
                if (widen(region, floor ^ after) ^ region) * new:
                    region = flood(region, floor ^ after)
                crates[u64(found)], cogs[u64(found)] = after, region
                seen[slots[pull]] = known | region
                found += known & region == NONE
        if found == layers[depth + 1]:
            return depth
        depth += 1
