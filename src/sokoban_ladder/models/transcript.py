"""`transcript.jsonl`: every request and what came of it, on disk before it is played."""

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
_CONVERSATION = ("", "system", "messages", "instructions", "input", "observation")

_PNG = re.compile(f"{PNG_START}[A-Za-z0-9+/=]++")


class Exchange(Record):
    """One line: a request with its `answer`, or with an `error` and what that `wasted`."""

    version: Literal[1, 2, 3, 4] = 4
    seed: int | None = None
    turn: int
    attempt: int
    request: dict[str, Any]
    answer: Answer | None = None
    error: str | None = None
    wasted: Answer | None = None


class _InFlight(Record):
    """`in-flight.json` stands for a request from before it is sent until its line is written."""

    version: Literal[4] = 4
    lines: int  # that the transcript had; with any more, this request's own is among them
    exchange: Exchange


def _question(exchange: Exchange) -> dict[str, Any]:
    """Return a request without its token limit, and the fields that say how its answer travels."""
    left_out = (*STREAM_FIELDS, *LIMIT_FIELDS)
    asked = {name: part for name, part in exchange.request.items() if name not in left_out}
    return _without_images(asked)


def _holds_for(earlier: Exchange, asked: Exchange) -> bool:
    """Return whether an earlier answer is also the answer to this request."""
    limit = limit_in(asked.request)
    if not earlier.answer or _question(earlier) != _question(asked):
        return False
    return limit == limit_in(earlier.request) or is_unchanged_by(earlier.answer, limit)


def _without_images(request: dict[str, Any]) -> dict[str, Any]:
    """With a digest in place of each PNG."""
    text, images = _PNG.subn(
        lambda it: f"sha256:{sha256(it[0].encode()).hexdigest()}", json.dumps(request)
    )
    return json.loads(text) if images else request


class Transcript:
    """A transcript is one episode's exchanges. With no path they are kept in memory alone."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self.exchanges: list[Exchange] = []
        self.played: list[Answer] = []
        data = path.read_bytes() if path and path.exists() else b""
        self._whole_bytes: int | None = data.rfind(b"\n") + 1  # a crash may have torn the last line
        for line in data[: self._whole_bytes].splitlines():
            with suppress(ValueError, AttributeError, RecursionError):
                self.exchanges.append(Exchange.model_validate(current_exchange(json.loads(line))))
        self._asked: Exchange | None = None
        self._lost = self._left_in_flight()
        self._earlier = {(exchange.turn, exchange.attempt): exchange for exchange in self.kept}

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
        """This is the last answer, if a limit of the server's ended it and play stopped there."""
        last = next((exchange for exchange in reversed(self.exchanges) if exchange.answer), None)
        return last if last and last.answer and last.answer.is_cut_by_server else None

    @property
    def kept(self) -> list[Exchange]:
        """These are the answered exchanges that play goes on from, one for each turn and attempt.

        There are none while a setting of the server's may explain every answer.
        """
        answered = [exchange for exchange in self.exchanges if exchange.answer]
        sound = [exchange.answer and not exchange.answer.server_suspected for exchange in answered]
        if True not in sound:
            return []
        until_sound = enumerate(answered[: sound.index(True) + 1])
        openings = [place for place, asked in until_sound if asked.turn == asked.attempt == 1]
        since_opening = answered[max(openings, default=0) :]
        latest = {(exchange.turn, exchange.attempt): exchange for exchange in since_opening}
        undecided = self.cut_by_server
        return [exchange for exchange in latest.values() if exchange is not undecided]

    @property
    def usage(self) -> Usage:
        """This is all that was paid for. An answer that will never be played is wasted."""
        replies = {id(answer) for answer in self.played or (each.answer for each in self.kept)}
        exchanges = filter(None, [*self.exchanges, self._lost])
        paid = filter(None, (exchange.answer or exchange.wasted for exchange in exchanges))
        return Usage.total(Usage.of(answer, wasted=id(answer) not in replies) for answer in paid)

    async def open_request(self, asked: Exchange) -> None:
        """Note what is about to be asked, after giving a request that was lost its line."""
        if lost := self._lost:
            await self.add(lost)
            self._lost = None
        self.forget_in_flight()
        self._asked = asked

    def earlier_answer(self, asked: Exchange) -> Answer | None:
        """Return the answer on record for this very request, or None if it must be sent.

        Raises InputError if the transcript holds the answer to another request in its place.
        """
        if earlier := self._earlier.pop((asked.turn, asked.attempt), None):
            if not _holds_for(earlier, asked):
                self.refuse_other(asked, earlier)
            answer = earlier.answer
        else:
            answer = self._accepted(asked)
        return answer and self._replayed(answer)

    def _accepted(self, asked: Exchange) -> Answer | None:
        """Return the answer that the server cut off, if the user has now chosen that very limit."""
        earlier = self.cut_by_server
        if not (earlier and earlier.answer and _question(earlier) == _question(asked)):
            return None
        return earlier.answer if reaches(earlier.answer, limit_in(asked.request)) else None

    def _replayed(self, answer: Answer) -> Answer:
        """Return an answer on record, as it is played. If it was cut off, that stands."""
        self.played.append(answer)
        if answer.is_cut_by_server:
            return answer.model_copy(update={"server_suspected": False})
        return answer

    def set_aside(self, answer: Answer) -> None:
        """Note that the answer which has just come is not played after all."""
        self.played.remove(answer)

    def note_in_flight(self, estimate: Answer) -> None:
        """Put the open request on disk, to be charged `estimate` if it never gets a line."""
        if self.path is None:
            return
        assert self._asked
        lost = {"request": _without_images(self._asked.request), "error": _LOST, "wasted": estimate}
        note = _InFlight(lines=len(self.exchanges), exchange=self._asked.model_copy(update=lost))
        with self._writing():
            self.path.with_name(IN_FLIGHT).write_bytes(note.model_dump_json().encode())

    def forget_in_flight(self) -> None:
        if self.path:
            self.path.with_name(IN_FLIGHT).unlink(missing_ok=True)

    def refuse_other(self, asked: Exchange | None, earlier: Exchange | None = None) -> None:
        """Raise InputError if answers are on record, since they are not for this request."""
        if not (kept := self.kept):
            return
        what = "policy"
        if asked and asked.seed != kept[0].seed:
            what = f"seed ({kept[0].seed})"
        elif asked and earlier:
            old, new = _question(earlier), _question(asked)
            name = next((key for key in old | new if old.get(key) != new.get(key)), "max_tokens")
            what = "prompt or observation" if name in _CONVERSATION else name
        raise InputError(
            f"{self.path} holds the answers for another {what};"
            " use the same settings to go on from it, or choose another `out=`"
        )

    async def add(self, asked: Exchange, **outcome: object) -> None:
        """Append a request with its outcome, and wait until the line is on disk."""
        # The first line of a turn has the picture itself, unless it was lost in flight.
        if any(each.turn == asked.turn and each.error != _LOST for each in self.exchanges):
            outcome["request"] = _without_images(asked.request)
        self.exchanges.append(exchange := asked.model_copy(update=outcome))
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
    places = {file.parent for name in (TRANSCRIPT, IN_FLIGHT) for file in folder.rglob(name)}
    return [Transcript(place / TRANSCRIPT) for place in sorted(places)]
