"""Find the plan or the moves in a reply. A draft that it went on to replace is never played."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from sokoban_ladder.common.files import MB
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.prose import (
    JsonObject,
    answer_span,
    json_objects,
    outside_json,
)
from sokoban_ladder.common.text import encodable
from sokoban_ladder.game.afterwords import gives_other_moves, introduces_our_example, only_closes
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.game.plan_reading import ReplyError, read_plan
from sokoban_ladder.game.spelling import begins_as_moves, spelled_moves

LEAGUE_REPLY_BYTES = 4096
MAX_REPLY_BYTES = MB

Reply: TypeAlias = str | Mapping[str, Any] | Plan | None

# The marks of a try at a plan, in JSON or in something like it.
_QUOTE = r"""\\?["'“”‘’]"""  # noqa: RUF001
_TRY = re.compile(
    rf"{_QUOTE}actions{_QUOTE}\s*+[:=]|\{{\s*+(?:{_QUOTE})?actions\b"
    r"|\bactions\s*+[:=]\s*+\[\s*+(?:[{\]]|\Z)"
    rf"|\[\s*+\{{[^{{}}]{{0,200}}?\bdo(?:{_QUOTE})?\s*+:",
    re.IGNORECASE,
)
_OPENS_LIKE_A_PLAN = re.compile(r'\{\s*"(?:say|notes)"')
_JUST_BRACES = re.compile(r"\s*+(?:```\w*+\s*+)?\{\s*+\}[\s`]*+")
# A tag that is only spoken of opens nothing.
_OPENING = re.compile(r"<answer ?>(?!(?:[\s.…]{0,9}</answer>)?[`'\"\s]{0,9}tags?\b)", re.IGNORECASE)
_CLOSING = re.compile("</answer>", re.IGNORECASE)
_BOX = re.compile(r"\\(?:boxed|fbox) ?\{|<\|begin_of_box\|>")
_IN_BOX = re.compile(r"(?:[^{}<]|\{[^{}]*+\})*+(?=\}|<\|end_of_box\|>)")


class _Answer(NamedTuple):
    """A plan or plain moves, and where they stand in the text, with their opening tag or box."""

    read: Plan | str
    start: int
    end: int


class _Said(NamedTuple):
    """What a reply says outside its thinking."""

    text: str
    has_thinking: bool
    ends_in_thinking: bool


def parse_reply(text: Reply, *, league: bool = False) -> Plan:
    """A reply's plan or plain moves. With `league`, a plan within the first 4096 bytes.

    >>> parse_reply('Going up. {"actions": [{"do": "moves", "seq": "uu"}]}').actions
    (MovesAction(do='moves', seq='UU'),)
    >>> parse_reply("<answer>up, Left rr</answer>").actions
    (MovesAction(do='moves', seq='ULRR'),)
    """
    return as_plan(_plan_in(_said_in(text), Plan, league).read if league else read_reply(text))


def read_reply(text: Reply, form: type[Plan] = Plan, wants_moves: bool = False) -> Plan | str:
    """A reply's plan or its plain moves, whichever comes last. `wants_moves` words an error."""
    return _answer_in(_said_in(text), form, wants_moves).read


def read_final_answer(
    text: Reply, form: type[Plan] = Plan, wants_moves: bool = False
) -> Plan | str:
    """Return what `read_reply` does, but only if that answer ends the reply, as a reward demands.

    A trainer seldom tells whether a text was cut off, or whether its template opened thinking.
    An answer with more words after it may then be a draft.
    """
    said = _said_in(text)
    answer = _answer_in(said, form, wants_moves)
    if said.ends_in_thinking or not only_closes(said.text[answer.end :]):
        raise ReplyError("it goes on after its answer, which must come last")
    if introduces_our_example(said.text[: answer.start]):
        raise ReplyError("its answer is the example in the rules")
    return answer.read


def _answer_in(said: _Said, form: type[Plan], wants_moves: bool) -> _Answer:
    if moves := _moves_in(said.text):
        return moves
    try:
        return _plan_in(said, form)
    except ReplyError:
        if not wants_moves or _TRY.search(said.text):
            raise
    where = " outside its thinking" if said.has_thinking else ""
    raise ReplyError(f"there are no <answer> tags with moves{where}")


def as_plan(read: Plan | str, form: type[Plan] = Plan) -> Plan:
    if isinstance(read, Plan):
        return read
    runs = (read[at : at + form.max_seq] for at in range(0, len(read), form.max_seq))
    return read_plan({"actions": [{"do": "moves", "seq": run} for run in runs]}, form)


def _moves_in(answer: str) -> _Answer | None:
    """The moves in the last tags or box, or else those that are the whole answer."""
    end = len(answer)
    for box in [*outside_json(_BOX, answer)][-1:]:
        inner = _IN_BOX.match(answer, box.end())
        if inner and (boxed := spelled_moves(inner[0])) and not _OPENING.search(answer, box.end()):
            around = [*_OPENING.finditer(answer), *_CLOSING.finditer(answer, 0, box.start())]
            if not around or "/" in max(around, key=re.Match.start)[0]:
                return _unless_replaced(boxed, answer, box.start(), inner.end())
    for opening in reversed([*outside_json(_OPENING, answer)]):
        closing = _CLOSING.search(answer, opening.end(), end)  # a stop string may have taken it
        inside = answer[opening.end() : closing.start() if closing else end]
        if moves := spelled_moves(inside):
            stop = closing.end() if closing else _end_of_moves(answer[:end])
            return _unless_replaced(moves, answer, opening.start(), stop)
        if (is_a_try := begins_as_moves(inside)) or closing:
            # Tags with other words in them replace no plan, but a try at moves does.
            if _TRY.search(answer, opening.end() if is_a_try else 0):
                return None
            raise ReplyError("its last <answer> does not hold just the moves U, D, L and R")
        end = opening.start()
    moves = None if '"do"' in answer else spelled_moves(answer)  # a plan is spared the search
    return _Answer(moves, 0, _end_of_moves(answer)) if moves else None


def _end_of_moves(text: str) -> int:
    """Return where moves with no closing tag end. A comma after them promises more."""
    return len(text.rstrip(" \r\n,;.-"))


def _unless_replaced(moves: str, answer: str, start: int, end: int) -> _Answer | None:
    """Return the moves as the answer, or None if a plan follows them."""
    if after := answer[end:]:
        if _TRY.search(after):
            return None
        if gives_other_moves(after, moves):
            raise ReplyError("it goes on to other moves, which are in no <answer> tags")
    return _Answer(moves, start, end)


def _said_in(reply: Reply) -> _Said:
    text = "" if reply is None else reply_text(reply)  # as an SDK gives an empty answer
    start, end = answer_span(text)
    answer = text[start:end]
    if len(answer) > MAX_REPLY_BYTES or _size(answer) > MAX_REPLY_BYTES:
        raise ReplyError(f"it is over the limit of {MAX_REPLY_BYTES // MB} MB", Miss.TOO_LONG)
    return _Said(answer, has_thinking=answer != text, ends_in_thinking=end < len(text))


def _plan_in(said: _Said, form: type[Plan], league: bool = False) -> _Answer:
    answer = said.text
    objects = list(json_objects(answer))
    plan = _last_plan(answer, objects)
    # An empty plan replaces nothing, so for it a try anywhere counts.
    since = plan.end if plan and "actions" in (plan.fields or ()) else 0
    other = _other_try(answer, objects, since)
    if league and _size(answer[: other or (plan.end if plan else 0)]) > LEAGUE_REPLY_BYTES:
        raise ReplyError(
            f"the plan lies past the first {LEAGUE_REPLY_BYTES} bytes, which are all that is read",
            Miss.TOO_LONG,
        )
    if other:
        raise ReplyError(
            'its last plan is not one whole JSON object with "actions" as a key of its own'
        )
    if plan is None:
        where = " outside its thinking" if said.has_thinking else ""
        raise ReplyError(f'there is no JSON object with an "actions" list{where}')
    return _Answer(read_plan(plan.fields or {}, form), plan.start, plan.end)


def reply_text(reply: object) -> str:
    """A reply from Python code as a model would write it, so that both are read in one way."""
    if isinstance(reply, str):
        return reply
    if isinstance(reply, Plan):
        entries = reply.written or [action.as_dict() for action in reply.actions]
        past_the_cap = [{"do": "wait"}] * reply.overflow  # only their number was kept
        reply = {"actions": [*entries, *past_the_cap], "say": reply.say, "notes": reply.notes}
    if not isinstance(reply, Mapping):
        raise TypeError(f"a reply is text or a dict, not {type(reply).__name__}")
    return json.dumps(dict(reply), default=_plain)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # a number from NumPy or PyTorch
        return value.tolist()
    raise TypeError(f"a reply holds {type(value).__name__}, which JSON cannot")


def _size(text: str) -> int:
    return len(encodable(text).encode())


def _last_plan(answer: str, objects: list[JsonObject]) -> JsonObject | None:
    plans = [found for found in objects if "actions" in (found.fields or ())]
    passes = [
        found for found in objects if found.fields and found.fields.keys() <= {"say", "notes"}
    ]
    found = plans or passes or (objects if _JUST_BRACES.fullmatch(answer) else [])
    return found[-1] if found else None


def _other_try(answer: str, objects: list[JsonObject], since: int) -> int | None:
    """Where the last try at a plan after `since` shows: malformed, unfinished, wrapped or bare."""
    places = [mark.end() for mark in _TRY.finditer(answer, since)]
    for found in objects:
        broken = found.fields is None and _OPENS_LIKE_A_PLAN.match(answer, found.start)
        if found.start >= since and (broken or found.unfinished):
            places.append(found.end)
    return max(places, default=None)
