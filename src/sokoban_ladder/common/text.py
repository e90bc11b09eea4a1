"""Make other people's text safe to record and to print."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

_ARGUMENT = re.compile(r"`([a-z_]+)=`")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LINE_BREAK = re.compile("\r\n|[\n\r\x0b\x0c\x85\u2028\u2029]")
_CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*+[ -/]*+[@-~]")


def encodable(text: str) -> str:
    """Replace half surrogate pairs, which JSON escapes can spell and UTF-8 cannot."""
    return _SURROGATE.sub("\ufffd", text)


def recordable(value: Any, secret: str | None = None) -> Any:
    """A JSON value with text that UTF-8 can hold, and without a secret."""
    if isinstance(value, str):
        return encodable(value.replace(secret, "[key]") if secret else value)
    if isinstance(value, dict):
        return {recordable(name, secret): recordable(part, secret) for name, part in value.items()}
    return [recordable(part, secret) for part in value] if isinstance(value, list) else value


def one_line(text: str, cap: int) -> str:
    return encodable(_LINE_BREAK.sub(" ", text).strip()[:cap])


def printable(text: str) -> str:
    """Replace the characters that would steer a terminal, or that XML cannot hold."""
    return _CONTROL.sub("\ufffd", text)


def without_controls(text: str) -> str:
    """Drop those characters, and the whole of a terminal's escape sequences."""
    return _CONTROL.sub("", _ESCAPE_SEQUENCE.sub("", _LINE_BREAK.sub("\n", text)))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[str]) -> str:
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


@cache
def words_for(codes: str) -> dict[str, str]:
    """A table of `words.json`, from which the terminal and the pages both take their words."""
    tables: dict[str, dict[str, str]] = json.loads(
        Path(__file__).with_name("words.json").read_bytes()
    )
    return tables[codes]


def renamed(message: object, names: Mapping[str, str]) -> str:
    """A message with other words in the place of some of the arguments that it names."""
    return _ARGUMENT.sub(lambda it: names.get(it[1], it[0]), str(message))


def in_flags(message: object) -> str:
    """A message for a command's user: the library names an argument `base_url=`, not --base-url."""
    return printable(_ARGUMENT.sub(lambda it: "--" + it[1].replace("_", "-"), str(message)))
