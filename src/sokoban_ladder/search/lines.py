"""This module picks, among the solutions in the fewest pushes, one in the fewest moves.

Idea: the best pushes, each one nearer to solved, form a graph with a layer for each push. A stop in
that graph is a position together with the cog's own square, just after a push. Going layer by
layer, keep the fewest moves to each stop. One walk from all of a position's stops serves them all.

Layout: `stops` has a row for each stop, layer after layer, with the columns named below, and
`stop_crates` has its crates. By the index's entry, `stop_of` has the position's latest stop.

Why it is right: a solution in the fewest pushes makes only best pushes, so it is a path in the
graph. The moves still needed depend only on the stop, and not on the way there, so only the
shortest way to each stop matters. The solution is then traced back from the best stop of the last
layer.
"""

from sokoban_ladder.search.by_moves import PUSH, line_between, spelled
from sokoban_ladder.search.index import INDEX, Index, depth_at, find
from sokoban_ladder.search.jit import helper, shaped_kernel
from sokoban_ladder.search.words import (
    NONE,
    ONE,
    Array,
    End,
    Shape,
    Word,
    bit_number,
    lowest,
    pushable,
    step,
    u64,
    widen,
)
from sokoban_ladder.search.workspace import OUT_OF_ROOM, workspace

WIDEST = 1 << 16  # the most stops in a layer; more would take gigabytes
_TOO_WIDE = -3
# The columns of a stop.
_ENTRY = 0  # its position's number in the index
_COG = 1  # the number of the cog's bit
_MOVES = 2  # the fewest moves from the start
_SIBLING = 3  # an earlier stop of the same position, or -1
_BEFORE = 4  # the first stop of the layer before
_NEVER = 1 << 30  # more moves than any solution has


def shortest_line(
    shape: Shape, floor: Word, squares: Word, start: End, goal: End, index: Index
) -> str | None:
    """Return a solution that has the fewest pushes, or None if there is no solution.

    Ties are broken by the fewest moves. `index` is a lookup table from a position to the fewest
    pushes that solve it, with crates only on `squares`. It must hold every position that any
    solution with the fewest pushes passes through.
    """
    crates, cog = start

    def search() -> int:
        if workspace.capacity < len(index.links):
            return OUT_OF_ROOM
        return _shortest_line(
            shape,
            floor,
            squares,
            crates,
            cog,
            WIDEST,
            workspace.stops,
            workspace.crates[1],
            workspace.links[1],
            workspace.solution,
            workspace.batch,
            *index,
        )

    with workspace.holding(len(index.heads)):
        if (length := workspace.fitting(search)) != _TOO_WIDE:
            return spelled(length)
        # The search by moves keeps less, and needs the workspace that may hold the index.
        index = Index(*(array if array.base is None else array.copy() for array in index))
        return line_between(shape, floor, squares, start, goal, index)


@helper
def _distance(shape: Shape, cog: Word, goal: Word, free: Word) -> int:
    """Return the fewest moves in which the cog walks from `cog` to `goal` over `free` squares.

    There must be a way, or this never returns.
    """
    moves = 0
    while not cog & goal:
        cog = widen(shape, cog, free)
        moves += 1
    return moves


@helper
def _walk(shape: Shape, cog: Word, goal: Word, free: Word, solution: Array, length: int) -> None:
    """Write into `solution` a shortest walk from the cog's square, `cog`, to `goal`.

    The walk keeps to `free` squares, and its moves are written from `solution[length]` on.
    """
    while cog != goal:
        near = goal
        while not widen(shape, near, free) & cog:
            near = widen(shape, near, free)
        direction = 0
        while not step(shape, cog, direction) & near:
            direction += 1
        cog = step(shape, cog, direction)
        solution[length] = direction
        length += 1


@helper
def _trace(
    shape: Shape,
    floor: Word,
    stop: int,
    stops: Array,
    stop_crates: Array,
    cogs: Array,
    solution: Array,
) -> None:
    """Write into `solution` the moves from the start to the position in row `stop` of `stops`.

    Each row describes a position just after a push: the cog's square, and the fewest moves needed
    to get there. The same row of `stop_crates` holds the crates. The moves are recovered from last
    to first.
    """
    while stop:
        crate = ONE << u64(stops[stop, _COG])
        parent = stops[stop, _BEFORE] - 1
        direction = -1
        while direction < 0:
            parent += 1
            cog = ONE << u64(stops[parent, _COG])
            free = floor ^ stop_crates[parent]
            if stop_crates[parent] & ~stop_crates[stop] != crate:
                continue
            for tried in range(4):
                behind = step(shape, crate, tried ^ 1) & cogs[stops[parent, _ENTRY]]
                if behind and step(shape, crate, tried) == stop_crates[stop] & free:
                    moves = stops[parent, _MOVES] + _distance(shape, cog, behind, free) + 1
                    direction = tried if moves == stops[stop, _MOVES] else -1
        _walk(shape, cog, step(shape, crate, direction ^ 1), free, solution, stops[parent, _MOVES])
        solution[stops[stop, _MOVES] - 1] = PUSH + direction
        stop = parent


@helper
def _spread(shape: Shape, last: int, free: Word, wanted: Word, stops: Array, waves: Array) -> int:
    """Fill `waves` with the squares that the cog can walk to after each number of moves.

    The walk has several possible starting squares, and each took some number of moves to reach.
    These starts are rows of `stops`, in a linked list that begins at row `last`. Return m, the
    fewest moves that any start took.

    `waves[n]` gets the squares that can be reached within m + n moves in all. The cog walks only
    on `free` squares. The filling ends once all the `wanted` squares are reached.
    """
    fewest_moves = _NEVER
    stop = last
    while stop >= 0:
        fewest_moves = min(fewest_moves, stops[stop, _MOVES])
        stop = stops[stop, _SIBLING]
    # A stop joins the wave that has its moves. By the 63rd, the first has reached every cell.
    # `due` has a bit for each wave that some stop joins; other items of `waves` are stale.
    due = NONE
    stop = last
    while stop >= 0:
        delay = u64(min(stops[stop, _MOVES] - fewest_moves, 63))
        joining = waves[delay] if due >> delay & ONE else NONE
        waves[delay] = joining | ONE << u64(stops[stop, _COG])
        due |= ONE << delay
        stop = stops[stop, _SIBLING]
    reached = NONE
    moves = NONE
    while wanted & ~reached:
        joining = waves[moves] if due & ONE else NONE
        reached = widen(shape, reached, free) | joining
        waves[moves] = reached
        moves += ONE
        due >>= ONE
    return fewest_moves


@shaped_kernel(
    f"i8(u8, u8, u8, u8, i8, i4[:, ::1], u8[::1], i4[::1], u1[::1], u8[:, ::1], {INDEX})"
)
def _shortest_line(
    shape: Shape,
    floor: Word,
    squares: Word,
    crates: Word,
    cog: Word,
    widest: int,
    stops: Array,
    stop_crates: Array,
    stop_of: Array,
    solution: Array,
    batch: Array,
    ranks: Array,
    heads: Array,
    links: Array,
    cogs: Array,
    layers: Array,
) -> int:
    """Find the solution with the fewest moves among those with the fewest pushes.

    Write it into `solution`, and return its number of moves. Return -1 if there is no solution, or
    `OUT_OF_ROOM` if the arrays are too small. Return `_TOO_WIDE` if more than `widest` states (the
    crates and the cog's square) must be kept for the same number of pushes.
    """
    start = find(crates, cog, ranks, heads, links, cogs)
    if start < 0:
        return -1
    stops[0, _ENTRY] = start
    stops[0, _COG] = bit_number(cog)
    stops[0, _MOVES] = 0
    stops[0, _SIBLING] = -1
    stop_of[start] = 0
    stop_crates[0] = crates
    layer_start = 0
    layer_end = 1
    made = 1
    approaches, targets, waves = batch[0], batch[1], batch[2]
    for depth in range(depth_at(start, layers), 0, -1):
        for stop in range(layer_start, layer_end):
            if made - layer_end > widest:
                return _TOO_WIDE
            if made + 64 > len(stops):
                return OUT_OF_ROOM
            if stops[stop, _SIBLING] >= 0:
                continue  # a position is expanded once, at its first stop
            before = stop_crates[stop]
            this_entry = stops[stop, _ENTRY]
            free = floor ^ before
            wanted = NONE
            pushes = 0
            for direction in range(4):
                crates_left = pushable(shape, before, cogs[this_entry], free & squares, direction)
                while crates_left:
                    crate = lowest(crates_left)
                    crates_left ^= crate
                    after = before ^ crate ^ step(shape, crate, direction)
                    entry = find(after, crate, ranks, heads, links, cogs)
                    if not 0 <= entry < layers[depth]:
                        continue
                    # `stop_of` is never cleared: it counts only where a stop points back at it.
                    latest_stop = stop_of[entry]
                    if not (
                        layer_end <= latest_stop < made and stops[latest_stop, _ENTRY] == entry
                    ):
                        latest_stop = -1
                    target = latest_stop
                    while target >= 0 and ONE << u64(stops[target, _COG]) != crate:
                        target = stops[target, _SIBLING]
                    if target < 0:
                        target = made
                        stop_of[entry] = target
                        made += 1
                        stops[target, _ENTRY] = entry
                        stops[target, _COG] = bit_number(crate)
                        stops[target, _MOVES] = _NEVER
                        stops[target, _SIBLING] = latest_stop
                        stops[target, _BEFORE] = layer_start
                        stop_crates[target] = after
                    approaches[pushes], targets[pushes] = step(shape, crate, direction ^ 1), target
                    wanted |= approaches[pushes]
                    pushes += 1
            fewest_moves = _spread(shape, stop_of[this_entry], free, wanted, stops, waves)
            for push in range(pushes):
                walked = 0
                while not waves[walked] & approaches[push]:
                    walked += 1
                moves = fewest_moves + walked + 1
                stops[targets[push], _MOVES] = min(stops[targets[push], _MOVES], moves)
        layer_start = layer_end
        layer_end = made
    best = layer_start
    for stop in range(layer_start, layer_end):
        if stops[stop, _MOVES] < stops[best, _MOVES]:
            best = stop
    _trace(shape, floor, best, stops, stop_crates, cogs, solution)
    return int(stops[best, _MOVES])
