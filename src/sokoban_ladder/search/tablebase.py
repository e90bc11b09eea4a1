"""For one room, the fewest pushes left from any position. Rooms in use are kept in memory.

A position is searched by itself, until such searches have cost about as much as the room's whole
table would. The table is then made, so no run of questions costs much over twice the least.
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
_LEAST_BYTES = 50_000  # that a table counts for, or tiny rooms would be kept by the ten thousand
_ROOMS_KEPT, _ANSWERS_KEPT = 1024, 4096
_SETS_FOR_A_POSITION = 3  # a table covers so many sets of crates for the cost of one position ahead
_OVERHEAD, _FIRST_TRY = 300, 1500  # in positions: any search's own cost, and a quick one's limit
_LARGEST_STUCK_SET = 3  # that is looked for

Key = TypeVar("Key")
Cached = TypeVar("Cached")

_lock = threading.Lock()
_tables, _large_tables = (
    LRUCache[tuple[Room, int], Index](
        most, lambda index: max(_LEAST_BYTES, sum(array.nbytes for array in index))
    )
    for most in (CACHE_BYTES - _BEGUN_BYTES, LARGE_CACHE_BYTES)
)
# The generator's searches stop at the level's depth, and the room's table goes on from there.
_begun: LRUCache[Room, Found] = LRUCache(_BEGUN_BYTES, lambda found: 2 * found.crates.nbytes)


@dataclass
class _Searched:
    """What a room's searches of single positions have found, and what more they may cost."""

    allowance: int
    lefts: dict[Position, int | None] = field(default_factory=dict)


_searched: LRUCache[tuple[Room, int], _Searched] = LRUCache(_ROOMS_KEPT)


class Tablebase:
    """A room's exact distances. With fewer `crates` than marks, any of the marks will do."""

    def __init__(self, room: Room, crates: int | None = None) -> None:
        self.room, self._crates = room, crates or room.marks.bit_count()
        self._cache = _tables if self._crates <= LEAGUE_CRATES else _large_tables
        with _lock:
            self._index = self._cache.get((room, self._crates))

    @property
    def _sets(self) -> int:
        return comb((self.room.floor & ~self.room.dead_squares).bit_count(), self._crates)

    def _search(self) -> Index:
        room, (shape, floor, _, word) = self.room, room_words(self.room)
        goals = [word(cell_set(it)) for it in combinations(ascending(room.marks), self._crates)]
        with _lock:
            begun = _begun.pop(room, None) if len(goals) == 1 else None
        with workspace.holding(self._sets):
            index = search_backward(shape, floor, begun or goals, _alive(room)).indexed()
        index = Index(*(array.copy() for array in index))  # once the rest is given back
        _keep(self._cache, (room, self._crates), index)
        return index

    @property
    def index(self) -> Index:
        """The whole table, which is made if it has not been."""
        if not self._index:
            with _lock:
                made = self._cache.get((self.room, self._crates))
            self._index = made or self._search()
        return self._index

    @property
    def winnable_positions(self) -> int:
        return int(self.index.layers[-1])

    def pushes_left(self, position: Position) -> int | None:
        """The fewest pushes that solve the position; None if it is unwinnable."""
        words = position_words(self.room, position, self._crates)
        if position.crates & self.room.dead_squares:
            return None
        if not self._index and (searched := self._searches()):
            if position in searched.lefts:
                return searched.lefts[position]
            if (left := self._search_from(*words, searched)) != UNDECIDED:
                return searched.lefts.setdefault(position, None if left == LOST else left)
        depth = depth_of(*words, *self.index)
        return None if depth < 0 else depth

    def _searches(self) -> _Searched | None:
        """None if the table is the better way. It is for a level that was made to be played."""
        key = self.room, self._crates
        # Each further mark doubles what a matching costs.
        larger = max(0, self.room.marks.bit_count() - LEAGUE_CRATES)
        with _lock:
            if key in self._cache or self.room in _begun:
                return None
            if key not in _searched:
                _searched[key] = _Searched(self._sets // _SETS_FOR_A_POSITION >> larger)
            searched = _searched[key]
        return searched if len(searched.lefts) < _ANSWERS_KEPT else None

    def _search_from(self, crates: Word, cog: Word, searched: _Searched) -> int:
        """To prove a loss, all that follows must be searched; a few crates alone may show it."""

        def search(some: Word, limit: int) -> int:
            if searched.allowance <= _OVERHEAD:
                return UNDECIDED
            limit = min(limit, searched.allowance)
            pushes, work = search_forward(*room_words(self.room)[:3], some, cog, limit)
            searched.allowance -= work + _OVERHEAD * (some == crates)
            return pushes

        if (left := search(crates, _FIRST_TRY)) != UNDECIDED:
            return left
        sizes = range(2, min(self._crates - 1, _LARGEST_STUCK_SET) + 1)
        few = (cell_set(it) for size in sizes for it in combinations(ascending(crates), size))
        if any(search(it, 4 * _FIRST_TRY) == LOST for it in few):
            return LOST
        return search(crates, searched.allowance)

    def pushes_left_after(self, position: Position) -> dict[Push, int | None]:
        """Every legal push, with the fewest pushes left once it is made."""
        room, pushes = self.room, legal_pushes(self.room, position)
        if not self._index or position.crates & room.dead_squares:
            return {push: self.pushes_left(after_push(room, position, push)) for push in pushes}
        words, depths = position_words(room, position, self._crates), workspace.layers[1]
        depths_after(*room_words(room)[:2], _alive(room), *words, depths, *self._index)
        lefts = depths[: len(pushes)].tolist()
        return {push: None if it < 0 else it for push, it in zip(pushes, lefts, strict=True)}

    def best_pushes(self, position: Position) -> list[Push]:
        """The pushes that bring the solution one push nearer."""
        before = self.pushes_left(position)
        if not before:
            return []
        return [push for push, it in self.pushes_left_after(position).items() if it == before - 1]

    def winning_line(self, position: Position) -> str | None:
        """What `fewest_pushes` gives, from the table if there is one."""
        if self.pushes_left(position) is None:
            return None
        if not self._index:
            return fewest_pushes(self.room, position)
        shape, floor, marks, _ = room_words(self.room)
        ends = position_words(self.room, position, self._crates), (marks, floor ^ marks)
        return shortest_line(shape, floor, _alive(self.room), *ends, self._index)

    def spare_moves(self, position: Position, moves: int) -> int:
        """How many of so many moves a winnable position does not need: below 0 if they are too few.

        The sign is exact. The number is nearer to 0 than the truth, if a bound settles the sign.
        """
        if (pushes := self.pushes_left(position) or 0) > moves:
            return moves - pushes
        is_quick = self._index and self._crates <= LEAGUE_CRATES
        if is_quick and (line := len(self.winning_line(position) or "")) <= moves:
            return moves - line
        return moves - (count_fewest_moves(self.room, position) or 0)

    def most_progress(self, position: Position, moves: int) -> int:
        """The most pushes nearer to solved that so many moves can end."""
        from sokoban_ladder.search.reach import least_depth  # compiled only for those who ask

        index = self.index
        if not (left := self.pushes_left(position)):
            return 0
        words = position_words(self.room, position, self._crates)
        return left - least_depth(
            *room_words(self.room)[:2], _alive(self.room), *words, moves, index
        )


class Layer(NamedTuple):
    """The positions at one depth as words, in the order found: crates, and the cog's regions."""

    crates: Array
    regions: Array


def layer_at(room: Room, depth: int, max_expansions: int, keep: bool) -> Layer | None:
    """The positions exactly `depth` pushes from solved that so many expansions find, if any.

    They last until this thread's next search. With `keep`, the room's table goes on from this one.
    """
    shape, floor, marks, _ = room_words(room)
    found = search_backward(shape, floor, [marks], _alive(room), depth, max_expansions)
    if found.depth < depth:
        return None
    first = found.layers[depth]
    if keep and first <= max_expansions:  # else the layer is not whole
        _keep(_begun, room, found.copy())
    return Layer(found.crates[first:], found.cogs[first:])


def forget_rooms() -> None:
    """Drop all that is known of every room."""
    with _lock:
        for kept in (_tables, _large_tables, _begun, _searched):
            kept.clear()
    count_fewest_moves.cache_clear()


@lru_cache(maxsize=64)
def _alive(room: Room) -> int:
    return room_words(room).word(room.floor & ~room.dead_squares)


def _keep(cache: LRUCache[Key, Cached], key: Key, value: Cached) -> None:
    with _lock, suppress(ValueError):  # one that is larger than the whole cache is not kept
        cache[key] = value
