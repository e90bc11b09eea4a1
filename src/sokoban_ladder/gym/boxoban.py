"""This module reads files in Boxoban's exact layout quickly, as arrays and not level by level."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sokoban_ladder.common.files import read_bytes
from sokoban_ladder.gym.rows import rows_of_glyphs, unpack
from sokoban_ladder.levels.collection import level_of
from sokoban_ladder.levels.level_files import MAX_FILE_BYTES
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.search.winnable import won_and_undecided
from sokoban_ladder.search.words import Array

_LEVEL = re.compile(rb"; (0|[1-9][0-9]{0,8})\n#{10}\n((?:#[# .$*@+]{8}#\n){8})#{10}(?:\n+|\Z)")
_TITLES_LISTED = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class BoxobanFile(Sequence[Any]):
    """A `BoxobanFile` is the sequence of winnable levels in one file of the Boxoban data set.

    Each level is stored compactly, as one row of bit masks in the array `rows`. It becomes a
    `Level` only when it is asked for.
    """

    titles: Array
    rows: Array

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, number: Any) -> Any:
        board = unpack(self.rows[number])
        return level_of(board.room, board.position, str(self.titles[number]))


def read_boxoban(path: Path) -> BoxobanFile | None:
    """Quickly read the winnable levels of a file in the exact format of the Boxoban data set.

    Return None if the file has another format or an invalid level, or no winnable one. The caller
    should then use the slower `playable_levels`, which reads the file or says what is wrong.
    """
    parts = _LEVEL.split(read_bytes(path, MAX_FILE_BYTES).replace(b"\r\n", b"\n"))
    between, titles, drawings = parts[0::3], parts[1::3], parts[2::3]
    if any(between) or not drawings:
        return None
    lines = np.frombuffer(b"".join(drawings), np.uint8).reshape(len(drawings), 8, -1)
    rows = rows_of_glyphs(lines[:, :, 1:9])
    if rows is None:
        return None
    is_winnable = _winnable(rows)
    if not is_winnable.any():
        return None
    numbers = np.array([int(title) for title in titles], "i4")
    if unwinnable := numbers[~is_winnable].tolist():
        _warn_of_unwinnable(path, unwinnable, total=len(rows))
    return BoxobanFile(titles=numbers[is_winnable], rows=rows[is_winnable])


def _warn_of_unwinnable(path: Path, titles: list[int], total: int) -> None:
    listed = ", ".join(map(str, titles[:_TITLES_LISTED]))
    if len(titles) > _TITLES_LISTED:
        listed += f" and {len(titles) - _TITLES_LISTED:,} more"
    fitting = f"{total - len(titles):,} of {total:,} levels fit"
    log.warning("%s: %s. Left out, with no solution: %s.", path, fitting, listed)


def _winnable(rows: Array) -> Array:
    """Return whether each level can be won. `rows` has one row of bit masks for each level.

    A quick search is tried first, and the full solver settles the levels that it leaves undecided.
    """
    is_winnable, is_undecided = won_and_undecided(rows)
    for number in np.flatnonzero(is_undecided):
        board = unpack(rows[number])
        is_winnable[number] = Tablebase(board.room).pushes_left(board.position) is not None
    return is_winnable
