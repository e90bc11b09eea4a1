"""This module finds how near to solved a given number of moves can bring a position.

Idea: search forward, breadth first, one move at a time, through the room's table of winnable
positions. All the squares on which the cog may stand with the same crates move together, as one
word.

Layout: by the table's entry, row 0 of `cog_squares` has the cog's squares seen so far, and row 1
has those to expand on the next move. The two rows of `listed_crates` and `listed_entries` take
turns as this move's list and the next one's.

Why it is right: each square of each position is expanded at the earliest move that reaches it. No
move leads from an unwinnable position to a winnable one, so those are left out. A move gains at
most one push, so a position too deep to beat the best so far is left out too.
"""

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
    """Return the fewest pushes that can still be needed to win after at most `moves` moves.

    The result is 0 if the level can be solved in that many moves. `crates` and `cog` (the figure on
    the board) give the starting position, which must be winnable. `index` must be the lookup table
    of all the room's winnable positions.
    """

    def search() -> int:
        if workspace.capacity < 2 * len(index.links):
            return OUT_OF_ROOM
        return _least_depth(
            shape,
            floor,
            squares,
            crates,
            cog,
            moves,
            workspace.crates,
            workspace.cogs,
            workspace.links,
            *index,
        )

    with workspace.holding(len(index.heads)):
        return workspace.fitting(search)


@helper
def _visit(
    entry: int,
    crates: Word,
    cells: Word,
    listed: int,
    listed_crates: Array,
    cog_squares: Array,
    listed_entries: Array,
) -> int:
    """Record that the cog can reach `cells` when the crates are placed as in `crates`.

    `entry` is that placement's index in `cog_squares`, which holds the squares reached so far. If
    any of `cells` is new, the placement is queued for the search's next round, unless it is already
    queued.

    The queue is `listed_crates` and `listed_entries`, and `listed` is its length. Return its new
    length.
    """
    new_cells = cells & ~cog_squares[0, entry]
    if new_cells and not cog_squares[1, entry]:
        listed_crates[listed], listed_entries[listed] = crates, entry
        listed += 1
    cog_squares[0, entry] |= new_cells
    cog_squares[1, entry] |= new_cells
    return listed


@shaped_kernel(f"i8(u8, u8, u8, u8, i8, u8[:, ::1], u8[:, ::1], i4[:, ::1], {INDEX})")
def _least_depth(
    shape: Shape,
    floor: Word,
    squares: Word,
    crates: Word,
    cog: Word,
    moves: int,
    listed_crates: Array,
    cog_squares: Array,
    listed_entries: Array,
    ranks: Array,
    heads: Array,
    links: Array,
    cogs: Array,
    layers: Array,
) -> int:
    """Return how near to a win the cog can get in `moves` moves, as pushes still needed.

    The cog starts on the square `cog`. The first three arrays are scratch space. The other five
    make up a lookup table of the fewest pushes that solve each of the room's winnable positions.
    """
    total = layers[-1]
    for entry in range(total):
        cog_squares[0, entry] = cog_squares[1, entry] = NONE
    standing = cog_squares[0, total:]
    best = find(crates, cog, ranks, heads, links, cogs)
    listed = _visit(best, crates, cog, 0, listed_crates[0], cog_squares, listed_entries[0])
    for move in range(moves):
        this_crates, next_crates = listed_crates[move % 2], listed_crates[1 - move % 2]
        this_entries, next_entries = listed_entries[move % 2], listed_entries[1 - move % 2]
        for row in range(listed):
            standing[row] = cog_squares[1, this_entries[row]]
            cog_squares[1, this_entries[row]] = NONE
        # From this entry on, even a best push on every move left would not beat `best`.
        hopeless = layers[min(depth_at(best, layers) + moves - move, len(layers) - 1)]
        this_count = listed
        listed = 0
        for row in range(this_count):
            before = this_crates[row]
            cells = standing[row]
            if this_entries[row] >= hopeless:
                continue
            walked = neighbours(shape, cells) & (floor ^ before)
            listed = _visit(
                this_entries[row], before, walked, listed, next_crates, cog_squares, next_entries
            )
            for direction in range(4):
                crates_left = pushable(shape, before, cells, (floor ^ before) & squares, direction)
                while crates_left:
                    crate = lowest(crates_left)
                    crates_left ^= crate
                    after = before ^ crate ^ step(shape, crate, direction)
                    reached = find(after, crate, ranks, heads, links, cogs)
                    if reached >= 0:
                        best = min(best, reached)
                        listed = _visit(
                            reached, after, crate, listed, next_crates, cog_squares, next_entries
                        )
    return depth_at(best, layers)
