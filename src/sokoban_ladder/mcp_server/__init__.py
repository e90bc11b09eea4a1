"""This package serves the game to an outside agent through MCP, on stdio or on HTTP.

The server has a thread of its own, so it answers even while the game is slow to start.
"""

import logging
import os
import re
import signal
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from time import monotonic, sleep

import anyio
import uvicorn
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings

from sokoban_ladder.common.errors import FinishedError, InputError
from sokoban_ladder.common.listening import listen, url_of
from sokoban_ladder.mcp_server.gate import MAX_REQUEST_BYTES, Gate
from sokoban_ladder.mcp_server.tools import Tools
from sokoban_ladder.policies.relay import NeverCalledError, Relay

_ADDRESS = re.compile(r"(?:\[?(?P<host>[^\s\[\]]+)\]?:)?(?P<port>[0-9]{1,5})")
_LOCAL_PAGES = ["http://127.0.0.1:*", "http://localhost:*", "http://[::1]:*"]
# After the game, the HTTP server stays up until a client has been told that it is over.
_SECONDS_TO_TELL_CLIENT = 30  # the longest that it waits for a call
_SECONDS_AFTER_TELLING = 2  # in case the client repeats that call

log = logging.getLogger(__name__)


@contextmanager
def serving(address: str, folder: Path | None) -> Iterator[Relay]:
    """Run an MCP server during the `with` block, so that an outside agent can play the game.

    Yield a `Relay`, which passes the game's questions to the agent and its replies back. `address`
    is "stdio", a port, or HOST:PORT, and `folder` is where the results will go. When the block
    ends, the agent is told that play is over.
    """
    relay = Relay(folder)
    with _transport(address, relay):
        try:
            yield relay
        except NeverCalledError:
            return
        except FinishedError as error:  # a host starts its servers again whenever it starts
            log.warning("%s", error)
        except BaseException:
            relay.end(is_complete=False)
            sleep(0.2)  # so that a call in flight can still report the stop
            raise
        relay.end(is_complete=True)


def _transport(address: str, relay: Relay) -> AbstractContextManager[None]:
    """Return a context manager that runs the MCP server at "stdio", a port, or HOST:PORT.

    `relay` connects the server to the game. Raise InputError if `address` has none of those forms.
    """
    if address == "stdio":
        return _on_stdio(relay)
    if not (match := _ADDRESS.fullmatch(address)):
        raise InputError(f"`mcp=` must be stdio, a port, or HOST:PORT; not {address!r:.60}")
    return _on_http(relay, host=match["host"] or "127.0.0.1", port=int(match["port"]))


@contextmanager
def _on_stdio(relay: Relay) -> Iterator[None]:
    """Serve MCP on standard input and output, during the `with` block and until they are closed.

    The program that started this process closes them. Anything else that is printed to standard
    output is dropped, since it may hold scores, which the agent must not see.
    """
    server = Tools(relay).server
    from_host = os.fdopen(os.dup(0), encoding="utf-8", errors="replace", closefd=False)
    to_host = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n", closefd=False)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    async def serve() -> None:
        try:
            with suppress(ExceptionGroup):  # raised when the host has closed a pipe
                stdin = anyio.wrap_file(from_host)
                stdout = anyio.wrap_file(to_host)
                async with stdio_server(stdin, stdout) as (reading, writing):
                    await server.run(reading, writing, server.create_initialization_options())
        finally:
            relay.hang_up()

    thread = threading.Thread(target=anyio.run, args=[serve], daemon=True)
    thread.start()
    yield
    with suppress(KeyboardInterrupt):
        signal.signal(signal.SIGINT, signal.default_int_handler)
        thread.join()


@contextmanager
def _on_http(relay: Relay, host: str, port: int) -> Iterator[None]:
    """Serve MCP over HTTP during the `with` block.

    Afterwards, keep serving until a client has been told that play is over, or a timeout passes.
    """
    listener = listen(host, port)
    gate = Gate()
    tools = Tools(relay, gate.admits)
    application = tools.server.streamable_http_app(
        json_response=True,
        max_request_body_size=MAX_REQUEST_BYTES,
        session_idle_timeout=None,  # an agent may think for hours
        # The token keeps out a page that rebinds its name, so any name of this host will do.
        transport_security=TransportSecuritySettings(
            validate_host=False, allowed_origins=_LOCAL_PAGES
        ),
    )
    server = uvicorn.Server(
        uvicorn.Config(gate.around(application), log_level="critical", ws="none")
    )
    threading.Thread(target=server.run, args=[[listener]], daemon=True).start()
    url = url_of(host, listener.getsockname()[1])
    log.info("Serving MCP at %s/mcp\nSend the header  Authorization: Bearer %s", url, gate.token)
    yield
    ended_at = monotonic()

    def closing_time() -> float:
        if tools.told_done_at:
            return tools.told_done_at + _SECONDS_AFTER_TELLING
        return ended_at + _SECONDS_TO_TELL_CLIENT

    with suppress(KeyboardInterrupt):
        while monotonic() < closing_time():
            sleep(0.1)
