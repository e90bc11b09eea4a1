"""`transcript.jsonl`: every request and what came of it, on disk before it is played."""

import asyncio
import json
import os
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

from sokoban_ladder.common.errors import AbortError, InputError
from sokoban_ladder.common.records import Record
from sokoban_ladder.common.stored import current_exchange
from sokoban_ladder.common.text import encodable
from sokoban_ladder.models.config import STREAM_FIELDS
from sokoban_ladder.models.exchange import FAILURES, PNG_START, Answer, NoAnswerError
from sokoban_ladder.models.usage import Usage

TRANSCRIPT = "transcript.jsonl"
GRACE_SECONDS = 5
_CONVERSATION = ("", "system", "messages", "instructions", "input", "observation")

_PNG = re.compile(f"{PNG_START}[A-Za-z0-9+/=]++")


class Exchange(Record):
    """One line: a request with its `answer`, or with an `error` and what that `wasted`."""

    version: Literal[1, 2, 3] = 3
    seed: int | None = None
    turn: int
    attempt: int
    request: dict[str, Any]
    answer: Answer | None = None
    error: str | None = None
    wasted: Answer | None = None


def _question(exchange: Exchange) -> dict[str, Any]:
    """A request, without the fields that only say how its answer travels."""
    asked = {name: it for name, it in exchange.request.items() if name not in STREAM_FIELDS}
    return _without_images(asked)


def _without_images(request: dict[str, Any]) -> dict[str, Any]:
    """With a digest in place of each PNG."""
    text, images = _PNG.subn(
        lambda it: f"sha256:{sha256(it[0].encode()).hexdigest()}", json.dumps(request)
    )
    return json.loads(text) if images else request


class Transcript:
    """One episode's exchanges. With no path they are kept in memory alone."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self.exchanges: list[Exchange] = []
        self.played: list[Answer] = []
        data = path.read_bytes() if path and path.exists() else b""
        self._whole_bytes: int | None = data.rfind(b"\n") + 1  # a crash may have torn the last line
        for line in data[: self._whole_bytes].splitlines():
            with suppress(ValueError, AttributeError, RecursionError):
                self.exchanges.append(Exchange.model_validate(current_exchange(json.loads(line))))
        self._earlier = {(it.turn, it.attempt): it for it in self.kept}

    @property
    def kept(self) -> list[Exchange]:
        """The exchanges to go on from. None, if all may be down to a setting of the server's."""
        answered = [it for it in self.exchanges if it.answer]
        sound = next(
            (n for n, it in enumerate(answered) if it.answer and not it.answer.server_suspected), -1
        )
        if sound < 0:
            return []
        openings = [n for n, it in enumerate(answered[: sound + 1]) if it.turn == it.attempt == 1]
        return answered[max(openings, default=0) :]

    @property
    def usage(self) -> Usage:
        """All that was paid for. An answer that is not played, and will not be, is wasted."""
        replies = {id(it) for it in self.played or (each.answer for each in self.kept)}
        paid = (answer for it in self.exchanges if (answer := it.answer or it.wasted))
        return Usage.total(Usage.of(it, wasted=id(it) not in replies) for it in paid)

    async def answer(self, asked: Exchange, ask: Callable[[], Awaitable[Answer]]) -> Answer:
        """The answer on record for this very request, or else a new one."""
        earlier = self._earlier.pop((asked.turn, asked.attempt), None)
        if earlier and earlier.answer:
            if _question(earlier) != _question(asked):
                self.refuse_other(asked)
            answer = earlier.answer
        else:
            asking = asyncio.create_task(self._ask(asked, ask))
            try:
                answer = await asyncio.shield(asking)
            except asyncio.CancelledError:
                try:  # it is paid for, so it may still go on record
                    await asyncio.wait([asking], timeout=GRACE_SECONDS)
                finally:
                    asking.cancel()
                    await asyncio.gather(asking, return_exceptions=True)
                raise
        self.played.append(answer)
        return answer

    async def _ask(self, asked: Exchange, ask: Callable[[], Awaitable[Answer]]) -> Answer:
        try:
            answer = await ask()
        except FAILURES as error:
            if error.wasted or isinstance(error, NoAnswerError):
                await self._add(asked, error=encodable(str(error)), wasted=error.wasted)
            raise
        await self._add(asked, answer=answer)
        return answer

    def refuse_other(self, asked: Exchange | None) -> None:
        """Raise InputError if answers are on record, since they are not for this request."""
        if not (kept := self.kept):
            return
        first, what = kept[0], "policy"
        if asked and asked.seed != first.seed:
            what = f"seed ({first.seed})"
        elif asked:
            old, new = _question(first), _question(asked)
            name = next((it for it in old | new if old.get(it) != new.get(it)), "")
            what = "prompt or observation" if name in _CONVERSATION else name
        raise InputError(
            f"{self.path} holds the answers for another {what};"
            " use the same settings to go on from it, or choose another `out=`"
        )

    async def _add(self, asked: Exchange, **outcome: object) -> None:
        if any(it.turn == asked.turn for it in self.exchanges):  # which has the picture itself
            outcome["request"] = _without_images(asked.request)
        self.exchanges.append(exchange := asked.model_copy(update=outcome))
        if self.path is None:
            return
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                if self._whole_bytes is not None:
                    file.truncate(self._whole_bytes)
                    self._whole_bytes = None
                file.write(exchange.model_dump_json().encode() + b"\n")
                file.flush()
                await asyncio.to_thread(os.fsync, file.fileno())
        except OSError as error:
            raise AbortError(f"cannot write {self.path}: {error.strerror}") from error
