"""The league's two baselines, push for push."""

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
    """One push, with no lookahead."""
    room, start = read_board(observation["board"])
    pushes = legal_pushes(room, start)
    unflagged = [push for push in pushes if not find_deadlock(room, after_push(room, start, push))]
    return plan_of(observation, _greediest(room, start, unflagged or pushes))


def pusher(observation: Observation) -> Plan:
    """A short best-first search over pushes."""
    room, start = read_board(observation["board"])
    line = _search(room, start) or _greediest(room, start, legal_pushes(room, start))
    return plan_of(observation, line)


def plan_of(observation: Observation, line: Sequence[Push]) -> Plan:
    """An entry for each push until the turn is full, or a wait if there is none."""
    entries: list[PushAction] = []
    moves_left = observation["world"].get("moves_per_turn", SOLUTION_MOVES)
    for entry, moves in push_entries(*read_board(observation["board"]), line[:MAX_ACTIONS]):
        entries.append(entry)
        if (moves_left := moves_left - moves) <= 0:
            break
    return Plan(actions=tuple(entries) or (WaitAction(),))


@lru_cache(maxsize=16)  # on a level that it cannot solve, it comes back to the same boards
def _search(room: Room, start: Position) -> tuple[Push, ...]:
    """A flagged position is dropped only when it would matter, since most never do."""
    goal: tuple[Push, ...] = ()
    least = _estimate(start.crates, room.marks, room.width)
    ages, expansions = count(), 0
    frontier = [(least, next(ages), start, goal)]
    seen = {start.crates: [start]}
    while frontier and expansions < PUSHER_EXPANSIONS:
        _, _, position, line = heappop(frontier)
        if line and find_deadlock(room, position):
            continue
        expansions += 1
        for push in legal_pushes(room, position):
            if room.dead_squares >> push.landing(room) & 1:
                continue
            after = after_push(room, position, push)
            alike = seen.setdefault(after.crates, [])
            if after in alike or any(region(room, it) >> after.cog & 1 for it in alike):
                continue
            alike.append(after)
            estimate, longer = _estimate(after.crates, room.marks, room.width), (*line, push)
            if estimate == 0:
                return longer
            if estimate < least and not find_deadlock(room, after):
                least, goal = estimate, longer
            heappush(frontier, (len(longer) + estimate, next(ages), after, longer))
    return goal


def _greediest(room: Room, start: Position, pushes: list[Push]) -> list[Push]:
    def estimate_after(push: Push) -> int:
        return _estimate(after_push(room, start, push).crates, room.marks, room.width)

    return [min(pushes, key=estimate_after)] if pushes else []


@lru_cache(maxsize=1024)
def _estimate(crates: Cells, marks: Cells, width: int) -> int:
    """Match crates to marked squares, the nearest pair first, and add the distances."""
    total = 0
    pairs: list[tuple[int, Cells, Cells]] = []
    for crate in ascending(crates & ~marks):  # a parked crate is matched with its own square
        pairs += _distances(crate, marks, width)
    pairs.sort()
    crates, marks = crates & ~marks, marks & ~crates
    for distance, crate, mark in pairs:
        if crates & crate and marks & mark:
            total, crates, marks = total + distance, crates ^ crate, marks ^ mark
            if not crates:
                break
    return total


@lru_cache(maxsize=256)
def _distances(crate: int, marks: Cells, width: int) -> list[tuple[int, Cells, Cells]]:
    y, x = divmod(crate, width)
    return [
        (abs(x - it % width) + abs(y - it // width), 1 << crate, 1 << it) for it in ascending(marks)
    ]
