"""This module finds the thinking and the JSON objects in a model's text, in linear time."""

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
    """A `JsonObject` is an outermost `{…}` in a text, with its place there.

    `fields` is None if the object is malformed or `unfinished`, which means that the text ends in
    the middle of it.
    """

    start: int
    end: int
    fields: dict[str, Any] | None = None
    unfinished: bool = False


def without_thinking(text: str) -> str:
    """Return a model's reply without its reasoning, such as `<think>` blocks.

    The result starts after the last tag that closes reasoning. If reasoning then opens again and
    never closes, the result ends there.
    """
    start, end = answer_span(text)
    return text[start:end]


def split_thinking(text: str) -> tuple[str, list[str]]:
    """Return a model's reply without its reasoning, and the parts of that reasoning, untagged."""
    start, end = answer_span(text)
    return text[start:end], [_TAG.sub("", part) for part in (text[:start], text[end:]) if part]


def answer_span(text: str) -> tuple[int, int]:
    """Return the start and end offsets of the part of a model's reply that follows its reasoning.

    Reasoning is text in tags such as `<think>`. The part ends early if such a tag opens and never
    closes.
    """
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
    """Return whether a prompt ends with a tag that opens a model's reasoning, such as `<think>`.

    Some chat templates add such a tag, so the model's reply begins inside its reasoning.
    """
    tail = prompt.rstrip()[-_LONGEST_MARKER:].removesuffix("thought").removesuffix("<|message|>")
    return any(not tag["closes"] and tag.end() == len(tail) for tag in _TAG.finditer(tail))


def outside_json(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """Return a pattern's matches in a text, except those inside a well-formed JSON object."""
    return _outside_json(pattern, text) if '"' in text else pattern.finditer(text)


def _outside_json(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    objects = (candidate for candidate in json_objects(text) if candidate.fields is not None)
    next_object = JsonObject(0, 0)
    for match in pattern.finditer(text):
        while next_object.end <= match.start():
            next_object = next(objects, JsonObject(len(text), len(text)))
        if match.start() < next_object.start:
            yield match


def json_objects(text: str) -> Iterator[JsonObject]:
    """Yield the outermost JSON objects in a text, including malformed and unfinished ones."""
    at = 0
    while opening := _OPENING.search(text, at):
        json_object = _object_at(text, opening.start())
        yield json_object
        at = json_object.end


def _object_at(text: str, start: int) -> JsonObject:
    """Return the JSON object whose opening brace is at `start`.

    Its end is found first, and the decoder gets only the object's own text, because a decoding
    error takes time in proportion to all the text that the decoder was given.
    """
    depth = deepest = 0
    at = last_start = start
    last_sign = ","  # the first character of the previous token
    while token := _TOKEN.match(text, at):
        sign = text[token.start(1)]
        if sign not in "]},:" and last_sign not in "[{,:":
            break  # two values in a row: prose, or a fresh start
        last_sign = sign
        last_start, at = token.span(1)
        if sign in "[{":
            depth += 1
            deepest = max(deepest, depth)
        elif sign in "]}":
            depth -= 1
        if not depth:
            fields = None if deepest > MAX_NESTING else _load(text[start:at])
            return JsonObject(start, at, fields)
    # A string that was left open may have swallowed the brace of the next object.
    end = last_start + 1 if last_sign == '"' else at
    return JsonObject(start, end, unfinished=bool(_CUT_SHORT.match(text, at)))


def _load(text: str) -> dict[str, Any] | None:
    try:
        fields: dict[str, Any] = json.loads(text)
    except ValueError:
        return None
    return fields
