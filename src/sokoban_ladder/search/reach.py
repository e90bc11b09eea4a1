"""How near to solved a number of moves can bring a board: breadth first, forward, on its table."""

from sokoban_ladder.search.index import INDEX, Index, depth_at, find
from sokoban_ladder.search.jit import helper, shaped_kernel
from sokoban_ladder.search.words import (
    NONE,
    Array,
    Shape,
    Word,
    lowest,
    neighbours,
    pushable,
    step,
)
from sokoban_ladder.search.workspace import OUT_OF_ROOM, workspace


def least_depth(
    shape: Shape, floor: Word, squares: Word, crates: Word, cog: Word, moves: int, index: Index
) -> int:
    """The fewest pushes left that so many moves can reach from a winnable position."""

    def search() -> int:
        if workspace.capacity < 2 * len(index.links):
            return OUT_OF_ROOM
        scratch = workspace.crates, workspace.cogs, workspace.links
        return _least_depth(shape, floor, squares, crates, cog, moves, *scratch, *index)

    with workspace.holding(len(index.heads)):
        return workspace.fitting(search)


@helper
def _visit(
    entry: int, now: Word, cells: Word, listed: int, placed: Array, marks: Array, entries: Array
) -> int:
    """Put a position's new cells on the next list. `marks` has those seen, and those to expand."""
    new = cells & ~marks[0, entry]
    if new and not marks[1, entry]:
        placed[listed], entries[listed] = now, entry
        listed += 1
    marks[0, entry] |= new
    marks[1, entry] |= new
    return listed


@shaped_kernel(f"i8(u8, u8, u8, u8, i8, u8[:, ::1], u8[:, ::1], i4[:, ::1], {INDEX})")
def _least_depth(
    shape: Shape,
    floor: Word,
    squares: Word,
    crates: Word,
    cog: Word,
    moves: int,
    placed: Array,
    marks: Array,
    entries: Array,
    ranks: Array,
    heads: Array,
    links: Array,
    cogs: Array,
    layers: Array,
) -> int:
    """The rows of `placed` and `entries` are this move's list and the next one's, in turn."""
    total = layers[-1]
    for entry in range(total):
        marks[0, entry] = marks[1, entry] = NONE
    standing, best = marks[0, total:], find(crates, cog, ranks, heads, links, cogs)
    listed = _visit(best, crates, cog, 0, placed[0], marks, entries[0])
    for move in range(moves):
        these, those = placed[move % 2], placed[1 - move % 2]
        numbers, later = entries[move % 2], entries[1 - move % 2]
        for row in range(listed):
            standing[row], marks[1, numbers[row]] = marks[1, numbers[row]], NONE
        # From this position on, even a best push on every move would beat nothing.
        hopeless = layers[min(depth_at(best, layers) + moves - move, len(layers) - 1)]
        count, listed = listed, 0
        for row in range(count):
            now, cells = these[row], standing[row]
            if numbers[row] >= hopeless:
                continue
            walked = neighbours(shape, cells) & (floor ^ now)
            listed = _visit(numbers[row], now, walked, listed, those, marks, later)
            for way in range(4):
                rest = pushable(shape, now, cells, (floor ^ now) & squares, way)
                while rest:
                    crate = lowest(rest)
                    rest ^= crate
                    after = now ^ crate ^ step(shape, crate, way)
                    found = find(after, crate, ranks, heads, links, cogs)
                    if found >= 0:
                        best = min(best, found)
                        listed = _visit(found, after, crate, listed, those, marks, later)
    return depth_at(best, layers)
