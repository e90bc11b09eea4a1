"""The memory that searches work in. It is reused, since fresh pages cost more than the search."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import numpy as np

from sokoban_ladder.rules.solver_limits import SEARCH_CRATES, SEARCH_FLOOR
from sokoban_ladder.search.jit import interruptible
from sokoban_ladder.search.ranks import RANKS

SOLVED, START = 0, 1  # the two ends of a search, as rows of the arrays
OUT_OF_ROOM = -2
MAX_DEPTH = 1 << 16
BATCH = 64
SETS_IN_CACHE = 150_000  # about as many slots as a core's own cache holds
MOST_LISTED = (4 * SEARCH_CRATES + 1) * BATCH  # the moves of a batch of positions
_SETS = 2_000_000  # a search of more gives its memory back

_one_large_search = threading.RLock()
_as_it_is = nullcontext()


class Workspace(threading.local):
    """Positions in the order found (`crates`, `cogs`); depth d is `layers[d]` to `layers[d + 1]`.

    `seen` holds, for each set of crates by rank, the cog's cells that were found with it. An array
    with two rows has one for each end of a search that starts from both.
    """

    def __init__(self, positions: int = 1 << 21) -> None:
        self._make(positions, _SETS)

    def _make(self, positions: int, sets: int) -> None:
        self.layers = np.empty((2, MAX_DEPTH + 2), np.int64)
        self.ranks = np.empty(RANKS, np.uint32)
        self.batch = np.empty((6, MOST_LISTED + 1), np.uint64)
        self.solution = np.empty(MAX_DEPTH * SEARCH_FLOOR, np.uint8)
        self.seen = np.empty((2, sets), np.uint64)
        self.newest = np.empty(sets, np.int32)
        self.make_room(positions)

    def make_room(self, positions: int) -> None:
        self.crates = np.empty((2, positions), np.uint64)
        self.cogs = np.empty((2, positions), np.uint64)
        self.links = np.empty((2, positions), np.int32)
        self.stops = np.empty((positions // 4, 6), np.int32)

    @property
    def capacity(self) -> int:
        return int(self.crates.shape[1])

    def holding(self, sets: int) -> AbstractContextManager[None]:
        """Room for so many sets of crates. More than usual is lent to one thread at a time."""
        return _as_it_is if sets <= self.seen.shape[1] else self._lent(sets)

    @contextmanager
    def _lent(self, sets: int) -> Iterator[None]:
        """With arrays of its own, since a search that Ctrl-C leaves behind still writes in them."""
        usual = dict(vars(self))
        with _one_large_search, interruptible():
            try:
                self._make(max(self.capacity, sets), sets)
                yield
            finally:
                vars(self).update(usual)

    def fitting(self, search: Callable[[], int]) -> int:
        """The search's result, from a run in a workspace that is large enough."""
        while (result := search()) == OUT_OF_ROOM:
            self.make_room(2 * self.capacity)
        return result


workspace = Workspace()
