"""The memory that searches work in. It is reused, since fresh pages cost more than the search."""

import threading
from collections.abc import Callable

import numpy as np

from sokoban_ladder.search.ranks import MAX_SETS
from sokoban_ladder.search.words import Array

OUT_OF_ROOM = -2
MAX_DEPTH = 4096
BATCH = 32

# The arrays of `Workspace.arrays`, in a kernel's signature.
ARRAYS = "u8[::1], u8[::1], i8[::1], u8[::1], u4[::1], u8[:, ::1]"


class Workspace(threading.local):
    """Positions in the order found (`crates`, `cogs`); depth d is `layers[d]` to `layers[d + 1]`.

    `seen` holds, for each set of crates by rank, the cog's cells that were found with it.
    """

    def __init__(self) -> None:
        self.layers = np.empty(MAX_DEPTH + 2, np.int64)
        self.seen = np.empty(MAX_SETS, np.uint64)
        self.ranks = np.empty(256, np.uint32)
        self.batch = np.empty((6, 17 * BATCH + 1), np.uint64)
        self.latest = np.empty(MAX_SETS, np.uint32)
        self.solution = np.empty(MAX_DEPTH * 64, np.uint8)
        self._make_room(1 << 21)

    def _make_room(self, positions: int) -> None:
        self.crates = np.empty(positions, np.uint64)
        self.cogs = np.empty(positions, np.uint64)

    @property
    def arrays(self) -> tuple[Array, ...]:
        return self.crates, self.cogs, self.layers, self.seen, self.ranks, self.batch

    def run(self, search: Callable[..., int], *arguments: object) -> int:
        while (result := search(*arguments, *self.arrays)) == OUT_OF_ROOM:
            self._make_room(4 * len(self.crates))
        return result


workspace = Workspace()
