"""The HTTP and WebSocket routes of the platform's contract."""

import asyncio
import signal
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any, TypeVar

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from sokoban_ladder.common.listening import listen
from sokoban_ladder.common.protocol import MAX_FRAME_BYTES
from sokoban_ladder.search.jit import load_kernels
from sokoban_ladder.server.match import Match
from sokoban_ladder.viewer.page import page

SPECTATOR_PAUSE = 0.25

T = TypeVar("T")


def _application(match: Match) -> Starlette:
    async def health(_: Request) -> Response:
        return JSONResponse({"ok": True})

    def may_watch(query: QueryParams) -> bool:
        """A hosted game is public, and a person's is not."""
        return match.is_timed or match.seat.admits(query.get("slot"), query.get("token"))

    async def spectator_page(request: Request) -> Response:
        if not may_watch(request.query_params):
            return PlainTextResponse("wrong slot or token", 403)
        return HTMLResponse(page("open-live"))

    async def seat_page(request: Request) -> Response:
        # Behind a proxy the slot and token are inside `address`, and only the socket checks them.
        query = request.query_params
        if "token" in query and not match.seat.admits(query.get("slot"), query["token"]):
            return PlainTextResponse("wrong slot or token", 403)
        return HTMLResponse(page("open-seat"))

    async def show_game(spectator: WebSocket) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            async for text in match.broadcast.frames(SPECTATOR_PAUSE):
                await spectator.send_text(text)
            await spectator.close()

    async def spectate(spectator: WebSocket) -> None:
        if not may_watch(spectator.query_params):
            return await spectator.close()
        await spectator.accept()
        showing = asyncio.create_task(show_game(spectator))
        try:
            # Spectators have nothing to say, and one that talks anyway is read slowly.
            while (await spectator.receive())["type"] == "websocket.receive":  # noqa: ASYNC110
                await asyncio.sleep(SPECTATOR_PAUSE)
        finally:
            showing.cancel()

    return Starlette(
        routes=[
            Route("/healthz", health),
            Route("/client/global", spectator_page),
            Route("/client/player", seat_page),
            WebSocketRoute("/global", spectate),
            WebSocketRoute("/player", match.seat.attend),
        ]
    )


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # what a signal means depends on the state of the game: see `Signals`


class Signals:
    """Ctrl-C and its like end a wait, and never a write."""

    def __init__(self) -> None:
        self._received = asyncio.Event()
        notify: Callable[..., object] = asyncio.get_running_loop().call_soon_threadsafe
        signal.signal(signal.SIGINT, lambda *_: _quietly(notify, self._received.set))

    async def unless_stopped(self, work: Coroutine[Any, Any, T]) -> T | None:
        task, stop = asyncio.create_task(work), asyncio.create_task(self._received.wait())
        await asyncio.wait([task, stop], return_when=asyncio.FIRST_COMPLETED)
        stop.cancel()
        task.cancel()
        await asyncio.wait([task])
        return None if task.cancelled() else task.result()


def _quietly(notify: Callable[..., object], callback: Callable[[], None]) -> None:
    with suppress(RuntimeError):  # the loop has closed, and the process is on its way out
        notify(callback)


@asynccontextmanager
async def serving(match: Match, host: str, port: int) -> AsyncIterator[int]:
    """Serve for the length of the block, which is given the port."""
    load_kernels()
    listener = listen(host, port)
    config = uvicorn.Config(
        _application(match),
        log_level="critical",  # its other lines quote the URL, which holds the token
        lifespan="off",
        ws_max_size=MAX_FRAME_BYTES,
        ws_per_message_deflate=False,
        ws_ping_timeout=None,  # a player that is thinking may not be reading
        timeout_graceful_shutdown=1,
    )
    server = _Server(config)
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield listener.getsockname()[1]
    finally:
        server.should_exit = True
        await task
