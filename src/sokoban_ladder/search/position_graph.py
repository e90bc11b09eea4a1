"""This module builds a small room's table of winnable positions.

Idea: a position is a set of crates and the region in which the cog can walk.
`build` searches breadth first, by pulls from the solved positions. A plain search spends most of
its time on branches that the processor guesses wrong, so this one takes a batch from its queue
through four loops that hardly branch: list the pulls, drop those that lead to a known position,
flood the regions of the rest, and add them.

Layout: the room is on the 10 × 10 board, with at most four crates, and a set of squares is one
word. A `Graph` holds the positions in the order found, and a `Batch` holds the pulls on their way
through the four loops. A loop that filters writes every entry, and moves on only after one that it
keeps.

Why it is right: a pull undoes a push, so the search finds exactly the winnable positions, each at
its fewest pushes. The regions of one set of crates do not overlap, so a single word, their union,
says which are known. Every loop keeps its order, so the positions are numbered as in a plain
search: by parent, then direction, then crate. Which puzzle is chosen depends on that order.
"""

from typing import NamedTuple

import numpy as np

from sokoban_ladder.rules.room import LEAGUE_CRATES
from sokoban_ladder.search.jit import helper
from sokoban_ladder.search.ranks import RANKS, fill_ranks, rank
from sokoban_ladder.search.words import (
    NONE,
    ONE,
    Array,
    Word,
    bit_number,
    crate_range,
    flood,
    i64,
    lowest,
    pullable,
    shift,
    u64,
)

FAR = 255  # the distance of a crate that can reach no mark
_MOST_PULLS = 4 * LEAGUE_CRATES
NOWHERE = 64  # the square of each crate short of four, which matches a mark that is not there
_BATCH = 64  # positions
_BATCH_PULLS = _MOST_PULLS * _BATCH + 1  # a filter writes one entry past those that it keeps
_STEPS = (-8, 8, -1, 1)  # by direction, in bits of a word


class Graph(NamedTuple):
    """A `Graph` holds all the positions from which one room can be solved, in parallel arrays.

    They are numbered in order of the pushes that they need, fewest first. It also holds scratch
    arrays for searching among them.
    """

    # By position.
    crates: Array
    regions: Array
    pushes: Array
    parents: Array  # a position that is one push nearer to solved
    slots: Array  # the rank of its crates
    others: Array  # the next position with the same crates, or -1
    seen: Array  # all zero between searches
    # By the rank of a set of crates.
    known: Array  # the union of its regions so far; all zero between builds
    firsts: Array  # a position that has these crates, or -1
    # For the room.
    ranks: Array
    alone: Array  # by square and mark, the pushes of a lone crate
    # Lists of positions.
    queue: Array
    candidates: Array

    @classmethod
    def empty(cls, placements: int, most_positions: int) -> "Graph":
        """Return an empty graph with space for `most_positions` positions.

        `placements` is the most ways in which the crates can be placed in a room.
        """
        positions = most_positions + _BATCH_PULLS
        return cls(
            crates=np.zeros(positions, np.uint64),
            regions=np.zeros(positions, np.uint64),
            pushes=np.zeros(positions, np.int32),
            parents=np.zeros(positions, np.uint32),
            slots=np.zeros(positions, np.uint32),
            others=np.zeros(positions, np.int32),
            seen=np.zeros(positions, np.uint8),
            known=np.zeros(placements, np.uint64),
            firsts=np.full(placements, -1, np.int32),
            ranks=np.zeros(RANKS, np.int64),
            alone=np.zeros((NOWHERE + 1) * LEAGUE_CRATES, np.int32),
            queue=np.zeros(LEAGUE_CRATES * positions, np.int32),
            candidates=np.zeros(positions, np.int32),
        )


class Batch(NamedTuple):
    """A `Batch` is scratch space for a search that pulls crates backward from the solved room.

    It holds the pulls that are possible from a few positions, and the positions that they lead to.
    """

    # Every pull.
    pulled: Array  # the crate
    origins: Array  # four times the position, plus the direction
    # The pulls that lead to a position not yet known, and that position.
    parents: Array
    crates: Array
    regions: Array
    slots: Array
    growing: Array  # the pulls whose regions may not be whole yet

    @classmethod
    def empty(cls) -> "Batch":
        """Return empty scratch space for a search that pulls crates backward from the solved room.

        It has room for every pull from `_BATCH` positions, the number that are handled at a time.
        """
        return cls(
            pulled=np.zeros(_BATCH_PULLS, np.uint64),
            origins=np.zeros(_BATCH_PULLS, np.uint32),
            parents=np.zeros(_BATCH_PULLS, np.uint32),
            crates=np.zeros(_BATCH_PULLS, np.uint64),
            regions=np.zeros(_BATCH_PULLS, np.uint64),
            slots=np.zeros(_BATCH_PULLS, np.uint32),
            growing=np.zeros(_BATCH_PULLS, np.uint32),
        )


@helper
def live_squares(floor: Word, marks: Word) -> Word:
    """Return the `floor` squares from which a lone crate can be pushed to a goal in `marks`."""
    return crate_range(None, False, floor, marks, floor)


# The loops of `build` index by unsigned numbers, which spares Numba's test for a negative index.


@helper
def _list_pulls(graph: Graph, batch: Batch, floor: Word, first: int, last: int) -> int:
    """Write into `batch` each crate pull possible from some positions, and return the count.

    A pull is a push played backward. The positions are those of `graph` numbered from `first` up
    to, but not including, `last`.
    """
    listed = NONE
    for position in range(u64(first), u64(last)):
        crates = graph.crates[position]
        region = graph.regions[position]
        for direction in range(4):
            pulled = pullable(None, crates, region, floor ^ crates, direction)
            while True:
                # Two at a time, there or not: a third is rare, so the branch is guessed right.
                for _ in range(2):
                    batch.pulled[listed] = lowest(pulled)
                    batch.origins[listed] = 4 * i64(position) + direction
                    listed += u64(pulled != NONE)
                    pulled &= pulled - ONE
                if not pulled:
                    break
    return listed


@helper
def _stepped(square: Word, direction: int) -> Word:
    """Return the square next to `square` in `direction`, which must be on the board.

    Unlike `shift`, this does not branch.
    """
    bits = u64(_STEPS[direction])  # a rotation, so a negative step goes the other way
    return square << (bits & u64(63)) | square >> ((NONE - bits) & u64(63))


@helper
def _keep_unknown(graph: Graph, batch: Batch, listed: int) -> int:
    """Drop from `batch` each crate pull that leads to a position already in `graph`.

    The search runs backwards, so it pulls crates instead of pushing them. `listed` is the number
    of pulls in `batch`. Return the number that are kept.
    """
    kept = NONE
    for pull in range(listed):
        parent = batch.origins[pull] >> u64(2)
        direction = batch.origins[pull] & u64(3)
        landing = _stepped(batch.pulled[pull], direction)
        cog = _stepped(landing, direction)
        crates = graph.crates[parent] ^ batch.pulled[pull] ^ landing
        slot = rank(crates, graph.ranks)
        batch.parents[kept] = parent
        batch.crates[kept] = crates
        batch.regions[kept] = cog
        batch.slots[kept] = slot
        kept += u64(graph.known[slot] & cog == NONE)
    return kept


@helper
def _swept(region: Word, free: Word) -> Word:
    """Return the bitmask `region` after one round of a flood fill over the `free` squares.

    The round grows it by one step in each of the four directions, one direction after another. That
    can turn a corner, so it gets further than growing in all four directions at once.
    """
    for direction in range(4):
        region |= shift(None, region, direction) & free
    return region


@helper
def _flood_regions(batch: Batch, floor: Word, kept: int) -> None:
    """Find all the squares that the cog can walk to, in the first `kept` positions of `batch`.

    The results go in `batch.regions`. The flood fills advance in turns, so that the processor need
    not predict when each one ends.
    """
    for pull in range(kept):
        batch.growing[pull] = pull
    growing = kept
    while growing:
        still_growing = NONE
        for entry in range(growing):
            pull = batch.growing[entry]
            free = floor ^ batch.crates[pull]
            nearly = _swept(_swept(batch.regions[pull], free), free)
            region = _swept(nearly, free)
            batch.regions[pull] = region
            batch.growing[still_growing] = pull
            still_growing += u64(region != nearly)
        growing = still_growing


@helper
def _add_new(graph: Graph, batch: Batch, kept: int, size: int, pushes: int) -> int:
    """Add the new positions in `batch` to `graph`, and return the graph's new size.

    `kept` is the number of positions in the batch, and `size` is the number already in the graph.
    `pushes` is recorded for each new position as the number of pushes needed to solve it.
    """
    position = u64(size)
    for pull in range(kept):
        slot = batch.slots[pull]
        region = batch.regions[pull]
        known = graph.known[slot]
        graph.known[slot] = known | region
        graph.crates[position] = batch.crates[pull]
        graph.regions[position] = region
        graph.pushes[position] = pushes
        graph.parents[position] = batch.parents[pull]
        graph.slots[position] = slot
        position += u64(known & region == NONE)
    return i64(position)


@helper
def _add_solved(graph: Graph, floor: Word, marks: Word) -> int:
    """Put the solved positions at the start of `graph`, and return how many there are.

    With a crate on each goal in `marks`, the floor may be cut into separate areas. There is one
    solved position for each area that the cog could be in.
    """
    slot = rank(marks, graph.ranks)
    rest = floor ^ marks
    graph.known[slot] = rest
    size = 0
    while rest:
        graph.crates[size] = marks
        graph.regions[size] = flood(None, lowest(rest), rest)
        graph.pushes[size] = 0
        graph.slots[size] = slot
        rest ^= graph.regions[size]
        size += 1
    return size


@helper
def build(graph: Graph, batch: Batch, floor: Word, marks: Word, most: int) -> int:
    """Fill `graph` with every position from which a room can be solved, and return the count.

    The room is given by its `floor` and its goal squares, `marks`. A count over `most` means that
    the search gave up, and that the graph is incomplete.
    """
    fill_ranks(live_squares(floor, marks), LEAGUE_CRATES, graph.ranks)
    size = _add_solved(graph, floor, marks)
    done = 0
    layer_end = 0
    pushes = 0
    while done < size <= most:
        if done == layer_end:
            layer_end = size
            pushes += 1
        last = min(done + _BATCH, layer_end)
        listed = _list_pulls(graph, batch, floor, done, last)
        kept = _keep_unknown(graph, batch, listed)
        _flood_regions(batch, floor, kept)
        size = _add_new(graph, batch, kept, size, pushes)
        done = last
    for position in range(u64(size)):
        graph.known[graph.slots[position]] = NONE
    # The size counts as work, so it stops at the parent that passed `most`, whatever the batch.
    while size > most and graph.parents[size - 1] > graph.parents[most]:
        size -= 1
    return size


@helper
def prepare_searches(graph: Graph, floor: Word, marks: Word, size: int) -> None:
    """Add two lookup tables to `graph`, which already holds all of a room's winnable positions.

    One table gives a position's index in the graph. The other gives the pushes that a lone crate
    needs from each square to each goal in `marks`. `size` is the number of positions. Call
    `end_searches` to clear the first table before using the graph for another room.
    """
    _fill_alone(graph, floor, marks)
    for position in range(u64(size)):
        slot = graph.slots[position]
        graph.others[position] = graph.firsts[slot]
        graph.firsts[slot] = position


@helper
def end_searches(graph: Graph, size: int) -> None:
    """Clear the lookup table that finds positions in `graph`, so it can be reused for a new room.

    `size` is the number of positions that the graph holds.
    """
    for position in range(u64(size)):
        graph.firsts[graph.slots[position]] = -1


@helper
def find(graph: Graph, crates: Word, cog: Word) -> int:
    """Return the index of a position in `graph`, or -1 if the position cannot be won.

    `crates` and `cog` are bitmasks of where the crates and the cog (the figure on the board) stand.
    The caller must ensure that each crate could reach a goal if it were alone on the board.
    """
    position: int = graph.firsts[rank(crates, graph.ranks)]
    while position >= 0 and not graph.regions[position] & cog:
        position = graph.others[position]
    return position


@helper
def _fill_alone(graph: Graph, floor: Word, marks: Word) -> None:
    """Fill `graph.alone` with the pushes that a lone crate needs from each square to each goal."""
    for entry in range(64 * LEAGUE_CRATES):
        graph.alone[entry] = FAR
    for mark in range(LEAGUE_CRATES):
        graph.alone[LEAGUE_CRATES * NOWHERE + mark] = FAR if marks else 0
        reached = NONE
        frontier = lowest(marks)
        pushes = 0
        while frontier:
            reached |= frontier
            squares = frontier
            further = NONE
            while squares:
                graph.alone[LEAGUE_CRATES * i64(bit_number(squares)) + mark] = pushes
                squares &= squares - ONE
            for direction in range(4):
                further |= shift(None, pullable(None, frontier, floor, floor, direction), direction)
            frontier = further & ~reached
            pushes += 1
        marks &= marks - ONE
