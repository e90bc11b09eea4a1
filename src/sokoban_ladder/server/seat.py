"""The one seat: who may take it or come back to it, and what it is sent."""

import asyncio
import secrets
from contextlib import suppress
from typing import Any

from starlette.responses import PlainTextResponse
from starlette.websockets import WebSocket, WebSocketDisconnect

from sokoban_ladder.common.protocol import PROTOCOL, read_frame
from sokoban_ladder.common.text import encodable
from sokoban_ladder.game.config import ALIAS
from sokoban_ladder.policies.remote import RemotePolicy
from sokoban_ladder.server.broadcast import Broadcast
from sokoban_ladder.server.registration import Registration, read_registration
from sokoban_ladder.viewer.page import compact

_LAST_WORDS_SECONDS = 1


class Seat:
    """The player's socket. With no `budget_ms` it is a person's: it has no clock, and is kept."""

    def __init__(
        self, token: str, turn_moves: int, budget_ms: int | None, broadcast: Broadcast
    ) -> None:
        self._token, self._turn_moves, self._broadcast = token, turn_moves, broadcast
        self._may_return = budget_ms is None
        self._outbox: asyncio.Queue[str | None] | None = None
        self._attending: asyncio.Task[Any] | None = None
        self._is_a_page = budget_ms is None
        self._page: str | None = None  # its own name for itself, by which it comes back
        self._relay: asyncio.Task[None] | None = None
        self._last_frame: dict[str, Any] | None = None
        self.remote = RemotePolicy(self.send, budget_ms)
        self.registration: asyncio.Future[Registration] = asyncio.get_running_loop().create_future()

    def admits(self, slot: str | None, token: str | None) -> bool:
        given = encodable(token or "").encode()
        return secrets.compare_digest(given, self._token.encode()) and slot == "0"

    def send(self, frame: dict[str, Any]) -> None:
        """Never waits, so a player that does not read cannot hold up the game."""
        if self._outbox:
            self._outbox.put_nowait(compact(frame))

    async def hang_up(self, last_frame: dict[str, Any]) -> None:
        """Call it after the broadcast has ended."""
        self._last_frame = last_frame
        if self._relay:
            await asyncio.wait([self._relay])
        await self._close_with(last_frame)

    async def _close_with(self, last_frame: dict[str, Any]) -> None:
        self.send(last_frame)
        if outbox := self._outbox:
            outbox.put_nowait(None)
            with suppress(TimeoutError):
                await asyncio.wait_for(outbox.join(), _LAST_WORDS_SECONDS)

    async def attend(self, socket: WebSocket) -> None:
        if not self.admits(socket.query_params.get("slot"), socket.query_params.get("token")):
            return await socket.send_denial_response(PlainTextResponse("wrong slot or token", 403))
        page = socket.query_params.get("page")
        is_wanted = "here" in socket.query_params or (page and page == self._page)
        if self._attending and self._is_a_page and is_wanted:
            await self._displace(self._attending)
        if self._outbox or (self.registration.done() and not self._may_return):
            return await socket.send_denial_response(PlainTextResponse("the seat is taken", 409))
        self._outbox, self._attending = asyncio.Queue(), asyncio.current_task()
        self._page, delivery = page, None
        try:
            await socket.accept()
            welcome = {
                "protocol": PROTOCOL,
                "slot": 0,
                "alias": ALIAS,
                "turn_moves": self._turn_moves,
            }
            self.send({"type": "welcome", **welcome})
            delivery = asyncio.create_task(_deliver(self._outbox, socket))
            await self._listen(socket)
        finally:
            self._outbox = self._attending = None
            for task in filter(None, (delivery, self._relay)):
                task.cancel()
            if self.registration.done():
                self.remote.player_left(may_return=self._may_return)

    async def _displace(self, attending: asyncio.Task[Any]) -> None:
        """A person's seat goes to the page that was opened last."""
        await self._close_with({"type": "displaced"})
        attending.cancel()
        await asyncio.wait([attending])

    async def _listen(self, socket: WebSocket) -> None:
        registered = False
        while (message := await socket.receive())["type"] == "websocket.receive":
            frame = read_frame(message.get("text") or message.get("bytes") or "") or {}
            if registered:
                self.remote.hear(frame)
            elif registration := read_registration(frame):
                if why := self._why_not(registration, frame.get("episode")):
                    await self._close_with({"type": "refused", "reason": why})
                    return
                registered = True
                await self._take(registration, wants_frames=frame.get("frames") is True)
            await asyncio.sleep(0)  # a flood of frames must not starve the clock

    def _why_not(self, registration: Registration, episode: object) -> str | None:
        if episode not in (None, self._broadcast.episode_id):
            return "that episode has ended, and the server now hosts another"
        if self.registration.done() and not registration.plays_itself:
            return "the seat is taken"
        return None

    async def _take(self, registration: Registration, *, wants_frames: bool) -> None:
        if not self.registration.done():
            self.registration.set_result(registration)
            self._may_return |= registration.may_return
            self._is_a_page |= registration.may_return and wants_frames
        self._relay = asyncio.create_task(self._relay_frames()) if wants_frames else None
        self.remote.player_came()
        if self._last_frame:
            await self.hang_up(self._last_frame)

    async def _relay_frames(self) -> None:
        async for text in self._broadcast.frames(pause=0):
            if self._outbox:
                self._outbox.put_nowait(text)


async def _deliver(outbox: asyncio.Queue[str | None], socket: WebSocket) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):
        while (text := await outbox.get()) is not None:
            await socket.send_text(text)
            outbox.task_done()
        outbox.task_done()
        await socket.close()
