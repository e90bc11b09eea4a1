"""The memory that searches work in. It is reused, since fresh pages cost more than the search."""

import threading
from collections.abc import Callable

import numpy as np

from sokoban_ladder.search.ranks import MAX_SETS

OUT_OF_ROOM = -2
MAX_DEPTH = 4096
BATCH = 32


class Workspace(threading.local):
    """Positions in the order found (`crates`, `cogs`); depth d is `layers[d]` to `layers[d + 1]`.

    `seen` holds, for each set of crates by rank, the cog's cells that were found with it. An array
    with two rows has one for each end of a search that starts from both.
    """

    def __init__(self, positions: int = 1 << 21) -> None:
        self.layers = np.empty((2, MAX_DEPTH + 2), np.int64)
        self.seen = np.empty((2, MAX_SETS), np.uint64)
        self.newest = np.empty((2, MAX_SETS), np.int32)
        self.ranks = np.empty(256, np.uint32)
        self.batch = np.empty((6, 17 * BATCH + 1), np.uint64)
        self.solution = np.empty(MAX_DEPTH * 64, np.uint8)
        self.make_room(positions)

    def make_room(self, positions: int) -> None:
        self.crates = np.empty((2, positions), np.uint64)
        self.cogs = np.empty((2, positions), np.uint64)
        self.links = np.empty((2, positions), np.int32)
        self.stops = np.empty((positions // 8, 6), np.int32)

    @property
    def capacity(self) -> int:
        return int(self.crates.shape[1])

    def fitting(self, search: Callable[[], int]) -> int:
        """The search's result, from a run in a workspace that is large enough."""
        while (result := search()) == OUT_OF_ROOM:
            self.make_room(4 * self.capacity)
        return result


workspace = Workspace()
