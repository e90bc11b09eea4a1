"""This module keeps `transcript.jsonl`, which has every request of a sample and its outcome.

An answer is on disk before it is played, so a run that is stopped can resume without paying for it
again.
"""

import asyncio
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

from sokoban_ladder.common.errors import AbortError, InputError
from sokoban_ladder.common.record import Record
from sokoban_ladder.common.stored import current_exchange
from sokoban_ladder.models.exchange import PNG_START, Answer
from sokoban_ladder.models.model_config import LIMIT_FIELDS, STREAM_FIELDS, limit_in
from sokoban_ladder.models.token_limits import is_unchanged_by, reaches
from sokoban_ladder.models.usage import Usage

TRANSCRIPT = "transcript.jsonl"
IN_FLIGHT = "in-flight.json"
_LOST = "no answer was recorded: the process was killed, or the disk was full"
_CONVERSATION_FIELDS = ("", "system", "messages", "instructions", "input", "observation")

_PNG = re.compile(f"{PNG_START}[A-Za-z0-9+/=]++")


class Exchange(Record):
    """An exchange is one line of a transcript: a request with its `answer` or its `error`.

    `wasted` is what a request that ended in an error had cost.
    """

    version: Literal[1, 2, 3, 4] = 4
    seed: int | None = None
    turn: int
    attempt: int
    request: dict[str, Any]
    answer: Answer | None = None
    error: str | None = None
    wasted: Answer | None = None


class _InFlight(Record):
    """An `_InFlight` is the note in `in-flight.json` of a request that has no line yet.

    It is written before the request is sent, and removed once the transcript has the outcome.
    """

    version: Literal[4] = 4
    lines: int  # the transcript's length then; if it is longer now, it has this request's line
    exchange: Exchange


def _question(exchange: Exchange) -> dict[str, Any]:
    """Return an exchange's request without its token limit and its streaming fields."""
    left_out = (*STREAM_FIELDS, *LIMIT_FIELDS)
    asked = {name: part for name, part in exchange.request.items() if name not in left_out}
    return _without_images(asked)


def _holds_for(earlier: Exchange, asked: Exchange) -> bool:
    """Return whether an earlier exchange's answer can stand as the answer to a new request."""
    limit = limit_in(asked.request)
    if not earlier.answer or _question(earlier) != _question(asked):
        return False
    return limit == limit_in(earlier.request) or is_unchanged_by(earlier.answer, limit)


def _changed_setting(earlier: Exchange, asked: Exchange) -> str:
    """Return the name of the first setting in which two requests differ, for a message."""
    old = _question(earlier)
    new = _question(asked)
    for name in old | new:
        if old.get(name) != new.get(name):
            return "prompt or observation" if name in _CONVERSATION_FIELDS else name
    return "max_tokens"  # which `_question` leaves out


def _without_images(request: dict[str, Any]) -> dict[str, Any]:
    """Return a request with a digest in place of each PNG."""
    text, images = _PNG.subn(_digest, json.dumps(request))
    return json.loads(text) if images else request


def _digest(png: re.Match[str]) -> str:
    return f"sha256:{sha256(png[0].encode()).hexdigest()}"


class Transcript:
    """A transcript holds one sample's exchanges, and gives their answers again when play resumes.

    If `path` is None, the exchanges are kept in memory alone. `played` lists the answers that have
    been given to the game since the transcript was opened.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self.exchanges: list[Exchange] = []
        self.played: list[Answer] = []
        data = path.read_bytes() if path and path.exists() else b""
        # A crash may have torn the last line. The file is cut to this length before it is added to.
        self._whole_bytes: int | None = data.rfind(b"\n") + 1
        for line in data[: self._whole_bytes].splitlines():
            with suppress(ValueError, AttributeError, RecursionError):
                self.exchanges.append(Exchange.model_validate(current_exchange(json.loads(line))))
        self._asked: Exchange | None = None
        self._lost = self._left_in_flight()
        self._not_yet_replayed = {
            (exchange.turn, exchange.attempt): exchange for exchange in self.reusable_exchanges
        }

    def _left_in_flight(self) -> Exchange | None:
        """Return the request that a kill or a full disk left with no line, if there is one."""
        if self.path:
            with suppress(OSError, ValueError):  # if it is torn, its request was never sent
                note = _InFlight.model_validate_json(self.path.with_name(IN_FLIGHT).read_bytes())
                if note.lines == len(self.exchanges):
                    return note.exchange
        return None

    @property
    def cut_by_server(self) -> Exchange | None:
        """Return the last answered exchange if a server's limit cut it off, or else None."""
        last = next((exchange for exchange in reversed(self.exchanges) if exchange.answer), None)
        return last if last and last.answer and last.answer.is_cut_by_server else None

    @property
    def reusable_exchanges(self) -> list[Exchange]:
        """Return the exchanges whose answers are used again when play resumes.

        The list has the latest answered exchange for each turn and attempt, except a last answer
        that a limit of the server's cut off. If a setting of the server's may have spoiled every
        answer so far, the list is empty, and play starts afresh.
        """
        answered = [exchange for exchange in self.exchanges if exchange.answer]
        # Play may have started afresh several times before the first answer that was not spoiled.
        last_start = 0
        for index, exchange in enumerate(answered):
            if exchange.turn == 1 and exchange.attempt == 1:
                last_start = index
            if exchange.answer and not exchange.answer.server_suspected:
                break
        else:
            return []
        latest = {(exchange.turn, exchange.attempt): exchange for exchange in answered[last_start:]}
        cut_by_server = self.cut_by_server
        return [exchange for exchange in latest.values() if exchange is not cut_by_server]

    @property
    def usage(self) -> Usage:
        """Return all that was paid for. An answer that will never be played counts as wasted."""
        replies = self.played or [
            exchange.answer for exchange in self.reusable_exchanges if exchange.answer
        ]
        reply_ids = {id(answer) for answer in replies}
        exchanges = [*self.exchanges, self._lost] if self._lost else self.exchanges
        usages = []
        for exchange in exchanges:
            if paid_for := exchange.answer or exchange.wasted:
                usages.append(Usage.of(paid_for, wasted=id(paid_for) not in reply_ids))
        return Usage.total(usages)

    async def open_request(self, asked: Exchange) -> None:
        """Note what is about to be asked. First record any request that an earlier run lost."""
        if lost := self._lost:
            await self.add(lost)
            self._lost = None
        self.forget_in_flight()
        self._asked = asked

    def earlier_answer(self, asked: Exchange) -> Answer | None:
        """Return the answer on record for this very request, or None if it must be sent.

        Raise InputError if the transcript holds the answer to another request in its place.
        """
        if earlier := self._not_yet_replayed.pop((asked.turn, asked.attempt), None):
            if not _holds_for(earlier, asked):
                self.raise_if_has_answers(asked, earlier)
            answer = earlier.answer
        else:
            answer = self._accepted_cut_off(asked)
        return self._replay(answer) if answer else None

    def _accepted_cut_off(self, asked: Exchange) -> Answer | None:
        """Return the answer that the server cut off, if the user has now chosen that very limit."""
        earlier = self.cut_by_server
        if not (earlier and earlier.answer and _question(earlier) == _question(asked)):
            return None
        return earlier.answer if reaches(earlier.answer, limit_in(asked.request)) else None

    def _replay(self, answer: Answer) -> Answer:
        """Count a recorded answer as played, and return it. A cut-off now counts as the model's."""
        self.played.append(answer)
        if answer.is_cut_by_server:
            return answer.model_copy(update={"server_suspected": False})
        return answer

    def set_aside(self, answer: Answer) -> None:
        """Note that the answer which has just come is not played after all."""
        self.played.remove(answer)

    def note_in_flight(self, estimate: Answer) -> None:
        """Note the open request on disk, to be charged `estimate` if its outcome is lost."""
        if self.path is None:
            return
        assert self._asked
        lost = {"request": _without_images(self._asked.request), "error": _LOST, "wasted": estimate}
        note = _InFlight(lines=len(self.exchanges), exchange=self._asked.model_copy(update=lost))
        with self._writing():
            self.path.with_name(IN_FLIGHT).write_bytes(note.model_dump_json().encode())

    def forget_in_flight(self) -> None:
        """Remove the note on disk that a request is in flight."""
        if self.path:
            self.path.with_name(IN_FLIGHT).unlink(missing_ok=True)

    def raise_if_has_answers(self, asked: Exchange | None, earlier: Exchange | None = None) -> None:
        """Raise InputError if the transcript has answers to resume from, and name what has changed.

        Call this when those answers cannot be used. `asked` is the new request, or None for a
        policy that makes no requests. `earlier` is the exchange that is on record in its place.
        """
        kept = self.reusable_exchanges
        if not kept:
            return
        if asked and asked.seed != kept[0].seed:
            changed = f"seed ({kept[0].seed})"
        elif asked and earlier:
            changed = _changed_setting(earlier, asked)
        else:
            changed = "policy"
        raise InputError(
            f"{self.path} holds the answers for another {changed};"
            " use the same settings to go on from it, or choose another `out=`"
        )

    async def add(self, asked: Exchange, **outcome: object) -> None:
        """Append a request with its outcome, and wait until the line is on disk."""
        # The first line of a turn has the picture itself, unless it was lost in flight.
        if any(line.turn == asked.turn and line.error != _LOST for line in self.exchanges):
            outcome["request"] = _without_images(asked.request)
        exchange = asked.model_copy(update=outcome)
        self.exchanges.append(exchange)
        if self.path is None:
            return
        with self._writing(), self.path.open("ab") as file:
            if self._whole_bytes is not None:
                file.truncate(self._whole_bytes)
                self._whole_bytes = None
            file.write(exchange.model_dump_json().encode() + b"\n")
            file.flush()
            await asyncio.to_thread(os.fsync, file.fileno())

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Make the transcript's folder, and stop the run if the block cannot write there."""
        assert self.path
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            yield
        except OSError as error:
            raise AbortError(f"cannot write {self.path}: {error.strerror}") from error


def transcripts_under(folder: Path) -> list[Transcript]:
    """Return every transcript in a folder, at any depth, also one whose only request was lost."""
    parents = {file.parent for name in (TRANSCRIPT, IN_FLIGHT) for file in folder.rglob(name)}
    return [Transcript(parent / TRANSCRIPT) for parent in sorted(parents)]
