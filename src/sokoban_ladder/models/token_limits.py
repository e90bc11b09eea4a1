"""This module decides whether the token limit that ended an answer counts against the model.

A limit counts only if the user chose it, or it is known to be the model's own maximum. Any other,
such as a host's default or a small context, measures the server.
"""

import re

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.models.exchange import Answer, NoAnswerError

# A server may stop a little short of a limit, and its context leaves each prompt other room.
_NEARLY = 0.9
_LEAST_ADVISED_CONTEXT = 32_768  # tokens
_CUT_OFF = "the server cut the answer off"
_OUTGROWN = "the answer outgrew the server's context"
_OLD_WORDING = re.compile(rf"the provider gave no answer \(((?:{_CUT_OFF}|{_OUTGROWN}).*)\)")
# What to add to a command, by how the error begins. The same command would pay for the same error.
_REMEDIES = {
    _CUT_OFF: "a `max_tokens=` well above the server's limit",
    _OUTGROWN: "the server started with a larger OLLAMA_CONTEXT_LENGTH",
}


class ServerLimitError(NoAnswerError):
    """A `ServerLimitError` says that a token limit which the user did not choose cut an answer off.

    The server is at fault and not the model, so the answer is not scored.
    """

    wording = "{what}"

    def __init__(self, answer: Answer) -> None:
        super().__init__(what_happened(answer), retryable=False)


def marked_if_cut_off(answer: Answer, fair_limit: int | None) -> Answer:
    """Return the answer, marked to show whether a token limit cut it off and who is to blame.

    `fair_limit` is the user's limit on output tokens, or the model's own maximum, or None. A
    cut-off at that limit is blamed on the model, and any other on the server.
    """
    output = answer.output_tokens or 0
    # Some servers say "stop" at the limit, and some apply it to the reply without its thinking.
    is_at_limit = fair_limit in (output, output - (answer.thinking_tokens or 0))
    if is_at_limit and not answer.estimated and answer.miss in (None, Miss.NO_CONTENT):
        return answer.model_copy(update={"miss": Miss.CUT_OFF, "server_suspected": False})
    if answer.miss is not Miss.CUT_OFF:
        return answer
    # An estimate misses hidden thinking, so it cannot show that the limit was not reached.
    is_fair = reaches(answer, fair_limit) or bool(fair_limit and answer.estimated)
    return answer.model_copy(update={"server_suspected": not is_fair})


def within_context(answer: Answer, context: int | None, prompt_tokens: int) -> Answer:
    """Return the answer, marked as cut off by the server if it overflowed the context window.

    `context` is the window's size in tokens. On an overflow, Ollama drops the start of the
    conversation, which has the rules and the puzzle, and goes on. Its input count may leave out
    what it dropped, so the input is taken to be at least `prompt_tokens`.
    """
    input_tokens = max(answer.input_tokens or 0, prompt_tokens)
    if not context or input_tokens + (answer.output_tokens or 0) <= context:
        return answer
    spoiled = {"miss": Miss.CUT_OFF, "server_suspected": True, "outgrown_context": context}
    return answer.model_copy(update=spoiled)


def reaches(answer: Answer, limit: int | None) -> bool:
    """Return whether the answer used all, or nearly all, of a `limit` on output tokens.

    Return False if `limit` is None. Also return False if the context window was the real limit:
    the answer overflowed the window, which had no room for the prompt plus `limit` tokens.
    """
    if not limit or (answer.output_tokens or 0) < _NEARLY * limit:
        return False
    context = answer.outgrown_context
    return not context or (answer.input_tokens or 0) + limit <= context


def is_unchanged_by(answer: Answer, limit: int | None) -> bool:
    """Return whether `answer` would have scored the same under a limit of `limit` output tokens.

    That is so if it finished in fewer than `limit` tokens, or if it was cut off after at least that
    many. A `limit` of None means no limit.
    """
    if answer.miss is Miss.CUT_OFF:
        return reaches(answer, limit)
    return not limit or (answer.output_tokens or 0) < limit


def what_happened(answer: Answer) -> str:
    """Return a clause that tells the user which of the server's token limits this answer hit.

    An example is "the server cut the answer off after 4,096 output tokens".
    """
    if context := answer.outgrown_context:
        return f"{_OUTGROWN} of {context:,} tokens"
    return f"{_CUT_OFF} after {answer.output_tokens or 0:,} output tokens"


def reworded(error: str) -> str:
    """Return a stored error without earlier releases' claim that a cut-off answer was no answer."""
    match = _OLD_WORDING.fullmatch(error)
    return match[1] if match else error


def remedy_for(error: str) -> str:
    """Return what a run needs to get past a stored error, or "" if no server's limit caused it."""
    return next((remedy for start, remedy in _REMEDIES.items() if error.startswith(start)), "")


def cure_for(answer: Answer) -> str:
    """Return advice on which setting to change after a server's token limit cut off `answer`."""
    if context := answer.outgrown_context:
        advised = max(_LEAST_ADVISED_CONTEXT, 2 * context)
        return (
            "Ollama then forgets the rules and the board, so such answers are not scored. Start it"
            f" with OLLAMA_CONTEXT_LENGTH={advised} or more, and run this again."
        )
    return (
        "You did not choose that limit, so such answers are not scored. Run this again with"
        f" `max_tokens=` well above {answer.output_tokens} to raise it, or equal to that to count"
        " them as failures; the limit that you choose is final. If a higher one changes nothing,"
        " raise the server's context (vLLM: --max-model-len; llama.cpp: --ctx-size;"
        " Ollama: OLLAMA_CONTEXT_LENGTH)."
    )
