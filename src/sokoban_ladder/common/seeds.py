"""This module checks seeds and counts, and reads lists of numbers such as `0..99` or `1,5,9`."""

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
    """Return `seed` as an int, or raise InputError unless it is a whole number in 0..MAX_SEED.

    `name` is what the error message calls the seed.
    """
    if isinstance(seed, bool) or not isinstance(seed, Integral) or not 0 <= int(seed) <= MAX_SEED:
        raise InputError(f"{name} must be a whole number from 0 to {MAX_SEED}, not {seed!r}")
    return int(seed)


def checked_count(count: object, argument: str, most: float = inf) -> int:
    """Return `count` as an int, or raise InputError unless it is a whole number in 1..`most`.

    `argument` is the parameter's name, for the error message.
    """
    if isinstance(count, bool) or not isinstance(count, Integral) or not 1 <= int(count) <= most:
        end = "up" if most == inf else f"to {most:,}"
        raise InputError(f"`{argument}=` must be a whole number from 1 {end}, not {count!r}")
    return int(count)


def seed_or_secret(seed: int | None) -> int:
    """Return the seed after checking it, or an unguessable random seed if it is None."""
    return secrets.randbits(63) if seed is None else checked_seed(seed)


def parse_numbers(text: str, option: str) -> list[int]:
    """Return the numbers in a text such as `1,5..9`, in the order given and each once.

    Both ends of a range are included. `option` names the text's source in error messages.
    """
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
    """Return the numbers in a text such as `1,5..9` or in an iterable, each once.

    `argument` is the name of the argument that gave them, for error messages.
    """
    if isinstance(given, str):
        return parse_numbers(given, f"`{argument}=`")
    if not isinstance(given, Iterable):
        raise InputError(
            f"`{argument}=` must be a list or a range, such as range(20), not {given!r}"
        )
    numbers = list(islice(given, MAX_LISTED + 1))
    if not 0 < len(numbers) <= MAX_LISTED:
        raise InputError(f"`{argument}=` must list 1 to {MAX_LISTED:,} numbers")
    return list(dict.fromkeys(checked_seed(number, f"`{argument}=`: each") for number in numbers))


def spans(numbers: Iterable[int]) -> str:
    """Return the numbers in order as users type them, such as `1,5..9`."""
    parts = []
    # Consecutive numbers all differ from their places in the list by the same amount.
    for _, pairs in groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        parts.append(f"{run[0]}..{run[-1]}" if len(run) > 1 else str(run[0]))
    return ",".join(parts)
