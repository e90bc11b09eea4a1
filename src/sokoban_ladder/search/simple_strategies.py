"""This module tries the simple strategies that must not solve a puzzle which tests lookahead.

Idea: each strategy is played on a table of winnable positions, so a push that leaves the table has
lost. One parks a crate at a time, and the other always takes the push that looks best.

Layout: the table is a `Graph` (`position_graph.py`), after `prepare_searches`.
"""

from sokoban_ladder.rules.room import LEAGUE_CRATES
from sokoban_ladder.search.jit import helper
from sokoban_ladder.search.lookahead import distance_of
from sokoban_ladder.search.position_graph import Graph, find
from sokoban_ladder.search.words import (
    NONE,
    ONE,
    Word,
    count,
    i64,
    is_deadlocked,
    lowest,
    mixed,
    pushable,
    shift,
    u64,
)

_EVERY_CRATE = 0b1111  # a bit for each crate


@helper
def _place(crates: Word, crate: Word) -> int:
    """Return a crate's number among `crates`, counted from 0 in reading order."""
    return count(crates & (crate - ONE))


@helper
def parks_one_at_a_time(graph: Graph, marks: Word, live: Word, start: int) -> bool:
    """Return whether position `start` can be solved by pushing one crate at a time to a goal.

    The player may turn to another crate only when the last one pushed is on a goal. `marks` is the
    goal squares, and `live` is the squares from which a crate can reach one.
    """
    # An item of the queue is a position and the number of the crate to push next. By position,
    # `seen` has a bit for each crate that has been queued.
    queue = graph.queue
    seen = graph.seen
    head = 0
    tail = 0
    is_solved = False
    for number in range(LEAGUE_CRATES):
        queue[tail] = LEAGUE_CRATES * start + number
        tail += 1
    seen[start] = _EVERY_CRATE
    while head < tail and not is_solved:
        position = queue[head] // LEAGUE_CRATES
        number = queue[head] % LEAGUE_CRATES
        crates = graph.crates[position]
        head += 1
        crates_left = crates
        for _ in range(number):
            crates_left &= crates_left - ONE
        crate = lowest(crates_left)
        for direction in range(4):
            if pushable(None, crate, graph.regions[position], live & ~crates, direction):
                landing = shift(None, crate, direction)
                after = find(graph, crates ^ crate ^ landing, crate)
                if after >= 0:
                    is_solved |= graph.pushes[after] == 0
                    if landing & marks:
                        may_move = _EVERY_CRATE
                    else:
                        may_move = 1 << _place(graph.crates[after], landing)
                    for number in range(LEAGUE_CRATES):
                        if (may_move & ~seen[after]) >> number & 1:
                            queue[tail] = LEAGUE_CRATES * after + number
                            tail += 1
                    seen[after] |= may_move
    for entry in range(tail):
        seen[queue[entry] // LEAGUE_CRATES] = 0
    return is_solved


@helper
def greed_solves(
    graph: Graph, floor: Word, marks: Word, live: Word, start: int, style: int
) -> bool:
    """Return whether a greedy strategy solves the position numbered `start` in `graph`.

    The strategy always makes the push that leaves the crates nearest to the goals, and never
    returns to a position. `marks` is the goal squares, and `live` is the squares from which a crate
    can reach one.

    `style` numbers the variants of the strategy. Odd styles also avoid the deadlocks that the game
    detects. Among equally good pushes, styles 0 and 1 take the first, styles 2 and 3 take the last,
    and the others pick at random.
    """
    sees_deadlocks = style & 1
    path = graph.queue
    length = 0
    position = start
    random_word = u64(style)
    while position >= 0 and graph.pushes[position]:
        path[length] = position
        length += 1
        graph.seen[position] = 1
        crates = graph.crates[position]
        region = graph.regions[position]
        best_score = 1 << 30
        position = -1
        for direction in range(4):
            pushed = pushable(None, crates, region, live & ~crates, direction)
            while pushed:
                crate = lowest(pushed)
                pushed &= pushed - ONE
                random_word = mixed(random_word)
                moved = crates ^ crate ^ shift(None, crate, direction)
                after = find(graph, moved, crate)
                if after >= 0 and graph.seen[after]:
                    continue
                # No square counts as dead, since only pushes onto live ones are tried.
                is_lost = after < 0 and moved != marks
                if sees_deadlocks and is_lost and is_deadlocked(floor, marks, NONE, moved, crate):
                    continue
                in_order = 4 * _place(crates, crate) + direction
                if style < 2:
                    tie = in_order
                elif style < 4:
                    tie = 15 - in_order
                else:
                    tie = i64(random_word & u64(255))
                score = distance_of(graph, moved) << 8 | tie
                if score < best_score:
                    best_score = score
                    position = after
    for step in range(length):
        graph.seen[path[step]] = 0
    return position >= 0
