"""The forms in which a position can be shown. Each has nothing of the others."""

import json
from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import Any

from sokoban_ladder.game.config import BoardForm

IMAGE = "image"  # the key of a picture, which is a PNG in a data URL
DATA_URL = "data:image/png;base64,"
_LISTS = {"walls": "#", "boxes": "$*", "targets": ".*+"}


def picture_of(rows: Sequence[str]) -> str:
    from sokoban_ladder.levels.pictures import png_of  # the hosted player has no NumPy loaded

    return DATA_URL + b64encode(png_of(rows)).decode()


def position_in(form: BoardForm, rows: Sequence[str]) -> Mapping[str, Any]:
    if form == "image":
        return {IMAGE: picture_of(rows)}
    if form != "lists":
        return {"board": list(rows)}

    def squares(glyphs: str) -> list[list[int]]:
        return [[x, y] for y, row in enumerate(rows) for x, it in enumerate(row) if it in glyphs]

    return {"player": squares("@+")[0]} | {name: squares(it) for name, it in _LISTS.items()}


def observation_text(observation: Mapping[str, object]) -> str:
    """JSON with a line for each field and each row of the board, so that its columns line up."""
    fields = {key: json.dumps(value, ensure_ascii=False) for key, value in observation.items()}
    if "board" in fields:
        fields["board"] = json.dumps(observation["board"], indent=0)
    return "{" + ",\n".join(f'"{key}": {value}' for key, value in fields.items()) + "}"
