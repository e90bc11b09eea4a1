"""This module holds the league's two baselines, `nudger` and `pusher`.

Each makes exactly the pushes that the league's own does, so the order of ties must not change.
"""

from collections.abc import Sequence
from functools import lru_cache
from heapq import heappop, heappush
from itertools import count

from sokoban_ladder.game.macros import push_entries
from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.plan import MAX_ACTIONS, SOLUTION_MOVES, Plan, PushAction, WaitAction
from sokoban_ladder.rules.deadlock import find_deadlock
from sokoban_ladder.rules.moves import Push, after_push, legal_pushes, region
from sokoban_ladder.rules.room import Cells, Position, Room, ascending, read_board

PUSHER_EXPANSIONS = 8


def nudger(observation: Observation) -> Plan:
    """Return a plan of the one push that brings the crates nearest to the goal squares.

    A push into a known deadlock is chosen only if there is no other.
    """
    room, start = read_board(observation["board"])
    pushes = legal_pushes(room, start)
    safe = [push for push in pushes if not find_deadlock(room, after_push(room, start, push))]
    return plan_of(observation, _greediest(room, start, safe or pushes))


def pusher(observation: Observation) -> Plan:
    """Return one turn's plan of pushes, as chosen by a short best-first search.

    If the search finds no better position, the plan is the one push that leaves the crates nearest
    to the goal squares.
    """
    room, start = read_board(observation["board"])
    line = _search(room, start) or _greediest(room, start, legal_pushes(room, start))
    return plan_of(observation, line)


def plan_of(observation: Observation, line: Sequence[Push]) -> Plan:
    """Return a one-turn plan that makes the pushes in `line`, in order, on the observed board.

    The plan stops once it has used all the moves that a turn allows. If `line` is empty, the plan
    is to wait.
    """
    room, start = read_board(observation["board"])
    actions: list[PushAction] = []
    moves_left = observation["world"].get("moves_per_turn", SOLUTION_MOVES)
    for action, moves in push_entries(room, start, line[:MAX_ACTIONS]):
        actions.append(action)
        moves_left -= moves
        if moves_left <= 0:
            break
    return Plan(actions=tuple(actions) or (WaitAction(),))


@lru_cache(maxsize=16)  # on a level that it cannot solve, `pusher` comes back to the same boards
def _search(room: Room, start: Position) -> tuple[Push, ...]:
    """Return the pushes to the most promising position that a short best-first search finds.

    There are none if no position looks better than the start. A position is tested for deadlock
    only when it is about to be expanded or chosen, since most never are.
    """
    best_line: tuple[Push, ...] = ()
    best_estimate = _estimate(start.crates, room.marks, room.width)
    arrival_order = count()  # of two equal positions, the earlier is expanded first
    frontier = [(best_estimate, next(arrival_order), start, best_line)]
    seen_by_crates = {start.crates: [start]}
    expansions = 0
    while frontier and expansions < PUSHER_EXPANSIONS:
        _, _, position, line = heappop(frontier)
        if line and find_deadlock(room, position):
            continue
        expansions += 1
        for push in legal_pushes(room, position):
            if room.dead_squares >> push.landing(room) & 1:
                continue
            after = after_push(room, position, push)
            # Two positions with the same crates count as one if the player can walk between them.
            seen = seen_by_crates.setdefault(after.crates, [])
            if after in seen or any(region(room, other) >> after.cog & 1 for other in seen):
                continue
            seen.append(after)
            estimate = _estimate(after.crates, room.marks, room.width)
            longer_line = (*line, push)
            if estimate == 0:
                return longer_line
            if estimate < best_estimate and not find_deadlock(room, after):
                best_estimate = estimate
                best_line = longer_line
            priority = len(longer_line) + estimate
            heappush(frontier, (priority, next(arrival_order), after, longer_line))
    return best_line


def _greediest(room: Room, start: Position, pushes: list[Push]) -> list[Push]:
    """Return a list of the one push in `pushes` that leaves the crates nearest to the goals.

    The list is empty if `pushes` is empty.
    """

    def estimate_after(push: Push) -> int:
        return _estimate(after_push(room, start, push).crates, room.marks, room.width)

    return [min(pushes, key=estimate_after)] if pushes else []


@lru_cache(maxsize=1024)
def _estimate(crates: Cells, marks: Cells, width: int) -> int:
    """Estimate how many pushes it takes to get `crates` onto the goal squares `marks`.

    Crates are matched to goals, the closest first, and their Manhattan distances are added. Walls
    are ignored. `crates` and `marks` are bitmasks of the cells on a board `width` columns wide.
    """
    loose_crates = crates & ~marks  # a parked crate is matched with its own square
    free_marks = marks & ~crates
    pairs: list[tuple[int, Cells, Cells]] = []
    for crate in ascending(loose_crates):
        pairs += _distances(crate, marks, width)
    pairs.sort()
    total = 0
    for distance, crate_bit, mark_bit in pairs:
        if loose_crates & crate_bit and free_marks & mark_bit:
            total += distance
            loose_crates ^= crate_bit
            free_marks ^= mark_bit
            if not loose_crates:
                break
    return total


@lru_cache(maxsize=256)
def _distances(crate: int, marks: Cells, width: int) -> list[tuple[int, Cells, Cells]]:
    """Return the Manhattan distance from the cell `crate` to each goal square in `marks`.

    Each item is `(distance, 1 << crate, 1 << goal)`. Cells are numbered row by row on a board
    `width` columns wide, and `marks` is a bitmask of them.
    """
    y, x = divmod(crate, width)
    return [
        (abs(x - mark % width) + abs(y - mark // width), 1 << crate, 1 << mark)
        for mark in ascending(marks)
    ]
