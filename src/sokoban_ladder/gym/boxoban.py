"""Read a file in Boxoban's own layout with no Python work for each level."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import read_bytes
from sokoban_ladder.gym.rows import rows_of_glyphs, unpack
from sokoban_ladder.levels.collection import level_of
from sokoban_ladder.levels.reading import MAX_FILE_BYTES
from sokoban_ladder.search.words import Array

_LEVEL = re.compile(rb"; (0|[1-9][0-9]{0,8})\n#{10}\n((?:#[# .$*@+]{8}#\n){8})#{10}(?:\n+|\Z)")


@dataclass(frozen=True, eq=False)
class BoxobanFile(Sequence[Any]):
    """A file's levels as rows of words. Each is solved only when it is asked for as a `Level`."""

    path: Path
    titles: Array
    rows: Array

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, number: Any) -> Any:
        title, board = str(self.titles[number]), unpack(self.rows[number])
        try:
            return level_of(board.room, board.position, title)
        except InputError as error:
            raise InputError(f"{self.path}: level {title}: {error}") from None


def read_boxoban(path: Path) -> BoxobanFile | None:
    """None for any other layout, and for any fault: the general reader then names it."""
    parts = _LEVEL.split(read_bytes(path, MAX_FILE_BYTES).replace(b"\r\n", b"\n"))
    between, titles, drawings = parts[0::3], parts[1::3], parts[2::3]
    if any(between) or not drawings:
        return None
    lines = np.frombuffer(b"".join(drawings), np.uint8).reshape(len(drawings), 8, -1)
    rows = rows_of_glyphs(lines[:, :, 1:9])
    return None if rows is None else BoxobanFile(path, np.array([*map(int, titles)], "i4"), rows)
