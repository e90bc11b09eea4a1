"""Of the solutions in the fewest pushes, one in the fewest moves.

Best pushes form a graph with a layer for each push. A stop in it is a position with the cog's own
cell, and keeps the cheapest way there.
"""

from sokoban_ladder.search.index import INDEX, Index, depth_at, find
from sokoban_ladder.search.jit import helper, shaped_kernel
from sokoban_ladder.search.words import (
    ONE,
    Array,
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

# Stops in a layer. Past this the pushes are still the fewest, but the moves may not be.
WIDEST = 1 << 16
PUSH = 4  # added to a direction, in a solution
_LETTERS = bytes.maketrans(bytes(range(8)), b"udlrUDLR")
# The columns of a stop. SIBLING is another stop of the same position.
_ENTRY, _COG, _MOVES, _WAY, _PARENT, _SIBLING = range(6)


def spelled(length: int) -> str | None:
    """The workspace's solution in LURD notation."""
    return (
        None if length < 0 else workspace.solution[:length].tobytes().translate(_LETTERS).decode()
    )


def shortest_line(
    shape: Shape, floor: Word, squares: Word, crates: Word, cog: Word, index: Index
) -> str | None:
    def search() -> int:
        if workspace.capacity < len(index.links):
            return OUT_OF_ROOM
        scratch = workspace.stops, workspace.crates[1], workspace.links[1], workspace.solution
        return _shortest_line(shape, floor, squares, crates, cog, *scratch, *index)

    with workspace.holding(len(index.heads)):
        return spelled(workspace.fitting(search))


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
    shape: Shape, floor: Word, stop: int, stops: Array, placed: Array, solution: Array
) -> None:
    while stop:
        parent, way = stops[stop, _PARENT], stops[stop, _WAY]
        behind = step(shape, ONE << u64(stops[stop, _COG]), way ^ 1)
        cog = ONE << u64(stops[parent, _COG])
        _walk(shape, cog, behind, floor ^ placed[parent], solution, stops[parent, _MOVES])
        solution[stops[stop, _MOVES] - 1] = PUSH + way
        stop = parent


@shaped_kernel(f"i8(u8, u8, u8, u8, i4[:, ::1], u8[::1], i4[::1], u1[::1], {INDEX})")
def _shortest_line(
    shape: Shape,
    floor: Word,
    squares: Word,
    crates: Word,
    cog: Word,
    stops: Array,
    placed: Array,
    stop_of: Array,
    solution: Array,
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
    placed[0], first, end, made = crates, 0, 1, 1
    for depth in range(depth_at(start, layers), 0, -1):
        for stop in range(first, end):
            if made - end > WIDEST:
                break
            if made + 64 > len(stops):
                return OUT_OF_ROOM
            now, cog = placed[stop], ONE << u64(stops[stop, _COG])
            free = floor ^ now
            for way in range(4):
                rest = pushable(shape, now, cogs[stops[stop, _ENTRY]], free & squares, way)
                while rest:
                    crate = lowest(rest)
                    rest ^= crate
                    after = now ^ crate ^ step(shape, crate, way)
                    entry = find(after, crate, ranks, heads, links, cogs)
                    if not 0 <= entry < layers[depth]:
                        continue
                    moves = (
                        stops[stop, _MOVES]
                        + _distance(shape, cog, step(shape, crate, way ^ 1), free)
                        + 1
                    )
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
                        stops[same, _SIBLING], placed[same] = known, after
                    elif stops[same, _MOVES] <= moves:
                        continue
                    stops[same, _MOVES], stops[same, _WAY], stops[same, _PARENT] = moves, way, stop
        first, end = end, made
    best = first
    for stop in range(first, end):
        if stops[stop, _MOVES] < stops[best, _MOVES]:
            best = stop
    _trace(shape, floor, best, stops, placed, solution)
    return int(stops[best, _MOVES])
