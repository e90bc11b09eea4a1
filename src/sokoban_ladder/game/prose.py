"""A model's text: its thinking, and the JSON objects in it. Every scan takes linear time."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

MAX_NESTING = 100

_OPENING = re.compile(r'\{\s*+(?:["}]|\Z)')
_TOKEN = re.compile(
    r'\s*+("(?:[^"\\\n]|\\.)*+"|-?\d[-+.\deE]*+|true|false|null|NaN|-?Infinity|[][{},:])'
)
_CUT_SHORT = re.compile(r'\s*+(?:"(?:[^"\\\n]|\\.)*+\\?|[-\w]++)?[\s`]*+\Z')
_TAG = re.compile(
    r"(?P<closes></(?:think|thinking|thought)>|\[/THINK\]|assistantfinal"
    r"|<\|channel\|>final(?:.{0,40}?<\|message\|>)?)"
    r"|<(?:think|thinking|thought)>|\[THINK\]|<\|channel\|>analysis",
    re.IGNORECASE,
)


class JsonObject(NamedTuple):
    """An outermost `{…}` in a text. It has no `fields` if it is malformed or `unfinished`."""

    start: int
    end: int
    fields: dict[str, Any] | None = None
    unfinished: bool = False


def without_thinking(text: str) -> str:
    """What follows the last tag that closes thinking, up to any thinking that never closes."""
    start, end = 0, len(text)
    for tag in _tags(text):
        if tag["closes"]:
            start, end = tag.end(), len(text)
        else:
            end = min(end, tag.start())
    return text[start:end]


def _tags(text: str) -> Iterator[re.Match[str]]:
    """The thinking tags, except those in the strings of a JSON object."""
    objects = (found for found in json_objects(text) if found.fields is not None)
    around = JsonObject(0, 0)
    for tag in _TAG.finditer(text):
        while around.end <= tag.start():
            around = next(objects, JsonObject(len(text), len(text)))
        if tag.start() < around.start:
            yield tag


def json_objects(text: str) -> Iterator[JsonObject]:
    at = 0
    while opening := _OPENING.search(text, at):
        found = _object_at(text, opening.start())
        yield found
        at = found.end


def _object_at(text: str, start: int) -> JsonObject:
    """The decoder gets only the object's own text, since each of its errors costs all it has."""
    depth, deepest, last, at, last_start = 0, 0, ",", start, start
    while token := _TOKEN.match(text, at):
        sign = text[token.start(1)]
        if sign not in "]},:" and last not in "[{,:":
            break  # two values in a row: prose, or a fresh start
        last, last_start, at = sign, token.start(1), token.end()
        depth += (sign in "[{") - (sign in "]}")
        deepest = max(deepest, depth)
        if not depth:
            return JsonObject(start, at, None if deepest > MAX_NESTING else _load(text[start:at]))
    # A string that was left open may have swallowed the brace of the next object.
    end = last_start + 1 if last == '"' else at
    return JsonObject(start, end, unfinished=bool(_CUT_SHORT.match(text, at)))


def _load(text: str) -> dict[str, Any] | None:
    try:
        fields: dict[str, Any] = json.loads(text)
    except ValueError:
        return None
    return fields
