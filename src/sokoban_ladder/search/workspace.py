"""This module holds the arrays in which the searches work.

They are reused from one search to the next, since fresh memory costs more than a search does.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import numpy as np

from sokoban_ladder.rules.solver_limits import SEARCH_CRATES, SEARCH_FLOOR
from sokoban_ladder.search.jit import interruptible
from sokoban_ladder.search.ranks import RANKS

SOLVED, START = 0, 1  # the two ends of a search, as rows of the arrays
OUT_OF_ROOM = -2  # what a kernel returns when the arrays are too small
MAX_DEPTH = 1 << 16
BATCH = 64  # positions that are expanded together
SETS_IN_CACHE = 150_000  # about as many slots as a core's own cache holds
MOST_LISTED = (4 * SEARCH_CRATES + 1) * BATCH  # the most moves that one batch can have
_USUAL_SETS = 2_000_000  # a search of more sets of crates frees its memory afterwards

_one_large_search = threading.RLock()
_no_change = nullcontext()


class Workspace(threading.local):
    """A `Workspace` holds the arrays that one thread reuses for all its searches of positions.

    `crates` and `cogs` (the cog's squares) list the positions in the order found. Those that are
    d steps from the search's start run from index `layers[d]` up to `layers[d + 1]`. For each
    placement of the crates, `seen` has the squares on which the cog has been found so far.

    Some arrays have two rows, one for searching backward and one for searching forward. The arrays
    not named here are scratch space, described in the modules that use them.
    """

    def __init__(self, positions: int = 1 << 21) -> None:
        self._allocate(positions, _USUAL_SETS)

    def _allocate(self, positions: int, sets: int) -> None:
        """Make new arrays, sized for `positions` positions and `sets` placements of the crates."""
        self.layers = np.empty((2, MAX_DEPTH + 2), np.int64)
        self.ranks = np.empty(RANKS, np.uint32)
        self.batch = np.empty((6, MOST_LISTED + 1), np.uint64)
        self.solution = np.empty(MAX_DEPTH * SEARCH_FLOOR, np.uint8)
        self.seen = np.empty((2, sets), np.uint64)
        self.newest = np.empty(sets, np.int32)
        self.make_room(positions)

    def make_room(self, positions: int) -> None:
        """Replace the arrays that store positions with new ones, each `positions` long.

        The old contents are discarded.
        """
        self.crates = np.empty((2, positions), np.uint64)
        self.cogs = np.empty((2, positions), np.uint64)
        self.links = np.empty((2, positions), np.int32)
        self.stops = np.empty((positions // 4, 6), np.int32)

    @property
    def capacity(self) -> int:
        """Return how many positions the arrays can hold for each direction of a search."""
        return int(self.crates.shape[1])

    def holding(self, sets: int) -> AbstractContextManager[None]:
        """Return a context manager in which this thread's search arrays are big enough for a room.

        `sets` is the number of ways to place the crates in that room. If the arrays must grow, they
        shrink again on exit. Only one thread at a time gets enlarged arrays, and the others wait.
        """
        return _no_change if sets <= self.seen.shape[1] else self._enlarged(sets)

    @contextmanager
    def _enlarged(self, sets: int) -> Iterator[None]:
        """Give this thread larger search arrays until the `with` block ends.

        They fit a room in which `sets` is the number of ways to place the crates. Every array is
        replaced, because a search that Ctrl-C interrupts keeps running and writing to its arrays.
        """
        usual_arrays = dict(vars(self))
        with _one_large_search, interruptible():
            try:
                self._allocate(max(self.capacity, sets), sets)
                yield
            finally:
                vars(self).update(usual_arrays)

    def fitting(self, search: Callable[[], int]) -> int:
        """Call `search` until the arrays are large enough for it, and return its result.

        Each time that it returns `OUT_OF_ROOM`, the arrays of positions are doubled in size.
        """
        while (result := search()) == OUT_OF_ROOM:
            self.make_room(2 * self.capacity)
        return result


workspace = Workspace()
