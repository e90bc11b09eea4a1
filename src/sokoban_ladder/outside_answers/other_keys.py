"""This module chooses what is kept of the keys in a line of answers that grading does not read.

Such a key, as `id` or `difficulty`, is the user's own, and `load_results` gives it back.
"""

import json
import logging
import math
import re
from collections.abc import Iterator
from typing import Any

from sokoban_ladder.common.record import Cell, Json
from sokoban_ladder.common.secrets import environment_secrets
from sokoban_ladder.common.text import counted, encodable, listed, printable

MOST_KEYS = 50  # in a whole file, since each becomes a column
LONGEST_NAME = 64
LONGEST_TEXT = 1000
_LARGEST_NUMBER = 2**63 - 1
_NAMES_SHOWN = 5

_READ = {"board", "reply", "prompt", "model", "error", "usage", "finish_reason", "stop_reason"}
_NAME_A_REQUEST = {"custom_id", "key"}
_HOLD_A_BATCH_RESULT = {"response", "result", "status"}
_EXPORTED = {"pushes", "seed", "number", "set"}

_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SECRET_WORD = re.compile(
    ".*(?:apikey|token|secret|password|passwd|credential|cookie)|"
    "keys?|secrets|credentials|cookies|auth|authorization|bearer|headers|pwd"
)
_SECRET_TEXT = re.compile(
    r"\b(?:sk-|hf_|gsk_|xai-|gh[ops]_|AIza|AKIA|eyJ)[\w-]{16}"  # how well-known keys begin
    r"|\bBearer \S"
    r"|://[^/\s@]*+@"  # an address with a password
    r"|(?i:key|token|secret|password|sig|signature)=\S"
)

log = logging.getLogger(__name__)


class OtherKeys:
    """An `OtherKeys` picks the keys to keep from each line of one file, and notes the rest."""

    def __init__(self) -> None:
        self._secrets = environment_secrets()
        self._kept: set[str] = set()
        self._left_out: dict[str, str] = {}  # why, by name

    def of(self, fields: Json, is_batched: bool) -> dict[str, Cell]:
        """Return what is kept of a line. `is_batched` says that it is the result of a batch."""
        ours = set(_READ)
        if "board" not in fields:
            ours |= _NAME_A_REQUEST
        if is_batched:
            ours |= _HOLD_A_BATCH_RESULT
        if fields.keys() >= _EXPORTED:
            ours |= _EXPORTED
        others = {name: value for name, value in fields.items() if name not in ours}
        kept = {}
        for name, value in _flattened(others):
            if self._holds_secret(name[: LONGEST_NAME + LONGEST_TEXT]):
                continue  # not even the warning may show it
            if why := self._why_left_out(name, value):
                self._left_out.setdefault(name[:LONGEST_NAME], why)
            else:
                self._kept.add(name)
                kept[name] = _cell_of(value)
        return kept

    def _why_left_out(self, name: str, value: Any) -> str | None:
        """Return the reason why a key is not kept, or None if it is."""
        if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
            return "too deeply nested"
        text = str(_cell_of(value))
        if len(name) > LONGEST_NAME or len(text) > LONGEST_TEXT:
            return "too long"
        has_secret_name = any(_SECRET_WORD.fullmatch(word.lower()) for word in _WORD.findall(name))
        if self._holds_secret(text):
            return "perhaps a secret"
        if has_secret_name and not isinstance(value, int | float):
            return "perhaps a secret, by its name"
        if name not in self._kept and len(self._kept) == MOST_KEYS:
            return f"past the limit of {MOST_KEYS} keys"
        return None

    def _holds_secret(self, text: str) -> bool:
        return bool(_SECRET_TEXT.search(text)) or any(secret in text for secret in self._secrets)

    def warn(self) -> None:
        """Log the first few keys that were left out of any line, with the reasons."""
        names = [f'"{printable(name)}" ({why})' for name, why in self._left_out.items()]
        if len(names) > _NAMES_SHOWN:
            names[_NAMES_SHOWN:] = [counted(len(names) - _NAMES_SHOWN, "other key")]
        if names:
            log.warning("Not kept with the results: %s.", listed(names))


def _flattened(fields: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield an object's values by name. The keys of an inner object get names like "meta.id"."""
    for key, value in fields.items():
        name = encodable(prefix + key)
        if isinstance(value, dict) and len(name) <= LONGEST_NAME:
            yield from _flattened(value, f"{name}.")
        else:
            yield name, value


def _cell_of(value: Any) -> Cell:
    """Return a JSON value as one cell of a table. A list or a huge number becomes its JSON text."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None  # pandas writes NaN for a missing value
    if isinstance(value, str):
        return encodable(value)
    if value is None or (isinstance(value, int) and abs(value) <= _LARGEST_NUMBER):
        return value
    return encodable(json.dumps(value, ensure_ascii=False))
