"""This module decides whether a saved response is a model's answer or its provider's failure.

The rules are the same as for a response to a request of our own.
"""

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
from sokoban_ladder.models.stops import how_it_broke_off, is_empty, miss_of, words_of

_MOST_TOKENS = 10**12
_LONGEST_MESSAGE = 300


class SavedOutcome(NamedTuple):
    """A `SavedOutcome` is the result of one saved request: an answer, or a provider's failure.

    If `failure` describes one, then `answer` only says what was paid for.
    """

    answer: Answer
    failure: str | None = None

    @property
    def wasted(self) -> Answer | None:
        """Return the answer if the request failed and still used tokens, or else None."""
        return self.answer if self.failure and self.answer.tokens else None


def outcome_of(completion: Completion, saved: object, status: int = 200) -> SavedOutcome:
    """Return whether a saved response is an answer or a failure, as a `SavedOutcome`.

    `saved` is the response's JSON, `completion` is what was read from it, and `status` is its HTTP
    status.
    """
    answer = _answer_of(completion, saved)
    if completion.error:
        failure = ErrorResponse(http_status=status, headers={}, body=saved, error=completion.error)
        message = str(failure.fields.get("message") or "")
        if failure.is_filtered:
            return SavedOutcome(_as_refusal(answer, completion.text or message))
        cause = one_line(message, _LONGEST_MESSAGE) or failure.quoted
        if failure.status >= 300:
            cause = f"status {failure.status}: {cause}"
    elif is_empty(completion) and is_servers_response(saved):
        cause = "it has no answer"
    else:
        cause = how_it_broke_off(completion, Request(is_whole=_is_whole)) or ""
    return SavedOutcome(answer, f"request failed ({cause})" if cause else None)


def _as_refusal(answer: Answer, text: str) -> Answer:
    """Return an answer as a refusal with this text. It is free if it counts no tokens."""
    changes: dict[str, object] = {"miss": Miss.REFUSAL, "text": encodable(text)}
    if not answer.tokens:
        changes["reported_dollars"] = 0
    return answer.model_copy(update=changes)


def _answer_of(completion: Completion, saved: object) -> Answer:
    """Return a completion as an answer to store. Raises InputError for an impossible count."""
    counts = completion.counts
    for count in (counts.input, counts.output, counts.thinking or 0):
        if not 0 <= count < _MOST_TOKENS:
            raise InputError(f"a count of tokens must be from 0 to {_MOST_TOKENS:,}")
    dollars_at_list_price = None
    if completion.model and counts.output and counts.dollars is None:
        dollars_at_list_price = listed_dollars(completion.model, None, counts)
    lacks_a_count = bool(completion.words) and bool(counts.input) != bool(counts.output)
    storable = completion._replace(
        text=encodable(words_of(completion)), stop_reason=recordable(completion.stop_reason)
    )
    return storable.answer(
        miss=miss_of(completion),
        listed_dollars=dollars_at_list_price,
        estimated=lacks_a_count,
        raw=None if isinstance(saved, str) else recordable(saved),
    )


def _is_whole(text: str) -> bool:
    """Return whether a text looks complete, for a response that gives no reason for its stop."""
    return is_usable(text) or text.rstrip().endswith("}")
