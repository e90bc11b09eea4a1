"""Decide whether a saved response is the model's answer or its provider's failure, as live."""

from typing import NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.text import encodable, one_line, recordable
from sokoban_ladder.game.solution import is_usable
from sokoban_ladder.models.adapters.adapter import Completion
from sokoban_ladder.models.exchange import Answer, Request
from sokoban_ladder.models.failures import ErrorResponse
from sokoban_ladder.models.prices import listed_dollars
from sokoban_ladder.models.saved import is_servers_response
from sokoban_ladder.models.stops import broke_off, is_empty, miss_of, words_of

_MOST_TOKENS = 10**12
_LONGEST_MESSAGE = 300


class SavedOutcome(NamedTuple):
    """What came of one request. With a `failure`, the answer only says what was paid for."""

    answer: Answer
    failure: str | None = None

    @property
    def wasted(self) -> Answer | None:
        return self.answer if self.failure and self.answer.tokens else None


def outcome_of(completion: Completion, saved: object, status: int = 200) -> SavedOutcome:
    """Return the outcome of a completion, which was read from the JSON value `saved`."""
    answer = _answer_of(completion, saved)
    if completion.error:
        failure = ErrorResponse(status, {}, saved, completion.error)
        message = str(failure.fields.get("message") or "")
        if failure.is_filtered:
            refusal = {"miss": Miss.REFUSAL, "text": encodable(completion.text or message)}
            free = {} if answer.tokens else {"reported_dollars": 0}
            return SavedOutcome(answer.model_copy(update=refusal | free))
        cause = one_line(message, _LONGEST_MESSAGE) or failure.quoted
        if failure.status >= 300:
            cause = f"status {failure.status}: {cause}"
    elif is_empty(completion) and is_servers_response(saved):
        cause = "it has no answer"
    else:
        cause = broke_off(completion, Request(is_whole=_is_whole)) or ""
    return SavedOutcome(answer, f"request failed ({cause})" if cause else None)


def _answer_of(completion: Completion, saved: object) -> Answer:
    counts = completion.counts
    for count in (counts.input, counts.output, counts.thinking or 0):
        if not 0 <= count < _MOST_TOKENS:
            raise InputError(f"a count of tokens is from 0 to {_MOST_TOKENS:,}")
    listed = None
    if completion.model and counts.output and counts.dollars is None:
        listed = listed_dollars(completion.model, None, counts)
    lacks_a_count = bool(completion.words) and bool(counts.input) != bool(counts.output)
    storable = completion._replace(
        text=encodable(words_of(completion)), stop_reason=recordable(completion.stop_reason)
    )
    return storable.answer(
        miss=miss_of(completion),
        listed_dollars=listed,
        estimated=lacks_a_count,
        raw=None if isinstance(saved, str) else recordable(saved),
    )


def _is_whole(text: str) -> bool:
    return is_usable(text) or text.rstrip().endswith("}")
