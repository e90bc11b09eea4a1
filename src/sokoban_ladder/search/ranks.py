"""This module gives each set of crates a number, its rank, so that a search needs no hash table.

Idea: use the combinatorial number system. Number the allowed squares from 0, and the crates from 1,
both in reading order. The k-th crate, on square n, adds C(n, k) to the rank.

Layout: the table `ranks` has a row of 64 items for each crate. Item 64(k − 1) + b is what the k-th
crate adds when it stands on bit b.

Why it is right: the sum counts the sets that come before this one, when sets are compared by their
highest square first. So the sets of k crates on n squares get the numbers from 0 to C(n, k) − 1,
each exactly once. A set with a crate on any other square has no valid rank.
"""

from sokoban_ladder.rules.room import LEAGUE_CRATES
from sokoban_ladder.rules.solver_limits import SEARCH_CRATES
from sokoban_ladder.search.jit import helper
from sokoban_ladder.search.words import NONE, ONE, Array, Word, bit_number, i64, u64

RANKS = 64 * SEARCH_CRATES  # the length of the table
WORTH_SORTING = 1 << 16  # a layer with more positions than this is sorted
_BUCKET_BITS = u64(10)  # the low bits of a rank, which the sort ignores


@helper
def fill_ranks(squares: Word, crates: int, ranks: Array) -> int:
    """Fill the lookup table `ranks`, and return how many ways there are to place the crates.

    `crates` is the number of crates, and `squares` is a bitmask of where they may stand. The
    function `rank` uses the table to give each placement its own number.
    """
    sets = 0
    for row in range(crates):
        sets = 0  # Pascal's triangle: the sets of row + 1 crates on the squares so far
        for bit in range(64):
            ranks[64 * row + bit] = sets
            if squares >> u64(bit) & ONE:
                sets += ranks[64 * (row - 1) + bit] if row else 1
    return sets


@helper
def rank(crates: Word, ranks: Array) -> int:
    """Return a number that identifies this placement of `crates`, for use as an array index.

    Placements are numbered from 0 with no gaps. `ranks` is the table that `fill_ranks` filled.
    """
    total = NONE
    for row in range(0, 64 * LEAGUE_CRATES, 64):  # a fixed count, so that it is unrolled
        if crates:
            total += u64(ranks[u64(row) + bit_number(crates)])
            crates &= crates - ONE
    row_start = u64(64 * LEAGUE_CRATES)
    while crates:
        total += u64(ranks[row_start + bit_number(crates)])
        crates &= crates - ONE
        row_start += u64(64)
    return total


@helper
def sort_by_rank(
    crates: Array,
    cogs: Array,
    first: int,
    last: int,
    destination: int,
    sets: int,
    ranks: Array,
    buckets: Array,
) -> None:
    """Roughly sort a range of positions, so that a search of them reads nearby memory.

    That makes better use of the processor's cache. The positions are the items of `crates` and
    `cogs` (the cog's squares) from index `first` up to `last`. Once sorted, they are stored from
    index `destination` on. The sort key is the number that the function `rank` gives to a placement
    of the crates, and `sets` is how many placements there are.

    This is a counting sort. It needs free space after `last` for a copy of the range, and `buckets`
    is scratch space.
    """
    bucket_of, places = buckets[0], buckets[1, : (sets >> i64(_BUCKET_BITS)) + 1]
    for bucket in range(len(places)):
        places[bucket] = 0
    for entry in range(last - first):
        bucket_of[entry] = rank(crates[first + entry], ranks) >> _BUCKET_BITS
        places[bucket_of[entry]] += 1
    place = last
    for bucket in range(len(places)):
        bucket_size = places[bucket]
        places[bucket] = place
        place += bucket_size
    for entry in range(last - first):
        place = places[bucket_of[entry]]
        crates[place], cogs[place] = crates[first + entry], cogs[first + entry]
        places[bucket_of[entry]] = place + 1
    for entry in range(last - first):
        crates[destination + entry], cogs[destination + entry] = (
            crates[last + entry],
            cogs[last + entry],
        )
