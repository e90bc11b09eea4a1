"""This module knows each Claude model's token limit, and the ways to set its thinking."""

import re
from typing import Any, NamedTuple

from sokoban_ladder.common.errors import InputError

_NAME = re.compile(r"claude-(?:([a-z]+)-)?([0-9])(?:[-.]([0-9]{1,2})(?![0-9a-z]))?", re.IGNORECASE)
# These are the tokens of thinking for each effort, for a model that takes a number.
_BUDGETS = {"low": 2048, "medium": 8192, "high": 16384, "xhigh": 32768, "max": 49152}
_LEAST_BUDGET = 1024


class Claude(NamedTuple):
    """A `Claude` describes the settings that one Claude model accepts.

    The default values describe a model whose name is not recognised as a Claude model. They allow
    every setting, so that the server decides what to refuse.
    """

    max_tokens: int = 64_000
    budgeted: bool = False  # thinks within a number of tokens, and not at an effort
    off: str | None = "disabled"  # the type of thinking that turns it off; None if it always thinks
    has_xhigh: bool = True  # takes the effort "xhigh"
    has_temperature: bool = True


def is_claude(name: str) -> bool:
    return bool(_NAME.search(name))


def claude_named(name: str) -> Claude:
    """Return the settings that the named Claude model accepts, judged by its family and version."""
    match = _NAME.search(name)
    if not match:
        return Claude()
    family = (match[1] or "").lower()
    version = (int(match[2]), int(match[3] or 0))
    if version < (4, 6):
        is_early_opus = family == "opus" and version < (4, 5)
        return Claude(max_tokens=32_000 if is_early_opus else 64_000, budgeted=True)
    if version == (4, 6):
        return Claude(max_tokens=128_000, has_xhigh=False)
    off: str | None = "disabled"
    if family == "sonnet" and version == (5, 5):
        off = "between_tools"  # no other model takes it
    elif family in ("fable", "mythos") or (family in ("opus", "sonnet") and version >= (5, 5)):
        off = None
    return Claude(max_tokens=128_000, off=off, has_temperature=False)


def thinking_fields(
    name: str, effort: str | None, max_tokens: int, temperature: float | None
) -> dict[str, Any]:
    """Return the request fields that set the reasoning `effort` of the Claude model `name`.

    Raise InputError if that model would refuse the given `effort`, `max_tokens` or `temperature`.
    """
    model = claude_named(name)
    if temperature is not None and not model.has_temperature:
        raise InputError(f"{name} takes no `temperature=`")
    if effort is None:
        return {}
    if effort == "none":
        if model.off is None:
            raise InputError(f"{name} always thinks; its lowest `effort=` is low")
        return {"thinking": {"type": model.off}}
    if temperature not in (None, 1):
        raise InputError(f"{name} takes no `temperature=` while it thinks; drop it or `effort=`")
    if not model.budgeted:
        if effort == "xhigh" and not model.has_xhigh:
            raise InputError(f"{name} has no `effort=` xhigh; choose high or max")
        return {"thinking": {"type": "adaptive"}, "output_config": {"effort": effort}}
    budget = min(_BUDGETS[effort], max_tokens - _LEAST_BUDGET)
    if budget < _LEAST_BUDGET:
        raise InputError(f"`effort=` needs `max_tokens=` of {2 * _LEAST_BUDGET} or more for {name}")
    return {"thinking": {"type": "enabled", "budget_tokens": budget}}
