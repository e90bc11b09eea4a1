"""This module finds a solution in the fewest moves, by searching from both ends until they meet.

Idea: search breadth first, one move at a time, forward from the start and backward from the goal.
The end with the smaller layer goes next. To bound its memory, a long search forgets its earlier
layers, and so finds only where the ends meet. The two halves are then searched in turn.

Layout: an entry is a set of crates with all the cog's squares that are the same number of moves
from its end, so one shift walks them all. `all_crates`, `all_cogs` and `layers` have a row of
entries for each end. By the rank of a set of crates, `seen` has both ends' squares side by side, so
that one fetch from memory brings both. `newest` has the number of entries that were made before the
set's latest one.

Why it is right: each end finishes a layer before either begins another, and each new square is
checked against all that the other end has seen. So the first meeting is on a shortest solution.
Both halves of a shortest solution are shortest too, so they can be found separately.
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
_NO_INDEX = Index(
    ranks=np.zeros(0, np.uint32),
    heads=np.zeros(0, np.int32),
    links=np.zeros(0, np.int32),
    cogs=np.zeros(0, np.uint64),
    layers=np.zeros(0, np.int64),
)
_HALFWAY = -3  # `_HALFWAY - n` means that the solution has n moves, and only its middle is known
_TWO = u64(2)
_Table = tuple[Array, Array, Array, Array]  # an index's ranks, heads, links and cogs
HISTORY = 1 << 21  # the most entries that an end keeps from its earlier layers


def spelled(length: int) -> str | None:
    """Return the moves of the solution that this thread's last search found, as text.

    The search left the moves in a reusable array, and `length` is how many there are. The text is
    in LURD notation, where a small letter walks and a capital pushes. Return None if `length` is
    negative, which means that there is no solution.
    """
    if length < 0:
        return None
    return workspace.solution[:length].tobytes().translate(_LETTERS).decode()


def moves_between(shape: Shape, floor: Word, squares: Word, start: End, goal: End) -> int | None:
    """Return the fewest moves that lead from `start` to `goal`, or None if none do.

    `start` and `goal` are each two bitmasks: the crates, and the squares on which the cog may
    stand. Crates may move only within `squares`.
    """
    length = _meet(shape, floor, squares, start, goal)
    if length <= _HALFWAY:
        return _HALFWAY - length
    return None if length < 0 else length


def line_between(
    shape: Shape, floor: Word, squares: Word, start: End, goal: End, index: Index = _NO_INDEX
) -> str | None:
    """Return a shortest string of moves from `start` to `goal`, or None if there is none.

    Crates may move only within `squares`. Pass `index` to allow only solutions with the fewest
    pushes. It is a lookup table of the fewest pushes that solve each position, and must have been
    built for the same `squares`.
    """
    if (length := _meet(shape, floor, squares, start, goal, index)) > _HALFWAY:
        return spelled(length)
    middle = int(workspace.batch[0, 0]), int(workspace.batch[1, 0])
    first_half = line_between(shape, floor, squares, start=start, goal=middle, index=index)
    second_half = line_between(shape, floor, squares, start=middle, goal=goal, index=index)
    return (first_half or "") + (second_half or "")


def _meet(
    shape: Shape, floor: Word, squares: Word, start: End, goal: End, index: Index = _NO_INDEX
) -> int:
    """Return the fewest moves from `start` to `goal`, by searching from both until they meet.

    This calls the compiled `_search` with this thread's reusable arrays, and enlarges them if they
    are too small. A negative result is one of the codes of `_search`, such as -1 for no solution.
    """
    start_crates, start_cog = start
    goal_crates, goal_cogs = goal

    def search() -> int:
        space = workspace
        return _search(
            shape,
            floor,
            squares,
            start_crates,
            start_cog,
            goal_crates,
            goal_cogs,
            HISTORY,
            space.crates,
            space.cogs,
            space.layers,
            space.seen.ravel(),
            space.newest,
            space.ranks,
            space.batch,
            space.links,
            space.solution,
            index.heads,
            index.links,
            index.cogs,
        )

    return workspace.fitting(search)


@helper
def _is_allowed(
    before: Word, cog_before: Word, after: Word, cog_after: Word, table: _Table
) -> bool:
    """Return whether a push lowers the fewest pushes needed to solve the level by one.

    `before` and `after` are the crates before and after the push, and `cog_before` and `cog_after`
    are the cog's squares. Both positions are looked up in `table`. An empty table allows every
    push, so the answer is then True.
    """
    ranks, heads, links, cogs = table
    if not len(heads):
        return True
    entry_after = find(after, cog_after, ranks, heads, links, cogs)
    # Entries are in order of depth, and a push gains one at most.
    return 0 <= entry_after < find(before, cog_before, ranks, heads, links, cogs)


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
    """Write into `batch` each move that is possible from some positions, and return the count.

    The positions are given by `crates` and `cogs` (the cog's squares). `end` says whether the
    search runs forward from the start, or backward from the solved position, in which case crates
    are pulled. With `only_best`, a push is listed only if it brings the level one push nearer to
    solved. `table` gives the fewest pushes that solve each position.
    """
    moves = NONE
    moved = batch[0]
    standing = batch[1]
    for parent in range(len(crates)):
        before = crates[parent]
        cog = cogs[parent]
        free = floor ^ before
        moved[moves], standing[moves] = before, neighbours(shape, cog) & free
        moves += u64(1)
        for direction in range(4):
            crates_left = movable(shape, end == START, before, cog, free, squares, direction)
            while True:  # once even with no crate, which saves a branch that cannot be predicted
                crate = lowest(crates_left)
                landing = step(shape, crate, direction)
                moved[moves] = before ^ crate ^ landing
                standing[moves] = crate if end == START else step(shape, landing, direction)
                if only_best and crate:
                    after = moved[moves]
                    cog_after = standing[moves]
                    if end == START:
                        behind = step(shape, crate, direction ^ 1)
                        is_best = _is_allowed(before, behind, after, cog_after, table)
                    else:
                        is_best = _is_allowed(after, cog_after, before, landing, table)
                    moves += u64(is_best)
                else:
                    moves += u64(crate != NONE)
                crates_left ^= crate
                if not crates_left:
                    break
    return moves


@helper
def _keep_fresh(
    moves: int, batch: Array, seen: Array, newest: Array, ranks: Array, is_large: bool
) -> int:
    """Keep only the moves in `batch` that lead to an unseen position, and return their count.

    `moves` is the batch's size before the call. `seen` records the squares on which the cog has
    stood for each placement of crates, and is updated. `is_large` says that the arrays outgrow the
    processor's cache, so their items should be prefetched.
    """
    kept = NONE
    moved, standing, slots = batch[0], batch[1], batch[2]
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
    current: Word,
    cog: Word,
    crates: Array,
    cogs: Array,
    layers: Array,
    depth: int,
    solution: Array,
    table: _Table,
) -> None:
    """Write into `solution` the moves of one half of a solution that was found in two halves.

    One search ran forward from the start and another ran backward from the solved position, until
    they met. `end` says which search's half to write, and `depth` is its number of moves. In the
    position where they met, the crates are on `current` and the cog is on `cog`.
    """
    for nearer in range(depth - 1, -1, -1):
        entry = layers[nearer] - 1
        move = -1
        near = widen(shape, cog, ~NONE)
        next_cog = NONE
        while move < 0:
            entry += 1
            if current & ~crates[entry] & ~near:
                continue  # a crate differs that the cog is too far away to have moved
            for direction in range(4):
                adjacent = step(shape, cog, direction ^ 1 if end == START else direction)
                earlier = crates[entry] if end == START else current
                later = current if end == START else crates[entry]
                pushed = earlier & (cog if end == START else adjacent)
                landing = step(shape, pushed, direction)
                if not cogs[entry] & adjacent or ((earlier ^ pushed) | landing) != later:
                    continue
                behind = step(shape, pushed, direction ^ 1)
                if not pushed or _is_allowed(earlier, behind, later, pushed, table):
                    move = direction + (PUSH if pushed else 0)
                    next_cog = adjacent
        solution[nearer if end == START else depth - 1 - nearer] = move
        current = crates[entry]
        cog = next_cog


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
    """Return the fewest moves from the start to the goal, and write them into `solution`.

    The search is breadth first from both ends. Return -1 if there is no solution, or `OUT_OF_ROOM`
    if the arrays are too small.

    A long search discards old positions to save memory, and can then count the moves but not write
    them. For n moves, it returns the negative code `_HALFWAY - n`. It also puts the solution's
    middle position in the first column of `batch`, so that the caller can solve each half
    separately.
    """
    if start == goal and cog & goal_cogs:
        return 0
    sets = fill_ranks(squares, count(goal), ranks)
    for slot in range(sets):
        seen[2 * slot] = NONE
        seen[2 * slot + 1] = NONE
        newest[slot] = -1
    for end in range(2):
        root, region = (start, cog) if end == START else (goal, goal_cogs)
        all_crates[end, 0] = root
        all_cogs[end, 0] = region
        layers[end, 0] = 0
        layers[end, 1] = 1
        seen[2 * i64(rank(root, ranks)) + end] = region
    moved, standing, slots = batch[0], batch[1], batch[2]
    table = (ranks, heads, links, regions)

    backward_depth = 0
    forward_depth = 0
    made = i64(0)
    has_forgotten = False
    while backward_depth + forward_depth < MAX_DEPTH:
        backward_width = layers[SOLVED, backward_depth + 1] - layers[SOLVED, backward_depth]
        forward_width = layers[START, forward_depth + 1] - layers[START, forward_depth]
        if not backward_width or not forward_width:
            break
        end = START if forward_width < backward_width else SOLVED
        depth = forward_depth if end == START else backward_depth
        if end == START:
            forward_depth += 1
        else:
            backward_depth += 1
        crates = all_crates[end]
        cogs = all_cogs[end]
        own_seen = seen[end:]
        other_seen = seen[1 - end :]
        expanded, layer_end = layers[end, depth], layers[end, depth + 1]
        is_too_large = expanded > history or layer_end - expanded > WORTH_SORTING
        has_other_end_moved = forward_depth + backward_depth > 1 + depth
        if is_too_large and has_other_end_moved:
            # Move the last layer to the front, over the earlier ones.
            if 2 * layer_end - expanded > len(crates):
                return OUT_OF_ROOM
            sort_by_rank(crates, cogs, expanded, layer_end, 0, sets, ranks, buckets)
            has_forgotten = True
            layer_end -= expanded
            expanded = 0
            layers[end, depth + 1] = layer_end
        size = layer_end
        while expanded < layer_end:
            if size + MOST_LISTED >= len(crates):
                return OUT_OF_ROOM
            batch_end = min(expanded + BATCH, layer_end)
            parents = crates[expanded:batch_end]
            parent_cogs = cogs[expanded:batch_end]
            expanded = batch_end
            if len(heads):  # compiled twice, so that the usual search asks no index
                moves = _list_moves(
                    shape, end, floor, squares, parents, parent_cogs, batch, table, True
                )
            else:
                moves = _list_moves(
                    shape, end, floor, squares, parents, parent_cogs, batch, table, False
                )
            kept = _keep_fresh(moves, batch, own_seen, newest, ranks, sets > SETS_IN_CACHE)
            for move in range(kept):
                meeting_square = lowest(standing[move] & other_seen[_TWO * slots[move]])
                if meeting_square and has_forgotten:
                    moved[0], standing[0] = moved[move], meeting_square
                    return _HALFWAY - forward_depth - backward_depth
                if meeting_square:
                    for side in range(2):
                        steps = forward_depth if side == START else backward_depth
                        offset = 0 if side == START else forward_depth
                        crates = all_crates[side]
                        cogs = all_cogs[side]
                        part = solution[offset:]
                        _trace(
                            shape,
                            side,
                            moved[move],
                            meeting_square,
                            crates,
                            cogs,
                            layers[side],
                            steps,
                            part,
                            table,
                        )
                    return forward_depth + backward_depth
                # Join this layer's entry for the same crates, or else start one.
                entry = newest[slots[move]] - made + layer_end
                is_new = entry < layer_end
                crates[u64(size)], cogs[u64(size)] = moved[move], NONE
                entry = size if is_new else entry
                cogs[u64(entry)] |= standing[move]
                newest[slots[move]] = entry - layer_end + made
                size += is_new
        layers[end, depth + 2] = size
        made += size - layer_end
    return -1
