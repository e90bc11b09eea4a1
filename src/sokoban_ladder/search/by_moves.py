"""Breadth first by single moves, from the start and from the solved room until the two meet.

An entry is a set of crates with all the cog's cells that are the same number of moves from its end
of the search, so one shift walks them all. To bound its memory, a long search forgets the depths
behind it, and so finds only where the ends meet; the two halves are then searched in turn.
"""

import numpy as np

from sokoban_ladder.search.index import Index, find
from sokoban_ladder.search.jit import helper, prefetch, shaped_kernel
from sokoban_ladder.search.ranks import WORTH_SORTING, fill_ranks, rank, sort_by_rank
from sokoban_ladder.search.words import (
    NONE,
    Array,
    End,
    Shape,
    Word,
    count,
    i64,
    lowest,
    movable,
    neighbours,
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

PUSH = 4  # added to a direction, in a solution
_LETTERS = bytes.maketrans(bytes(range(8)), b"udlrUDLR")
_NO_INDEX = Index(*(np.zeros(0, it) for it in ("u4", "i4", "i4", "u8", "i8")))
_HALFWAY = -3
_TWO = u64(2)
_Table = tuple[Array, Array, Array, Array]  # of an index: its ranks, heads, links and cogs
HISTORY = 1 << 21  # entries that an end keeps behind its last depth


def spelled(length: int) -> str | None:
    """The workspace's solution in LURD notation."""
    return (
        None if length < 0 else workspace.solution[:length].tobytes().translate(_LETTERS).decode()
    )


def moves_between(shape: Shape, floor: Word, squares: Word, start: End, goal: End) -> int | None:
    """The fewest moves from some crates and a cog to others, with the cog on any goal cell."""
    length = _meet(shape, floor, squares, start, goal)
    return _HALFWAY - length if length <= _HALFWAY else None if length < 0 else length


def line_between(
    shape: Shape, floor: Word, squares: Word, start: End, goal: End, index: Index = _NO_INDEX
) -> str | None:
    """Those moves themselves. With an index on the same squares, every push is a best one."""
    if (length := _meet(shape, floor, squares, start, goal, index)) > _HALFWAY:
        return spelled(length)
    middle = int(workspace.batch[0, 0]), int(workspace.batch[1, 0])
    halves = ((start, middle), (middle, goal))
    return "".join(line_between(shape, floor, squares, *it, index) or "" for it in halves)


def _meet(
    shape: Shape, floor: Word, squares: Word, start: End, goal: End, index: Index = _NO_INDEX
) -> int:
    def search() -> int:
        space = workspace
        found = space.crates, space.cogs, space.layers, space.seen.ravel(), space.newest
        scratch = space.ranks, space.batch, space.links, space.solution
        return _search(shape, floor, squares, *start, *goal, HISTORY, *found, *scratch, *index[1:4])

    return workspace.fitting(search)


@helper
def _is_allowed(before: Word, behind: Word, after: Word, cog: Word, table: _Table) -> bool:
    """Whether a push is a best one; with no table, any will do. Entries are in order of depth."""
    ranks, heads, links, cogs = table
    if not len(heads):
        return True
    later = find(after, cog, ranks, heads, links, cogs)
    return 0 <= later < find(before, behind, ranks, heads, links, cogs)


@helper
def _list_moves(
    shape: Shape,
    end: int,
    floor: Word,
    squares: Word,
    crates: Array,
    cogs: Array,
    batch: Array,
    table: _Table,
    only_best: bool,
) -> int:
    moves, moved, standing = NONE, batch[0], batch[1]
    for parent in range(len(crates)):
        before, cog = crates[parent], cogs[parent]
        free = floor ^ before
        moved[moves], standing[moves] = before, neighbours(shape, cog) & free
        moves += u64(1)
        for direction in range(4):
            rest = movable(shape, end == START, before, cog, free, squares, direction)
            while True:  # once even with no crate, which saves a branch that cannot be predicted
                crate = lowest(rest)
                landing = step(shape, crate, direction)
                moved[moves] = before ^ crate ^ landing
                standing[moves] = crate if end == START else step(shape, landing, direction)
                if only_best and crate:
                    after, there = moved[moves], standing[moves]
                    if end == START:
                        is_best = _is_allowed(
                            before, step(shape, crate, direction ^ 1), after, there, table
                        )
                    else:
                        is_best = _is_allowed(after, there, before, landing, table)
                    moves += u64(is_best)
                else:
                    moves += u64(crate != NONE)
                rest ^= crate
                if not rest:
                    break
    return moves


@helper
def _keep_fresh(
    moves: int, batch: Array, seen: Array, newest: Array, ranks: Array, is_large: bool
) -> int:
    """Of the listed moves, the cells that this end has not seen, which it now has."""
    kept, moved, standing, slots = NONE, batch[0], batch[1], batch[2]
    for move in range(moves if is_large else NONE):
        slots[move] = rank(moved[move], ranks)
        prefetch(seen, _TWO * slots[move])
    for move in range(moves):
        after = moved[move]
        slot = slots[move] if is_large else u64(rank(after, ranks))
        fresh = standing[move] & ~seen[_TWO * slot]
        seen[_TWO * slot] |= fresh
        moved[kept], standing[kept], slots[kept] = after, fresh, slot
        kept += u64(fresh != NONE)
    for move in range(kept if is_large else NONE):
        prefetch(newest, slots[move])
    return kept


@helper
def _trace(
    shape: Shape,
    end: int,
    now: Word,
    cog: Word,
    crates: Array,
    cogs: Array,
    layers: Array,
    depth: int,
    solution: Array,
    table: _Table,
) -> None:
    """Walk down one end's depths, from where the two met. `solution` is that end's part."""
    for nearer in range(depth - 1, -1, -1):
        entry, move, near, then = layers[nearer] - 1, -1, widen(shape, cog, ~NONE), NONE
        while move < 0:
            entry += 1
            if now & ~crates[entry] & ~near:
                continue
            for way in range(4):
                other = step(shape, cog, way ^ 1 if end == START else way)
                earlier, later = (crates[entry], now) if end == START else (now, crates[entry])
                pushed = earlier & (cog if end == START else other)
                lands = step(shape, pushed, way)
                if not cogs[entry] & other or ((earlier ^ pushed) | lands) != later:
                    continue
                if not pushed or _is_allowed(
                    earlier, step(shape, pushed, way ^ 1), later, pushed, table
                ):
                    move, then = way + (PUSH if pushed else 0), other
        solution[nearer if end == START else depth - 1 - nearer] = move
        now, cog = crates[entry], then


@shaped_kernel(
    "i8(u8, u8, u8, u8, u8, u8, i8, u8[:, ::1], u8[:, ::1], i8[:, ::1], u8[::1], i4[::1],"
    " u4[::1], u8[:, ::1], i4[:, ::1], u1[::1], i4[::1], i4[::1], u8[::1])"
)
def _search(
    shape: Shape,
    floor: Word,
    squares: Word,
    start: Word,
    cog: Word,
    goal: Word,
    goal_cogs: Word,
    history: int,
    all_crates: Array,
    all_cogs: Array,
    layers: Array,
    seen: Array,
    newest: Array,
    ranks: Array,
    batch: Array,
    buckets: Array,
    solution: Array,
    heads: Array,
    links: Array,
    regions: Array,
) -> int:
    """The fewest moves, or -1. If it has forgotten the way, `_HALFWAY` less their number.

    By a set's rank, `seen` has both ends' cells side by side, so that one fetch brings both, and
    `newest` has the number of entries that were `made` before the set's latest.
    """
    if start == goal and cog & goal_cogs:
        return 0
    sets = fill_ranks(squares, count(goal), ranks)
    for slot in range(sets):
        seen[2 * slot], seen[2 * slot + 1], newest[slot] = NONE, NONE, -1
    for end in range(2):
        root, region = (start, cog) if end == START else (goal, goal_cogs)
        all_crates[end, 0], all_cogs[end, 0], layers[end, 0], layers[end, 1] = root, region, 0, 1
        seen[2 * i64(rank(root, ranks)) + end] = region
    moved, standing, slots, table = batch[0], batch[1], batch[2], (ranks, heads, links, regions)

    backward, forward, made, has_forgotten = 0, 0, i64(0), False
    while backward + forward < MAX_DEPTH:
        behind = layers[SOLVED, backward + 1] - layers[SOLVED, backward]
        ahead = layers[START, forward + 1] - layers[START, forward]
        if not behind or not ahead:
            break
        end = START if ahead < behind else SOLVED
        depth = forward if end == START else backward
        forward, backward = forward + (end == START), backward + (end == SOLVED)
        crates, cogs, own, other = all_crates[end], all_cogs[end], seen[end:], seen[1 - end :]
        expanded, last = layers[end, depth], layers[end, depth + 1]
        if (
            expanded > history or last - expanded > WORTH_SORTING
        ) and forward + backward > 1 + depth:
            if 2 * last - expanded > len(crates):
                return OUT_OF_ROOM
            sort_by_rank(crates, cogs, expanded, last, 0, sets, ranks, buckets)
            has_forgotten, expanded, last = True, 0, last - expanded
            layers[end, depth + 1] = last
        found = last
        while expanded < last:
            if found + MOST_LISTED >= len(crates):
                return OUT_OF_ROOM
            upto = min(expanded + BATCH, last)
            some, cells, expanded = crates[expanded:upto], cogs[expanded:upto], upto
            if len(heads):  # compiled twice, so that the usual search asks no index
                moves = _list_moves(shape, end, floor, squares, some, cells, batch, table, True)
            else:
                moves = _list_moves(shape, end, floor, squares, some, cells, batch, table, False)
            kept = _keep_fresh(moves, batch, own, newest, ranks, sets > SETS_IN_CACHE)
            for move in range(kept):
                met = lowest(standing[move] & other[_TWO * slots[move]])
                if met and has_forgotten:
                    moved[0], standing[0] = moved[move], met
                    return _HALFWAY - forward - backward
                if met:
                    for side in range(2):
                        steps = forward if side == START else backward
                        at = 0 if side == START else forward
                        crates, cogs, part = all_crates[side], all_cogs[side], solution[at:]
                        _trace(
                            shape,
                            side,
                            moved[move],
                            met,
                            crates,
                            cogs,
                            layers[side],
                            steps,
                            part,
                            table,
                        )
                    return forward + backward
                entry = newest[slots[move]] - made + last
                is_new = entry < last
                crates[u64(found)], cogs[u64(found)] = moved[move], NONE
                entry = found if is_new else entry
                cogs[u64(entry)] |= standing[move]
                newest[slots[move]] = entry - last + made
                found += is_new
        layers[end, depth + 2], made = found, made + found - last
    return -1
