"""`sokoban-player`: registers a prompt or a baseline with the server, and waits for the end."""

import os
import sys
import time
from contextlib import suppress
from typing import Any

from websockets.exceptions import ConnectionClosed, InvalidHandshake, InvalidStatus, InvalidURI
from websockets.sync.client import ClientConnection, connect

from sokoban_ladder.common.errors import AbortError, InputError
from sokoban_ladder.common.protocol import MAX_PROMPT, PROTOCOL, read_frame, registration_frame
from sokoban_ladder.common.text import one_line, printable

WAIT_FOR_SERVER_SECONDS = 180
_MAX_NAME = 64
_MAX_REASON = 300
_USAGE = """\
Usage: sokoban-player

Takes the seat in a sokoban-ladder server. It is set up by the environment:

  COWORLD_PLAYER_WS_URL  ws://HOST:PORT/player?slot=0&token=TOKEN
  PLAYER_PROMPT          the strategy that the server gives its model (4000 characters)
  PLAYER_SCRIPTED        or a baseline: pusher or nudger
  PLAYER_POLICY_LABEL    the name in the results, if the server's config gives none"""


def main() -> None:
    if sys.argv[1:]:
        print(_USAGE)
        sys.exit(0 if sys.argv[1] in ("-h", "--help") else 2)
    try:
        registration = _registration()
        with _connect(os.environ.get("COWORLD_PLAYER_WS_URL", "")) as socket:
            ending = _attend(socket, registration)
        print(printable(_closing_words(ending)), file=sys.stderr)
    except (InputError, AbortError) as error:
        print(printable(f"sokoban-player: {error}"), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except KeyboardInterrupt:
        sys.exit(130)


def _variable(name: str, cap: int) -> str:
    # The bytes are UTF-8 whatever the container's locale says.
    return os.fsencode(os.environ.get(name, "")).decode(errors="replace").strip()[:cap]


def _registration() -> bytes:
    prompt, scripted = (
        _variable("PLAYER_PROMPT", MAX_PROMPT),
        _variable("PLAYER_SCRIPTED", _MAX_NAME),
    )
    if not scripted and "PLAYER_PROMPT" not in os.environ:
        raise InputError("set PLAYER_PROMPT to a strategy, or PLAYER_SCRIPTED to pusher or nudger")
    label = _variable("PLAYER_POLICY_LABEL", _MAX_NAME) or scripted
    return registration_frame({"policy": label, "prompt": prompt, "scripted": scripted or None})


def _connect(url: str) -> ClientConnection:
    give_up = time.monotonic() + WAIT_FOR_SERVER_SECONDS
    said = False
    while time.monotonic() < give_up:
        try:
            # Some hosted engines answer no pings, so a missing pong must not end the game.
            return connect(url, ping_timeout=None, proxy=None)
        except (InvalidURI, ValueError):
            raise InputError("set COWORLD_PLAYER_WS_URL to the seat's ws:// address") from None
        except InvalidStatus as refusal:
            status = refusal.response.status_code
            if status < 500:
                why = {403: "the slot or token is wrong", 409: "the seat is taken"}.get(status)
                raise InputError(
                    f"{why or 'the server refused the seat'} (HTTP {status})"
                ) from None
        except (OSError, InvalidHandshake, ConnectionClosed):
            pass
        if not said:
            print("Waiting for the server.", file=sys.stderr)
            said = True
        time.sleep(0.2)
    raise InputError(f"no server answered in {WAIT_FOR_SERVER_SECONDS} s")


def _attend(socket: ClientConnection, registration: bytes) -> dict[str, Any]:
    """Register, and give the frame that ends the episode."""
    with suppress(ConnectionClosed):  # the welcome may still be there to read
        socket.send(registration)
    with suppress(ConnectionClosed):
        for frame in filter(None, map(read_frame, socket)):
            if frame.get("type") == "welcome" and frame.get("protocol") != PROTOCOL:
                theirs = str(frame.get("protocol"))[:_MAX_NAME]
                raise InputError(f"the server speaks {theirs}, and this player only {PROTOCOL}")
            if frame.get("type") == "refused" or frame.get("kind") == "player_error":
                raise InputError(f"the server refused this player: {_reason(frame)}")
            if frame.get("done"):
                return frame
    raise AbortError("the server went away before the episode ended")


def _closing_words(ending: dict[str, Any]) -> str:
    """An episode with no score is no error here: the platform would hold one against the player."""
    if ending.get("result") is None:
        return f"The episode ended with no score: {_reason(ending)}."
    return "The episode is over."


def _reason(frame: dict[str, Any]) -> str:
    return one_line(str(frame.get("reason") or "no reason was given"), _MAX_REASON)
