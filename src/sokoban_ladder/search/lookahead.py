"""This module measures how far a player must look ahead from a position of a `Graph`.

Idea: a position's distance is the cheapest way to match crates to marks, were each crate alone and
the cog anywhere. Its depth is the fewest pushes to a winnable position of smaller distance. Few
depths are ever needed, so `depth_of` finds one at a time, by a search forward.

Layout: the positions are those of a `Graph` (`position_graph.py`), after `prepare_searches`.
"""

from sokoban_ladder.rules.room import LEAGUE_CRATES
from sokoban_ladder.search.jit import helper
from sokoban_ladder.search.position_graph import FAR, NOWHERE, Graph, find
from sokoban_ladder.search.words import (
    ONE,
    Array,
    Word,
    bit_number,
    i64,
    lowest,
    pushable,
    shift,
)


@helper
def _pair(alone: Array, row: int, other_row: int, mark: int, other_mark: int) -> int:
    """Return the fewest pushes that bring two crates to two goals, if neither blocks the other.

    Either crate may take either goal. `row` and `other_row` are the crates' offsets in `alone`, and
    `mark` and `other_mark` are the goals' numbers. `alone[row + mark]` is the number of pushes that
    the first crate needs to reach the first goal in an otherwise empty room.
    """
    least: int = min(
        alone[row + mark] + alone[other_row + other_mark],
        alone[row + other_mark] + alone[other_row + mark],
    )
    return least


@helper
def _row(crates: Word) -> int:
    """Return the offset in `Graph.alone` of the row for the first crate in the bitmask `crates`.

    That row holds the pushes that a lone crate needs from the crate's square to each goal.
    """
    return LEAGUE_CRATES * (i64(bit_number(crates)) if crates else NOWHERE)


@helper
def distance_of(graph: Graph, crates: Word) -> int:
    """Return the fewest pushes that would put the crates on goals if none blocked another.

    This is the cheapest of the 24 ways to assign four crates to four goals.
    """
    from_second = crates & (crates - ONE)
    from_third = from_second & (from_second - ONE)
    from_fourth = from_third & (from_third - ONE)
    row_a = _row(crates)
    row_b = _row(from_second)
    row_c = _row(from_third)
    row_d = _row(from_fourth)
    alone = graph.alone
    least = FAR
    for mark_1, mark_2, mark_3, mark_4 in ((0, 1, 2, 3), (0, 2, 1, 3), (0, 3, 1, 2)):
        straight = _pair(alone, row_a, row_b, mark_1, mark_2)
        straight += _pair(alone, row_c, row_d, mark_3, mark_4)
        swapped = _pair(alone, row_a, row_b, mark_3, mark_4)
        swapped += _pair(alone, row_c, row_d, mark_1, mark_2)
        least = min(min(least, straight), swapped)
    return least


@helper
def depth_of(graph: Graph, live: Word, start: int, least: int, deepest: int) -> int:
    """Return the fewest pushes needed to reach a winnable position that looks closer to solved.

    A position looks closer if its crates would need fewer pushes to reach the goals, supposing that
    none blocked another. `graph` holds a room's winnable positions, and `start` is the index of the
    one to start from. `live` is the squares from which a crate can reach a goal.

    The answer is capped at `deepest`. To save time, an answer below `least` may be given as 0.
    """
    distance = distance_of(graph, graph.crates[start])
    # Most positions are shallow, and one best solution is enough to show it.
    position = start
    for _ in range(min(least - 1, graph.pushes[start])):
        position = i64(graph.parents[position])
        if distance_of(graph, graph.crates[position]) < distance:
            return 0

    graph.queue[0] = start
    graph.seen[start] = 1
    head = 0
    tail = 1
    layer_end = 1
    depth = 1
    has_progress = False
    while head < tail and depth < deepest and not has_progress:
        crates = graph.crates[graph.queue[head]]
        region = graph.regions[graph.queue[head]]
        head += 1
        for direction in range(4):
            pushed = pushable(None, crates, region, live & ~crates, direction)
            while pushed:
                crate = lowest(pushed)
                pushed ^= crate
                after = find(graph, crates ^ crate ^ shift(None, crate, direction), crate)
                if after >= 0 and not graph.seen[after]:
                    has_progress |= distance_of(graph, graph.crates[after]) < distance
                    graph.seen[after] = 1
                    graph.queue[tail] = after
                    tail += 1
        if head == layer_end and not has_progress:
            layer_end = tail
            depth += 1
    for entry in range(tail):
        graph.seen[graph.queue[entry]] = 0
    return depth if has_progress else deepest
