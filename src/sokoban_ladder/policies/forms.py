"""The forms in which a position can be shown. Each has nothing of the others."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import Any

from sokoban_ladder.game.config import BoardForm

IMAGE = "image"  # the key of a picture, which is a PNG in a data URL
DATA_URL = "data:image/png;base64,"
_LISTS = {"walls": "#", "boxes": "$*", "targets": ".*+"}


def position_in(form: BoardForm, rows: Sequence[str]) -> Mapping[str, Any]:
    if form == "image":
        from sokoban_ladder.levels.pictures import png_of  # the hosted player has no NumPy loaded

        return {IMAGE: DATA_URL + b64encode(png_of(rows)).decode()}
    if form != "lists":
        return {"board": list(rows)}

    def squares(glyphs: str) -> list[list[int]]:
        return [[x, y] for y, row in enumerate(rows) for x, it in enumerate(row) if it in glyphs]

    return {"player": squares("@+")[0]} | {name: squares(it) for name, it in _LISTS.items()}
