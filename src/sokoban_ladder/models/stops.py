"""Why an answer ended, and whose doing that was."""

import re

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.prose import without_thinking
from sokoban_ladder.models.adapters.adapter import Completion
from sokoban_ladder.models.exchange import Request

_FINISHED = ("stop", "end_turn", "stop_sequence", "eos", "eos_token", "completed", "complete")
_BY_MISS = {
    Miss.CUT_OFF: "length max_tokens max_output_tokens model_length model_context_window_exceeded"
    " max_messages reasoning_deadline_exceeded incomplete error_limit",
    Miss.REFUSAL: "refusal content_filter sensitive safety recitation blocklist"
    " prohibited_content spii language escalation content_filtered guardrail_intervened"
    " error_toxic",
    Miss.REPETITION: "repetition",
    Miss.TOOL_CALL: "tool_calls tool_use function_call function_call_filter"
    " malformed_function_call unexpected_tool_call too_many_tool_calls tool_call"
    " malformed_tool_use malformed_model_output",
}
# The stop reasons that are the model's own doing. Any other is the provider's.
_STOPS: dict[str, Miss | None] = dict.fromkeys(_FINISHED) | {
    reason: miss for miss, reasons in _BY_MISS.items() for reason in reasons.split()
}

_CLOSED = re.compile(r"(?:[}>]|```)[\s.*$]*+\Z")
_SENTENCE_END = re.compile(r"""[.!?。][\s"')*]*+\Z""")
_TAIL = 100  # characters
_PROOF = 3  # streams that end cleanly, before we believe that their server never gives a reason


def _reason(completion: Completion) -> str:
    """Gemini adds its own word, as in `content_filter: RECITATION`."""
    return (completion.stop_reason or "").partition(":")[0].strip().lower()


def is_empty(completion: Completion) -> bool:
    """A backend that has died can send an answer with no words that stops well, and no counts."""
    ended = completion.stop_reason and (completion.counts.input or _STOPS.get(_reason(completion)))
    return not (completion.words or ended)


def broke_off(completion: Completion, request: Request) -> str | None:
    """How an answer ended, if that was not the model's doing."""
    if reason := _reason(completion):
        return None if reason in _STOPS else f"it ended with the stop reason {reason[:40]!a}"
    if completion.refusal or completion.tool_calls or request.is_whole(completion.text):
        return None
    return "it ended with no stop reason and no whole reply"


class StreamEndings:
    """How one server has ended its streams, which says what a missing stop reason means there."""

    def __init__(self) -> None:
        self._gives_reasons, self._clean_ends = False, 0

    def broke_off(self, completion: Completion, request: Request) -> str | None:
        """A gateway closes a stream as usual when its backend dies, perhaps after a draft."""
        if _reason(completion) or completion.refusal or completion.tool_calls:
            self._gives_reasons |= bool(_reason(completion))
            return broke_off(completion, request)
        tail = completion.text[-_TAIL:]
        is_closed, is_usable = _CLOSED.search(tail), request.is_whole(completion.text)
        # A backend that dies sends no counts, but they are too little to play a draft on.
        is_clean = (
            is_closed or _SENTENCE_END.search(tail) or (completion.counts.output and not is_usable)
        )
        if is_clean and not self._gives_reasons:
            self._clean_ends += 1
            if (is_closed and is_usable) or self._clean_ends >= _PROOF:
                return None
        return "its stream ended with no stop reason"


def miss_of(completion: Completion) -> Miss | None:
    """Why a finished answer is unusable whatever its text says, if it is."""
    miss = Miss.REFUSAL if completion.refusal else _STOPS.get(_reason(completion))
    if miss not in (None, Miss.TOOL_CALL):
        return miss
    if without_thinking(completion.text).strip():
        return None
    return Miss.TOOL_CALL if completion.tool_calls else miss or Miss.NO_CONTENT


def words_of(completion: Completion) -> str:
    """An answer's text. A refusal or a tool call is all that the model said, so it counts."""
    if miss_of(completion) in (Miss.REFUSAL, Miss.TOOL_CALL):
        return completion.text + completion.refusal + completion.tool_calls
    return completion.text
