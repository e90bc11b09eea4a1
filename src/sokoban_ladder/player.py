"""The `sokoban-player` program registers a prompt or a baseline with a game server.

The server plays the episode, so this program then only waits for the end.
"""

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
_REFUSALS = {403: "the slot or token is wrong", 409: "the seat is taken"}
_USAGE = """\
Usage: sokoban-player

Takes the seat in a sokoban-ladder server. It is set up by the environment:

  COWORLD_PLAYER_WS_URL  ws://HOST:PORT/player?slot=0&token=TOKEN
  PLAYER_PROMPT          the strategy that the server gives its model (4000 characters)
  PLAYER_SCRIPTED        or a baseline: pusher or nudger
  PLAYER_POLICY_LABEL    the name in the results, if the server's config gives none"""


def main() -> None:
    """Run `sokoban-player`, which registers with a game server and waits for the episode to end.

    It exits with status 2 on bad input, and with 1 if the server goes away.
    """
    if sys.argv[1:]:
        print(_USAGE)
        sys.exit(0 if sys.argv[1] in ("-h", "--help") else 2)
    try:
        registration = _registration()
        with _connect(os.environ.get("COWORLD_PLAYER_WS_URL", "")) as socket:
            last_frame = _register_and_wait(socket, registration)
        print(printable(_closing_message(last_frame)), file=sys.stderr)
    except (InputError, AbortError) as error:
        print(printable(f"sokoban-player: {error}"), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except KeyboardInterrupt:
        sys.exit(130)


def _environment_text(name: str, max_length: int) -> str:
    """Return an environment variable, read as UTF-8 whatever the container's locale says."""
    raw = os.fsencode(os.environ.get(name, ""))
    return raw.decode(errors="replace").strip()[:max_length]


def _registration() -> bytes:
    """Return the WebSocket message that tells the game server who is to play.

    It holds a prompt for the server's model, from the environment variable PLAYER_PROMPT, or the
    name of a built-in policy, from PLAYER_SCRIPTED.
    """
    prompt = _environment_text("PLAYER_PROMPT", MAX_PROMPT)
    scripted = _environment_text("PLAYER_SCRIPTED", _MAX_NAME)
    if not scripted and "PLAYER_PROMPT" not in os.environ:
        raise InputError("set PLAYER_PROMPT to a strategy, or PLAYER_SCRIPTED to pusher or nudger")
    label = _environment_text("PLAYER_POLICY_LABEL", _MAX_NAME) or scripted
    return registration_frame({"policy": label, "prompt": prompt, "scripted": scripted or None})


def _connect(url: str) -> ClientConnection:
    """Return a WebSocket connection to the game server at `url`, waiting if it is not up yet."""
    deadline = time.monotonic() + WAIT_FOR_SERVER_SECONDS
    has_announced_wait = False
    while time.monotonic() < deadline:
        try:
            # Some hosted engines answer no pings, so a missing pong must not end the game.
            return connect(url, ping_timeout=None, proxy=None)
        except (InvalidURI, ValueError):
            raise InputError("set COWORLD_PLAYER_WS_URL to the seat's ws:// address") from None
        except InvalidStatus as refusal:
            status = refusal.response.status_code
            if status < 500:
                reason = _REFUSALS.get(status, "the server refused the seat")
                raise InputError(f"{reason} (HTTP {status})") from None
        except (OSError, InvalidHandshake, ConnectionClosed):
            pass
        if not has_announced_wait:
            print("Waiting for the server.", file=sys.stderr)
            has_announced_wait = True
        time.sleep(0.2)
    raise InputError(f"no server answered in {WAIT_FOR_SERVER_SECONDS} s")


def _register_and_wait(socket: ClientConnection, registration: bytes) -> dict[str, Any]:
    """Send `registration` to the game server, and return its message that the episode is over."""
    with suppress(ConnectionClosed):  # the welcome may still be there to read
        socket.send(registration)
    with suppress(ConnectionClosed):
        for frame in filter(None, map(read_frame, socket)):
            if frame.get("type") == "welcome" and frame.get("protocol") != PROTOCOL:
                protocol = str(frame.get("protocol"))[:_MAX_NAME]
                raise InputError(f"the server speaks {protocol}, and this player only {PROTOCOL}")
            if frame.get("type") == "refused" or frame.get("kind") == "player_error":
                raise InputError(f"the server refused this player: {_reason(frame)}")
            if frame.get("done"):
                return frame
    raise AbortError("the server went away before the episode ended")


def _closing_message(last_frame: dict[str, Any]) -> str:
    """Return a sentence that says how the episode ended, given the game server's last message.

    If the episode ended with no score, the sentence gives the reason. No error is raised then,
    because Softmax's Coworld platform would blame the player if this program failed.
    """
    if last_frame.get("result") is None:
        return f"The episode ended with no score: {_reason(last_frame)}."
    return "The episode is over."


def _reason(frame: dict[str, Any]) -> str:
    """Return the "reason" field of a message from the game server, as one short line."""
    return one_line(str(frame.get("reason") or "no reason was given"), _MAX_REASON)
