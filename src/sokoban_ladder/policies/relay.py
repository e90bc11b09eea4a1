"""Questions pass from the game's thread to an outside agent's, and replies pass back."""

import asyncio
import threading
from collections.abc import Mapping
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from sokoban_ladder.common.errors import AbortError
from sokoban_ladder.common.locks import is_held

MAX_REPLY_CHARACTERS = 1 << 20


class OpenQuestion(NamedTuple):
    """What waits for a reply. `note` says why the last reply to it was unusable.

    `left` counts the tasks that have not ended, with the one that it is of.
    """

    id: str
    rules: str
    observation: Mapping[str, object]
    left: int
    note: str = ""


class Over(NamedTuple):
    """There will be no more questions, though not all were answered unless it `is_complete`."""

    is_complete: bool


class NeverCalledError(Exception):
    """The host has left without calling a tool."""


class Relay:
    """One question at a time. The next comes only once the game has kept the reply to this one."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder, self.tasks_left = folder, 1
        self._lock = threading.Lock()
        self._state, self._reply = _unfinished(), _unfinished()
        self._is_called = _unfinished()

    @property
    def is_another_playing(self) -> bool:
        """Whether a second copy of the server has taken the folder before this one was called."""
        return bool(self._folder and not self._is_called.done() and is_held(self._folder))

    async def first_call(self) -> None:
        """Wait for it before touching a folder: some hosts start a copy that they never call."""
        if not await asyncio.wrap_future(self._is_called):
            raise NeverCalledError

    async def ask(self, question: OpenQuestion) -> str:
        """The game's side. Raises AbortError if the agent has gone for good."""
        with self._lock:
            reply = self._reply
            self._state.set_result(question)
        said: str = await asyncio.wrap_future(reply)
        return said

    def end(self, is_complete: bool) -> None:
        with self._lock:
            if self._state.done():
                self._state = _unfinished()
            self._state.set_result(Over(is_complete))

    async def look(self) -> OpenQuestion | Over:
        with suppress(InvalidStateError):  # only the first counts
            self._is_called.set_result(True)
        state: OpenQuestion | Over = await asyncio.wrap_future(self._state)
        return state

    def answer(self, question_id: str, reply: str) -> bool:
        """Whether that is the question which waits. If it is not, nothing happens."""
        with self._lock:
            state = self._state.result() if self._state.done() else None
            if not isinstance(state, OpenQuestion) or state.id != question_id:
                return False
            self._reply.set_result(reply)
            self._state, self._reply = _unfinished(), _unfinished()
            return True

    def hang_up(self) -> None:
        with suppress(InvalidStateError):
            self._is_called.set_result(False)
        with self._lock:
            self._reply.set_exception(
                AbortError("the client has left; `resume=` goes on from here")
            )


def _unfinished() -> Future[Any]:
    """A future that outlasts a waiter who is cancelled."""
    future = Future[Any]()
    future.set_running_or_notify_cancel()
    return future
