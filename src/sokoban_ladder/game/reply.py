"""Find the plan or the moves in a reply. A draft that it went on to replace is never played."""

import json
import re
from collections.abc import Mapping
from typing import Any, TypeAlias

from sokoban_ladder.common.files import MB
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.prose import JsonObject, json_objects, outside_json, without_thinking
from sokoban_ladder.common.text import encodable
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.game.reading import ReplyError, read_plan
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
_LAST_WORD = re.compile(r"[:>\n][ *]*+([UDLR]{2,})(?:</\w+>|\W)*+\Z")


def parse_reply(text: Reply, *, league: bool = False) -> Plan:
    """A reply's plan or plain moves. With `league`, a plan within the first 4096 bytes.

    >>> parse_reply('Going up. {"actions": [{"do": "moves", "seq": "uu"}]}').actions
    (MovesAction(do='moves', seq='UU'),)
    >>> parse_reply("<answer>up, Left rr</answer>").actions
    (MovesAction(do='moves', seq='ULRR'),)
    """
    return _plan_in(*_answer_in(text), Plan, league) if league else as_plan(read_reply(text))


def read_reply(text: Reply, form: type[Plan] = Plan, wants_moves: bool = False) -> Plan | str:
    """A reply's plan or its plain moves, whichever comes last. `wants_moves` words an error."""
    answer, has_thinking = _answer_in(text)
    if moves := _moves_in(answer):
        return moves
    try:
        return _plan_in(answer, has_thinking, form)
    except ReplyError:
        if not wants_moves or _TRY.search(answer):
            raise
    where = " outside its thinking" if has_thinking else ""
    raise ReplyError(f"there are no <answer> tags with moves{where}")


def as_plan(read: Plan | str, form: type[Plan] = Plan) -> Plan:
    if isinstance(read, Plan):
        return read
    runs = (read[at : at + form.max_seq] for at in range(0, len(read), form.max_seq))
    return read_plan({"actions": [{"do": "moves", "seq": run} for run in runs]}, form)


def _moves_in(answer: str) -> str | None:
    """The moves in the last tags or box, or else those that are the whole answer."""
    end = len(answer)
    for box in [*outside_json(_BOX, answer)][-1:]:
        inner = _IN_BOX.match(answer, box.end())
        if inner and (boxed := spelled_moves(inner[0])) and not _OPENING.search(answer, box.end()):
            around = [*_OPENING.finditer(answer), *_CLOSING.finditer(answer, 0, box.start())]
            if not around or "/" in max(around, key=re.Match.start)[0]:
                return _unless_replaced(boxed, answer, inner.end())
    for opening in reversed([*outside_json(_OPENING, answer)]):
        closing = _CLOSING.search(answer, opening.end(), end)  # a stop string may have taken it
        inside = answer[opening.end() : closing.start() if closing else end]
        if moves := spelled_moves(inside):
            return _unless_replaced(moves, answer, opening.end() + len(inside))
        if (is_a_try := begins_as_moves(inside)) or closing:
            # Tags with other words in them replace no plan, but a try at moves does.
            if _TRY.search(answer, opening.end() if is_a_try else 0):
                return None
            raise ReplyError("its last <answer> does not hold just the moves U, D, L and R")
        end = opening.start()
    return None if '"do"' in answer else spelled_moves(answer)  # a plan is spared the search


def _unless_replaced(moves: str, answer: str, end: int) -> str | None:
    """None if a plan follows them."""
    if _TRY.search(answer, end):
        return None
    if (last := _LAST_WORD.search(answer, end)) and last[1] != moves:
        raise ReplyError("it goes on to other moves, which are in no <answer> tags")
    return moves


def _answer_in(reply: Reply) -> tuple[str, bool]:
    """What a reply says outside its thinking, and whether it has any."""
    text = "" if reply is None else reply_text(reply)  # as an SDK gives an empty answer
    answer = without_thinking(text)
    if len(answer) > MAX_REPLY_BYTES or _size(answer) > MAX_REPLY_BYTES:
        raise ReplyError(f"it is over the limit of {MAX_REPLY_BYTES // MB} MB", Miss.TOO_LONG)
    return answer, answer != text


def _plan_in(answer: str, has_thinking: bool, form: type[Plan], league: bool = False) -> Plan:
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
        where = " outside its thinking" if has_thinking else ""
        raise ReplyError(f'there is no JSON object with an "actions" list{where}')
    return read_plan(plan.fields or {}, form)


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
    plans = [it for it in objects if "actions" in (it.fields or ())]
    passes = [it for it in objects if it.fields and it.fields.keys() <= {"say", "notes"}]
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
