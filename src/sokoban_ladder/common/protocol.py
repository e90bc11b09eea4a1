"""What the server and `sokoban-player` agree on."""

import json
import struct
from typing import Any

PROTOCOL = "sokoban/v1"
MAX_PROMPT = 4000
MAX_FRAME_BYTES = 128 * 1024

_REGISTRATION = struct.Struct("<BH")
_TAG = 0x81


def registration_frame(registration: dict[str, Any]) -> bytes:
    body = json.dumps(registration, ensure_ascii=False).encode()
    return _REGISTRATION.pack(_TAG, len(body)) + body


def read_frame(frame: str | bytes) -> dict[str, Any] | None:
    """The JSON object in a text frame or a binary registration; None for anything else."""
    if isinstance(frame, bytes):
        header, frame = frame[: _REGISTRATION.size], frame[_REGISTRATION.size :]
        if len(frame) > 0xFFFF or header != _REGISTRATION.pack(_TAG, len(frame)):
            return None
    try:
        found = json.loads(frame)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None
