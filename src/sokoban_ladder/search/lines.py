"""Of the solutions in the fewest pushes, one in the fewest moves.

Best pushes form a graph with a layer for each push. A stop in it is a position with the cog's own
cell, and keeps the fewest moves to there. One walk from all of a position's stops serves them all.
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

WIDEST = 1 << 16  # stops in a layer; more would take gigabytes
_TOO_WIDE = -3
# The columns of a stop. SIBLING is an earlier stop of the same position, and the layer before
# starts at BEFORE.
_ENTRY, _COG, _MOVES, _SIBLING, _BEFORE = range(5)
_NEVER = 1 << 30


def shortest_line(
    shape: Shape, floor: Word, squares: Word, start: End, goal: End, index: Index
) -> str | None:
    def search() -> int:
        if workspace.capacity < len(index.links):
            return OUT_OF_ROOM
        scratch = workspace.stops, workspace.crates[1], workspace.links[1], workspace.solution
        return _shortest_line(
            shape, floor, squares, *start, WIDEST, *scratch, workspace.batch, *index
        )

    with workspace.holding(len(index.heads)):
        if (length := workspace.fitting(search)) != _TOO_WIDE:
            return spelled(length)
        # The search by moves keeps less, and needs the workspace that may hold the index.
        index = Index(*(it if it.base is None else it.copy() for it in index))
        return line_between(shape, floor, squares, start, goal, index)


@helper
def _distance(shape: Shape, cog: Word, goal: Word, free: Word) -> int:
    moves = 0
    while not cog & goal:
        cog, moves = widen(shape, cog, free), moves + 1
    return moves


@helper
def _walk(shape: Shape, cog: Word, goal: Word, free: Word, solution: Array, at: int) -> None:
    while cog != goal:
        near = goal
        while not widen(shape, near, free) & cog:
            near = widen(shape, near, free)
        direction = 0
        while not step(shape, cog, direction) & near:
            direction += 1
        cog, solution[at], at = step(shape, cog, direction), direction, at + 1


@helper
def _trace(
    shape: Shape, floor: Word, stop: int, stops: Array, placed: Array, cogs: Array, solution: Array
) -> None:
    while stop:
        crate, parent, way = ONE << u64(stops[stop, _COG]), stops[stop, _BEFORE] - 1, -1
        while way < 0:
            parent += 1
            cog, free = ONE << u64(stops[parent, _COG]), floor ^ placed[parent]
            if placed[parent] & ~placed[stop] != crate:
                continue
            for push in range(4):
                behind = step(shape, crate, push ^ 1) & cogs[stops[parent, _ENTRY]]
                if behind and step(shape, crate, push) == placed[stop] & free:
                    moves = stops[parent, _MOVES] + _distance(shape, cog, behind, free) + 1
                    way = push if moves == stops[stop, _MOVES] else -1
        _walk(shape, cog, step(shape, crate, way ^ 1), free, solution, stops[parent, _MOVES])
        solution[stops[stop, _MOVES] - 1] = PUSH + way
        stop = parent


@helper
def _spread(shape: Shape, last: int, free: Word, wanted: Word, stops: Array, waves: Array) -> int:
    """Walk from a position's stops to all `wanted` cells. Returns the moves of `waves[0]`."""
    least, stop = _NEVER, last
    while stop >= 0:
        least, stop = min(least, stops[stop, _MOVES]), stops[stop, _SIBLING]
    # A stop joins the wave that has its moves. By the 63rd, the first has reached every cell.
    due, stop = NONE, last
    while stop >= 0:
        late = u64(min(stops[stop, _MOVES] - least, 63))
        waves[late] = waves[late] * (due >> late & ONE) | ONE << u64(stops[stop, _COG])
        due, stop = due | ONE << late, stops[stop, _SIBLING]
    reached, moves = NONE, NONE
    while wanted & ~reached:
        waves[moves] = reached = widen(shape, reached, free) | waves[moves] * (due & ONE)
        moves, due = moves + ONE, due >> ONE
    return least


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
    placed: Array,
    stop_of: Array,
    solution: Array,
    batch: Array,
    ranks: Array,
    heads: Array,
    links: Array,
    cogs: Array,
    layers: Array,
) -> int:
    """Returns the length, or -1 for no solution. `placed` has each stop's crates."""
    start = find(crates, cog, ranks, heads, links, cogs)
    if start < 0:
        return -1
    stops[0, _ENTRY], stops[0, _COG], stops[0, _MOVES] = start, bit_number(cog), 0
    stops[0, _SIBLING], stop_of[start] = -1, 0
    placed[0], first, end, made = crates, 0, 1, 1
    approaches, targets, waves = batch[0], batch[1], batch[2]
    for depth in range(depth_at(start, layers), 0, -1):
        for stop in range(first, end):
            if made - end > widest:
                return _TOO_WIDE
            if made + 64 > len(stops):
                return OUT_OF_ROOM
            if stops[stop, _SIBLING] >= 0:
                continue
            now, here = placed[stop], stops[stop, _ENTRY]
            free, wanted, pushes = floor ^ now, NONE, 0
            for way in range(4):
                rest = pushable(shape, now, cogs[here], free & squares, way)
                while rest:
                    crate = lowest(rest)
                    rest ^= crate
                    after = now ^ crate ^ step(shape, crate, way)
                    entry = find(after, crate, ranks, heads, links, cogs)
                    if not 0 <= entry < layers[depth]:
                        continue
                    # `stop_of` is never cleared: it counts only where a stop points back at it.
                    known = stop_of[entry]
                    if not (end <= known < made and stops[known, _ENTRY] == entry):
                        known = -1
                    same = known
                    while same >= 0 and ONE << u64(stops[same, _COG]) != crate:
                        same = stops[same, _SIBLING]
                    if same < 0:
                        same = stop_of[entry] = made
                        made += 1
                        stops[same, _ENTRY], stops[same, _COG] = entry, bit_number(crate)
                        stops[same, _MOVES], stops[same, _SIBLING] = _NEVER, known
                        stops[same, _BEFORE], placed[same] = first, after
                    approaches[pushes], targets[pushes] = step(shape, crate, way ^ 1), same
                    wanted, pushes = wanted | approaches[pushes], pushes + 1
            least = _spread(shape, stop_of[here], free, wanted, stops, waves)
            for push in range(pushes):
                walked = 0
                while not waves[walked] & approaches[push]:
                    walked += 1
                stops[targets[push], _MOVES] = min(stops[targets[push], _MOVES], least + walked + 1)
        first, end = end, made
    best = first
    for stop in range(first, end):
        if stops[stop, _MOVES] < stops[best, _MOVES]:
            best = stop
    _trace(shape, floor, best, stops, placed, cogs, solution)
    return int(stops[best, _MOVES])
