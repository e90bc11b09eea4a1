"""This module looks up a position among those that a search found.

Idea: the rank of a set of crates is a perfect hash (see `ranks.py`). Only the few positions that
share their crates, and differ in the cog's region, remain to be told apart.

Layout: an entry is a position's number, in the order found. The entries with the same crates form a
linked list, through `heads` and `links`. The crates themselves are not stored.

Why it is right: different sets of crates have different ranks, and the regions of one set do not
overlap, so at most one entry matches. A breadth-first search finds positions in order of depth, so
an entry's number tells its depth, which is the fewest pushes that solve it.
"""

from typing import NamedTuple

from sokoban_ladder.search.jit import helper, kernel, shaped_kernel
from sokoban_ladder.search.ranks import rank
from sokoban_ladder.search.words import Array, Shape, Word, flood, lowest, step

# The arrays of an `Index`, in a kernel's signature.
INDEX = "u4[::1], i4[::1], i4[::1], u8[::1], i8[::1]"


class Index(NamedTuple):
    """An `Index` is a lookup table from a position to the fewest pushes that solve it.

    It holds only the positions that one search found, working backward from the solved room.
    """

    ranks: Array  # the table that `rank` reads
    heads: Array  # by the rank of a set of crates: the last entry with those crates, or -1
    links: Array  # by entry: the previous entry with the same crates, or -1
    cogs: Array  # by entry: the region in which the cog can walk
    layers: Array  # by depth: its first entry; the last item is the number of entries


@kernel(f"void(u8[::1], {INDEX})")
def chain(
    crates: Array, ranks: Array, heads: Array, links: Array, cogs: Array, layers: Array
) -> None:
    """Fill `heads` and `links`, so that positions with the same crates form a linked list.

    `heads` gets the last position with each set of crates. `links` gets, for each position, the
    previous one with the same crates. Both use -1 for none.
    """
    for slot in range(len(heads)):
        heads[slot] = -1
    for entry in range(layers[-1]):
        slot = rank(crates[entry], ranks)
        links[entry] = heads[slot]
        heads[slot] = entry


@helper
def find(crates: Word, cog: Word, ranks: Array, heads: Array, links: Array, cogs: Array) -> int:
    """Return the number of the position with these `crates` and the cog on `cog`, or -1.

    The four arrays are those of an `Index`, a lookup table of the positions that a search found,
    and -1 means that it lacks this one. Every crate must be on a square that the search allowed.
    """
    entry: int = heads[rank(crates, ranks)]
    while entry >= 0 and not cogs[entry] & cog:
        entry = links[entry]
    return entry


@helper
def depth_at(entry: int, layers: Array) -> int:
    """Return the fewest pushes that solve the position at index `entry` of a sorted list.

    The list has the positions that need the fewest pushes first. `layers[d]` is the index of the
    first position that needs d pushes. An `entry` of -1 stands for a position that is not in the
    list, and gives -1.
    """
    depth = -1
    while entry >= layers[depth + 1]:
        depth += 1
    return depth


@kernel(f"i8(u8, u8, {INDEX})")
def depth_of(
    crates: Word, cog: Word, ranks: Array, heads: Array, links: Array, cogs: Array, layers: Array
) -> int:
    """Look up the fewest pushes that solve the position with `crates` and the cog on `cog`.

    The five arrays are those of an `Index`, a lookup table of positions. Return -1 if it lacks this
    position.
    """
    return depth_at(find(crates, cog, ranks, heads, links, cogs), layers)


@shaped_kernel(f"void(u8, u8, u8, u8, i8[::1], {INDEX})")
def depths_after(
    shape: Shape,
    floor: Word,
    squares: Word,
    crates: Word,
    cog: Word,
    depths: Array,
    ranks: Array,
    heads: Array,
    links: Array,
    cogs: Array,
    layers: Array,
) -> None:
    """Fill `depths` with the fewest pushes still needed to win after each legal push.

    A push that makes the level unwinnable gets -1. The pushes are in the order of `legal_pushes`.
    `cog` is the cog's square.

    The last five arrays make up an `Index`, a lookup table of winnable positions. It covers only
    positions whose crates are all on `squares`.
    """
    free = floor ^ crates
    crates_left = crates
    pushes = 0
    region = flood(shape, cog, free)
    while crates_left:
        crate = lowest(crates_left)
        crates_left ^= crate
        for direction in range(4):
            landing = step(shape, crate, direction) & free
            entry = -1
            if landing and step(shape, crate, direction ^ 1) & region:
                if landing & squares:
                    entry = find(crates ^ crate ^ landing, crate, ranks, heads, links, cogs)
                depths[pushes] = depth_at(entry, layers)
                pushes += 1
