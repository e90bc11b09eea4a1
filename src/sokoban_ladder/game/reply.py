"""Read a model's answer as a plan. Entries are kept or dropped, never changed into others."""

import json
import re
from typing import Any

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
    Plan,
    PushAction,
    WaitAction,
)
from sokoban_ladder.rules.board import DIRECTIONS, MAX_CRATES, SIZE, Direction

MAX_REPLY_BYTES = 4096

_BROKEN = re.compile(r"""\{\s*(?:["'“”]|actions\b|\Z)""")
_WHOLE = re.compile(r"\s*([+-]?[0-9]{1,4000})(?:\.0+)?\s*")
_DIRECTION_NAMES: dict[str, Direction] = {
    name: direction
    for direction, word in zip(DIRECTIONS, ("up", "down", "left", "right"), strict=True)
    for name in (word, word[0])
}


class ReplyError(ValueError):
    """The reply holds no plan that is safe to play. The message is fit to show the model."""


def parse_reply(text: str) -> Plan:
    answer, cut_off = split_answer(text)
    if '"actions"' in cut_off:
        raise ReplyError(
            f"the plan lies past the first {MAX_REPLY_BYTES} bytes, which are all we read"
        )
    return read_plan(_find_plan(answer))


def split_answer(text: str) -> tuple[str, str]:
    """The text without its thinking: the part that is read, and the part past the cap."""
    answer = encodable(text.rpartition("</think>")[2].partition("<think>")[0])
    kept = answer[:MAX_REPLY_BYTES].encode()[:MAX_REPLY_BYTES].decode(errors="ignore")
    return kept, answer[len(kept) :]


def _find_plan(answer: str) -> dict[str, Any]:
    decoder = json.JSONDecoder()
    with_actions = without_do = None
    broken, start = False, 0
    while (start := answer.find("{", start)) >= 0:
        try:
            found, start = decoder.raw_decode(answer, start)
        except (ValueError, RecursionError):
            broken |= bool(_BROKEN.match(answer, start))
            start += 1
            continue
        if "actions" in found:
            with_actions, broken = found, False
        elif "do" not in found:
            without_do = found
    if broken:
        raise ReplyError("the last JSON object is malformed or unfinished")
    plan: dict[str, Any] | None = without_do if with_actions is None else with_actions
    if plan is None:
        raise ReplyError('there is no JSON object with an "actions" list')
    return plan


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
