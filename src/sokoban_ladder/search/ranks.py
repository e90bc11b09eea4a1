"""Number the sets of crates densely, so that a search indexes an array and needs no hash table."""

from sokoban_ladder.rules.room import LEAGUE_CRATES
from sokoban_ladder.rules.solver_limits import SEARCH_CRATES
from sokoban_ladder.search.jit import helper
from sokoban_ladder.search.words import NONE, ONE, Array, Word, bit_number, i64, u64

RANKS = 64 * SEARCH_CRATES
WORTH_SORTING = 1 << 16  # positions
_BUCKET = u64(10)  # bits of a rank


@helper
def fill_ranks(squares: Word, crates: int, ranks: Array) -> int:
    """Prepare `rank` for this many crates on `squares`. Returns how many such sets there are."""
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
    """The combinatorial number system: the k-th crate, on the n-th square, adds C(n, k)."""
    total = NONE
    for row in range(0, 64 * LEAGUE_CRATES, 64):  # a fixed count, so that it is unrolled
        if crates:
            total += u64(ranks[u64(row) + bit_number(crates)])
            crates &= crates - ONE
    further = u64(64 * LEAGUE_CRATES)
    while crates:
        total += u64(ranks[further + bit_number(crates)])
        crates, further = crates & (crates - ONE), further + u64(64)
    return total


@helper
def sort_by_rank(
    crates: Array,
    cogs: Array,
    first: int,
    last: int,
    to: int,
    sets: int,
    ranks: Array,
    buckets: Array,
) -> None:
    """Move some positions, roughly sorted, so that their successors' slots lie near each other.

    It needs as much room again after `last`.
    """
    keys, places = buckets[0], buckets[1, : (sets >> i64(_BUCKET)) + 1]
    for key in range(len(places)):
        places[key] = 0
    for entry in range(last - first):
        keys[entry] = rank(crates[first + entry], ranks) >> _BUCKET
        places[keys[entry]] += 1
    place = last
    for key in range(len(places)):
        places[key], place = place, place + places[key]
    for entry in range(last - first):
        place = places[keys[entry]]
        crates[place], cogs[place] = crates[first + entry], cogs[first + entry]
        places[keys[entry]] = place + 1
    for entry in range(last - first):
        crates[to + entry], cogs[to + entry] = crates[last + entry], cogs[last + entry]
