"""This module has the wrappers that record requests in a transcript, and reuse its answers."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from sokoban_ladder import __version__
from sokoban_ladder.common.record import Json
from sokoban_ladder.common.text import encodable
from sokoban_ladder.models.exchange import FAILURES, Answer, Model, NoAnswerError, Request
from sokoban_ladder.models.transcript import Exchange, Transcript

GRACE_SECONDS = 5  # after Ctrl-C, an answer that is on its way has this long to arrive


@dataclass(frozen=True)
class Recorded:
    """This wrapper around a model logs each request and answer in a transcript.

    If the transcript already has the answer to a request, that answer is returned and the model is
    not asked. `body_of` converts a request to the JSON that is logged.
    """

    model: Model
    transcript: Transcript
    body_of: Callable[[Request], Json]
    seed: int | None

    async def ask(self, request: Request) -> Answer:
        body = self.body_of(request)
        asked = Exchange(
            seed=self.seed,
            turn=request.turn,
            attempt=request.attempt,
            request=body,
            drawn=request.drawn,
        )
        await self.transcript.open_request(asked)
        if earlier := self.transcript.earlier_answer(asked):
            return earlier
        recording = asyncio.create_task(self._record_new(request, asked))
        try:
            answer = await asyncio.shield(recording)
        except asyncio.CancelledError:
            try:  # it is paid for, so it may still go on record
                await asyncio.wait([recording], timeout=GRACE_SECONDS)
            finally:
                recording.cancel()
                await asyncio.gather(recording, return_exceptions=True)
            raise
        self.transcript.played.append(answer)
        return answer

    async def _record_new(self, request: Request, asked: Exchange) -> Answer:
        """Send `request` to the model, log the answer or the error, and return the answer.

        `asked` is the request's entry for the log, which has no outcome yet.
        """
        try:
            answer = await self.model.ask(request)
        except FAILURES as error:
            if error.wasted or isinstance(error, NoAnswerError):
                await self.transcript.add(asked, error=encodable(str(error)), wasted=error.wasted)
            self.transcript.forget_in_flight()
            raise
        await self.transcript.add(
            asked,
            answer=answer,
            release=__version__,
            answered_at=datetime.now(UTC).replace(microsecond=0),
        )
        self.transcript.forget_in_flight()
        return answer


@dataclass(frozen=True)
class NotedInFlight:
    """This wrapper around a model saves a note to disk before each request is sent.

    If the process is killed before the answer arrives, a later run finds the note and still counts
    the request's cost, as predicted by `estimate`.

    Wrap this object in a `Recorded`, which tells `transcript` which request is being sent.
    """

    model: Model
    transcript: Transcript
    estimate: Callable[[Request], Answer]

    async def ask(self, request: Request) -> Answer:
        self.transcript.note_in_flight(self.estimate(request))
        return await self.model.ask(request)
