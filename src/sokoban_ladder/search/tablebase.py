"""For one room, the fewest pushes left from every position. Rooms in use are kept in memory."""

import threading
from contextlib import suppress
from itertools import combinations
from math import comb
from typing import NamedTuple, TypeVar

from cachetools import LRUCache

from sokoban_ladder.common.files import MB
from sokoban_ladder.rules.board import LEAGUE_CRATES, Position, Room, ascending, cell_set
from sokoban_ladder.rules.moves import Push, after_push, legal_pushes
from sokoban_ladder.search.backward import Found, search_backward
from sokoban_ladder.search.encoding import position_words, room_words
from sokoban_ladder.search.index import Index, depth_of
from sokoban_ladder.search.lines import shortest_line
from sokoban_ladder.search.words import Array
from sokoban_ladder.search.workspace import workspace

CACHE_BYTES = 64 * MB
LARGE_CACHE_BYTES = 512 * MB  # more, for tables of over four crates
_BEGUN_BYTES = 8 * MB

Key = TypeVar("Key")
Kept = TypeVar("Kept")

_lock = threading.Lock()
_tables, _large_tables = (
    LRUCache[tuple[Room, int], Index](most, lambda index: sum(array.nbytes for array in index))
    for most in (CACHE_BYTES - _BEGUN_BYTES, LARGE_CACHE_BYTES)
)
# The generator's searches stop at the level's depth, and the room's table goes on from there.
_begun: LRUCache[Room, Found] = LRUCache(_BEGUN_BYTES, lambda found: 2 * found.crates.nbytes)


class Tablebase:
    """A room's exact distances. With fewer `crates` than marks, any of the marks will do."""

    def __init__(self, room: Room, crates: int | None = None) -> None:
        self.room, self._crates = room, crates or room.marks.bit_count()
        self._cache = _tables if self._crates <= LEAGUE_CRATES else _large_tables
        with _lock:
            index = self._cache.get((room, self._crates))
        self._index = index or self._search()

    def _search(self) -> Index:
        room, (shape, floor, _, word) = self.room, room_words(self.room)
        goals = [word(cell_set(it)) for it in combinations(ascending(room.marks), self._crates)]
        with _lock:
            begun = _begun.pop(room, None) if len(goals) == 1 else None
        with workspace.holding(comb(_alive(room).bit_count(), self._crates)):
            found = search_backward(shape, floor, begun or goals, _alive(room))
            index = Index(*(array.copy() for array in found.indexed()))
        _keep(self._cache, (room, self._crates), index)
        return index

    @property
    def index(self) -> Index:
        return self._index

    @property
    def winnable_positions(self) -> int:
        return int(self._index.layers[-1])

    def pushes_left(self, position: Position) -> int | None:
        """The fewest pushes that solve the position; None if it is unwinnable."""
        words = position_words(self.room, position, self._crates)
        if position.crates & self.room.dead_squares:
            return None
        depth = depth_of(*words, *self._index)
        return None if depth < 0 else depth

    def pushes_left_after(self, position: Position) -> dict[Push, int | None]:
        """Every legal push, with the fewest pushes left once it is made."""
        return {
            push: self.pushes_left(after_push(self.room, position, push))
            for push in legal_pushes(self.room, position)
        }

    def best_pushes(self, position: Position) -> list[Push]:
        """The pushes that bring the solution one push nearer."""
        before = self.pushes_left(position)
        if not before:
            return []
        return [
            push for push, left in self.pushes_left_after(position).items() if left == before - 1
        ]

    def winning_line(self, position: Position) -> str | None:
        """What `fewest_pushes` gives, without a new search."""
        if self.pushes_left(position) is None:
            return None
        words = position_words(self.room, position, self._crates)
        return shortest_line(*room_words(self.room)[:2], _alive(self.room), *words, self._index)

    def most_progress(self, position: Position, moves: int) -> int:
        """The most pushes nearer to solved that so many moves can end."""
        from sokoban_ladder.search.reach import least_depth  # compiled only for those who ask

        if not (left := self.pushes_left(position)):
            return 0
        words = position_words(self.room, position, self._crates)
        return left - least_depth(
            *room_words(self.room)[:2], _alive(self.room), *words, moves, self._index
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


def _alive(room: Room) -> int:
    return room_words(room).word(room.floor & ~room.dead_squares)


def _keep(cache: LRUCache[Key, Kept], key: Key, value: Kept) -> None:
    with _lock, suppress(ValueError):  # one that is larger than the whole cache is not kept
        cache[key] = value
