"""This module holds the limits and the frames that the server and `sokoban-player` share."""

import json
import struct
from typing import Any

PROTOCOL = "sokoban/v1"
MAX_PROMPT = 4000
MAX_FRAME_BYTES = 128 * 1024

_REGISTRATION = struct.Struct("<BH")  # a registration's header: the tag and the body's length
_TAG = 0x81


def registration_frame(registration: dict[str, Any]) -> bytes:
    """Return the binary WebSocket message with which a player registers with the game server."""
    body = json.dumps(registration, ensure_ascii=False).encode()
    return _REGISTRATION.pack(_TAG, len(body)) + body


def read_frame(frame: str | bytes) -> dict[str, Any] | None:
    """Return the JSON object in a WebSocket message, or None if it does not hold one.

    A text message is plain JSON. A binary message must be a player's registration, in which a short
    header comes before the JSON.
    """
    if isinstance(frame, bytes):
        header, frame = frame[: _REGISTRATION.size], frame[_REGISTRATION.size :]
        if len(frame) > 0xFFFF or header != _REGISTRATION.pack(_TAG, len(frame)):
            return None
    try:
        message = json.loads(frame)
    except (ValueError, RecursionError):
        return None
    return message if isinstance(message, dict) else None
