"""These plain searches over `rules` are slow and obviously right. The kernels must match them."""

from collections import deque
from heapq import heappop, heappush

from sokoban_ladder.rules.moves import after_push, legal_pushes, region, step
from sokoban_ladder.rules.room import DIRECTIONS, Position, ascending, is_solved


def backward_layers(room, max_depth=None, max_expansions=None):
    """The specification's search: (crates, region) at each depth, in the order found."""
    roots, rest = [], room.floor & ~room.marks
    while rest:
        roots.append((room.marks, region(room, Position(room.marks, ascending(rest)[0]))))
        rest &= ~roots[-1][1]
    layers, seen, expanded = [roots], set(roots), 0
    while layers[-1] and len(layers) - 1 != max_depth:
        layers.append([])
        for crates, reachable in layers[-2]:
            if expanded == max_expansions:
                break
            expanded += 1
            for crate in ascending(crates):
                for direction in DIRECTIONS:
                    landing, cog = (crate + steps * room.offsets[direction] for steps in (1, 2))
                    if reachable >> landing & 1 and (room.floor & ~crates) >> cog & 1:
                        pulled = crates ^ 1 << crate ^ 1 << landing
                        found = pulled, region(room, Position(pulled, cog))
                        if found not in seen:
                            seen.add(found)
                            layers[-1].append(found)
    return [layer for layer in layers if layer]


def _distance(room, start, successors, key):
    queue, seen = deque([(start, 0)]), {key(start)}
    while queue:
        position, distance = queue.popleft()
        if is_solved(room, position):
            return distance
        for after in successors(position):
            if key(after) not in seen:
                seen.add(key(after))
                queue.append((after, distance + 1))
    return None


def plain_fewest_pushes(room, start):
    return _distance(
        room,
        start,
        lambda position: [after_push(room, position, it) for it in legal_pushes(room, position)],
        lambda position: (position.crates, region(room, position)),
    )


def plain_fewest_moves(room, start):
    return _distance(
        room, start, lambda position: [step(room, position, it) for it in DIRECTIONS], lambda it: it
    )


def plain_moves_of_fewest_pushes(room, start):
    """Dijkstra's search, by pushes and then by moves."""
    queue, settled = [(0, 0, start)], set()
    while True:
        pushes, moves, position = heappop(queue)
        if is_solved(room, position):
            return moves
        if position not in settled:
            settled.add(position)
            for after in (step(room, position, it) for it in DIRECTIONS):
                heappush(queue, (pushes + (after.crates != position.crates), moves + 1, after))


def solves(room, position, solution):
    """Whether LURD text wins, with a capital for every push and no blocked move."""
    for letter in solution:
        before, position = position, step(room, position, letter.upper())
        if position == before or letter.isupper() != (position.crates != before.crates):
            return False
    return is_solved(room, position)
