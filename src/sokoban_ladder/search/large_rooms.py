"""This module decides positions in rooms that are too large for a table, or says that it cannot.

Idea: most positions that people bring fall to a quick A* search (`astar.py`). Those that do not are
often lost, which A* is slow to prove, since it must try every way to move the crates that are not
stuck. So next, a few crates that stand close together are searched with the others taken away. Only
if no such group is stuck does the whole search run.

Why it is right: other crates only get in the way, so if a group cannot be parked alone, the
position is lost. Every limit is a count of positions, and an answer depends on its room and
position alone. So it is the same on every machine, whatever the caches hold.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from heapq import nsmallest
from itertools import combinations

from cachetools import LRUCache, cached

from sokoban_ladder.common.errors import UndecidedError
from sokoban_ladder.common.files import MB
from sokoban_ladder.rules.deadlock import frozen_crates
from sokoban_ladder.rules.moves import Push, after_push, legal_pushes, moves_of_pushes, region
from sokoban_ladder.rules.room import Cells, Position, Room, ascending, cell_set, check_position
from sokoban_ladder.search.astar import SearchResult, Status, position_limit, search
from sokoban_ladder.search.maze import MOST_MATCHED, Maze, maze_of

_QUICK_SHARE = 200  # a quick search gets this part of the positions of a whole one
_GROUPS_SHARE = 8  # and all the searches of groups together get this part
_OVERHEAD = 40  # what starting any search costs, in positions
_NEIGHBOURS = 7  # a crate is grouped with some of the crates that are nearest to it
_LARGEST_GROUP = 4
_MAZE_BYTES = 128 * MB
_PUSHES_KEPT = 200_000  # in each cache of outcomes
_SECONDS_BETWEEN_CHECKS = 0.05

# A whole search takes up to 300 MB, so only a few run at once.
_whole_searches = threading.Semaphore(2)


class LargeRoomSolver:
    """A `LargeRoomSolver` is the `Solver` (`any_size.py`) of a room too large for a table."""

    def __init__(self, room: Room, quick: bool = False) -> None:
        self.room = room
        self._is_quick = quick  # whether it tries only the quick search
        self.work = 0

    def pushes_left(self, position: Position) -> int | None:
        """Return the fewest pushes that solve a position, or None if it cannot be won."""
        pushes = self._solution(position)
        return None if pushes is None else len(pushes)

    def winning_line(self, position: Position) -> str | None:
        """Return a solution in the fewest pushes, or None if no solution exists.

        Its walks are short, but another solution with as few pushes may take fewer moves.
        """
        pushes = self._solution(position)
        return None if pushes is None else moves_of_pushes(self.room, position, pushes)

    def fewest_moves(self, position: Position) -> str | None:
        """Return a solution in the fewest moves, or None if no solution exists."""
        # The search by pushes is much the quicker to prove a loss.
        if self._outcome(position, whole=False).status is Status.LOST:
            return None
        outcome = _search_whole(self.room, position, counts_walks=True)
        pushes = _proved(outcome, unit="moves")
        return None if pushes is None else moves_of_pushes(self.room, position, pushes)

    def best_pushes(self, position: Position) -> list[Push]:
        """Return the pushes that are proved to begin a solution in the fewest pushes.

        Each is proved by a quick search, so a hard position may have more of them.
        """
        room = self.room
        solution = self._solution(position)
        if not solution:
            return []
        best = []
        work_limit = self.work + position_limit(room) // _GROUPS_SHARE
        for push in legal_pushes(room, position):
            if push == solution[0]:
                best.append(push)
            elif self.work < work_limit:
                after = after_push(room, position, push)
                outcome = search(_maze(room), after, _quick_limit(room), longest=len(solution) - 1)
                self.work += _OVERHEAD + outcome.positions
                if outcome.status is Status.SOLVED:
                    best.append(push)
        return best

    def stuck_crates(self, position: Position, pushed: int) -> Cells:
        """Return a few crates of a lost position that could not be parked even without the others.

        A group with the crate on the cell `pushed` is preferred. It is all the crates if no smaller
        group is proved stuck.
        """
        room = self.room
        if stuck := _stuck_group(room, position, preferred=pushed)[0]:
            return stuck
        # Crates may also be stuck far apart, as along one wall. Drop each that is not needed.
        stuck = position.crates
        work_left = position_limit(room) // _GROUPS_SHARE
        for crate in ascending(position.crates & ~(1 << pushed)):
            others = stuck ^ (1 << crate)
            outcome = search(_maze(room), Position(others, position.cog), _quick_limit(room))
            if outcome.status is Status.LOST:
                stuck = others
            work_left -= outcome.positions
            if work_left < 0:
                break
        return stuck

    def _solution(self, position: Position) -> tuple[Push, ...] | None:
        """Return the pushes of a shortest solution, or None if the position is lost."""
        return _proved(self._outcome(position, whole=True), unit="pushes")

    def _outcome(self, position: Position, whole: bool) -> SearchResult:
        """Return the outcome of the first search that decides a position, or else of the last.

        Without `whole`, the search that may take seconds is not tried.
        """
        room = self.room
        check_position(room, position, crates=room.marks.bit_count())
        outcome = _search_quickly(room, position)
        self.work += _OVERHEAD + outcome.positions
        if outcome.is_decided or self._is_quick:
            return outcome
        # Walking changes nothing, so the slow searches are shared by all squares of the region.
        reachable = region(room, position)
        position = Position(position.crates, cog=(reachable & -reachable).bit_length() - 1)
        room, position = _with_frozen_as_walls(room, position)
        outcome = _search_groups(room, position)
        self.work += outcome.positions
        if outcome.is_decided or not whole:
            return outcome
        outcome = _search_whole(room, position, counts_walks=False)
        self.work += outcome.positions
        return outcome


def _proved(outcome: SearchResult, unit: str) -> tuple[Push, ...] | None:
    """Return a search's solution, or None if there is none. Raise UndecidedError if it gave up."""
    if not outcome.is_decided:
        raise UndecidedError(outcome.at_least, unit)
    return outcome.pushes if outcome.status is Status.SOLVED else None


def _quick_limit(room: Room) -> int:
    """Return how many positions a quick search may look at."""
    return position_limit(room) // _QUICK_SHARE + 1


def _maze_bytes(maze: Maze) -> int:
    return max(50_000, sum(array.nbytes for array in maze))  # so that few tiny rooms are kept


def _outcome_size(outcome: SearchResult) -> int:
    return min(_PUSHES_KEPT, 20 + len(outcome.pushes))


# With a `condition`, a thread waits for another that is already working on the same question.
@cached(LRUCache(_MAZE_BYTES, _maze_bytes), condition=threading.Condition())
def _maze(room: Room) -> Maze:
    return maze_of(room)


@cached(LRUCache(_PUSHES_KEPT, _outcome_size), condition=threading.Condition())
def _search_quickly(room: Room, position: Position) -> SearchResult:
    return search(_maze(room), position, _quick_limit(room))


@cached(LRUCache(_PUSHES_KEPT, _outcome_size), condition=threading.Condition())
def _search_groups(room: Room, position: Position) -> SearchResult:
    """Return an outcome that is lost if a small group of crates is stuck, and else undecided."""
    stuck, work = _stuck_group(room, position)
    return SearchResult(Status.LOST if stuck else Status.UNDECIDED, at_least=0, positions=work)


@cached(LRUCache(_PUSHES_KEPT, _outcome_size), condition=threading.Condition())
def _search_whole(room: Room, position: Position, counts_walks: bool) -> SearchResult:
    from sokoban_ladder.common.blocking import heed_ctrl_c  # loads asyncio

    with _turn_for_whole_search():
        return search(
            _maze(room),
            position,
            position_limit(room),
            counts_walks=counts_walks,
            between_slices=heed_ctrl_c,
        )


@contextmanager
def _turn_for_whole_search() -> Iterator[None]:
    """Wait until this thread may run a whole search. Ctrl-C ends the wait."""
    from sokoban_ladder.common.blocking import heed_ctrl_c

    while not _whole_searches.acquire(timeout=_SECONDS_BETWEEN_CHECKS):
        heed_ctrl_c()
    try:
        yield
    finally:
        _whole_searches.release()


def forget() -> None:
    """Empty this module's caches."""
    for function in (_maze, _search_quickly, _search_groups, _search_whole):
        function.cache_clear()


def _with_frozen_as_walls(room: Room, position: Position) -> tuple[Room, Position]:
    """Return the same puzzle with a wall in place of each parked crate that can never move.

    The estimate then knows that other crates must go round those, or that they cannot.
    """
    frozen = frozen_crates(room, position.crates & room.marks)
    if not frozen:
        return room, position
    walled = Room(room.walls | frozen, room.marks ^ frozen, room.width, room.height)
    return walled, Position(position.crates ^ frozen, position.cog)


def _stuck_group(room: Room, position: Position, preferred: int = 0) -> tuple[Cells, int]:
    """Return a small group of crates that cannot be parked even alone, and the positions searched.

    The group is 0 if none is found. Groups with the crate on the cell `preferred` are tried first.
    """
    work = 0
    for group in _groups(room, position.crates, preferred):
        if work > position_limit(room) // _GROUPS_SHARE:
            break
        outcome = search(_maze(room), Position(group, position.cog), _quick_limit(room))
        work += _OVERHEAD + outcome.positions
        if outcome.status is Status.LOST:
            return group, work
    return 0, work


def _groups(room: Room, crates: Cells, preferred: int) -> Iterator[Cells]:
    """Yield small groups of crates that stand near each other, the smallest and tightest first.

    Each has an unparked crate, and none is all the crates.
    """
    if crates.bit_count() > MOST_MATCHED:
        return  # finding each crate's neighbours would take too long
    squares = {crate: room.xy(crate) for crate in ascending(crates)}

    def gap(first: int, second: int) -> int:
        (x, y), (other_x, other_y) = squares[first], squares[second]
        return abs(x - other_x) + abs(y - other_y)

    def rank(group: frozenset[int]) -> tuple[bool, int, list[int]]:
        spread = sum(gap(first, second) for first, second in combinations(group, 2))
        return preferred not in group, spread, sorted(group)

    nearest = {
        crate: nsmallest(_NEIGHBOURS + 1, squares, key=partial(gap, crate))[1:]
        for crate in ascending(crates & ~room.marks)
    }
    for size in range(1, min(_LARGEST_GROUP, len(squares) - 1) + 1):
        groups = {
            frozenset((crate, *others))
            for crate, neighbours in nearest.items()
            for others in combinations(neighbours, size - 1)
        }
        yield from map(cell_set, sorted(groups, key=rank))
