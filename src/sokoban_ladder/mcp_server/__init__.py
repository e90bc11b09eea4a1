"""Serve the game to an outside agent, from a thread that a slow start cannot hold up."""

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
# Seconds for which the end waits: for a client to hear of it, and then for a repeated call.
_UNHEARD, _HEARD = 30, 2

log = logging.getLogger(__name__)


@contextmanager
def serving(address: str, folder: Path | None) -> Iterator[Relay]:
    """For the length of a game. At its end the agent is told that it is done."""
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
            sleep(0.2)  # for a call in flight to hear of it
            raise
        relay.end(is_complete=True)


def _transport(address: str, relay: Relay) -> AbstractContextManager[None]:
    if address == "stdio":
        return _on_stdio(relay)
    if not (found := _ADDRESS.fullmatch(address)):
        raise InputError(f"`mcp=` is stdio, a port, or HOST:PORT; not {address!r:.60}")
    return _on_http(relay, found["host"] or "127.0.0.1", int(found["port"]))


@contextmanager
def _on_stdio(relay: Relay) -> Iterator[None]:
    """It lasts as long as its host keeps it. Other output is dropped, as it may have scores."""
    server = Tools(relay).server
    heard = os.fdopen(os.dup(0), encoding="utf-8", errors="replace", closefd=False)
    said = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n", closefd=False)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    async def serve() -> None:
        try:
            with suppress(ExceptionGroup):  # of a pipe that its host has closed
                files = anyio.wrap_file(heard), anyio.wrap_file(said)
                async with stdio_server(*files) as (reading, writing):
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
    listener, gate = listen(host, port), Gate()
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
    ended = monotonic()
    with suppress(KeyboardInterrupt):
        while monotonic() < (
            tools.told_done_at + _HEARD if tools.told_done_at else ended + _UNHEARD
        ):
            sleep(0.1)
