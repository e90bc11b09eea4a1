"""The tablebases of a pool of levels, laid end to end so that one call judges every board."""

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
    """Level n's part of the k-th array of `joined` begins at `starts[n, k]`."""

    starts: Array
    joined: Index


class TableJoiner:
    """Joins tables as they come, in buffers that grow in place, so that none is held twice."""

    def __init__(self) -> None:
        self._buffers = [bytearray() for _ in Index._fields]
        self._sizes = [[0] * len(Index._fields)]
        self._types: list[np.dtype[np.generic]] = []

    @property
    def nbytes(self) -> int:
        return sum(map(len, self._buffers))

    def add(self, table: Tablebase) -> None:
        for buffer, array in zip(self._buffers, table.index, strict=True):
            buffer.extend(array.data)
        self._sizes.append([len(array) for array in table.index])
        self._types = [array.dtype for array in table.index]

    def tables(self) -> PoolTables:
        arrays = map(np.frombuffer, self._buffers, self._types)
        return PoolTables(np.cumsum(self._sizes, axis=0, dtype=np.int64), Index(*arrays))


@kernel(f"void(u8[:, ::1], u8[::1], i8[::1], f8, b1, f8[::1], b1[:, ::1], i8[:, ::1], {INDEX})")
def judge_boards(
    boards: Array,
    judged: Array,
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
    """Bring `pushes_left` up to date after a step. `judged` has the crates that it was last for."""
    for index in range(len(boards)):
        board = boards[index]
        crates = board[CRATES]
        if crates == judged[index] and board[MOVES] != NONE:
            continue  # walking changes nothing
        left = LOST
        if not crates & board[DEAD]:
            at = starts[board[LEVEL]]
            parts = ranks[at[0] :], heads[at[1] :], links[at[2] :], cogs[at[3] :]
            left = depth_at(find(crates, board[COG], *parts), layers[at[4] :])
        judged[index], pushes_left[index] = crates, left
        if left == LOST and end_on_loss:
            rewards[index] += loss
            flags[batch.TERMINATED, index], flags[batch.TRUNCATED, index] = True, False
            board[MOVES] = batch.ENDED
