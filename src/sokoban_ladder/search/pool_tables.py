"""This module looks up the fewest pushes left on many boards in one call, for the vector env.

Idea: join the tables of all the levels in a pool, so that one kernel can read any of them.

Layout: each of the five arrays of an `Index` is laid end to end, level after level, and `starts`
says where each level's part begins. A board is a row with the columns that `batch.py` names.

Why it is right: an index refers only to places within its own arrays, so a level's parts, read from
their starts, are that level's index unchanged. Walking never changes the pushes left, so a board is
looked up only when its crates have moved or its level is new.
"""

from typing import NamedTuple

import numpy as np

from sokoban_ladder.search import batch
from sokoban_ladder.search.batch import COG, CRATES, DEAD, LEVEL, MOVES
from sokoban_ladder.search.index import INDEX, Index, depth_at, find
from sokoban_ladder.search.jit import kernel
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.search.words import NONE, Array

LOST = -1


class PoolTables(NamedTuple):
    """A `PoolTables` joins many levels' lookup tables, so that compiled code can read them.

    A level's table gives the fewest pushes needed to win from each position. It consists of five
    arrays, so `joined` has five too. Level n's part of `joined[k]` begins at `starts[n, k]`.
    """

    starts: Array
    joined: Index


class TableJoiner:
    """A `TableJoiner` collects the solver's lookup tables for many levels into shared arrays.

    Each table gives the fewest pushes that solve each position of one level. Call `add` for each
    level, and then `tables` to get them all as one `PoolTables`, which compiled code can read. The
    arrays grow in place, so that no table is held in memory twice.
    """

    def __init__(self) -> None:
        self._buffers = [bytearray() for _ in Index._fields]
        self._sizes = [[0] * len(Index._fields)]
        self._types: list[np.dtype[np.generic]] = []

    @property
    def nbytes(self) -> int:
        """Return the size in bytes of the tables added so far."""
        return sum(map(len, self._buffers))

    def add(self, table: Tablebase) -> None:
        """Append one level's lookup table of the fewest pushes that solve each position."""
        for buffer, array in zip(self._buffers, table.index, strict=True):
            buffer.extend(array.data)
        self._sizes.append([len(array) for array in table.index])
        self._types = [array.dtype for array in table.index]

    def tables(self) -> PoolTables:
        """Return all the lookup tables added so far as one `PoolTables`, without copying them."""
        arrays = map(np.frombuffer, self._buffers, self._types)
        starts = np.cumsum(self._sizes, axis=0, dtype=np.int64)
        return PoolTables(starts=starts, joined=Index(*arrays))


@kernel(f"void(u8[:, ::1], u8[::1], i8[::1], f8, b1, f8[::1], b1[:, ::1], i8[:, ::1], {INDEX})")
def judge_boards(
    boards: Array,
    judged_crates: Array,
    pushes_left: Array,
    loss: float,
    end_on_loss: bool,
    rewards: Array,
    flags: Array,
    starts: Array,
    ranks: Array,
    heads: Array,
    links: Array,
    cogs: Array,
    layers: Array,
) -> None:
    """Set each board's item in `pushes_left` to the fewest pushes that now solve the board.

    A board that can no longer be won gets `LOST`. With `end_on_loss`, its episode also ends, and
    `loss` is added to its reward. `judged_crates` has each board's crates as of the last call, so
    that a board is skipped if no crate moved. The arrays from `starts` on are the levels' lookup
    tables, from a `PoolTables`.
    """
    for index in range(len(boards)):
        board = boards[index]
        crates = board[CRATES]
        if crates == judged_crates[index] and board[MOVES] != NONE:
            continue  # walking changes nothing
        pushes = LOST
        if not crates & board[DEAD]:
            start = starts[board[LEVEL]]  # of this level's part of each array
            entry = find(
                crates,
                board[COG],
                ranks[start[0] :],
                heads[start[1] :],
                links[start[2] :],
                cogs[start[3] :],
            )
            pushes = depth_at(entry, layers[start[4] :])
        judged_crates[index], pushes_left[index] = crates, pushes
        if pushes == LOST and end_on_loss:
            rewards[index] += loss
            flags[batch.TERMINATED, index] = True
            flags[batch.TRUNCATED, index] = False
            board[MOVES] = batch.ENDED
