"""This module passes questions from the game's thread to the MCP server's, and replies back."""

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
    """An open question is a question that waits for the agent's reply.

    `left` counts the samples that have not ended, with this one. `note` says why the last reply was
    unusable, if this is a retry.
    """

    id: str
    rules: str
    observation: Mapping[str, object]
    left: int
    note: str = ""


class Over(NamedTuple):
    """`Over` says that no more questions will come, and whether play reached its end."""

    is_complete: bool


class NeverCalledError(Exception):
    """This error says that the MCP host, the program that started us, left without any call."""


class Relay:
    """A relay hands one question at a time to an outside agent, and hands its reply to the game.

    The game's thread calls `first_call`, `ask` and `end`. The MCP server's calls `look`, `answer`
    and `hang_up`. The next question comes only once the game has stored the reply to this one.
    `folder` is where the game will write its results.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self.samples_left = 1
        self._lock = threading.Lock()
        self._state = _uncancellable_future()  # gives the open question, or `Over`
        self._reply = _uncancellable_future()  # gives the reply to that question
        self._is_called = _uncancellable_future()  # gives False if the host leaves without a call

    @property
    def is_another_playing(self) -> bool:
        """Return whether another copy of the server took the folder before this one was called."""
        return bool(self._folder and not self._is_called.done() and is_held(self._folder))

    async def first_call(self) -> None:
        """Wait for the agent's first call, or raise NeverCalledError if its host leaves first.

        No folder may be touched before that, since some hosts start a copy that they never call.
        """
        if not await asyncio.wrap_future(self._is_called):
            raise NeverCalledError

    async def ask(self, question: OpenQuestion) -> str:
        """Offer a question to the agent and return its reply. Raises AbortError if it has left."""
        with self._lock:
            reply = self._reply
            self._state.set_result(question)
        text: str = await asyncio.wrap_future(reply)
        return text

    def end(self, is_complete: bool) -> None:
        """Tell the agent that no more questions will come, and whether play reached its end."""
        with self._lock:
            if self._state.done():
                self._state = _uncancellable_future()
            self._state.set_result(Over(is_complete))

    async def look(self) -> OpenQuestion | Over:
        """Return the open question, or `Over`. If there is neither yet, wait for one."""
        with suppress(InvalidStateError):  # a later call finds it set already
            self._is_called.set_result(True)
        state: OpenQuestion | Over = await asyncio.wrap_future(self._state)
        return state

    def answer(self, question_id: str, reply: str) -> bool:
        """Pass a reply to the game, and return True.

        If `question_id` is not that of the open question, do nothing and return False.
        """
        with self._lock:
            state = self._state.result() if self._state.done() else None
            if not isinstance(state, OpenQuestion) or state.id != question_id:
                return False
            self._reply.set_result(reply)
            self._state = _uncancellable_future()
            self._reply = _uncancellable_future()
            return True

    def hang_up(self) -> None:
        """Tell the game that the agent has left for good."""
        with suppress(InvalidStateError):
            self._is_called.set_result(False)
        with self._lock:
            self._reply.set_exception(
                AbortError("the client has left; `resume=` goes on from here")
            )


def _uncancellable_future() -> Future[Any]:
    """Return a pending future that stays usable even if a task that awaits it is cancelled."""
    future = Future[Any]()
    future.set_running_or_notify_cancel()
    return future
