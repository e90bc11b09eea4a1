"""Seeds, and lists of numbers as users type them: `7`, `0..99`, `1,5,9`."""

import re
import secrets
from collections.abc import Iterable
from itertools import groupby, islice
from math import inf
from numbers import Integral

from sokoban_ladder.common.errors import InputError

MAX_SEED = 2**63 - 1
MAX_LISTED = 1_000_000
_SPAN = re.compile(r"\s*([0-9]{1,30})\s*(?:\.\.\s*([0-9]{1,30})\s*)?")


def checked_seed(seed: object, name: str = "a seed") -> int:
    if isinstance(seed, bool) or not isinstance(seed, Integral) or not 0 <= int(seed) <= MAX_SEED:
        raise InputError(f"{name} is a whole number from 0 to {MAX_SEED}, not {seed!r}")
    return int(seed)


def checked_count(count: object, argument: str, most: float = inf) -> int:
    if isinstance(count, bool) or not isinstance(count, Integral) or not 1 <= int(count) <= most:
        end = "up" if most == inf else f"to {most:,}"
        raise InputError(f"`{argument}=` is a whole number from 1 {end}, not {count!r}")
    return int(count)


def seed_or_secret(seed: int | None) -> int:
    return secrets.randbits(63) if seed is None else checked_seed(seed)


def parse_numbers(text: str, option: str) -> list[int]:
    """The numbers in the order given, each once. Both ends of a range are included."""
    numbers: list[int] = []
    for part in text.split(","):
        span = _SPAN.fullmatch(part)
        if not span:
            raise InputError(f"{option}: cannot read {part[:40]!r}; write 7, 0..99 or 1,5,9")
        first, last = int(span[1]), int(span[2] or span[1])
        if last < first:
            raise InputError(f"{option}: {first}..{last} runs backward")
        if last > MAX_SEED:
            raise InputError(f"{option}: {last} is over the limit of {MAX_SEED}")
        if len(numbers) + last - first >= MAX_LISTED:
            raise InputError(f"{option}: more than the limit of {MAX_LISTED:,} numbers")
        numbers.extend(range(first, last + 1))
    return list(dict.fromkeys(numbers))


def listed_numbers(given: str | Iterable[int], argument: str) -> list[int]:
    """The numbers that an argument lists, as text or in Python, each once."""
    if isinstance(given, str):
        return parse_numbers(given, f"`{argument}=`")
    if not isinstance(given, Iterable):
        raise InputError(f"`{argument}=` is a list or a range, such as range(20), not {given!r}")
    numbers = list(islice(given, MAX_LISTED + 1))
    if not 0 < len(numbers) <= MAX_LISTED:
        raise InputError(f"`{argument}=` lists 1 to {MAX_LISTED:,} numbers")
    return list(dict.fromkeys(checked_seed(it, f"`{argument}=`: each") for it in numbers))


def spans(numbers: Iterable[int]) -> str:
    """Numbers as users type them: `1,5..9`."""
    runs = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    ends = ([number for _, number in run] for _, run in runs)
    return ",".join(f"{it[0]}..{it[-1]}" if it[1:] else str(it[0]) for it in ends)
