"""This module holds the player's seat: who may take it or return to it, and what it is sent."""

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

_FLUSH_SECONDS = 1  # how long a closing socket may take over its last frames


class Seat:
    """A `Seat` manages the WebSocket connection of a game's only player.

    `budget_ms` is the time limit of a turn. If it is None, the player is a person, who may
    disconnect and come back.
    """

    def __init__(
        self, token: str, turn_moves: int, budget_ms: int | None, broadcast: Broadcast
    ) -> None:
        self._token = token
        self._turn_moves = turn_moves
        self._broadcast = broadcast
        self._may_return = budget_ms is None
        # The outbox exists while a player is connected. A None in it closes the socket.
        self._outbox: asyncio.Queue[str | None] | None = None
        self._connection_task: asyncio.Task[Any] | None = None
        self._is_for_browser = budget_ms is None
        self._page_id: str | None = None  # a browser page picks this, and reconnects with it
        self._relay: asyncio.Task[None] | None = None  # copies the broadcast to the player
        self._last_frame: dict[str, Any] | None = None
        self.remote = RemotePolicy(self.send, budget_ms)
        self.registration: asyncio.Future[Registration] = asyncio.get_running_loop().create_future()

    def admits(self, slot: str | None, token: str | None) -> bool:
        """Return whether a client gave the player's credentials: slot "0" and the secret token."""
        given = encodable(token or "").encode()
        return secrets.compare_digest(given, self._token.encode()) and slot == "0"

    def send(self, frame: dict[str, Any]) -> None:
        """Queue the WebSocket message `frame` for the player, if one is connected.

        This never waits, so a player that does not read cannot hold up the game.
        """
        if self._outbox:
            self._outbox.put_nowait(compact(frame))

    async def hang_up(self, last_frame: dict[str, Any]) -> None:
        """Send the player `last_frame` as its final message, and close its WebSocket.

        A player may also be receiving the live updates that spectators get. This method waits for
        those updates to end, so the caller must end that broadcast first.
        """
        self._last_frame = last_frame
        if self._relay:
            await asyncio.wait([self._relay])
        await self._close_with(last_frame)

    async def _close_with(self, last_frame: dict[str, Any]) -> None:
        self.send(last_frame)
        if outbox := self._outbox:
            outbox.put_nowait(None)
            with suppress(TimeoutError):
                await asyncio.wait_for(outbox.join(), _FLUSH_SECONDS)

    async def serve(self, socket: WebSocket) -> None:
        """Accept a new WebSocket as the player's connection, and serve it until it closes.

        Refuse it if its credentials are wrong, or if the player's place is taken.
        """
        query = socket.query_params
        if not self.admits(query.get("slot"), query.get("token")):
            return await socket.send_denial_response(PlainTextResponse("wrong slot or token", 403))
        page_id = query.get("page")
        # A page takes the seat over if the person asked for that, or if it held the seat before.
        takes_over = "here" in query or (page_id and page_id == self._page_id)
        if self._connection_task and self._is_for_browser and takes_over:
            await self._displace(self._connection_task)
        if self._outbox or (self.registration.done() and not self._may_return):
            return await socket.send_denial_response(PlainTextResponse("the seat is taken", 409))
        self._outbox = asyncio.Queue()
        self._connection_task = asyncio.current_task()
        self._page_id = page_id
        delivery = None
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
            self._outbox = None
            self._connection_task = None
            for task in filter(None, (delivery, self._relay)):
                task.cancel()
            if self.registration.done():
                self.remote.player_left(may_return=self._may_return)

    async def _displace(self, connection_task: asyncio.Task[Any]) -> None:
        """Disconnect the browser page that is playing, so that a newer page can take over."""
        await self._close_with({"type": "displaced"})
        connection_task.cancel()
        await asyncio.wait([connection_task])

    async def _listen(self, socket: WebSocket) -> None:
        """Read the player's request to join and then its replies, until the WebSocket closes."""
        registered = False
        while (message := await socket.receive())["type"] == "websocket.receive":
            frame = read_frame(message.get("text") or message.get("bytes") or "") or {}
            if registered:
                self.remote.hear(frame)
            elif registration := read_registration(frame):
                if reason := self._refusal(registration, frame.get("episode")):
                    await self._close_with({"type": "refused", "reason": reason})
                    return
                registered = True
                await self._register(registration, wants_frames=frame.get("frames") is True)
            await asyncio.sleep(0)  # a flood of frames must not starve the clock

    def _refusal(self, registration: Registration, episode_id: object) -> str | None:
        """Return why a player's request to join is refused, or None if it is accepted.

        `episode_id` is the episode that the player wants to return to, if it named one.
        """
        if episode_id not in (None, self._broadcast.episode_id):
            return "that episode has ended, and the server now hosts another"
        if self.registration.done() and not registration.plays_itself:
            return "the seat is taken"
        return None

    async def _register(self, registration: Registration, *, wants_frames: bool) -> None:
        """Accept a new or returning player into the game.

        If `wants_frames` is true, the player is also sent the live updates that spectators get.
        """
        if not self.registration.done():
            self.registration.set_result(registration)
            if registration.may_return:
                self._may_return = True
                if wants_frames:
                    self._is_for_browser = True
        self._relay = asyncio.create_task(self._relay_broadcast()) if wants_frames else None
        self.remote.player_came()
        if self._last_frame:
            await self.hang_up(self._last_frame)

    async def _relay_broadcast(self) -> None:
        async for text in self._broadcast.messages(pause=0):
            if self._outbox:
                self._outbox.put_nowait(text)


async def _deliver(outbox: asyncio.Queue[str | None], socket: WebSocket) -> None:
    """Send each message from the queue `outbox` over `socket`, until a None says to close it."""
    with suppress(WebSocketDisconnect, RuntimeError):
        while (text := await outbox.get()) is not None:
            await socket.send_text(text)
            outbox.task_done()
        outbox.task_done()
        await socket.close()
