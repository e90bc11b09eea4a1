"""This module reads each line of a file of answers as the response to a live request is read."""

import json
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from sokoban_ladder import __version__
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB, json_lines, name_of
from sokoban_ladder.common.record import Json
from sokoban_ladder.common.seeds import MAX_SEED
from sokoban_ladder.common.text import counted
from sokoban_ladder.game.reply import reply_text
from sokoban_ladder.models.adapters.adapter import Completion, name_or_none
from sokoban_ladder.models.batches import BatchResult, batch_result, is_batch_result, request_name
from sokoban_ladder.models.saved import (
    completion_in,
    refuse_several_turns,
    with_facts_beside,
    without_echo,
)
from sokoban_ladder.models.transcript import Exchange
from sokoban_ladder.outside_answers.export import CustomId
from sokoban_ladder.outside_answers.other_keys import OtherKeys
from sokoban_ladder.policies.interfaces import given_label, whole_label
from sokoban_ladder.policies.saved_outcome import SavedOutcome, outcome_of

MAX_FILE_BYTES = 256 * MB
MAX_LINES = 200_000
_RESPONSE_AS_TEXT = re.compile(r'[\s[]*+\{\s*+"(?!actions"|say"|notes")')
_OUR_PROMPT = re.compile(
    "You are (?:solving a|playing|asked a question about a) Sokoban(?: puzzle: |: | board[.])"
)
_AS_LINES = 'save it with one object a line, in pandas by to_json(orient="records", lines=True)'

log = logging.getLogger(__name__)


class AnswerLine(NamedTuple):
    """An `AnswerLine` describes one line in a file of model answers: its puzzle and its model."""

    number: int
    model: str | None
    puzzle: str | CustomId  # a board as it was written, or its name in a batch
    failure: str | None  # why its request failed, if it did
    is_error: bool  # true for a filter's refusal too, though that is graded
    # The puzzle's seed and number in our set, if an exported line has kept them.
    seed: int | None = None
    puzzle_number: int | None = None
    request: str | None = None  # its whole name in a batch, which tells a puzzle's epochs apart
    fingerprint: bytes | None = None  # the same for two copies of one response


def read_answers(file: Path) -> Iterator[tuple[AnswerLine, Exchange]]:
    """Read a JSON Lines file of a model's answers, and yield a pair for each line.

    The `AnswerLine` has facts such as the line's number and its puzzle, and the `Exchange` has the
    model's response. A second copy of a response is skipped, since it was paid for only once.
    """
    seen = set[bytes]()
    copies = 0
    for line, exchange in _every_line(file):
        if line.fingerprint in seen:
            copies += 1
            continue
        if line.fingerprint:
            seen.add(line.fingerprint)
        yield line, exchange
    if copies:
        log.warning("Left out: %s of an earlier line.", counted(copies, "copy", "copies"))


def _every_line(file: Path) -> Iterator[tuple[AnswerLine, Exchange]]:
    """Yield each line of a file of model answers, parsed into its details and the response.

    Duplicates are included. Raise InputError, with the line's number, if a line cannot be read.
    """
    other_keys = OtherKeys()
    for count, (number, text) in enumerate(json_lines(file, MAX_FILE_BYTES)):
        try:
            if count == MAX_LINES:
                raise InputError(f"the file is over the limit of {MAX_LINES:,} lines")
            if text.startswith("["):
                raise InputError(f"it is a JSON array; {_AS_LINES}")
            yield _read_line(number, json.loads(text), other_keys)
        except json.JSONDecodeError:
            raise InputError(
                f"{name_of(file)}, line {number}: it is not JSON; each line must be one JSON object"
            ) from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{name_of(file)}, line {number}: {error}") from None
    other_keys.warn()


def _read_line(number: int, fields: Any, other_keys: OtherKeys) -> tuple[AnswerLine, Exchange]:
    """Parse one line of a file of model answers, and return its details and the response.

    The details say which puzzle was answered, and by which model. `number` is the line's number,
    and `fields` is its decoded JSON. `other_keys` chooses which of the user's own keys are kept.
    """
    if not isinstance(fields, dict) or ("board" not in fields and request_name(fields) is None):
        raise InputError(
            'a line must be a JSON object with "board" and "reply", or a batch\'s result'
        )
    request = None if "board" in fields else str(request_name(fields))
    puzzle = _board_in(fields) if request is None else CustomId.read(request)
    is_batched = is_batch_result(fields)
    saved, status = batch_result(fields) if is_batched else BatchResult(_reply_in(fields))
    completion = _completion_of(saved, fields, is_batched)
    model = completion.model if fields.get("model") is None else fields["model"]
    # The line's name for the model is the user's label, so the response's decides the price.
    priced = completion._replace(model=completion.model or name_or_none(model))
    outcome = outcome_of(priced, saved, status)
    kept = other_keys.of(fields, is_batched)
    exchange = _exchange_of(outcome).model_copy(update={"other_keys": kept})
    line = AnswerLine(
        number=number,
        model=None if model is None else given_label(whole_label(str(model))),
        puzzle=puzzle,
        failure=exchange.error,
        is_error=bool(completion.error),
        seed=_whole_number(fields.get("seed")),
        puzzle_number=_whole_number(fields.get("number")),
        request=request,
    )
    # Without an id, two equal replies may be two epochs. A batch names each of its requests.
    if completion.response_id or (is_batched and request):
        content = repr((line.model, request or puzzle, completion))
        line = line._replace(fingerprint=sha256(content.encode()).digest())
    return line, exchange


def _completion_of(saved: object, fields: Json, is_batched: bool) -> Completion:
    """Return the model's text and token counts from `saved`, a response in a file of answers.

    `fields` is the whole JSON line that held the response, and may add details. If that line has
    the prompt, any echo of the prompt is removed from the model's text. `is_batched` says that the
    line came from a provider's batch API.
    """
    prompt = fields.get("prompt")
    try:
        refuse_several_turns(saved, prompt)
        completion = completion_in(saved)
    except InputError as error:
        key = "body" if is_batched else "reply"
        raise InputError(f'"{key}": {error}') from None
    text = without_echo(completion.text, prompt)
    if _OUR_PROMPT.search(text[:200]):
        raise InputError('"reply" begins with its prompt; give the answer alone, or "prompt" too')
    completion = with_facts_beside(completion, fields)
    return completion._replace(text=text, counts=completion.counts._replace(is_batched=is_batched))


def _board_in(fields: Json) -> str:
    """Return the Sokoban board in one JSON line of a file of answers, as text.

    Raises InputError unless the "board" field is text or a list of rows.
    """
    board = fields["board"]
    if isinstance(board, list) and all(isinstance(row, str) for row in board):
        return "\n".join(board)
    if isinstance(board, dict):
        raise InputError(f"it is a table by columns; {_AS_LINES}")
    if not isinstance(board, str):
        raise InputError('"board" must be text, or a list of rows')
    return board


def _reply_in(fields: Json) -> object:
    """Return the model's reply, or the request's error, from one JSON line of a file of answers.

    This is for lines with a "reply" or "error" field, and not for the output of a provider's batch
    API. If the reply is a provider's whole response saved as a JSON string, it is decoded.
    """
    reply = fields.get("reply")
    error = fields.get("error")
    if error and not isinstance(error, float):  # pandas writes NaN where there is no error
        return {"error": error}
    if "reply" not in fields:
        refuse_several_turns(fields)
        raise InputError('a line must be a JSON object with "board" and "reply"')
    if isinstance(reply, dict) and "actions" in reply:
        return reply_text(reply)
    if isinstance(reply, str) and _RESPONSE_AS_TEXT.match(reply):
        with suppress(ValueError):
            decoded = json.loads(reply)
            completion_in(decoded)  # raises unless this is a response
            return decoded
    return "" if reply is None else reply


def _whole_number(value: object) -> int | None:
    """Return a value if it is a whole number that could be a seed, or else None."""
    return value if type(value) is int and 0 <= value <= MAX_SEED else None


def _exchange_of(outcome: SavedOutcome) -> Exchange:
    """Convert an answer or failure from a user's file to a transcript entry.

    Such an entry, an `Exchange`, is one request and its response. Here the request is left empty.
    """
    if outcome.failure:
        error = f"its {outcome.failure}"
        return Exchange(turn=1, attempt=1, request={}, error=error, wasted=outcome.wasted)
    return Exchange(turn=1, attempt=1, request={}, answer=outcome.answer, release=__version__)
