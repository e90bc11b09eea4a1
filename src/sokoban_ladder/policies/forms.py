"""This module shows a position to a player, as rows of text, lists of squares or a picture.

A user's own function may draw it instead.

Each form stands alone, so that a player who is tested on one cannot lean on another.
"""

import json
from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import Any

from sokoban_ladder.game.config import Drawing, ShownAs

IMAGE = "image"  # the key of a picture, which is a PNG in a data URL
DRAWING = "drawing"  # the key of the text that a user's function drew
DATA_URL = "data:image/png;base64,"
_GLYPHS_BY_LIST = {"walls": "#", "boxes": "$*", "targets": ".*+"}


def picture_of(rows: Sequence[str]) -> str:
    """Return a picture of the board with these rows, as a PNG in a data URL."""
    from sokoban_ladder.levels.pictures import png_of  # the hosted player has no NumPy loaded

    return DATA_URL + b64encode(png_of(rows)).decode()


def position_in(
    form: ShownAs, rows: Sequence[str], drawing: Drawing | None = None
) -> Mapping[str, Any]:
    """Return the board drawn in `rows` as fields for a player's observation, in the format `form`.

    "image" gives a PNG, and "lists" gives the coordinates of the player, walls, boxes and targets.
    A user's `drawing` gives its text. Any other format gives the rows as they are.
    """
    if drawing:
        assert drawing.draw, "a drawing that was read from a file cannot draw"
        return {DRAWING: drawing.draw(rows)}
    if form == "image":
        return {IMAGE: picture_of(rows)}
    if form != "lists":
        return {"board": list(rows)}
    lists = {name: _squares_with(glyphs, rows) for name, glyphs in _GLYPHS_BY_LIST.items()}
    return {"player": _squares_with("@+", rows)[0]} | lists


def _squares_with(glyphs: str, rows: Sequence[str]) -> list[list[int]]:
    """Return the [x, y] of each square that is drawn with one of these characters."""
    return [[x, y] for y, row in enumerate(rows) for x, glyph in enumerate(row) if glyph in glyphs]


def observation_text(observation: Mapping[str, object]) -> str:
    """Return an observation as JSON, with a line for each field and for each row of the board.

    The board's columns therefore line up. A user's drawing comes first, exactly as it was drawn.
    """
    if DRAWING in observation:
        others = {key: value for key, value in observation.items() if key != DRAWING}
        drawn = str(observation[DRAWING])
        return f"{drawn}\n\n{observation_text(others)}" if others else drawn
    fields = {key: json.dumps(value, ensure_ascii=False) for key, value in observation.items()}
    if "board" in fields:
        fields["board"] = json.dumps(observation["board"], indent=0)
    return "{" + ",\n".join(f'"{key}": {value}' for key, value in fields.items()) + "}"
