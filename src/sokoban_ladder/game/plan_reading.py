"""This module reads a reply's JSON object as a plan.

An entry may be kept, clamped or dropped, but is never changed into another kind of action.
"""

import json
import re
from typing import Any, NamedTuple

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.text import one_line
from sokoban_ladder.game.plan import (
    MAX_NOTES,
    MAX_SAY,
    Action,
    MovesAction,
    Plan,
    Remark,
    WaitAction,
)
from sokoban_ladder.rules.room import (
    DIRECTIONS,
    LEAGUE_CRATES,
    SIZE,
    Direction,
    Room,
)

_KEYS = ("do", "seq", "box", "dir", "times", "x", "y")
_LONGEST_QUOTED = 12
_LARGEST_KEPT = 10**15  # of a clamped number, so that any reader of JSON can hold it
_WHOLE = re.compile(r"\s*([+-]?[0-9]{1,4000})(?:\.0+)?\s*")
_DIRECTION_NAMES: dict[str, Direction] = {
    name: direction
    for direction, word in zip(DIRECTIONS, ("up", "down", "left", "right"), strict=True)
    for name in (word, word[0])
}


class ReplyError(ValueError):
    """A `ReplyError` says why a reply cannot be played, in words fit to show the model."""

    def __init__(self, problem: str, miss: Miss = Miss.MALFORMED) -> None:
        super().__init__(problem)
        self.miss = miss


class _Bounds(NamedTuple):
    """`_Bounds` holds the limits against which the actions in a player's reply are checked.

    `width`, `height` and `crates` describe the board. They default to the standard 10 × 10 squares
    and four crates, for use when the board is not yet known. `form` is `Plan` or a subclass, and
    sets how many actions and moves a reply may hold.
    """

    form: type[Plan]
    width: int = SIZE
    height: int = SIZE
    crates: int = LEAGUE_CRATES


def read_plan(reply: dict[str, Any], form: type[Plan] = Plan) -> Plan:
    """Return the actions that the JSON object `reply` asks for, as an instance of `form`."""
    entries = reply.get("actions")
    if entries is None:
        entries = []
    if not isinstance(entries, list):
        raise ReplyError('"actions" is not a list')
    written = tuple(entries[: form.max_actions])
    fields = _read_entries(written, _Bounds(form))
    return form(
        **fields,
        say=_one_line_or_empty(reply.get("say"), MAX_SAY),
        notes=_one_line_or_empty(reply.get("notes"), MAX_NOTES),
        overflow=len(entries) - len(written),
        written=written if fields["remarks"] else (),
    )


def fitted(plan: Plan, room: Room) -> Plan:
    """Return `plan` with its actions checked again, against the size and crate count of `room`.

    When a player's reply is parsed into a plan, the board is assumed to have 10 × 10 squares and
    four crates. Actions that are valid only in a larger room are dropped or clamped then, and this
    function restores them.
    """
    if not plan.written:
        return plan
    crates = max(room.marks.bit_count(), LEAGUE_CRATES)
    bounds = _Bounds(form=type(plan), width=room.width, height=room.height, crates=crates)
    return plan.model_copy(update=_read_entries(plan.written, bounds) | {"written": ()})


def _read_entries(entries: tuple[Any, ...], bounds: _Bounds) -> dict[str, Any]:
    """Read `entries`, the items of a reply's "actions" list, into keyword arguments for `Plan`.

    The arguments give the valid actions, and say which items were dropped or altered to fit the
    limits in `bounds`.
    """
    readings = [_read_entry(index, entry, bounds) for index, entry in enumerate(entries)]
    actions = tuple(action for action, _ in readings if action)
    remarks = tuple(remark for _, remark in readings if remark)
    return {
        "actions": actions,
        "invalid": len(readings) - len(actions),
        "clipped": any(remark.seq_length for remark in remarks),
        "remarks": remarks,
    }


class _BadEntryError(Exception):
    """A `_BadEntryError` says that an action in a reply lacks `key`, or has a bad value for it.

    `entry` is the action's JSON object. `wanted` describes a good value, such as "a whole number".
    """

    def __init__(self, entry: dict[str, Any], key: str, wanted: str) -> None:
        if key in entry:
            super().__init__(f'"{key}" must be {wanted}, not {_quoted(entry[key])}')
        else:
            other = next((_quoted(name) for name in entry if name not in _KEYS), None)
            super().__init__(f'"{key}" is missing' + (f"; it has {other}" if other else ""))


def _quoted(value: object) -> str:
    """Return a value from a reply as JSON for an error message, or only describe it if it is long.

    Error messages are stored in replays, where a long value might reveal the player's private
    prompt.
    """
    if isinstance(value, list | dict):
        return "a list or an object"
    text = json.dumps(value)
    return text if len(text) <= _LONGEST_QUOTED else "something longer"


def _read_entry(index: int, entry: object, bounds: _Bounds) -> tuple[Action | None, Remark | None]:
    """Read `entry`, the item at `index` of a reply's "actions" list, within the given `bounds`.

    Return its action, or None if it is invalid. Also return a remark on what was wrong with it, or
    None if nothing was.
    """
    if not isinstance(entry, dict):
        return None, Remark(entry=index, dropped="it is not a JSON object")
    try:
        action, written = _read_action(entry, bounds)
    except _BadEntryError as error:
        return None, Remark(entry=index, dropped=str(error))
    if isinstance(action, MovesAction) and len(entry["seq"]) > bounds.form.max_seq:
        return action, Remark(entry=index, seq_length=len(entry["seq"]))
    clamped: dict[Any, int] = {
        key: _clamp(number, -_LARGEST_KEPT, _LARGEST_KEPT)
        for key, number in written.items()
        if number != getattr(action, key)
    }
    return action, Remark(entry=index, clamped=clamped) if clamped else None


def _read_action(entry: dict[str, Any], bounds: _Bounds) -> tuple[Action, dict[str, int]]:
    """Return the action that the JSON object `entry` asks for, and its numbers as written.

    `entry` comes from a player's reply. The action's `x`, `y` and `times` are clamped to the limits
    in `bounds`, so the dict gives their original values. Raise _BadEntryError if `entry` is not a
    valid action.
    """

    def number(key: str) -> int:
        if (value := _whole_number(entry.get(key))) is None:
            raise _BadEntryError(entry, key, "a whole number")
        return value

    match _lowered(entry.get("do")):
        case "wait":
            return WaitAction(), {}
        case "moves":
            seq = entry.get("seq")
            if not isinstance(seq, str) or not seq or seq.strip("UDLRudlr"):
                raise _BadEntryError(entry, "seq", "letters from UDLR alone")
            return bounds.form.moves_action(seq=seq[: bounds.form.max_seq].upper()), {}
        case "goto":
            x, y = number("x"), number("y")
            goto = bounds.form.goto_action(
                x=_clamp(x, 0, bounds.width - 1), y=_clamp(y, 0, bounds.height - 1)
            )
            return goto, {"x": x, "y": y}
        case "push":
            if not 0 <= (box := number("box")) < bounds.crates:
                raise _BadEntryError(entry, "box", "a crate's number")
            if not (direction := _DIRECTION_NAMES.get(_lowered(entry.get("dir")))):
                raise _BadEntryError(entry, "dir", "U, D, L or R")
            times = 1 if entry.get("times") is None else number("times")
            action = bounds.form.push_action(
                box=box, dir=direction, times=_clamp(times, 1, bounds.form.max_times)
            )
            return action, {"times": times}
    raise _BadEntryError(entry, "do", "push, goto, moves or wait")


def _whole_number(value: object) -> int | None:
    """Return the whole number in a JSON value such as 3, 3.0 or "3", or else None."""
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


def _one_line_or_empty(value: object, cap: int) -> str:
    return one_line(value, cap) if isinstance(value, str) else ""
