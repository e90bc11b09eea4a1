"""Breadth first by single moves, backward from the solved room.

An entry is a set of crates with all the cog's cells that are the same number of moves from the end,
so one shift walks them all.
"""

from sokoban_ladder.search.jit import helper, kernel
from sokoban_ladder.search.ranks import fill_ranks, rank
from sokoban_ladder.search.words import (
    NONE,
    Array,
    Word,
    count,
    lowest,
    neighbours,
    pullable,
    shift,
    u64,
)
from sokoban_ladder.search.workspace import ARRAYS, BATCH, MAX_DEPTH, OUT_OF_ROOM


@helper
def _list_moves(
    floor: Word, squares: Word, crates: Array, cogs: Array, moved: Array, standing: Array
) -> int:
    moves = NONE
    for parent in range(len(crates)):
        before = crates[parent]
        free = floor ^ before
        moved[moves], standing[moves] = before, neighbours(cogs[parent]) & free
        moves += u64(1)
        for direction in range(4):
            rest = pullable(before, cogs[parent] & squares, free, direction)
            while True:  # once even with no pull, which saves a branch that cannot be predicted
                crate = lowest(rest)
                landing = shift(crate, direction)
                moved[moves], standing[moves] = before ^ crate ^ landing, shift(landing, direction)
                moves += u64(crate != NONE)
                rest ^= crate
                if not rest:
                    break
    return moves


@kernel(f"i8(u8, u8, u8, u8, u8, u4[::1], {ARRAYS})")
def search_by_moves(
    floor: Word,
    marks: Word,
    squares: Word,
    goal_crates: Word,
    goal_cog: Word,
    latest: Array,
    crates: Array,
    cogs: Array,
    layers: Array,
    seen: Array,
    ranks: Array,
    batch: Array,
) -> int:
    """The goal's fewest moves, or -1. `latest` is each set of crates' newest entry, by rank."""
    for slot in range(fill_ranks(squares, count(marks), ranks)):
        seen[slot], latest[slot] = NONE, 0
    goal = rank(goal_crates, ranks)
    moved, standing, slots = batch[0], batch[1], batch[2]

    crates[0] = marks
    cogs[0] = seen[rank(marks, ranks)] = floor ^ marks
    found, expanded = 1, 0
    layers[0] = 0
    for depth in range(MAX_DEPTH):
        end = layers[depth + 1] = found
        if seen[goal] & goal_cog:
            return depth
        if expanded == end:
            break
        while expanded < end:
            if found + 17 * BATCH >= len(crates):
                return OUT_OF_ROOM
            last = min(expanded + BATCH, end)
            moves = _list_moves(
                floor, squares, crates[expanded:last], cogs[expanded:last], moved, standing
            )
            expanded = last
            kept = NONE
            for move in range(moves):
                after, slot = moved[move], rank(moved[move], ranks)
                fresh = standing[move] & ~seen[slot]
                seen[slot] |= fresh
                moved[kept], standing[kept], slots[kept] = after, fresh, slot
                kept += u64(fresh != NONE)
            for move in range(kept):
                entry = latest[slots[move]]
                is_new = entry < end
                cogs[u64(found)] = NONE
                entry = u64(found) if is_new else u64(entry)
                crates[entry] = moved[move]
                cogs[entry] |= standing[move]
                latest[slots[move]] = entry
                found += is_new
    return -1
