"""This module holds the passes that take a batch of positions one step further, for `by_pushes.py`.

Idea: a step is a push or a pull. The processor cannot predict whether a step is legal, or whether
it is new, and a wrong guess is slow. So a pass writes every candidate, and advances its count only
past those that it keeps. The passes list the steps, filter them, and add the rest as positions.

Layout: `batch` has a column for each step. Row 0 (`moved`) has the crates after the step, row 1
(`standing`) the cog's square, and row 2 (`slots`) the rank of the crates. Rows 3 to 5 are scratch
space for finding the cog's regions.

Why it is right: a rejected candidate is overwritten by the next, and no pass reorders the steps.
The last pass checks each step against `seen` again, so a position that a batch reaches twice is
added once. The positions therefore come in the same order as in a plain breadth-first search.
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
    """Write into `batch` each push or pull possible from some positions, and return the count.

    The positions are given by `crates` and `cogs` (the squares that the cog can walk to). List
    pushes if `end` is START, and otherwise pulls. Crates may move only within `squares`.
    """
    steps = NONE
    moved = batch[0]
    standing = batch[1]
    for parent in range(len(crates)):
        before = crates[parent]
        cog = cogs[parent]
        free = floor ^ before
        movable_by_direction = (
            movable(shape, end == START, before, cog, free, squares, 0),
            movable(shape, end == START, before, cog, free, squares, 1),
            movable(shape, end == START, before, cog, free, squares, 2),
            movable(shape, end == START, before, cog, free, squares, 3),
        )
        crates_left = before
        while crates_left:
            crate = lowest(crates_left)
            crates_left ^= crate
            for direction in range(4):
                landing = step(shape, crate, direction)
                moved[steps] = before ^ crate ^ landing
                standing[steps] = crate if end == START else step(shape, landing, direction)
                steps += u64(movable_by_direction[direction] & crate != NONE)
    return steps


@helper
def keep_unseen(steps: int, batch: Array, seen: Array, ranks: Array, is_large: bool) -> int:
    """Filter the pushes or pulls in `batch` to those that lead to a position not in `seen`.

    `steps` is how many there are, and the result is how many are kept. `is_large` says that `seen`
    outgrows the processor's cache, so that its items are prefetched.
    """
    kept = NONE
    moved, standing, slots = batch[0], batch[1], batch[2]
    for index in range(steps if is_large else NONE):
        slots[index] = rank(moved[index], ranks)
        prefetch(seen, slots[index])
    for index in range(steps):
        after = moved[index]
        cog = standing[index]
        slot = slots[index] if is_large else u64(rank(after, ranks))
        moved[kept], standing[kept], slots[kept] = after, cog, slot
        kept += u64(seen[slot] & cog == NONE)
    return kept


@helper
def keep_paired(shape: Shape, steps: int, batch: Array, pairs: Array) -> int:
    """Drop the moves in `batch` that leave a pair of crates where no solution can have them.

    The moves are pushes or pulls, and `steps` is how many there are. Return how many are kept.

    The solver searches forward from the start and backward from the solved position, until the two
    searches meet. `batch` comes from one search. `pairs` lists every placement of two crates and
    the cog that the other search could reach. The searches cannot meet at a position that has an
    unlisted placement. Only pairs that include a crate beside the cog are checked.
    """
    kept = NONE
    moved, standing, slots = batch[0], batch[1], batch[2]
    for index in range(steps):
        after = moved[index]
        cog = standing[index]
        adjacent_crates = around(shape, cog) & after
        allowed = cog
        while adjacent_crates:
            pairs_start = bit_number(adjacent_crates) * u64(SEARCH_FLOOR)
            other_crates = after ^ lowest(adjacent_crates)
            adjacent_crates ^= lowest(adjacent_crates)
            while other_crates:
                allowed &= pairs[pairs_start + bit_number(other_crates)]
                other_crates ^= lowest(other_crates)
        moved[kept], standing[kept], slots[kept] = after, cog, slots[index]
        kept += u64(allowed != NONE)
    return kept


@helper
def keep_met(steps: int, batch: Array, other_seen: Array) -> int:
    """Keep only the moves in `batch` that lead to a position in `other_seen`, and count them.

    The solver runs two searches: one pushes crates from the start, and one pulls them from the
    solved position. `batch` holds moves of one search, and `other_seen` holds the positions that
    the other has found. So a move that is kept joins the two searches into a solution.

    `steps` is how many moves the batch holds at first. Return how many are kept. If that is 0, the
    batch is left unchanged.
    """
    kept = NONE
    moved, standing, slots = batch[0], batch[1], batch[2]
    for index in range(steps):
        if other_seen[slots[index]] & standing[index]:
            moved[kept], standing[kept], slots[kept] = moved[index], standing[index], slots[index]
            kept += u64(1)
    return kept


@helper
def _start_floods(shape: Shape, floor: Word, steps: int, batch: Array, seen: Array) -> None:
    """Begin a flood fill of the cog's walkable area after each push or pull in `batch`.

    `steps` is how many moves the batch holds. Each fill runs for a fixed number of rounds, so the
    caller must finish it.

    To save time, a move is skipped if its arrangement of crates is already in `seen` or came
    earlier in the batch. Such a move usually leads to an area that is already known.
    """
    moved, standing, slots = batch[0], batch[1], batch[2]
    firsts, frees, regions = batch[3], batch[4], batch[5]
    listed = NONE
    for index in range(steps):
        after = moved[index]
        known = seen[slots[index]]
        firsts[listed], frees[listed], regions[listed] = index, floor ^ after, standing[index]
        listed += u64(known == NONE)
        seen[slots[index]] = known | after  # no cog stands on a crate, so this only marks the slot
    # On the 10 × 10 board, where a step is a shift, a fixed number of them compiles to vector code.
    for _ in range(3 if shape is None else 2):
        for first in range(listed):
            free = frees[first]
            region = widen(shape, regions[first], free)
            region = widen(shape, region, free)
            region = widen(shape, region, free)
            regions[first] = widen(shape, region, free)
    for first in range(listed):
        standing[firsts[first]] = regions[first]


@helper
def add_new(
    shape: Shape,
    floor: Word,
    steps: int,
    batch: Array,
    size: int,
    crates: Array,
    cogs: Array,
    seen: Array,
) -> int:
    """Append the unseen positions in `batch` to `crates` and `cogs`, and return the new total.

    `size` is the total so far, and `steps` is the number of candidates in the batch. `cogs` gets
    the squares that the cog can walk to in each position.
    """
    _start_floods(shape, floor, steps, batch, seen)
    moved, standing, slots = batch[0], batch[1], batch[2]
    for index in range(steps):
        after = moved[index]
        region = standing[index]
        known = seen[slots[index]]
        is_new = known & region == NONE
        is_partial = widen(shape, region, floor ^ after) != region
        if is_new & is_partial:  # `and` would add a branch that cannot be predicted
            region = flood(shape, region, floor ^ after)
        crates[u64(size)], cogs[u64(size)] = after, region
        seen[slots[index]] = known | region
        size += is_new
    return size
