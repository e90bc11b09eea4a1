"""This module finds the plan or the moves in a reply.

A draft that the reply goes on to replace is never played.
"""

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
from sokoban_ladder.game.answer_context import (
    gives_other_moves,
    introduces_our_example,
    only_closes,
)
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.game.plan_reading import ReplyError, read_plan
from sokoban_ladder.game.spelling import begins_as_moves, spelled_moves

LEAGUE_REPLY_BYTES = 4096
MAX_REPLY_BYTES = MB

Reply: TypeAlias = str | Mapping[str, Any] | Plan | None

# These are signs that a text tries to give a plan, in JSON or in something like it.
_QUOTE = r"""\\?["'“”‘’]"""  # noqa: RUF001
_SIGN_OF_A_PLAN = re.compile(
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
    """An `_Answer` is the JSON plan or the string of moves found in a reply, with its offsets.

    `start` and `end` give its place in the reply's text, including any opening `<answer>` tag.
    """

    content: Plan | str
    start: int
    end: int


class _VisibleText(NamedTuple):
    """A `_VisibleText` is a model's reply without its reasoning, such as `<think>` blocks."""

    text: str
    has_thinking: bool
    ends_in_thinking: bool


def parse_reply(text: Reply, *, league: bool = False) -> Plan:
    """Return the actions that a player's reply asks for, as a `Plan`, or raise ReplyError.

    The reply may give a JSON object with an "actions" list, or plain moves. With `league`, only a
    JSON object within the first 4096 bytes is read, as in Softmax's Sokoban league.

    >>> parse_reply('Going up. {"actions": [{"do": "moves", "seq": "uu"}]}').actions
    (MovesAction(do='moves', seq='UU'),)
    >>> parse_reply("<answer>up, Left rr</answer>").actions
    (MovesAction(do='moves', seq='ULRR'),)
    """
    if league:
        return as_plan(_plan_in(_visible_text(text), Plan, league=True).content)
    return as_plan(read_reply(text))


def read_reply(text: Reply, form: type[Plan] = Plan, wants_moves: bool = False) -> Plan | str:
    """Return the last answer in a reply: a `Plan` if it is JSON, or else moves such as "UUR".

    Raise ReplyError if there is no usable answer. `form` is the class of plan to make.
    `wants_moves` says that the prompt asked for plain moves, and changes only the error's message.
    """
    return _answer_in(_visible_text(text), form, wants_moves).content


def read_final_answer(
    text: Reply, form: type[Plan] = Plan, wants_moves: bool = False
) -> Plan | str:
    """Return the plan or moves with which a reply ends. Raise ReplyError if more words follow.

    This strict reading is for computing rewards in training. There, a reply may be unfinished
    reasoning with nothing to mark it as such, so an answer in mid-text may be only a draft. An
    answer that only quotes the prompt's example is refused too.

    `form` is the class of plan to make. `wants_moves` says that the prompt asked for plain moves,
    and changes only the error's message.
    """
    visible = _visible_text(text)
    answer = _answer_in(visible, form, wants_moves)
    if visible.ends_in_thinking or not only_closes(visible.text[answer.end :]):
        raise ReplyError("it goes on after its answer, which must come last")
    if introduces_our_example(visible.text[: answer.start]):
        raise ReplyError("its answer is the example in the rules")
    return answer.content


def _answer_in(visible: _VisibleText, form: type[Plan], wants_moves: bool) -> _Answer:
    """Return the last answer in a reply's text, as moves or a JSON plan, or raise ReplyError.

    `visible` is the reply without its reasoning, and `form` is the class of plan to make.
    `wants_moves` says that the prompt asked for plain moves, and changes only the error's message.
    """
    if moves := _moves_in(visible.text):
        return moves
    try:
        return _plan_in(visible, form)
    except ReplyError:
        if not wants_moves or _SIGN_OF_A_PLAN.search(visible.text):
            raise
    where = " outside its thinking" if visible.has_thinking else ""
    raise ReplyError(f"there are no <answer> tags with moves{where}")


def as_plan(read: Plan | str, form: type[Plan] = Plan) -> Plan:
    """Return `read`, the answer parsed from a player's reply, as a plan of actions.

    A plan is returned unchanged. A string of moves such as "UUR" becomes an instance of `form`.
    """
    if isinstance(read, Plan):
        return read
    runs = (read[at : at + form.max_seq] for at in range(0, len(read), form.max_seq))
    return read_plan({"actions": [{"do": "moves", "seq": run} for run in runs]}, form)


def _moves_in(answer: str) -> _Answer | None:
    """Return the moves in a model's reply, `answer`, and where in its text they are.

    The moves are taken from the last `<answer>` tags or LaTeX `boxed` command. Failing that, the
    whole text must be moves. Return None if there are no moves, or if the model went on to give a
    JSON plan of actions instead.
    """
    if boxed := _boxed_moves(answer):
        return _unless_replaced(boxed, text=answer)
    end = len(answer)
    for opening in reversed([*outside_json(_OPENING, answer)]):
        closing = _CLOSING.search(answer, opening.end(), end)  # a stop string may have taken it
        inside = answer[opening.end() : closing.start() if closing else end]
        if moves := spelled_moves(inside):
            stop = closing.end() if closing else _end_of_moves(answer[:end])
            return _unless_replaced(_Answer(moves, opening.start(), stop), text=answer)
        looks_like_moves = begins_as_moves(inside)
        if looks_like_moves or closing:
            # Tags with other words in them replace no earlier plan, but misspelled moves do.
            if _SIGN_OF_A_PLAN.search(answer, opening.end() if looks_like_moves else 0):
                return None
            raise ReplyError("its last <answer> does not hold just the moves U, D, L and R")
        end = opening.start()
    moves = None if '"do"' in answer else spelled_moves(answer)  # a plan is spared the search
    return _Answer(moves, 0, _end_of_moves(answer)) if moves else None


def _boxed_moves(answer: str) -> _Answer | None:
    """Return the moves in the last LaTeX `boxed` command of a reply's text, or else None.

    The result is also None if that command is inside `<answer>` tags or is followed by them, since
    the tags then hold the answer.
    """
    boxes = [*outside_json(_BOX, answer)]
    if not boxes:
        return None
    box = boxes[-1]
    inside = _IN_BOX.match(answer, box.end())
    if not inside:
        return None
    moves = spelled_moves(inside[0])
    if not moves or _OPENING.search(answer, box.end()):
        return None
    tags = [*_OPENING.finditer(answer), *_CLOSING.finditer(answer, 0, box.start())]
    if tags and "/" not in max(tags, key=re.Match.start)[0]:  # the last tag is still open
        return None
    return _Answer(moves, box.start(), inside.end())


def _end_of_moves(text: str) -> int:
    """Return the offset at which the moves end, in a text that has no `</answer>` after them.

    Trailing punctuation is left outside, so that the caller can see a comma or "...", which
    suggests that the list of moves was cut off.
    """
    return len(text.rstrip(" \r\n,;.-"))


def _unless_replaced(moves: _Answer, text: str) -> _Answer | None:
    """Return the `moves` found in a reply, unless the reply goes on to change its answer.

    `text` is the whole reply. Return None if a JSON plan follows the moves. Raise ReplyError if
    different moves follow them.
    """
    if after := text[moves.end :]:
        if _SIGN_OF_A_PLAN.search(after):
            return None
        if gives_other_moves(after, str(moves.content)):
            raise ReplyError("it goes on to other moves, which are in no <answer> tags")
    return moves


def _visible_text(reply: Reply) -> _VisibleText:
    """Return a model's reply without its reasoning, such as `<think>` blocks.

    Raise ReplyError if what remains is over `MAX_REPLY_BYTES`.
    """
    text = "" if reply is None else reply_text(reply)  # as an SDK gives an empty answer
    start, end = answer_span(text)
    answer = text[start:end]
    if len(answer) > MAX_REPLY_BYTES or _utf8_size(answer) > MAX_REPLY_BYTES:
        raise ReplyError(f"it is over the limit of {MAX_REPLY_BYTES // MB} MB", Miss.TOO_LONG)
    return _VisibleText(answer, has_thinking=answer != text, ends_in_thinking=end < len(text))


def _plan_in(visible: _VisibleText, form: type[Plan], league: bool = False) -> _Answer:
    """Return the last JSON plan of actions in a reply's text, as an instance of `form`.

    Raise ReplyError if there is none, or if a malformed plan follows it. With `league`, the plan
    must also end within the first 4096 bytes, as in Softmax's Sokoban league.
    """
    answer = visible.text
    objects = list(json_objects(answer))
    plan = _last_plan(answer, objects)
    # A plan without "actions" replaces nothing, so a broken plan anywhere in the text counts.
    since = plan.end if plan and "actions" in (plan.fields or ()) else 0
    broken_end = _last_broken_plan(answer, objects, since)
    last_end = broken_end or (plan.end if plan else 0)
    if league and _utf8_size(answer[:last_end]) > LEAGUE_REPLY_BYTES:
        raise ReplyError(
            f"the plan lies past the first {LEAGUE_REPLY_BYTES} bytes, which are all that is read",
            Miss.TOO_LONG,
        )
    if broken_end:
        raise ReplyError(
            'its last plan is not one whole JSON object with "actions" as a key of its own'
        )
    if plan is None:
        where = " outside its thinking" if visible.has_thinking else ""
        raise ReplyError(f'there is no JSON object with an "actions" list{where}')
    return _Answer(read_plan(plan.fields or {}, form), plan.start, plan.end)


def reply_text(reply: object) -> str:
    """Return a reply as text: a string as it is, and a dict or a `Plan` as JSON.

    A player written in Python can then have its replies parsed exactly as a model's are.
    """
    if isinstance(reply, str):
        return reply
    if isinstance(reply, Plan):
        entries = reply.written or [action.as_dict() for action in reply.actions]
        past_the_cap = [{"do": "wait"}] * reply.overflow  # only their number was kept
        reply = {"actions": [*entries, *past_the_cap], "say": reply.say, "notes": reply.notes}
    if not isinstance(reply, Mapping):
        raise TypeError(f"a reply must be text or a dict, not {type(reply).__name__}")
    return json.dumps(dict(reply), default=_json_value)


def _json_value(value: Any) -> Any:
    """Return a NumPy or PyTorch value as plain Python, for `json.dumps`."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a reply holds {type(value).__name__}, which cannot be written as JSON")


def _utf8_size(text: str) -> int:
    return len(encodable(text).encode())


def _last_plan(answer: str, objects: list[JsonObject]) -> JsonObject | None:
    """Return the JSON object that holds the player's actions, out of the `objects` in a reply.

    `answer` is the reply's text. In order of preference, the result is:

    1. The last object with an "actions" key.
    2. The last object that has only a message ("say") or "notes", and so asks for no action.
    3. An empty `{}`, if that is the whole reply.
    4. None.
    """
    last_first = objects[::-1]
    for candidate in last_first:
        if "actions" in (candidate.fields or ()):
            return candidate
    for candidate in last_first:
        if candidate.fields and candidate.fields.keys() <= {"say", "notes"}:
            return candidate
    return objects[-1] if objects and _JUST_BRACES.fullmatch(answer) else None


def _last_broken_plan(answer: str, objects: list[JsonObject], since: int) -> int | None:
    """Return the offset in a reply's text `answer` of its last failed attempt at a JSON plan.

    Such an attempt is malformed, unfinished, wrapped in another object, or a bare list of actions.
    `objects` holds the text's JSON objects. Only the text after the offset `since` is searched, and
    the result is None if it has no such attempt.
    """
    places = [mark.end() for mark in _SIGN_OF_A_PLAN.finditer(answer, since)]
    for candidate in objects:
        is_malformed = candidate.fields is None and _OPENS_LIKE_A_PLAN.match(
            answer, candidate.start
        )
        if candidate.start >= since and (is_malformed or candidate.unfinished):
            places.append(candidate.end)
    return max(places, default=None)
