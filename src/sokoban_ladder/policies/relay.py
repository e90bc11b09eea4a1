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
    """An `OpenQuestion` holds the rules and the observation that await an MCP client's reply.

    `left` counts the unfinished episodes or puzzles, including this one. If this is a retry, `note`
    says why the last reply was unusable.
    """

    id: str
    rules: str
    observation: Mapping[str, object]
    left: int
    note: str = ""


class Over(NamedTuple):
    """`Over` tells an MCP client that no more questions will come.

    `is_complete` is false if play was stopped early.
    """

    is_complete: bool


class NeverCalledError(Exception):
    """This error says that an MCP client launched our server, then quit without calling a tool."""


class Relay:
    """A `Relay` passes the game's questions to an MCP client, and the client's replies back.

    The game's thread calls `first_call`, `ask` and `end`. The MCP server's thread calls `look`,
    `answer` and `hang_up`. Questions come one at a time, each after the game has stored the
    previous reply. `folder` is where the game will write its results.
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
        """Return whether another process, such as a second server, has locked the results folder.

        The check matters only before this process starts to play, which is at the MCP client's
        first tool call. After that call, the result is always False.
        """
        return bool(self._folder and not self._is_called.done() and is_held(self._folder))

    async def first_call(self) -> None:
        """Wait for the MCP client's first tool call, or raise NeverCalledError if it quits first.

        The results folder must not be touched before that call. Some clients launch an extra copy
        of the server, which they never call.
        """
        if not await asyncio.wrap_future(self._is_called):
            raise NeverCalledError

    async def ask(self, question: OpenQuestion) -> str:
        """Offer `question` to the MCP client, wait for its reply, and return the reply's text.

        Raises AbortError if the client has disconnected.
        """
        with self._lock:
            reply = self._reply
            self._state.set_result(question)
        text: str = await asyncio.wrap_future(reply)
        return text

    def end(self, is_complete: bool) -> None:
        """Tell the MCP client that no more questions will come.

        `is_complete` is false if play was stopped early.
        """
        with self._lock:
            if self._state.done():
                self._state = _uncancellable_future()
            self._state.set_result(Over(is_complete))

    async def look(self) -> OpenQuestion | Over:
        """Return the question that awaits the MCP client's reply, or `Over` if play has ended.

        If the game has not asked its next question yet, wait for it.
        """
        with suppress(InvalidStateError):  # a later call finds it set already
            self._is_called.set_result(True)
        state: OpenQuestion | Over = await asyncio.wrap_future(self._state)
        return state

    def answer(self, question_id: str, reply: str) -> bool:
        """Pass the MCP client's `reply` to the game, and return whether it was accepted.

        It is ignored unless `question_id` is the id of the question that now awaits a reply.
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
        """Tell the game that the MCP client has disconnected and will not return."""
        with suppress(InvalidStateError):
            self._is_called.set_result(False)
        with self._lock:
            self._reply.set_exception(
                AbortError("the client has left; `resume=` goes on from here", "the client left")
            )


def _uncancellable_future() -> Future[Any]:
    """Return a pending future that stays usable even if a task that awaits it is cancelled."""
    future = Future[Any]()
    future.set_running_or_notify_cancel()
    return future
