"""This module serves the HTTP and WebSocket routes that the platform requires."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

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

SPECTATOR_PAUSE = 0.25  # seconds between two messages to or from a spectator


def _application(match: Match) -> Starlette:
    """Return the web application with the pages and WebSockets for playing and watching `match`."""

    async def health(_: Request) -> Response:
        return JSONResponse({"ok": True})

    def may_watch(query: QueryParams) -> bool:
        """Return whether a visitor may watch. A person's game needs the seat's token."""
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
            async for text in match.broadcast.messages(SPECTATOR_PAUSE):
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
            WebSocketRoute("/player", match.seat.serve),
        ]
    )


class _Server(uvicorn.Server):
    """A `_Server` is a uvicorn server that leaves the handling of signals to `Interrupts`."""

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield


@asynccontextmanager
async def serving(match: Match, host: str, port: int) -> AsyncIterator[int]:
    """Serve a match until the `with` block ends, and yield the port that is listened on."""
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
