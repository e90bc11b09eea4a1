"""Who may call over HTTP: whoever has the token, and one client at a time."""

import secrets
from math import inf
from time import monotonic

from mcp import types
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from sokoban_ladder.common.files import MB
from sokoban_ladder.mcp_server.tools import SESSION

MAX_REQUEST_BYTES = 4 * MB
_SILENCE = 60  # seconds after which a client that holds no stream open is taken to have left


class Gate:
    """The first client to call a tool plays, until it leaves or falls silent."""

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(24)
        self._player, self._free_at = "", -inf
        self._streams: list[str] = []  # the sessions that are listening

    def admits(self, client: str) -> bool:
        if client != self._player and (
            self._player in self._streams or monotonic() < self._free_at
        ):
            return False
        self._player, self._free_at = client, monotonic() + _SILENCE
        return True

    def around(self, application: ASGIApp) -> ASGIApp:
        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] != "http":
                return await application(scope, receive, send)
            headers = Headers(scope=scope)
            if refusal := self._refusal(headers):
                return await refusal(scope, receive, send)
            session = headers.get(SESSION)
            if session and scope["method"] == "GET":
                return await self._listening(session, application, scope, receive, send)
            if scope["method"] == "DELETE" and session == self._player:
                self._player, self._free_at = "", -inf
            return await application(scope, receive, send)

        return guarded

    def _refusal(self, headers: Headers) -> JSONResponse | None:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secrets.compare_digest(
            token.encode(), self.token.encode()
        ):
            return _error(
                401,
                types.INVALID_REQUEST,
                "Send the token that the server printed, as Authorization: Bearer TOKEN.",
            )
        if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            limit = f"{MAX_REQUEST_BYTES // MB} MB"
            return _error(
                413, types.INVALID_REQUEST, f"It is over the limit of {limit}. Nothing was played."
            )
        return None

    async def _listening(
        self, session: str, application: ASGIApp, scope: Scope, receive: Receive, send: Send
    ) -> None:
        self._streams.append(session)
        try:
            await application(scope, receive, send)
        finally:
            self._streams.remove(session)
            if session == self._player:
                self._free_at = -inf


def _error(status: int, code: int, message: str) -> JSONResponse:
    body = {"jsonrpc": "2.0", "id": None, "error": {"code": code, "message": message}}
    return JSONResponse(body, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None)
