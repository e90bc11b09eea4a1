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
    """A `SavedOutcome` is the result of a model request that was made outside this package.

    If the request succeeded, `answer` is the model's answer and `failure` is None. Otherwise
    `failure` says what went wrong, and `answer` only records the request's tokens and cost.
    """

    answer: Answer
    failure: str | None = None

    @property
    def wasted(self) -> Answer | None:
        """Return the `Answer` that records a failed request's tokens and cost.

        Return None if the request succeeded or used no tokens.
        """
        return self.answer if self.failure and self.answer.tokens else None


def outcome_of(completion: Completion, saved: object, status: int = 200) -> SavedOutcome:
    """Return a `SavedOutcome` with the model's answer and, if the request failed, the reason.

    `saved` is the JSON of the provider's response, `completion` is what was read from it, and
    `status` is its HTTP status.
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
    """Return a copy of `answer` that is marked as the model's refusal, and has this `text`.

    If the answer used no tokens, its cost is set to 0.
    """
    changes: dict[str, object] = {"miss": Miss.REFUSAL, "text": encodable(text)}
    if not answer.tokens:
        changes["reported_dollars"] = 0
    return answer.model_copy(update=changes)


def _answer_of(completion: Completion, saved: object) -> Answer:
    """Convert `completion`, parsed from the provider's response `saved`, into an `Answer`.

    Raises InputError if a count of tokens is negative or impossibly large.
    """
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
    """Return whether a model's reply looks complete: it holds a usable answer, or ends with "}".

    This is for a response that does not say why the model stopped writing.
    """
    return is_usable(text) or text.rstrip().endswith("}")
