"""This module makes outside text safe to record and print, and helps to word messages."""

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
    """Return the text with U+FFFD for each lone surrogate, which JSON allows and UTF-8 does not."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def recordable(value: Any, secret: str | None = None) -> Any:
    """Return a copy of a JSON value that is safe to save to a file.

    In each string, `secret`, such as an API key, becomes `[key]`, and any character that UTF-8
    cannot encode is replaced.
    """
    if isinstance(value, str):
        return encodable(value.replace(secret, "[key]") if secret else value)
    if isinstance(value, dict):
        return {recordable(name, secret): recordable(part, secret) for name, part in value.items()}
    return [recordable(part, secret) for part in value] if isinstance(value, list) else value


def one_line(text: str, cap: int) -> str:
    """Return the text on one line, stripped and cut to `cap` characters."""
    return encodable(_LINE_BREAK.sub(" ", text).strip()[:cap])


def printable(text: str) -> str:
    """Return the text with U+FFFD for each character that controls a terminal or is illegal XML."""
    return _CONTROL.sub("\ufffd", text)


def without_controls(text: str) -> str:
    """Return the text without control characters and terminal escape sequences."""
    return _CONTROL.sub("", _ESCAPE_SEQUENCE.sub("", _LINE_BREAK.sub("\n", text)))


def counted(count: int, noun: str, plural: str = "") -> str:
    """Return a count with its noun, such as "1 crate" or "1,200 crates"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[str]) -> str:
    """Return one or more items as an English list, such as "a, b and c"."""
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


@cache
def words_for(codes: str) -> dict[str, str]:
    """Return one section of `words.json`, which maps internal codes to the phrases users see.

    `codes` names the section, such as "obstacles". Terminal output and HTML pages both take their
    phrases from this file.
    """
    tables: dict[str, dict[str, str]] = json.loads(
        Path(__file__).with_name("words.json").read_bytes()
    )
    return tables[codes]


def with_argument_names(message: object, names: Mapping[str, str]) -> str:
    """Return an error message with the Python arguments that it mentions renamed by `names`.

    For example, if `names` maps "seed" to "SEED", then `seed=` in backticks becomes SEED. An
    argument that is not in `names` stays as it is.
    """
    return _ARGUMENT.sub(lambda match: names.get(match[1], match[0]), str(message))


def flag_word(setting: str) -> str:
    """Return a setting's name as its flag spells it, such as "max-tokens" for "maxTokens"."""
    return re.sub("[A-Z]", lambda capital: f"-{capital[0].lower()}", setting)


def in_flags(message: object) -> str:
    """Return an error message with command-line flags in place of the Python arguments it names.

    For example, `base_url=` becomes --base-url.
    """
    return printable(_ARGUMENT.sub(lambda match: "--" + match[1].replace("_", "-"), str(message)))
