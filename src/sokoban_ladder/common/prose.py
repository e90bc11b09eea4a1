"""A model's text: its thinking, and the JSON objects in it. Every scan takes linear time."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

MAX_NESTING = 100
_LONGEST_MARKER = 100

_OPENING = re.compile(r'\{\s*+(?:["}]|\Z)')
_TOKEN = re.compile(
    r'\s*+("(?:[^"\\\n]|\\.)*+"|-?\d[-+.\deE]*+|true|false|null|NaN|-?Infinity|[][{},:])'
)
_CUT_SHORT = re.compile(r'\s*+(?:"(?:[^"\\\n]|\\.)*+\\?|[-\w]++)?[\s`]*+\Z')
# The markers around open models' thinking, from vLLM's and SGLang's reasoning parsers.
# A plain tag may have a maker's prefix or a checkpoint's suffix: <seed:think>, <think:6124c78e>.
_THINK = r"(?:\w{1,20}[:|])?(?:think(?:ing|_fast|_faster)?|thought)(?::[^\s<>]{1,40})?>"
_MARKERS = {
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|channel>": "<channel|>",
    "<|channel|>analysis": "assistantfinal",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|inner_prefix|>": "<|inner_suffix|>",
    "<|open|>think<|sep|>": "<|close|>think<|sep|>",
    "<|plamo:begin_think:plamo|>": "<|plamo:end_think:plamo|>",
    "<|content_thinking|>": "<|content_text|>",
    "to=self<|message|>": "to=user<|message|>",
    "<ctrl1>": "<ctrl2>",
}
_TAG = re.compile(
    rf"(?P<closes></{_THINK}|{'|'.join(map(re.escape, _MARKERS.values()))}"
    r"|<\|channel\|>final(?:.{0,40}?<\|message\|>)?)"
    rf"|<{_THINK}|{'|'.join(map(re.escape, _MARKERS))}",
    re.IGNORECASE,
)
# Granite's markers are plain words that any model may write, so they count only as a pair.
_THOUGHT_IN_WORDS = re.compile(
    r"\s*+Here(?:'s| is) my thought process:.*?Here(?:'s| is) my response:", re.DOTALL
)


class JsonObject(NamedTuple):
    """An outermost `{…}` in a text. It has no `fields` if it is malformed or `unfinished`."""

    start: int
    end: int
    fields: dict[str, Any] | None = None
    unfinished: bool = False


def without_thinking(text: str) -> str:
    """Return what follows the last tag that closes thinking, up to thinking that never closes."""
    start, end = answer_span(text)
    return text[start:end]


def answer_span(text: str) -> tuple[int, int]:
    """Return where the text of `without_thinking` starts and ends."""
    thought = _THOUGHT_IN_WORDS.match(text)
    skipped = thought.end() if thought else 0
    text = text[skipped:]
    start, end = 0, len(text)
    for tag in outside_json(_TAG, text):
        if tag["closes"]:
            start, end = tag.end(), len(text)
        else:
            end = min(end, tag.start())
    return skipped + start, skipped + end


def ends_in_thinking(prompt: str) -> bool:
    """Whether a prompt ends by opening thinking, as some chat templates have it."""
    tail = prompt.rstrip()[-_LONGEST_MARKER:].removesuffix("thought").removesuffix("<|message|>")
    return any(not tag["closes"] and tag.end() == len(tail) for tag in _TAG.finditer(tail))


def outside_json(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """A pattern's matches, except those in the strings of a JSON object."""
    return _outside_json(pattern, text) if '"' in text else pattern.finditer(text)


def _outside_json(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    objects = (found for found in json_objects(text) if found.fields is not None)
    around = JsonObject(0, 0)
    for match in pattern.finditer(text):
        while around.end <= match.start():
            around = next(objects, JsonObject(len(text), len(text)))
        if match.start() < around.start:
            yield match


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
