"""Read a file of answers, line by line, into what a live request would have given."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB, json_lines, name_of
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.records import Json
from sokoban_ladder.common.seeds import MAX_SEED
from sokoban_ladder.common.text import encodable, recordable
from sokoban_ladder.game.reply import reply_text
from sokoban_ladder.game.solution import is_usable
from sokoban_ladder.models.adapters.base import Completion
from sokoban_ladder.models.batches import BatchResult, batch_result
from sokoban_ladder.models.exchange import Answer, Request
from sokoban_ladder.models.failures import ErrorResponse
from sokoban_ladder.models.prices import listed_dollars
from sokoban_ladder.models.saved import completion_in, stop_reason_in, without_echo
from sokoban_ladder.models.stops import broke_off, is_empty, miss_of, words_of
from sokoban_ladder.models.transcript import Exchange
from sokoban_ladder.outside_answers.export import CustomId
from sokoban_ladder.policies.base import given_label, whole_label

MAX_FILE_BYTES = 256 * MB
MAX_LINES = 200_000
_RESPONSE_AS_TEXT = re.compile(r'[\s[]*+\{\s*+"(?!actions"|say"|notes")')
_OUR_PROMPT = re.compile(
    "You are (?:solving a|playing|asked a question about a) Sokoban(?: puzzle: |: | board[.])"
)
_AS_LINES = 'save it with one object a line, in pandas by to_json(orient="records", lines=True)'


class AnswerLine(NamedTuple):
    """What a line is an answer to, and whose it is."""

    number: int
    model: str | None
    puzzle: str | CustomId  # a board as it was written, or its name in a batch
    failure: str | None  # of its request
    is_error: bool  # a filter's refusal is one too, though it is graded
    # Of our set, if an exported line has kept them.
    seed: int | None = None
    puzzle_number: int | None = None
    request: str | None = None  # its whole name in a batch, which tells a puzzle's samples apart


def read_answers(file: Path) -> Iterator[tuple[AnswerLine, Exchange]]:
    for count, (number, text) in enumerate(json_lines(file, MAX_FILE_BYTES)):
        try:
            if count == MAX_LINES:
                raise InputError(f"the file is over the limit of {MAX_LINES:,} lines")
            if text.startswith("["):
                raise InputError(f"it is a JSON array; {_AS_LINES}")
            yield _line(number, json.loads(text))
        except json.JSONDecodeError:
            raise InputError(
                f"{name_of(file)}, line {number}: it is not JSON; each line is one whole object"
            ) from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{name_of(file)}, line {number}: {error}") from None


def _line(number: int, fields: Any) -> tuple[AnswerLine, Exchange]:
    if not isinstance(fields, dict) or not fields.keys() & {"board", "custom_id"}:
        raise InputError('a line is a JSON object with "board" and "reply", or a batch\'s result')
    puzzle = _board_in(fields) if "board" in fields else CustomId.read(fields["custom_id"])
    is_batched = "reply" not in fields and bool(fields.keys() & {"custom_id", "result", "response"})
    saved, status = batch_result(fields) if is_batched else BatchResult(_reply_in(fields))
    try:
        completion = completion_in(saved)
    except InputError as error:
        raise InputError(f'"{"body" if is_batched else "reply"}": {error}') from None
    completion = completion._replace(text=without_echo(completion.text, fields.get("prompt")))
    if _OUR_PROMPT.search(completion.text[:200]):
        raise InputError('"reply" begins with its prompt; give the answer alone, or "prompt" too')
    if completion.stop_reason == "stop" and (beside := stop_reason_in(fields)):
        completion = completion._replace(stop_reason=beside)
    answerer = saved.get("model") if isinstance(saved, dict) else None
    completion = completion._replace(counts=completion.counts._replace(is_batched=is_batched))
    exchange = _exchange(completion, saved, status, str(answerer or fields.get("model")))
    model = answerer if fields.get("model") is None else fields["model"]
    line = AnswerLine(
        number,
        None if model is None else given_label(whole_label(str(model))),
        puzzle,
        exchange.error,
        bool(completion.error),
        _whole_number(fields.get("seed")),
        _whole_number(fields.get("number")),
        str(fields["custom_id"]) if isinstance(puzzle, CustomId) else None,
    )
    return line, exchange


def _board_in(fields: Json) -> str:
    board = fields["board"]
    if isinstance(board, list) and all(isinstance(row, str) for row in board):
        return "\n".join(board)
    if isinstance(board, dict):
        raise InputError(f"it is a table by columns; {_AS_LINES}")
    if not isinstance(board, str):
        raise InputError('"board" is text, or a list of rows')
    return board


def _reply_in(fields: Json) -> object:
    reply = fields.get("reply")
    if (error := fields.get("error")) and not isinstance(error, float):  # pandas' NaN is none
        return {"error": error}
    if "reply" not in fields:
        raise InputError('a line is a JSON object with "board" and "reply"')
    if isinstance(reply, dict) and "actions" in reply:
        return reply_text(reply)
    if isinstance(reply, str) and _RESPONSE_AS_TEXT.match(reply):
        with suppress(ValueError):
            completion_in(decoded := json.loads(reply))
            return decoded
    return "" if reply is None else reply


def _whole_number(value: object) -> int | None:
    return value if type(value) is int and 0 <= value <= MAX_SEED else None


def _exchange(completion: Completion, saved: object, status: int, model: str) -> Exchange:
    """The answer with its miss, or else the provider's failure, told apart as in a live run."""
    counts, exchange = completion.counts, Exchange(turn=1, attempt=1, request={})
    answer = completion._replace(text=encodable(words_of(completion))).answer(
        miss=miss_of(completion),
        listed_dollars=listed_dollars(model, None, counts) if counts.output else None,
        raw=None if isinstance(saved, str) else recordable(saved),
    )
    failure = ErrorResponse(status, {}, saved, completion.error)
    if completion.error and failure.is_filtered:
        refusal = Answer(miss=Miss.REFUSAL, text=encodable(str(failure.fields.get("message", ""))))
        return exchange.model_copy(update={"answer": refusal})
    is_response = isinstance(saved, dict) and "choices" in saved
    if completion.error:
        error = f"status {failure.status}" if failure.status >= 300 else failure.quoted[:100]
    elif is_response and is_empty(completion):
        error = "it has no answer"
    else:
        error = broke_off(completion, Request(is_whole=_is_whole)) or ""
    if not error:
        return exchange.model_copy(update={"answer": answer})
    wasted = answer if answer.tokens else None
    return exchange.model_copy(update={"error": f"its request failed ({error})", "wasted": wasted})


def _is_whole(text: str) -> bool:
    return is_usable(text) or text.rstrip().endswith("}")
