"""Number the sets of crates densely, so that a search indexes an array and needs no hash table."""

from math import comb

from sokoban_ladder.search.jit import helper
from sokoban_ladder.search.words import NONE, ONE, Array, Word, bit_number, u64

MAX_SETS = comb(64, 4)


@helper
def fill_ranks(squares: Word, crates: int, ranks: Array) -> int:
    """Prepare `rank` for this many crates on `squares`. Returns how many such sets there are."""
    ones = twos = threes = fours = 0  # the binomials of the number of squares so far
    for bit in range(64):
        ranks[bit], ranks[64 + bit], ranks[128 + bit], ranks[192 + bit] = ones, twos, threes, fours
        if squares >> u64(bit) & ONE:
            ones, twos, threes, fours = ones + 1, twos + ones, threes + twos, fours + threes
    return (ones, twos, threes, fours)[crates - 1]


@helper
def rank(crates: Word, ranks: Array) -> int:
    """The combinatorial number system: the k-th crate, on the n-th square, adds C(n, k)."""
    total = NONE
    for row in range(0, 256, 64):
        if crates:
            total += u64(ranks[u64(row) + bit_number(crates)])
            crates &= crates - ONE
    return total
