"""This module solves the levels of a collection on all cores, and gives the results in order.

A room is light if it is within the solver's limits and no harder to search than the league's rooms.
Any other is heavy. A light room may take as little as 0.1 ms, much of it in Python, where threads
would only wait for each other. So a long file's light rooms go in batches to worker processes. A
heavy room spends its time in kernels, which threads can run side by side, but it may take hundreds
of megabytes. So each gets a thread of this process, once there is a core and enough memory for it.

One thread always has the earliest unsolved level, so that results keep coming. The others take the
heaviest rooms first, so that the last search does not run on alone while the other cores are idle.
"""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, tee
from math import comb
from operator import attrgetter
from typing import NamedTuple, TypeAlias, TypeGuard

from sokoban_ladder.common.blocking import Worker
from sokoban_ladder.common.errors import InputError, UndecidedError
from sokoban_ladder.common.files import MB
from sokoban_ladder.common.parallel import CAN_FORK, cores, map_in_order, wait_for_any
from sokoban_ladder.levels.level_files import Drawn, Faulty
from sokoban_ladder.rules.room import LEAGUE_CRATES, Position, Room
from sokoban_ladder.rules.solver_limits import SEARCH_FLOOR, can_search
from sokoban_ladder.search.any_size import are_moves_fewest, optimal_solution
from sokoban_ladder.search.solver import SEARCHES, pushes_in

_LIGHT_PLACEMENTS = comb(SEARCH_FLOOR, LEAGUE_CRATES)  # the most in any of the league's rooms
_BATCH = 100  # levels that go to a worker process together
# Fewer levels are solved before worker processes would have paid for their start.
_WORTH_PROCESSES = 250 if CAN_FORK else 10_000
_MOST_PROCESSES = 8  # each takes up to 40 MB, and one reader can seldom keep more of them busy
_MOST_WAITING = 1000  # levels that are read ahead of an unsolved one; the bound keeps memory flat

# The heavy rooms that are searched at one time share this much memory.
_MEMORY = 600 * MB
_BYTES_PER_THREAD = 30 * MB
_BYTES_PER_PLACEMENT = 60  # in an open room within the solver's limits
_BYTES_PAST_LIMITS = 300 * MB  # for a search that gives up


class LevelResult(NamedTuple):
    """A `LevelResult` is what the search found out about one level.

    If the search gave up, `at_least` is a lower bound on the length of any solution. Otherwise
    `at_least` is None, and a `solution` of None means that the level is proved unsolvable.
    """

    level: Drawn
    metric: str  # "pushes" or "moves": what the solution has the fewest of, and the bound counts
    solution: str | None
    at_least: int | None = None

    @property
    def pushes(self) -> int | None:
        return None if self.solution is None else pushes_in(self.solution)

    @property
    def moves(self) -> int | None:
        return None if self.solution is None else len(self.solution)

    @property
    def proves_only_pushes(self) -> bool:
        """Return whether another solution with as few pushes might have fewer moves."""
        return not are_moves_fewest(self.level.room, self.solution or "", self.metric)


_Entry: TypeAlias = Drawn | Faulty
_Result: TypeAlias = LevelResult | Faulty


@contextmanager
def solving(entries: Iterable[_Entry], metric: str) -> Iterator[Iterator[_Result]]:
    """Yield an iterator of each level's outcome, in order. A faulty level is passed on as it is.

    `metric` is "pushes" or "moves". If reading `entries` raises an InputError, the levels before
    it are solved first, and the error is raised at the end of the `with` block.

    Enter the block before starting any thread, because entering may fork this process.
    """
    failures: list[InputError] = []

    def until_failure() -> Iterator[_Entry]:
        try:
            yield from entries
        except InputError as error:
            failures.append(error)

    with closing(_solve_light_rooms(until_failure(), metric)) as partly_solved:
        first = list(islice(partly_solved, 1))  # this starts any worker processes
        yield _solve_heavy_rooms(chain(first, partly_solved), metric)
    if failures:
        raise failures[0]


def _is_light(entry: _Entry) -> TypeGuard[Drawn]:
    """Return whether an entry is a level that is sure to take only a moment, and little memory."""
    if isinstance(entry, Faulty):
        return False
    placements = comb(entry.room.floor.bit_count(), entry.room.marks.bit_count())
    return placements <= _LIGHT_PLACEMENTS and can_search(entry.room)


def _solve_light_rooms(
    entries: Iterator[_Entry], metric: str
) -> Generator[_Result | Drawn, None, None]:
    """Yield the entries in order, with an outcome in place of each level whose room is light."""
    solve = partial(_solve_boards, metric=metric)
    head = list(islice(entries, _WORTH_PROCESSES))
    if len(head) < _WORTH_PROCESSES:
        workers = batch_size = 1
    else:
        workers = min(cores(), _MOST_PROCESSES)
        batch_size = _BATCH
        # Load the kernels for each kind of room once, so that the forks inherit them.
        solve({room.is_ten_by_ten: (room, start) for room, start in _light_boards(head)}.values())
    batches, to_send = tee(_in_batches(chain(head, entries), batch_size))
    with closing(
        map_in_order(solve, map(_light_boards, to_send), workers, fork=CAN_FORK)
    ) as solved:
        for batch, solutions in zip(batches, solved, strict=True):
            for entry in batch:
                yield LevelResult(entry, metric, solutions.pop(0)) if _is_light(entry) else entry


def _in_batches(entries: Iterator[_Entry], size: int) -> Iterator[list[_Entry]]:
    while batch := list(islice(entries, size)):
        yield batch


def _light_boards(entries: list[_Entry]) -> list[tuple[Room, Position]]:
    return [(entry.room, entry.start) for entry in entries if _is_light(entry)]


def _solve_boards(boards: Iterable[tuple[Room, Position]], metric: str) -> list[str | None]:
    return [SEARCHES[metric](room, start) for room, start in boards]


def _solve_heavy_rooms(entries: Iterable[_Result | Drawn], metric: str) -> Iterator[_Result]:
    """Yield the entries in order, with an outcome in place of each level that is left."""
    backlog = _Backlog(metric)
    for entry in entries:
        backlog.add(entry)
        yield from backlog.results(leaving=_MOST_WAITING)
    yield from backlog.results(leaving=0)


@dataclass(eq=False)
class _Search:
    """A `_Search` is the search of one heavy room. It has a future once it has started."""

    level: Drawn
    memory: int  # about the most bytes that it takes
    future: Future[LevelResult] | None = None


class _Backlog:
    """A `_Backlog` holds results and searches in the file's order, and runs the searches."""

    def __init__(self, metric: str) -> None:
        self._metric = metric
        self._entries = deque[_Result | _Search]()
        self._unstarted: list[_Search] = []
        self._running: dict[Future[LevelResult], int] = {}  # the memory of each

    def add(self, entry: _Result | Drawn) -> None:
        if isinstance(entry, Drawn):
            search = _Search(entry, _memory_for(entry.room))
            self._unstarted.append(search)
            self._entries.append(search)
        else:
            self._entries.append(entry)

    def results(self, leaving: int) -> Iterator[_Result]:
        """Yield the results that are ready, and search until at most `leaving` entries are left."""
        while self._entries:
            first = self._entries[0]
            if not isinstance(first, _Search):
                self._entries.popleft()
                yield first
            elif first.future and first.future not in self._running:
                self._entries.popleft()
                yield first.future.result()
            elif len(self._entries) > leaving:
                self._start_searches(first)
                for future in wait_for_any(self._running):
                    del self._running[future]
            else:
                return

    def _start_searches(self, first: _Search) -> None:
        """Start `first` and then the heaviest searches, while there are cores and memory."""
        while self._unstarted and len(self._running) < cores():
            search = max(self._unstarted, key=attrgetter("memory")) if first.future else first
            if self._running and sum(self._running.values()) + search.memory > _MEMORY:
                return
            self._unstarted.remove(search)
            with closing(Worker()) as worker:  # a new thread, so that its arrays are freed after
                search.future = worker.submit(partial(_outcome_of, search.level, self._metric))
            self._running[search.future] = search.memory


def _memory_for(room: Room) -> int:
    """Return about the most bytes that the search of a heavy room takes."""
    if can_search(room):
        return _BYTES_PER_THREAD + _BYTES_PER_PLACEMENT * room.placements
    return _BYTES_PAST_LIMITS


def _outcome_of(level: Drawn, metric: str) -> LevelResult:
    try:
        return LevelResult(level, metric, optimal_solution(level.room, level.start, metric))
    except UndecidedError as error:
        return LevelResult(level, metric, solution=None, at_least=error.at_least)
