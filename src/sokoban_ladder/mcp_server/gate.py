"""This module decides who may call over HTTP: whoever has the token, one client at a time."""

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
_SILENT_SECONDS = 60  # after so long, a client that holds no stream open is taken to have left


class Gate:
    """A `Gate` guards the MCP server: it checks an access token, and lets one client play.

    HTTP requests without the token are refused. The first client to call a tool gets to play.
    Another may take over only after that client disconnects or has been idle for a while.
    """

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(24)
        self._playing_client = ""
        self._free_at = -inf  # the time from which another client may take its place
        self._streams: list[str] = []  # the session of each event stream that is open

    def admits(self, client: str) -> bool:
        """Return whether an MCP client may play now, and if so reserve the game for it.

        Only one client may play at a time.
        """
        is_taken = self._playing_client in self._streams or monotonic() < self._free_at
        if is_taken and client != self._playing_client:
            return False
        self._playing_client = client
        self._free_at = monotonic() + _SILENT_SECONDS
        return True

    def around(self, application: ASGIApp) -> ASGIApp:
        """Return `application` wrapped to check each HTTP request's access token and size first."""

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] != "http":
                return await application(scope, receive, send)
            headers = Headers(scope=scope)
            if refusal := self._refusal(headers):
                return await refusal(scope, receive, send)
            session = headers.get(SESSION)
            if session and scope["method"] == "GET":
                return await self._serve_stream(session, application, scope, receive, send)
            if scope["method"] == "DELETE" and session == self._playing_client:
                self._playing_client = ""
                self._free_at = -inf
            return await application(scope, receive, send)

        return guarded

    def _refusal(self, headers: Headers) -> JSONResponse | None:
        """Return the error for a request that lacks the token or is too large, or else None."""
        scheme, _, token = headers.get("authorization", "").partition(" ")
        is_right_token = secrets.compare_digest(token.encode(), self.token.encode())
        if scheme.lower() != "bearer" or not is_right_token:
            return _error(
                401, "Send the token that the server printed, as Authorization: Bearer TOKEN."
            )
        if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            limit = f"{MAX_REQUEST_BYTES // MB} MB"
            return _error(413, f"It is over the limit of {limit}. Nothing was played.")
        return None

    async def _serve_stream(
        self, session: str, application: ASGIApp, scope: Scope, receive: Receive, send: Send
    ) -> None:
        """Pass a client's HTTP request for a long-lived stream of MCP events to `application`.

        `session` is the client's session id. Only one client may play at a time, and the one that
        is playing keeps its place for as long as its stream is open.
        """
        self._streams.append(session)
        try:
            await application(scope, receive, send)
        finally:
            self._streams.remove(session)
            if session == self._playing_client:
                self._free_at = -inf


def _error(status: int, message: str) -> JSONResponse:
    """Return a response with this HTTP status, whose body is a JSON-RPC error."""
    error = {"code": types.INVALID_REQUEST, "message": message}
    body = {"jsonrpc": "2.0", "id": None, "error": error}
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse(body, status_code=status, headers=headers)
