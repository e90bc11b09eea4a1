"""These players give whole solutions with little or no lookahead, in plain Python."""

from functools import lru_cache, partial

from sokoban_ladder.analysis.depth import distance
from sokoban_ladder.rules.deadlock import find_deadlock
from sokoban_ladder.rules.moves import after_push, legal_pushes, moves_of_push, region
from sokoban_ladder.rules.room import ascending, is_solved, read_board

far = lru_cache(maxsize=1 << 16)(distance)


def key(room, position):
    return position.crates, region(room, position)


def onward(room, position, crate=None):
    """The pushes that the game does not call a deadlock, each with what follows."""
    for push in legal_pushes(room, position):
        after = after_push(room, position, push)
        if crate in (None, push.crate) and not find_deadlock(room, after):
            yield push, after


def looking(pushes, room, position):
    """It goes to the nearest-looking position within so many pushes, while that is nearer."""
    line = []
    while not is_solved(room, position):
        queue, seen = [(position, ())], {key(room, position)}
        for at, way in queue:
            for push, after in onward(room, at) if len(way) < pushes else ():
                if key(room, after) not in seen:
                    seen.add(key(room, after))
                    queue.append((after, (*way, push)))
        position, way = min(queue, key=lambda pair: far(room, pair[0].crates))
        if not way:
            break
        line += way
    return line


def greedy(room, position):
    """It takes the best-looking push that leads somewhere new."""
    line, seen = [], {key(room, position)}
    for _ in range(200):
        new = [pair for pair in onward(room, position) if key(room, pair[1]) not in seen]
        if is_solved(room, position) or not new:
            break
        push, position = min(new, key=lambda pair: far(room, pair[1].crates))
        seen.add(key(room, position))
        line.append(push)
    return line


def parkings(room, position, crate):
    """Every way to leave this crate on a mark, with no other moved; the quickest first."""
    queue, seen = [(position, crate, ())], {key(room, position)}
    for at, cell, way in queue:
        if way and room.marks >> cell & 1:
            yield at, cell, way
        for push, after in onward(room, at, cell):
            if key(room, after) not in seen:
                seen.add(key(room, after))
                queue.append((after, push.landing(room), (*way, push)))


def quickest_crate(room, position):
    line = []
    while loose := ascending(position.crates & ~room.marks):
        ways = [way for crate in loose if (way := next(parkings(room, position, crate), None))]
        if not ways:
            break
        position, _, way = min(ways, key=lambda found: len(found[2]))
        line += way
    return line


def one_at_a_time(room, position, done=()):
    """It tries every order, and may move a crate that starts on a mark."""
    for crate in (cell for cell in ascending(position.crates) if cell not in done):
        for after, cell, way in parkings(room, position, crate):
            if is_solved(room, after):
                return [*way]
            if rest := one_at_a_time(room, after, (*done, cell)):
                return [*way, *rest]
    return []


LOOKERS = {f"looks {pushes} ahead": partial(looking, pushes) for pushes in (1, 4, 8)}
PLAYERS = LOOKERS | {
    "the quickest crate": quickest_crate,
    "greedy": greedy,
    "one crate at a time": one_at_a_time,
}


def as_agent(player):
    def agent(observation):
        room, position = read_board(observation["board"])
        moves = ""
        for push in player(room, position):
            moves += moves_of_push(room, position, push)
            position = after_push(room, position, push)
        return moves or "{}"

    return agent
