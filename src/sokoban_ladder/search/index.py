"""Find a position among those that a search found: a chain for each set of crates, by its rank."""

from typing import NamedTuple

from sokoban_ladder.search.jit import helper, kernel, shaped_kernel
from sokoban_ladder.search.ranks import rank
from sokoban_ladder.search.words import Array, Shape, Word, flood, lowest, step

# The arrays of an `Index`, in a kernel's signature.
INDEX = "u4[::1], i4[::1], i4[::1], u8[::1], i8[::1]"


class Index(NamedTuple):
    """`layers` ends with the number of positions, and `heads` has one for each set of crates."""

    ranks: Array
    heads: Array
    links: Array
    cogs: Array
    layers: Array


@kernel(f"void(u8[::1], {INDEX})")
def chain(
    crates: Array, ranks: Array, heads: Array, links: Array, cogs: Array, layers: Array
) -> None:
    for slot in range(len(heads)):
        heads[slot] = -1
    for entry in range(layers[-1]):
        slot = rank(crates[entry], ranks)
        links[entry], heads[slot] = heads[slot], entry


@helper
def find(crates: Word, cog: Word, ranks: Array, heads: Array, links: Array, cogs: Array) -> int:
    """The position's number, or -1. Every crate must be on one of the search's squares."""
    entry: int = heads[rank(crates, ranks)]
    while entry >= 0 and not cogs[entry] & cog:
        entry = links[entry]
    return entry


@helper
def depth_at(entry: int, layers: Array) -> int:
    depth = -1
    while entry >= layers[depth + 1]:
        depth += 1
    return depth


@kernel(f"i8(u8, u8, {INDEX})")
def depth_of(
    crates: Word, cog: Word, ranks: Array, heads: Array, links: Array, cogs: Array, layers: Array
) -> int:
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
    """The depth after each legal push, or -1, in the order of `legal_pushes`."""
    free, rest, pushes = floor ^ crates, crates, 0
    region = flood(shape, cog, free)
    while rest:
        crate = lowest(rest)
        rest ^= crate
        for way in range(4):
            landing, entry = step(shape, crate, way) & free, -1
            if landing and step(shape, crate, way ^ 1) & region:
                if landing & squares:
                    entry = find(crates ^ crate ^ landing, crate, ranks, heads, links, cogs)
                depths[pushes], pushes = depth_at(entry, layers), pushes + 1
