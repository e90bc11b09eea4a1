"""This module gives the fewest pushes left from any position in a room.

Idea: a room's table holds every winnable position, so one lookup answers any question, but making
the table is costly. So each position is searched by itself (`forward.py`), until such searches have
cost about as much as the table would. The table is then made (`by_pushes.py`), so no run of
questions costs much over twice the least.

Layout: a table is an `Index`. Tables and single answers are kept in caches that all threads share,
by room and number of crates. The least recently used are dropped first.

Why it is right: both ways are exact, so an answer never depends on which was taken, or on what the
caches hold. A position that a whole table lacks cannot be won.
"""

import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations
from math import comb
from typing import NamedTuple, TypeVar

from cachetools import LRUCache

from sokoban_ladder.common.files import MB
from sokoban_ladder.rules.moves import Push, after_push, legal_pushes
from sokoban_ladder.rules.room import LEAGUE_CRATES, Position, Room, ascending, cell_set
from sokoban_ladder.search.by_pushes import Found, search_backward
from sokoban_ladder.search.encoding import position_words, room_words
from sokoban_ladder.search.forward import LOST, UNDECIDED, search_forward
from sokoban_ladder.search.index import Index, depth_of, depths_after
from sokoban_ladder.search.lines import shortest_line
from sokoban_ladder.search.solver import count_fewest_moves, fewest_pushes
from sokoban_ladder.search.words import Array, Word
from sokoban_ladder.search.workspace import workspace

CACHE_BYTES = 64 * MB
LARGE_CACHE_BYTES = 512 * MB  # more, for tables of over four crates
_BEGUN_BYTES = 8 * MB
_LEAST_BYTES = 50_000  # the least that a table counts for, so that few tiny rooms are kept
_ROOMS_KEPT = 1024
_ANSWERS_KEPT = 4096  # for each room
_SETS_FOR_A_POSITION = 3  # a table covers so many sets of crates for the cost of one position ahead
_OVERHEAD = 300  # what starting any search costs, in positions
_FIRST_TRY = 1500  # the limit of a quick search, in positions
_LARGEST_STUCK_SET = 3  # the most crates that are searched alone to prove a loss

Key = TypeVar("Key")
Cached = TypeVar("Cached")


def _table_bytes(index: Index) -> int:
    """Return the size of the lookup table `index` in bytes, but at least `_LEAST_BYTES`.

    The minimum keeps a cache from collecting a huge number of tiny tables.
    """
    return max(_LEAST_BYTES, sum(array.nbytes for array in index))


_lock = threading.Lock()
# Whole tables, by room and number of crates.
_tables: LRUCache[tuple[Room, int], Index] = LRUCache(CACHE_BYTES - _BEGUN_BYTES, _table_bytes)
_large_tables: LRUCache[tuple[Room, int], Index] = LRUCache(LARGE_CACHE_BYTES, _table_bytes)
# The generator's searches stop at the level's depth, and the room's table goes on from there.
_begun: LRUCache[Room, Found] = LRUCache(_BEGUN_BYTES, lambda begun: 2 * begun.crates.nbytes)


@dataclass
class _Searched:
    """A `_Searched` caches the fewest pushes that solve some positions of one room.

    Each answer came from a search of that position alone. `allowance` is how many more positions
    such searches may visit in this room.
    """

    allowance: int  # the positions that further searches may still cost
    pushes_left: dict[Position, int | None] = field(default_factory=dict)


_searched: LRUCache[tuple[Room, int], _Searched] = LRUCache(_ROOMS_KEPT)


class Tablebase:
    """A `Tablebase` gives the exact fewest pushes that solve any position in one room.

    `crates` is the number of crates in those positions, by default one for each goal square. With
    fewer crates than goals, any of the goals will do.
    """

    work = 0  # a table never gives up, so its questions need no budget

    def __init__(self, room: Room, crates: int | None = None) -> None:
        self.room = room
        self._crates = crates or room.marks.bit_count()
        self._cache = _tables if self._crates <= LEAGUE_CRATES else _large_tables
        with _lock:
            self._index = self._cache.get((room, self._crates))

    @property
    def _sets(self) -> int:
        """Return the number of ways to place the crates on squares that can reach a goal."""
        return comb((self.room.floor & ~self.room.dead_squares).bit_count(), self._crates)

    def _build(self) -> Index:
        """Build, cache and return the lookup table of all the room's winnable positions."""
        room = self.room
        (shape, floor, _, word) = room_words(self.room)
        mark_sets = combinations(ascending(room.marks), self._crates)
        goals = [word(cell_set(marks)) for marks in mark_sets]
        with _lock:
            begun = _begun.pop(room, None) if len(goals) == 1 else None
        with workspace.holding(self._sets):
            index = search_backward(shape, floor, begun or goals, _alive(room)).indexed()
        index = Index(*(array.copy() for array in index))  # after a large workspace is freed
        _store(self._cache, (room, self._crates), index)
        return index

    @property
    def index(self) -> Index:
        """Return the table of all winnable positions, making it first if necessary."""
        if not self._index:
            with _lock:
                cached = self._cache.get((self.room, self._crates))
            self._index = cached or self._build()
        return self._index

    @property
    def winnable_positions(self) -> int:
        """Return the number of positions from which the room can be solved.

        Positions with the same crates count as one if the cog can walk from one to the other.
        """
        return int(self.index.layers[-1])

    def pushes_left(self, position: Position) -> int | None:
        """Return the fewest pushes that solve a position, or None if it cannot be won."""
        crates, cog = position_words(self.room, position, self._crates)
        if position.crates & self.room.dead_squares:
            return None
        if not self._index and (searched := self._single_searches()):
            if position in searched.pushes_left:
                return searched.pushes_left[position]
            if (left := self._search_from(crates, cog, searched)) != UNDECIDED:
                return searched.pushes_left.setdefault(position, None if left == LOST else left)
        depth = depth_of(crates, cog, *self.index)
        return None if depth < 0 else depth

    def _single_searches(self) -> _Searched | None:
        """Return this room's cache of positions that were solved one at a time, or None.

        None tells the caller to use the table of all the room's winnable positions instead. That
        happens when the table is already built, when the level generator has begun building it, or
        when the cache is full.
        """
        key = self.room, self._crates
        # Each further mark doubles what a matching costs.
        extra_marks = max(0, self.room.marks.bit_count() - LEAGUE_CRATES)
        with _lock:
            if key in self._cache or self.room in _begun:
                return None
            if key not in _searched:
                _searched[key] = _Searched(self._sets // _SETS_FOR_A_POSITION >> extra_marks)
            searched = _searched[key]
        return searched if len(searched.pushes_left) < _ANSWERS_KEPT else None

    def _search_from(self, crates: Word, cog: Word, searched: _Searched) -> int:
        """Return the fewest pushes that solve the position with `crates` and the cog on `cog`.

        Return `LOST` if it cannot be won, or `UNDECIDED` if the search budget in `searched` runs
        out.

        Proving a loss is slow, since every reachable position must be searched. So if a short
        search gives up, each group of two or three crates is tried with the other crates removed.
        If some group cannot reach goals, the position is lost. Otherwise the full search runs.
        """

        shape, floor, marks, _ = room_words(self.room)

        def search(subset: Word, limit: int) -> int:
            if searched.allowance <= _OVERHEAD:
                return UNDECIDED
            limit = min(limit, searched.allowance)
            pushes, work = search_forward(shape, floor, marks, subset, cog, limit)
            searched.allowance -= work
            if subset == crates:
                searched.allowance -= _OVERHEAD
            return pushes

        if (left := search(crates, _FIRST_TRY)) != UNDECIDED:
            return left
        sizes = range(2, min(self._crates - 1, _LARGEST_STUCK_SET) + 1)
        subsets = (
            cell_set(chosen) for size in sizes for chosen in combinations(ascending(crates), size)
        )
        if any(search(subset, limit=4 * _FIRST_TRY) == LOST for subset in subsets):
            return LOST
        return search(crates, searched.allowance)

    def pushes_left_after(self, position: Position) -> dict[Push, int | None]:
        """Return a dict from each legal push to the fewest pushes still needed to win after it.

        The value is None for a push that makes the level impossible to win.
        """
        room = self.room
        pushes = legal_pushes(self.room, position)
        if not self._index or position.crates & room.dead_squares:
            return {push: self.pushes_left(after_push(room, position, push)) for push in pushes}
        shape, floor, _, _ = room_words(room)
        crates, cog = position_words(room, position, self._crates)
        depths = workspace.layers[1]  # scratch space
        depths_after(shape, floor, _alive(room), crates, cog, depths, *self._index)
        push_depths = zip(pushes, depths[: len(pushes)].tolist(), strict=True)
        return {push: None if depth < 0 else depth for push, depth in push_depths}

    def best_pushes(self, position: Position) -> list[Push]:
        """Return each push that begins a solution of `position` in the fewest pushes."""
        before = self.pushes_left(position)
        if not before:
            return []
        left_after = self.pushes_left_after(position)
        return [push for push, after in left_after.items() if after == before - 1]

    def winning_line(self, position: Position) -> str | None:
        """Return a solution in the fewest pushes, or None if no solution exists.

        Among such solutions it has the fewest moves, and it is the same as `fewest_pushes` gives.
        """
        if self.pushes_left(position) is None:
            return None
        if not self._index:
            return fewest_pushes(self.room, position)
        shape, floor, marks, _ = room_words(self.room)
        start = position_words(self.room, position, self._crates)
        goal = (marks, floor ^ marks)
        return shortest_line(shape, floor, _alive(self.room), start, goal, self._index)

    def spare_moves(self, position: Position, moves: int) -> int:
        """Estimate how many of the allowed `moves` would be left after solving `position`.

        The position must be winnable. The result is negative exactly when `moves` is too few. Rely
        only on its sign: to avoid a search, this may return a number nearer to zero than the truth.
        """
        if (pushes := self.pushes_left(position) or 0) > moves:
            return moves - pushes
        if self._index and self._crates <= LEAGUE_CRATES:
            # A solution in the fewest pushes is then quick to find, and may be short enough.
            line_moves = len(self.winning_line(position) or "")
            if line_moves <= moves:
                return moves - line_moves
        return moves - (count_fewest_moves(self.room, position) or 0)

    def most_progress(self, position: Position, moves: int) -> int:
        """Return how many pushes nearer to solved the cog can get within `moves` moves.

        Return 0 for a position that is solved or cannot be won.
        """
        from sokoban_ladder.search.reach import least_depth  # compiled only for those who ask

        index = self.index
        if not (left := self.pushes_left(position)):
            return 0
        shape, floor, _, _ = room_words(self.room)
        crates, cog = position_words(self.room, position, self._crates)
        return left - least_depth(shape, floor, _alive(self.room), crates, cog, moves, index)


class Layer(NamedTuple):
    """A `Layer` holds positions that are the same number of pushes from solved.

    Each position has one bitmask in `crates`, and one in `regions` for the squares that the cog
    can walk to. They are in the order in which a search found them.
    """

    crates: Array
    regions: Array


def layer_at(room: Room, depth: int, max_expansions: int, keep: bool) -> Layer | None:
    """Return the positions that are exactly `depth` pushes from solved, or None if none is found.

    They are found by a search backward from the solved room, which stops once it has expanded
    `max_expansions` positions. The result is in reused memory, which this thread's next search
    overwrites. With `keep`, the search is also cached, so that a later search for all the room's
    winnable positions can continue from it.
    """
    shape, floor, marks, _ = room_words(room)
    positions = search_backward(shape, floor, [marks], _alive(room), depth, max_expansions)
    if positions.depth < depth:
        return None
    first = positions.layers[depth]
    if keep and first <= max_expansions:  # else the layer is not whole
        _store(_begun, room, positions.copy())
    return Layer(crates=positions.crates[first:], regions=positions.cogs[first:])


def forget_rooms() -> None:
    """Empty the solver's in-memory caches, so that every room is searched afresh."""
    with _lock:
        for cache in (_tables, _large_tables, _begun, _searched):
            cache.clear()
    count_fewest_moves.cache_clear()


@lru_cache(maxsize=64)
def _alive(room: Room) -> int:
    """Return a 64-bit mask of the squares from which a lone crate can be pushed to a goal."""
    return room_words(room).word(room.floor & ~room.dead_squares)


def _store(cache: LRUCache[Key, Cached], key: Key, value: Cached) -> None:
    """Put a value in a cache, holding the lock that guards the caches against other threads."""
    with _lock, suppress(ValueError):  # a value that is larger than the whole cache is not kept
        cache[key] = value
