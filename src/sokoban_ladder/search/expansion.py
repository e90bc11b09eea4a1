"""The passes that take a batch of positions one push, or one pull, further.

Whether a step is legal, and whether it is new, are coin flips to a branch predictor, so the passes
write every candidate and only count the good. The first three rows of `batch` have each step's
crates, its cog and its slot.
"""

from sokoban_ladder.rules.solver_limits import SEARCH_FLOOR
from sokoban_ladder.search.jit import helper, prefetch
from sokoban_ladder.search.ranks import rank
from sokoban_ladder.search.words import (
    NONE,
    Array,
    Shape,
    Word,
    around,
    bit_number,
    flood,
    lowest,
    movable,
    step,
    u64,
    widen,
)
from sokoban_ladder.search.workspace import START


@helper
def list_steps(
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
def keep_unseen(steps: int, batch: Array, seen: Array, ranks: Array, is_large: bool) -> int:
    """Those whose cog stands where it has not been seen with those crates."""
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
def keep_paired(shape: Shape, steps: int, batch: Array, pairs: Array) -> int:
    """Those in which each crate beside the cog, with any other, can have come from the far end."""
    kept, moved, standing, slots = NONE, batch[0], batch[1], batch[2]
    for each in range(steps):
        after, cog = moved[each], standing[each]
        near, allowed = around(shape, cog) & after, cog
        while near:
            row, rest = bit_number(near) * u64(SEARCH_FLOOR), after ^ lowest(near)
            near ^= lowest(near)
            while rest:
                allowed &= pairs[row + bit_number(rest)]
                rest ^= lowest(rest)
        moved[kept], standing[kept], slots[kept] = after, cog, slots[each]
        kept += u64(allowed != NONE)
    return kept


@helper
def keep_met(steps: int, batch: Array, other: Array) -> int:
    """Those that the other end has found too. If there are none, the batch is as it was."""
    kept, moved, standing, slots = NONE, batch[0], batch[1], batch[2]
    for each in range(steps):
        if other[slots[each]] & standing[each]:
            moved[kept], standing[kept], slots[kept] = moved[each], standing[each], slots[each]
            kept += u64(1)
    return kept


@helper
def _start_floods(shape: Shape, floor: Word, steps: int, batch: Array, seen: Array) -> None:
    """Widen the cog's cell to about its region, for the first step that makes each set of crates.

    Later steps to the same crates mostly land in that region, and then need no flood at all.
    """
    moved, standing, slots = batch[0], batch[1], batch[2]
    firsts, frees, regions = batch[3], batch[4], batch[5]
    listed = NONE
    for each in range(steps):
        after, known = moved[each], seen[slots[each]]
        firsts[listed], frees[listed], regions[listed] = each, floor ^ after, standing[each]
        listed += u64(known == NONE)
        seen[slots[each]] = known | after  # no cog stands on a crate, so this only marks the slot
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
def add_new(
    shape: Shape,
    floor: Word,
    steps: int,
    batch: Array,
    found: int,
    crates: Array,
    cogs: Array,
    seen: Array,
) -> int:
    """Add those that are still new to the `found` positions. Returns how many there then are."""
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
