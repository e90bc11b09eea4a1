"""This module decides why an answer ended, and whether the model or its provider ended it."""

import re

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.prose import without_thinking
from sokoban_ladder.models.adapters.adapter import Completion
from sokoban_ladder.models.exchange import Request

# Stop reasons are listed in lower case. One that is in neither list means that the provider failed.
_FINISHED = ("stop", "end_turn", "stop_sequence", "eos", "eos_token", "completed", "complete")
_REASONS_BY_MISS = {
    Miss.CUT_OFF: (
        "length",
        "max_tokens",
        "max_output_tokens",
        "model_length",
        "model_context_window_exceeded",
        "max_messages",
        "reasoning_deadline_exceeded",
        "incomplete",
        "error_limit",
    ),
    Miss.REFUSAL: (
        "refusal",
        "content_filter",
        "sensitive",
        "safety",
        "recitation",
        "blocklist",
        "prohibited_content",
        "spii",
        "language",
        "escalation",
        "content_filtered",
        "guardrail_intervened",
        "error_toxic",
    ),
    Miss.REPETITION: ("repetition",),
    Miss.TOOL_CALL: (
        "tool_calls",
        "tool_use",
        "function_call",
        "function_call_filter",
        "malformed_function_call",
        "unexpected_tool_call",
        "too_many_tool_calls",
        "tool_call",
        "malformed_tool_use",
        "malformed_model_output",
    ),
}
# Every stop reason that is the model's own doing, with its miss. A finished answer has none.
_STOPS: dict[str, Miss | None] = dict.fromkeys(_FINISHED) | {
    reason: miss for miss, reasons in _REASONS_BY_MISS.items() for reason in reasons
}

# A text ends with a closing brace, tag or code fence.
_CLOSED = re.compile(r"(?:[}>]|```)[\s.*$]*+\Z")
_SENTENCE_END = re.compile(r"""[.!?。][\s"')*]*+\Z""")
_TAIL_CHARACTERS = 100
# After this many streams that end cleanly, we believe that their server never gives a reason.
_CLEAN_ENDS_NEEDED = 3


def _reason(completion: Completion) -> str:
    """Return why the model stopped, as the provider names it, in lower case, or "" if not given.

    Any detail after a colon is dropped, so Gemini's `content_filter: RECITATION` gives
    `content_filter`.
    """
    return (completion.stop_reason or "").partition(":")[0].strip().lower()


def is_empty(completion: Completion) -> bool:
    """Return whether `completion` has no text and no sign that a model processed the request.

    A server whose model has crashed can send such a completion, with an ordinary stop reason and no
    token counts.
    """
    if completion.words:
        return False
    if not completion.stop_reason:
        return True
    has_miss = _STOPS.get(_reason(completion)) is not None
    return not (completion.counts.input or has_miss)


def how_it_broke_off(completion: Completion, request: Request) -> str | None:
    """Return a phrase that says how `completion` ended abnormally, or None if it ended normally.

    An example is "it ended with no stop reason and no whole reply". If there is no stop reason,
    `request.is_whole` decides whether the text is a complete reply.
    """
    if reason := _reason(completion):
        return None if reason in _STOPS else f"it ended with the stop reason {reason[:40]!a}"
    if completion.refusal or completion.tool_calls or request.is_whole(completion.text):
        return None
    return "it ended with no stop reason and no whole reply"


class StreamEndings:
    """A `StreamEndings` remembers whether one server's streamed answers have had stop reasons.

    An answer with no stop reason may have broken off, or its server may never send one. The earlier
    answers tell these two cases apart.
    """

    def __init__(self) -> None:
        self._gives_reasons = False
        self._clean_ends = 0

    def how_it_broke_off(self, completion: Completion, request: Request) -> str | None:
        """Return a phrase that says how a streamed answer broke off, or None if it is complete.

        An answer may be incomplete even if its text parses as a reply. When a model's server dies,
        a gateway in front of it still closes the stream normally, and the text so far may be only
        a draft.
        """
        reason = _reason(completion)
        if reason:
            self._gives_reasons = True
        if reason or completion.refusal or completion.tool_calls:
            return how_it_broke_off(completion, request)
        tail = completion.text[-_TAIL_CHARACTERS:]
        is_closed = _CLOSED.search(tail)
        is_usable = request.is_whole(completion.text)
        # A backend that dies sends no counts, but counts alone are too little to play a draft on.
        is_counted_and_unusable = completion.counts.output and not is_usable
        is_clean = is_closed or _SENTENCE_END.search(tail) or is_counted_and_unusable
        if is_clean and not self._gives_reasons:
            self._clean_ends += 1
            if (is_closed and is_usable) or self._clean_ends >= _CLEAN_ENDS_NEEDED:
                return None
        return "its stream ended with no stop reason"


def miss_of(completion: Completion) -> Miss | None:
    """Return the reason why a finished answer is unusable, or None if it has a reply to parse.

    The reasons are a refusal, a cut-off, endless repetition, a tool call in place of a reply, and
    an empty reply.
    """
    miss = Miss.REFUSAL if completion.refusal else _STOPS.get(_reason(completion))
    if miss not in (None, Miss.TOOL_CALL):
        return miss
    if without_thinking(completion.text).strip():
        return None
    if completion.tool_calls:
        return Miss.TOOL_CALL
    return miss or Miss.NO_CONTENT


def words_of(completion: Completion) -> str:
    """Return the text to save for a model's answer.

    If the model refused, or called a tool in place of replying, the refusal or the call is appended
    to the text.
    """
    if miss_of(completion) in (Miss.REFUSAL, Miss.TOOL_CALL):
        return completion.text + completion.refusal + completion.tool_calls
    return completion.text
