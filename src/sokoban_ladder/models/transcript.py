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
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from sokoban_ladder.common.errors import AbortError, InputError
from sokoban_ladder.common.record import Cell, Record
from sokoban_ladder.common.stored import current_exchange
from sokoban_ladder.models.exchange import PNG_START, Answer, DrawnBoard
from sokoban_ladder.models.model_config import LIMIT_FIELDS, STREAM_FIELDS, limit_in
from sokoban_ladder.models.token_limits import is_unchanged_by, reaches
from sokoban_ladder.models.usage import Usage

TRANSCRIPT = "transcript.jsonl"
IN_FLIGHT = "in-flight.json"
_LOST = "no answer was recorded: the process was killed, or the disk was full"
_CONVERSATION_FIELDS = ("", "system", "messages", "instructions", "input", "observation")

_PNG = re.compile(f"{PNG_START}[A-Za-z0-9+/=]++")


class Exchange(Record):
    """An `Exchange` is one request to a model with its `answer` or its `error`.

    It is stored as one line of `transcript.jsonl`. If the request ended in an error, `wasted` holds
    what it cost.
    """

    version: Literal[1, 2, 3, 4] = 4
    seed: int | None = None
    turn: int
    attempt: int
    request: dict[str, Any]
    answer: Answer | None = None
    error: str | None = None
    wasted: Answer | None = None
    drawn: DrawnBoard | None = Field(None, exclude_if=lambda drawn: drawn is None)
    # The version of sokoban-ladder that got the answer, and when. Earlier releases stored neither.
    release: str | None = Field(None, exclude_if=lambda release: release is None)
    answered_at: datetime | None = Field(None, exclude_if=lambda time: time is None)
    # The user's own keys, if the answer is from a line of their file.
    other_keys: dict[str, Cell] = Field(default_factory=dict, exclude_if=lambda keys: not keys)


class _InFlight(Record):
    """An `_InFlight` is a note, in `in-flight.json`, of a request whose outcome is not yet logged.

    It is written before the request is sent, and removed once `transcript.jsonl` has the outcome.
    So the request's cost is counted even if the process is killed.
    """

    version: Literal[4] = 4
    lines: int  # the transcript's length then; if it is longer now, it has this request's line
    exchange: Exchange


def _exchange_in(line: bytes) -> Exchange:
    """Return the exchange in one line of a transcript of any release."""
    with suppress(ValueError):
        return Exchange.model_validate_json(line)  # faster, but only for today's format
    return Exchange.model_validate(current_exchange(json.loads(line)))


def last_exchange(path: Path) -> Exchange | None:
    """Return a transcript's last answered request, or its last failed one if none was answered.

    Return None if there is neither, or if a damaged line may hide the last answer.
    """
    failed = None
    try:
        with path.open("rb", buffering=0) as file:
            *whole_lines, _torn = file.read().split(b"\n")
        for line in reversed(whole_lines):
            exchange = _exchange_in(line)
            if exchange.answer:
                return exchange
            failed = failed or exchange
    except (OSError, ValueError, AttributeError, RecursionError):
        return None
    return failed


def _question(exchange: Exchange) -> dict[str, Any]:
    """Return the JSON request in `exchange`, simplified for comparing with another request.

    The token limit and the streaming options are removed, and each image is replaced by its hash.
    A logged answer is reused only if the old and new requests are equal once simplified.
    """
    left_out = (*STREAM_FIELDS, *LIMIT_FIELDS)
    asked = {name: part for name, part in exchange.request.items() if name not in left_out}
    return _without_images(asked)


def _holds_for(earlier: Exchange, asked: Exchange) -> bool:
    """Return whether the answer logged in `earlier` can be reused for the new request `asked`.

    The two requests must be the same, apart from streaming options and a change of token limit that
    would not have affected the answer.
    """
    limit = limit_in(asked.request)
    if not earlier.answer or _question(earlier) != _question(asked):
        return False
    return limit == limit_in(earlier.request) or is_unchanged_by(earlier.answer, limit)


def _changed_setting(earlier: Exchange, asked: Exchange) -> str:
    """Return the name of the first setting in which two logged requests differ.

    The name is for use in an error message.
    """
    old = _question(earlier)
    new = _question(asked)
    for name in old | new:
        if old.get(name) != new.get(name):
            return "prompt or observation" if name in _CONVERSATION_FIELDS else name
    return "max_tokens"  # which `_question` leaves out


def _without_images(request: dict[str, Any]) -> dict[str, Any]:
    """Return a request's JSON body with the data of each PNG image replaced by its SHA-256 hash."""
    text, images = _PNG.subn(_digest, json.dumps(request))
    return json.loads(text) if images else request


def _digest(png: re.Match[str]) -> str:
    return f"sha256:{sha256(png[0].encode()).hexdigest()}"


class Transcript:
    """A `Transcript` logs the requests to a model, and their outcomes, for one puzzle or game.

    When an interrupted run resumes, the logged answers are reused and not paid for again. If `path`
    is None, the log is kept only in memory. `played` lists the answers that have been passed to the
    game since the transcript was opened.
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
                self.exchanges.append(_exchange_in(line))
        self._asked: Exchange | None = None
        self._lost = self._left_in_flight()
        self._not_yet_replayed = {
            (exchange.turn, exchange.attempt): exchange for exchange in self.reusable_exchanges
        }

    def _left_in_flight(self) -> Exchange | None:
        """Return the request that an earlier run sent without logging its outcome, or None.

        That happens when the process is killed or the disk is full.
        """
        if self.path:
            with suppress(OSError, ValueError):  # if it is torn, its request was never sent
                note = _InFlight.model_validate_json(self.path.with_name(IN_FLIGHT).read_bytes())
                if note.lines == len(self.exchanges):
                    return note.exchange
        return None

    @property
    def cut_by_server(self) -> Exchange | None:
        """Return the last answered request, if the server's own token limit cut its answer off.

        Otherwise return None.
        """
        last = next((exchange for exchange in reversed(self.exchanges) if exchange.answer), None)
        return last if last and last.answer and last.answer.is_cut_by_server else None

    @property
    def reusable_exchanges(self) -> list[Exchange]:
        """Return the logged requests whose answers are reused when an interrupted run resumes.

        The list has the latest answered request for each turn and each attempt at that turn. The
        very last answer is left out if the server's own token limit cut it off. If a server setting
        may have spoiled every answer so far, the list is empty, and the game starts afresh.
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
    def played_exchanges(self) -> list[Exchange]:
        """Return the requests whose answers were passed to the game.

        If none has been since the transcript was opened, they are those that would be reused.
        """
        if not self.played:
            return self.reusable_exchanges
        played_ids = {id(answer) for answer in self.played}
        return [exchange for exchange in self.exchanges if id(exchange.answer) in played_ids]

    @property
    def usage(self) -> Usage:
        """Return the total tokens and cost of all the requests in this transcript.

        A request whose answer will never be used in the game is counted as wasted.
        """
        reply_ids = {id(exchange.answer) for exchange in self.played_exchanges}
        exchanges = [*self.exchanges, self._lost] if self._lost else self.exchanges
        usages = []
        for exchange in exchanges:
            if paid_for := exchange.answer or exchange.wasted:
                usages.append(Usage.of(paid_for, wasted=id(paid_for) not in reply_ids))
        return Usage.total(usages)

    async def open_request(self, asked: Exchange) -> None:
        """Remember `asked` as the request that is about to be sent.

        If an earlier run sent a request and never logged its outcome, log that request first.
        """
        if lost := self._lost:
            await self.add(lost)
            self._lost = None
        self.forget_in_flight()
        self._asked = asked

    def earlier_answer(self, asked: Exchange) -> Answer | None:
        """Return the logged answer to the request `asked`, or None if the request must be sent.

        Raise InputError if a different request was answered at the same turn and attempt, as
        happens when settings change between runs.
        """
        if earlier := self._not_yet_replayed.pop((asked.turn, asked.attempt), None):
            if not _holds_for(earlier, asked):
                self.raise_if_has_answers(asked, earlier)
            answer = earlier.answer
        else:
            answer = self._accepted_cut_off(asked)
        return self._replay(answer) if answer else None

    def _accepted_cut_off(self, asked: Exchange) -> Answer | None:
        """Return an earlier, cut-off answer to this request if it can now be scored.

        An answer is not scored when the server cuts it off at a token limit that the user did
        not choose. It can be scored if the user later chooses that same limit. Return None if
        the transcript has no such answer.
        """
        earlier = self.cut_by_server
        if not (earlier and earlier.answer and _question(earlier) == _question(asked)):
            return None
        return earlier.answer if reaches(earlier.answer, limit_in(asked.request)) else None

    def _replay(self, answer: Answer) -> Answer:
        """Record that `answer`, logged by an earlier run, is reused in the game, and return it.

        If the server's token limit cut the answer off, return a copy that blames the model instead.
        That is fair because such an answer is reused only if the user has since chosen that same
        limit.
        """
        self.played.append(answer)
        if answer.is_cut_by_server:
            return answer.model_copy(update={"server_suspected": False})
        return answer

    def set_aside(self, answer: Answer) -> None:
        """Remove `answer` from the list of those used in the game, as it will not be scored."""
        self.played.remove(answer)

    def note_in_flight(self, estimate: Answer) -> None:
        """Write a note to disk that the current request is about to be sent.

        If the process dies before the outcome is logged, a later run finds the note and charges the
        request the tokens and dollars in `estimate`.
        """
        if self.path is None:
            return
        assert self._asked
        lost = {"request": _without_images(self._asked.request), "error": _LOST, "wasted": estimate}
        note = _InFlight(lines=len(self.exchanges), exchange=self._asked.model_copy(update=lost))
        with self._writing():
            self.path.with_name(IN_FLIGHT).write_bytes(note.model_dump_json().encode())

    def forget_in_flight(self) -> None:
        """Delete `in-flight.json`, the note that a request was sent and has no logged outcome."""
        if self.path:
            self.path.with_name(IN_FLIGHT).unlink(missing_ok=True)

    def raise_if_has_answers(self, asked: Exchange | None, earlier: Exchange | None = None) -> None:
        """Raise InputError if this log holds any answer that a resumed run would reuse.

        Call this on finding that the run's settings have changed since the log was written.

        The message names the changed setting. It is found by comparing the new request, `asked`,
        with the logged request that it would replace, `earlier`. `asked` is None if the new player
        sends no requests to a model.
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
        """Log the request `asked` with its outcome, and wait until the log is written to disk.

        `outcome` gives the fields to set in the logged `Exchange`, such as `answer` or `error`.
        """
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
        """Create the log file's directory, and guard a `with` block that writes to it.

        An OSError in the block is raised as an AbortError, which stops the run.
        """
        assert self.path
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            yield
        except OSError as error:
            raise AbortError(f"cannot write {self.path}: {error.strerror}") from error


def transcripts_under(folder: Path) -> list[Transcript]:
    """Return every transcript (a log of requests to a model) under `folder`, at any depth.

    A directory that has only an `in-flight.json` is included too. It is left by a run that was
    killed during its first request.
    """
    parents = {file.parent for name in (TRANSCRIPT, IN_FLIGHT) for file in folder.rglob(name)}
    return [Transcript(parent / TRANSCRIPT) for parent in sorted(parents)]
