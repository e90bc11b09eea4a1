"""Read a model's answer as a plan. Entries are kept or dropped, never changed into others."""

import json
import re
from collections.abc import Mapping
from typing import Any

from sokoban_ladder.common.files import MB
from sokoban_ladder.common.text import encodable, one_line
from sokoban_ladder.game.plan import (
    MAX_ACTIONS,
    MAX_NOTES,
    MAX_SAY,
    MAX_SEQ,
    MAX_TIMES,
    Action,
    GotoAction,
    MovesAction,
    NoPlanReason,
    Plan,
    PushAction,
    WaitAction,
)
from sokoban_ladder.game.prose import JsonObject, json_objects, without_thinking
from sokoban_ladder.rules.board import DIRECTIONS, MAX_CRATES, SIZE, Direction

LEAGUE_REPLY_BYTES = 4096
MAX_REPLY_BYTES = MB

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
_WHOLE = re.compile(r"\s*([+-]?[0-9]{1,4000})(?:\.0+)?\s*")
_DIRECTION_NAMES: dict[str, Direction] = {
    name: direction
    for direction, word in zip(DIRECTIONS, ("up", "down", "left", "right"), strict=True)
    for name in (word, word[0])
}


class ReplyError(ValueError):
    """A reply that holds no plan that is safe to play. The message is fit to show the model."""

    def __init__(self, problem: str, miss: NoPlanReason = NoPlanReason.MALFORMED) -> None:
        super().__init__(problem)
        self.miss = miss


def parse_reply(text: str, *, league: bool = False) -> Plan:
    """The plan in a model's reply. With `league`, it must lie within the first 4096 bytes.

    >>> parse_reply('Going up. {"actions": [{"do": "moves", "seq": "uu"}]}').actions
    (MovesAction(do='moves', seq='UU'),)
    """
    answer = without_thinking(text)
    if len(answer) > MAX_REPLY_BYTES or _size(answer) > MAX_REPLY_BYTES:
        raise ReplyError(
            f"it is over the limit of {MAX_REPLY_BYTES // MB} MB", NoPlanReason.TOO_LONG
        )
    objects = list(json_objects(answer))
    plan = _last_plan(answer, objects)
    # An empty plan replaces nothing, so for it a try anywhere counts.
    since = plan.end if plan and "actions" in (plan.fields or ()) else 0
    other = _other_try(answer, objects, since)
    if league and _size(answer[: other or (plan.end if plan else 0)]) > LEAGUE_REPLY_BYTES:
        raise ReplyError(
            f"the plan lies past the first {LEAGUE_REPLY_BYTES} bytes, which are all that is read",
            NoPlanReason.TOO_LONG,
        )
    if other:
        raise ReplyError(
            'its last plan is not one whole JSON object with "actions" as a key of its own'
        )
    if plan is None:
        where = "" if answer == text else " outside its thinking"
        raise ReplyError(f'there is no JSON object with an "actions" list{where}')
    return read_plan(plan.fields or {})


def reply_text(reply: object) -> str:
    """A reply from Python code as a model would write it, so that both are read in one way."""
    if isinstance(reply, str):
        return reply
    if isinstance(reply, Plan):
        return reply.model_dump_json()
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


def read_plan(reply: dict[str, Any]) -> Plan:
    entries = reply.get("actions")
    if entries is None:
        entries = []
    if not isinstance(entries, list):
        raise ReplyError('"actions" is not a list')
    read = [(entry, _read_action(entry)) for entry in entries[:MAX_ACTIONS]]
    actions = tuple(action for _, action in read if action)
    return Plan(
        actions=actions,
        say=_line(reply.get("say"), MAX_SAY),
        notes=_line(reply.get("notes"), MAX_NOTES),
        overflow=len(entries) - len(read),
        invalid=len(read) - len(actions),
        clipped=any(
            isinstance(action, MovesAction) and len(entry["seq"]) > MAX_SEQ
            for entry, action in read
        ),
    )


def _read_action(entry: object) -> Action | None:
    if not isinstance(entry, dict):
        return None
    match _lowered(entry.get("do")):
        case "wait":
            return WaitAction()
        case "moves":
            seq = entry.get("seq")
            if isinstance(seq, str) and seq and not seq.strip("UDLRudlr"):
                return MovesAction(seq=seq[:MAX_SEQ].upper())
        case "goto":
            x, y = _whole(entry.get("x")), _whole(entry.get("y"))
            if x is not None and y is not None:
                return GotoAction(x=_clamp(x, 0, SIZE - 1), y=_clamp(y, 0, SIZE - 1))
        case "push":
            box = _whole(entry.get("box"))
            direction = _DIRECTION_NAMES.get(_lowered(entry.get("dir")))
            times = 1 if entry.get("times") is None else _whole(entry["times"])
            if box is not None and 0 <= box < MAX_CRATES and direction and times is not None:
                return PushAction(box=box, dir=direction, times=_clamp(times, 1, MAX_TIMES))
    return None


def _whole(value: object) -> int | None:
    if isinstance(value, str):
        number = _WHOLE.fullmatch(value)
        return int(number[1]) if number else None
    if isinstance(value, float):
        return int(value) if value.is_integer() else None
    return value if type(value) is int else None


def _clamp(value: int, low: int, high: int) -> int:
    return max(low, min(high, value))


def _lowered(value: object) -> str:
    return value.lower() if isinstance(value, str) else ""


def _line(value: object, cap: int) -> str:
    return one_line(value, cap) if isinstance(value, str) else ""
