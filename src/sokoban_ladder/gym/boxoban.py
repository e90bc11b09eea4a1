"""Read a file in Boxoban's own layout with little Python work for each level."""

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
    """A file's winnable levels as rows of words. Each becomes a `Level` when it is asked for."""

    titles: Array
    rows: Array

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, number: Any) -> Any:
        title, board = str(self.titles[number]), unpack(self.rows[number])
        return level_of(board.room, board.position, title)


def read_boxoban(path: Path) -> BoxobanFile | None:
    """Return the levels that can be won, or None for another layout or a faulty file.

    The general reader then reads the file, or names its fault.
    """
    parts = _LEVEL.split(read_bytes(path, MAX_FILE_BYTES).replace(b"\r\n", b"\n"))
    between, titles, drawings = parts[0::3], parts[1::3], parts[2::3]
    if any(between) or not drawings:
        return None
    lines = np.frombuffer(b"".join(drawings), np.uint8).reshape(len(drawings), 8, -1)
    rows = rows_of_glyphs(lines[:, :, 1:9])
    if rows is None or not (is_winnable := _winnable(rows)).any():
        return None
    numbers = np.array([*map(int, titles)], "i4")
    if lost := numbers[~is_winnable].tolist():
        listed = ", ".join(map(str, lost[:_TITLES_LISTED]))
        more = f" and {len(lost) - _TITLES_LISTED:,} more" if len(lost) > _TITLES_LISTED else ""
        fit = f"{len(rows) - len(lost):,} of {len(rows):,} levels fit"
        log.warning("%s: %s. Left out, with no solution: %s%s.", path, fit, listed, more)
    return BoxobanFile(numbers[is_winnable], rows[is_winnable])


def _winnable(rows: Array) -> Array:
    is_winnable, is_undecided = won_and_undecided(rows)
    for number in np.flatnonzero(is_undecided):
        board = unpack(rows[number])
        is_winnable[number] = Tablebase(board.room).pushes_left(board.position) is not None
    return is_winnable
