"""Number the sets of crates densely, so that a search indexes an array and needs no hash table."""

from sokoban_ladder.rules.board import LEAGUE_CRATES, MAX_CRATES
from sokoban_ladder.search.jit import helper
from sokoban_ladder.search.words import NONE, ONE, Array, Word, bit_number, u64

RANKS = 64 * MAX_CRATES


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
