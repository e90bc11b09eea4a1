"""`transcript.jsonl`: every request and its answer, on disk before the answer is played."""

import asyncio
import os
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from sokoban_ladder.common.errors import AbortError, FaultError
from sokoban_ladder.common.records import Record
from sokoban_ladder.game.plan import Miss
from sokoban_ladder.policies.model.exchange import Answer, Model, Request
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.policies.model.wire import request_body

TRANSCRIPT = "transcript.jsonl"


class Exchange(Record):
    version: Literal[1] = 1
    turn: int
    attempt: int
    request: dict[str, Any]
    answer: Answer | None = None
    error: str | None = None


def read_transcript(path: Path) -> list[Exchange]:
    """Skips a line that a crash or a full disk left unfinished."""
    exchanges = []
    for line in path.read_bytes().splitlines() if path.exists() else ():
        try:
            exchanges.append(Exchange.model_validate_json(line))
        except ValidationError:
            continue
    return exchanges


class Transcribed:
    """A request that the file already answers is not sent again."""

    def __init__(self, model: Model, spec: ModelSpec, path: Path) -> None:
        self._model, self._spec, self._path = model, spec, path
        self.answers: list[Answer] = []
        if path.exists():
            os.truncate(path, path.read_bytes().rfind(b"\n") + 1)  # an unfinished last line
        earlier = read_transcript(path)
        # Lateness with no answer after it may have been the start of an outage.
        while earlier and (not earlier[-1].answer or earlier[-1].answer.miss is Miss.LATE):
            earlier.pop()
        self._earlier = {(it.turn, it.attempt): it for it in earlier if it.answer}

    async def ask(self, request: Request) -> Answer:
        body = request_body(self._spec, request)
        exchange = Exchange(turn=request.turn, attempt=request.attempt, request=body)
        earlier = self._earlier.pop((request.turn, request.attempt), None)
        if earlier and earlier.answer and earlier.request == body:
            answer = earlier.answer
        else:
            try:
                answer = await self._model.ask(request)
            except FaultError as error:
                await self._append(exchange.model_copy(update={"error": str(error)}))
                raise
            await self._append(exchange.model_copy(update={"answer": answer}))
        self.answers.append(answer)
        return answer

    async def _append(self, exchange: Exchange) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                file.write(exchange.model_dump_json().encode() + b"\n")
                file.flush()
                await asyncio.to_thread(os.fsync, file.fileno())
        except OSError as error:
            raise AbortError(f"cannot write {self._path}: {error.strerror}") from error
