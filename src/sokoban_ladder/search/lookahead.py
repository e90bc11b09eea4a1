"""A tight room's whole table as a graph, with each position's distance and depth.

The distance is the cheapest way to match crates to marks, were each crate alone and the cog
anywhere. The depth is the fewest pushes to a winnable position of smaller distance.
"""

from typing import NamedTuple

import numpy as np

from sokoban_ladder.rules.board import LEAGUE_CRATES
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
    pushable,
    shift,
    u64,
)

FAR = 255  # the distance of a crate that can reach no mark
_MOST_PULLS = 4 * LEAGUE_CRATES
_NOWHERE = 64  # the square of each crate short of four, which matches a mark that is not there


class Graph(NamedTuple):
    """A room's winnable positions, nearest to solved first, and the pulls that join them."""

    crates: Array
    regions: Array
    pushes: Array
    distances: Array
    depths: Array
    firsts: Array  # by the rank of some crates, a position that has them, or -1
    others: Array  # the next position with the same crates
    pull_starts: Array
    pulls: Array
    ranks: Array
    alone: Array  # by square and mark, the pushes of a lone crate
    nearest: Array
    queue: Array
    order: Array
    seen: Array

    @classmethod
    def empty(cls, placements: int, positions: int) -> "Graph":
        """With room for so many sets of crates, and so many positions."""
        return cls(
            crates=np.zeros(positions, np.uint64),
            regions=np.zeros(positions, np.uint64),
            pushes=np.zeros(positions, np.int32),
            distances=np.zeros(positions, np.int32),
            depths=np.zeros(positions, np.int32),
            firsts=np.full(placements, -1, np.int32),
            others=np.zeros(positions, np.int32),
            pull_starts=np.zeros(positions + 1, np.int32),
            pulls=np.zeros(_MOST_PULLS * positions, np.int32),
            ranks=np.zeros(RANKS, np.int64),
            alone=np.zeros((_NOWHERE + 1) * LEAGUE_CRATES, np.int32),
            nearest=np.zeros(positions, np.int32),
            queue=np.zeros(LEAGUE_CRATES * positions, np.int32),
            order=np.zeros(positions, np.int32),
            seen=np.zeros(positions, np.uint8),
        )


@helper
def find(graph: Graph, crates: Word, cog: Word) -> int:
    """A position's number, or -1 if it is not winnable. Its crates are on no dead square."""
    at: int = graph.firsts[rank(crates, graph.ranks)]
    while at >= 0 and not graph.regions[at] & cog:
        at = graph.others[at]
    return at


@helper
def _add(graph: Graph, at: int, crates: Word, region: Word, pushes: int) -> None:
    slot = rank(crates, graph.ranks)
    graph.crates[at], graph.regions[at], graph.pushes[at] = crates, region, pushes
    graph.others[at], graph.firsts[slot] = graph.firsts[slot], at


@helper
def live_squares(floor: Word, marks: Word) -> Word:
    return crate_range(None, False, floor, marks, floor)


@helper
def build(graph: Graph, floor: Word, marks: Word, most: int) -> int:
    """Returns how many positions it found. Over `most` says that it gave up."""
    fill_ranks(live_squares(floor, marks), LEAGUE_CRATES, graph.ranks)
    size, pulls, rest = 0, 0, floor ^ marks
    while rest:
        region = flood(None, lowest(rest), rest)
        _add(graph, size, marks, region, 0)
        size, rest = size + 1, rest ^ region
    at = 0
    while at < size and size <= most:
        crates, region = graph.crates[at], graph.regions[at]
        graph.pull_starts[at] = pulls
        for way in range(4):
            pulled = pullable(None, crates, region, floor ^ crates, way)
            while pulled:
                landing = shift(None, lowest(pulled), way)
                before, cog = crates ^ lowest(pulled) ^ landing, shift(None, landing, way)
                other = find(graph, before, cog)
                if other < 0:
                    other, size = size, size + 1
                    _add(
                        graph, other, before, flood(None, cog, floor ^ before), graph.pushes[at] + 1
                    )
                graph.pulls[pulls], pulls = other, pulls + 1
                pulled &= pulled - ONE
        at += 1
    graph.pull_starts[at] = pulls
    return size


@helper
def clear(graph: Graph, size: int) -> None:
    for at in range(size):
        graph.firsts[rank(graph.crates[at], graph.ranks)] = -1


@helper
def _fill_alone(graph: Graph, floor: Word, marks: Word) -> None:
    for entry in range(64 * LEAGUE_CRATES):
        graph.alone[entry] = FAR
    for mark in range(LEAGUE_CRATES):
        graph.alone[LEAGUE_CRATES * _NOWHERE + mark] = FAR if marks else 0
        reached, edge, pushes = NONE, lowest(marks), 0
        while edge:
            reached, squares, further = reached | edge, edge, NONE
            while squares:
                graph.alone[LEAGUE_CRATES * i64(bit_number(squares)) + mark] = pushes
                squares &= squares - ONE
            for way in range(4):
                further |= shift(None, pullable(None, edge, floor, floor, way), way)
            edge, pushes = further & ~reached, pushes + 1
        marks &= marks - ONE


@helper
def _pair(alone: Array, one: int, other: int, mark: int, other_mark: int) -> int:
    """The cheaper way for two crates to take two marks."""
    least: int = min(
        alone[one + mark] + alone[other + other_mark], alone[one + other_mark] + alone[other + mark]
    )
    return least


@helper
def _row(crates: Word) -> int:
    """Where the first crate's row of `alone` starts."""
    return LEAGUE_CRATES * (i64(bit_number(crates)) if crates else _NOWHERE)


@helper
def distance_of(graph: Graph, crates: Word) -> int:
    second = crates & crates - ONE
    third = second & second - ONE
    a, b, c, d = _row(crates), _row(second), _row(third), _row(third & third - ONE)
    alone, least = graph.alone, FAR
    for w, x, y, z in ((0, 1, 2, 3), (0, 2, 1, 3), (0, 3, 1, 2)):
        least = min(least, _pair(alone, a, b, w, x) + _pair(alone, c, d, y, z))
        least = min(least, _pair(alone, a, b, y, z) + _pair(alone, c, d, w, x))
    return least


@helper
def measure(graph: Graph, floor: Word, marks: Word, size: int, deepest: int) -> None:
    """Every distance, and every depth up to `deepest`.

    The distances are taken in rising order. Each one's positions learn how near a smaller one is,
    and then spread backward for those that follow.
    """
    _fill_alone(graph, floor, marks)
    order, queue, nearest = graph.order, graph.queue, graph.nearest
    for distance in range(FAR + 2):
        queue[distance] = 0
    for at in range(size):
        graph.distances[at], nearest[at] = distance_of(graph, graph.crates[at]), deepest
        queue[graph.distances[at] + 1] += 1
    for distance in range(FAR):
        queue[distance + 1] += queue[distance]
    for at in range(size):
        order[queue[graph.distances[at]]] = at
        queue[graph.distances[at]] += 1
    done = 0
    while done < size:
        distance, head, tail = graph.distances[order[done]], 0, 0
        while done < size and graph.distances[order[done]] == distance:
            at = order[done]
            graph.depths[at], nearest[at], queue[tail] = nearest[at], 0, at
            done, tail = done + 1, tail + 1
        while head < tail:
            at, head = queue[head], head + 1
            for pull in range(graph.pull_starts[at], graph.pull_starts[at + 1]):
                before = graph.pulls[pull]
                if nearest[before] > nearest[at] + 1 and graph.distances[before] > distance:
                    nearest[before], queue[tail], tail = nearest[at] + 1, before, tail + 1


@helper
def _place(crates: Word, crate: Word) -> int:
    """A crate's number, in reading order."""
    number, earlier = 0, crates & crate - ONE
    while earlier:
        number, earlier = number + 1, earlier & earlier - ONE
    return number


@helper
def parks_one_at_a_time(graph: Graph, marks: Word, live: Word, start: int) -> bool:
    """Whether it can be solved by turning to another crate only once the last is on a mark."""
    queue, seen, head, tail, is_solved = graph.queue, graph.seen, 0, 0, False
    for number in range(LEAGUE_CRATES):
        queue[tail], tail = LEAGUE_CRATES * start + number, tail + 1
    seen[start] = 15
    while head < tail and not is_solved:
        at, number = queue[head] // LEAGUE_CRATES, queue[head] % LEAGUE_CRATES
        crates, head = graph.crates[at], head + 1
        later = crates
        for _ in range(number):
            later &= later - ONE
        crate = lowest(later)
        for way in range(4):
            if pushable(None, crate, graph.regions[at], live & ~crates, way):
                landing = shift(None, crate, way)
                after = find(graph, crates ^ crate ^ landing, crate)
                if after >= 0:
                    is_solved |= graph.pushes[after] == 0
                    free = 15 if landing & marks else 1 << _place(graph.crates[after], landing)
                    for number in range(LEAGUE_CRATES):
                        if (free & ~seen[after]) >> number & 1:
                            queue[tail], tail = LEAGUE_CRATES * after + number, tail + 1
                    seen[after] |= free
    for entry in range(tail):
        seen[queue[entry] // LEAGUE_CRATES] = 0
    return is_solved


@helper
def _is_frozen(floor: Word, marks: Word, crates: Word) -> bool:
    """The game's test for a 2 × 2 block. Beyond the word's edge all is wall."""
    free, loose = floor ^ crates, crates & ~marks
    for down in range(2):
        for across in range(2, 4):
            beside = shift(None, free, across)
            if loose & ~(beside | shift(None, free | beside, down)):
                return True
    return False


@helper
def _is_deadlock(floor: Word, marks: Word, crates: Word, cog: Word) -> bool:
    """As the game sees one, but for dead squares: a frozen block, or no push left."""
    region, pushes = flood(None, cog, floor ^ crates), NONE
    for way in range(4):
        pushes |= pushable(None, crates, region, floor ^ crates, way)
    return crates != marks and (not pushes or _is_frozen(floor, marks, crates))


@helper
def mixed(number: Word) -> Word:
    """SplitMix64's step: the next of a line of random words."""
    number = u64(number + u64(0x9E3779B97F4A7C15))
    number = u64((number ^ number >> u64(30)) * u64(0xBF58476D1CE4E5B9))
    number = u64((number ^ number >> u64(27)) * u64(0x94D049BB133111EB))
    return number ^ number >> u64(31)


@helper
def greed_solves(
    graph: Graph, floor: Word, marks: Word, live: Word, start: int, style: int
) -> bool:
    """Whether the best-looking push that leads somewhere new, again and again, solves it.

    The `style` says whether the game's deadlocks are seen, and how a tie is broken.
    """
    path, length, at, chance = graph.queue, 0, start, u64(style)
    while at >= 0 and graph.pushes[at]:
        path[length], length, graph.seen[at] = at, length + 1, 1
        crates, region, least, at = graph.crates[at], graph.regions[at], 1 << 30, -1
        for way in range(4):
            pushed = pushable(None, crates, region, live & ~crates, way)
            while pushed:
                crate, pushed, chance = lowest(pushed), pushed & pushed - ONE, mixed(chance)
                moved = crates ^ crate ^ shift(None, crate, way)
                after = find(graph, moved, crate)
                if (after >= 0 and graph.seen[after]) or (
                    style & 1 and after < 0 and _is_deadlock(floor, marks, moved, crate)
                ):
                    continue
                in_order = 4 * _place(crates, crate) + way
                tie = (
                    in_order
                    if style < 2
                    else 15 - in_order
                    if style < 4
                    else i64(chance & u64(255))
                )
                look = distance_of(graph, moved) << 8 | tie
                if look < least:
                    least, at = look, after
    for step in range(length):
        graph.seen[path[step]] = 0
    return at >= 0
